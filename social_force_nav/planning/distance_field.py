"""Distances to the obstacles round the robot, in a window that moves with it."""

import math

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.geometry import Pose
from social_force_nav.core.grid import Grid
from social_force_nav.core.planner.costmap import draw_distances
from social_force_nav.core.planner.proximity import find_walls
from social_force_nav.core.planner.steering import Obstacles
from social_force_nav.planning.footprint import Outline
from social_force_nav.world.world import World

STEP = 0.05  # m
HALF_SIDE = 7.0  # m
DRIFT = 1.5  # m that the robot may move before the window follows
FELT_WITHIN = 0.5  # m from the footprint


def as_segments(points: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.hstack([points, points])


def walls_near(world: World, pose: Pose, reach: float) -> NDArray[np.float64]:
    found = np.empty(len(world.tree.segments), np.int32)
    return world.tree.segments[found[: find_walls(world.tree, pose.x, pose.y, reach, found)]]


class LocalDistanceField:
    def __init__(self, world: World, outline: Outline) -> None:
        self._world = world
        self._outline = outline
        self._sight = outline.body.reach + FELT_WITHIN
        self._centre = (math.inf, math.inf)
        self._points = np.empty((0, 2))

    def obstacles(self, pose: Pose, points: NDArray[np.float64]) -> Obstacles:
        """The walls and these points, as the rollouts see them."""
        has_moved = math.dist(pose[:2], self._centre) > DRIFT
        if has_moved:
            self._centre, self._walls = pose[:2], self._draw_walls(pose)
        if has_moved or not np.array_equal(points, self._points):
            self._points = points
            self._clearance = self._walls._replace(values=self._walls.values.copy())
            draw_distances(self._clearance, as_segments(points), self._sight)
        return Obstacles(
            self._clearance, self._sight, self._outline.discs, self._outline.body.reach
        )

    def _draw_walls(self, pose: Pose) -> Grid:
        side = round(2 * HALF_SIDE / STEP) + 1
        # Whole steps, so that the distances do not flicker when the window moves.
        x, y = (STEP * round((middle - HALF_SIDE) / STEP) for middle in pose[:2])
        field = Grid(np.full((side, side), self._sight, np.float32), x, y, STEP)
        draw_distances(field, walls_near(self._world, pose, 1.5 * HALF_SIDE), self._sight)
        return field
