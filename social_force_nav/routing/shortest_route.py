"""The shortest way to a goal: a yardstick for every planner, and a guide for the baselines."""

import math
from bisect import bisect_left

import numpy as np
from numpy.typing import ArrayLike, NDArray

from social_force_nav.datatypes import checks
from social_force_nav.routing.marching import March
from social_force_nav.world.lattice import indices_at, points_at
from social_force_nav.world.world import World

GOAL_REACH = 0.35  # m; the march starts from all free nodes this near the goal
NEIGHBOURS = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)])
SPACING = 0.05  # m between the points of a route
PULLS = 4


class ShortestRoutes:
    """From everywhere in a world with walls, for a centre that stays `clearance` from them."""

    def __init__(self, world: World, goal: ArrayLike, clearance: float) -> None:
        self._world, self._goal, self._clearance = world, checks.points("goal", goal)[0], clearance
        field = world.clearance_field
        free = field.values > clearance
        costmap = field._replace(values=np.where(free, field.step, np.inf).astype(np.float32))
        nodes = np.flatnonzero(free)
        distances = np.hypot(*(points_at(field, nodes) - self._goal).T)
        near = distances < GOAL_REACH
        self.exist = bool(near.any())  # not if the goal is in a wall, or off the lattice
        self.lengths = March(costmap, nodes[near], distances[near]).finish()

    def rough_lengths(self, points: NDArray[np.float64]) -> NDArray[np.float32]:
        """Over the lattice, so some per cent too long; inf where there is no route."""
        return self.lengths.values.take(indices_at(self.lengths, points))

    def length_from(self, start: ArrayLike) -> float:
        """Of the lattice's route, pulled taut."""
        places = [checks.points("start", start)[0]]
        while True:
            choices = places[-1] + self.lengths.step * NEIGHBOURS
            lengths = self.rough_lengths(choices)
            if lengths.min() == math.inf:
                return math.inf
            if lengths.min() == lengths[len(choices) // 2]:
                break
            places.append(choices[lengths.argmin()])
        route = np.array([*places, self._goal])
        for _ in range(PULLS):
            route = self._pulled(_resampled(route))[::-1]
        return float(np.hypot(*np.diff(route, axis=0).T).sum())

    def _pulled(self, route: NDArray[np.float64]) -> NDArray[np.float64]:
        """From each corner straight on to a later point, as far as the way is clear."""

        def is_hidden(row: int) -> bool:
            line = _resampled(route[[corners[-1], row]])
            return bool(self._world.clearance(line).min() < self._clearance)

        corners = [0]
        while corners[-1] < len(route) - 1:
            corners.append(bisect_left(range(len(route)), True, corners[-1] + 2, key=is_hidden) - 1)
        return route[corners]


def _resampled(route: NDArray[np.float64]) -> NDArray[np.float64]:
    along = np.append(0.0, np.hypot(*np.diff(route, axis=0).T).cumsum())
    marks = np.linspace(0.0, along[-1], math.ceil(along[-1] / SPACING) + 1)
    return np.column_stack([np.interp(marks, along, axis) for axis in route.T])
