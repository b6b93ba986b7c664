"""How far it is on foot to a place, and how wide the door on the way there is."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from social_force_nav.crowd.behaviour.site import Site
from social_force_nav.crowd.behaviour.vectors import lengths
from social_force_nav.routing.marching import March
from social_force_nav.world.lattice import WALL_SHADOW, indices_at, points_at
from social_force_nav.world.world import World

SQUEEZE_COST = 50.0  # what a step costs where the body does not fit
LAST_STRETCH = 10.0  # m before the targets, in which their door is looked for
WAYS_TRACED = 9  # the door is the median of theirs, so that one odd way does not decide
WIDEST_DOOR = 10.0  # m; nobody queues at a wider one
HALVINGS = 9  # of that width, which finds a door's to 2 cm


class Door(NamedTuple):
    middle: NDArray[np.float64]
    width: float


class DistanceToGo:
    """Round the walls to the nearest of the targets."""

    def __init__(self, site: Site, targets: NDArray[np.float64]) -> None:
        self._world, self._targets = site.world, targets
        if not site.world.is_open:
            field = site.world.clearance_field
            costs = np.where(field.values > site.radius, field.step, SQUEEZE_COST * field.step)
            costs[field.values <= WALL_SHADOW * field.step] = np.inf
            costmap = field._replace(values=costs.astype(np.float32))
            self._field = March(costmap, *self._enter(targets)).finish()

    def __call__(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        if self._world.is_open:
            return KDTree(self._targets).query(points)[0]
        nodes, beyond = self._enter(points)
        return self._field.values.ravel()[nodes] + beyond

    def door(self, starts: NDArray[np.float64]) -> Door:
        """The narrowest place on the last stretch of the usual way from these points."""
        starts = starts[np.isfinite(self(starts))]
        if self._world.is_open or not len(starts):
            return Door(self._targets.mean(axis=0), math.inf)
        doors = []
        for way in self._ways(starts[:: math.ceil(len(starts) / WAYS_TRACED)]):
            middles, widths = _openings(self._world, way)
            doors.append(Door(middles[widths.argmin()], float(widths.min())))
        door = sorted(doors, key=lambda door: door.width)[len(doors) // 2]
        return door if door.width < WIDEST_DOOR else Door(self._targets.mean(axis=0), math.inf)

    def _ways(self, starts: NDArray[np.float64]) -> list[NDArray[np.float64]]:
        """The last stretch of each, by steepest descent over the lattice."""
        distances, columns = self._field.values.ravel(), self._field.values.shape[1]
        up, right = np.mgrid[-1:2, -1:2].reshape(2, -1)
        shifts, strides = up * columns + right, np.maximum(np.hypot(up, right), 1.0)
        steps = [self._enter(starts)[0]]
        while True:
            around = distances.take(steps[-1][:, None] + shifts, mode="clip")
            slopes = (around - distances[steps[-1], None]) / strides
            if not (falling := slopes.min(axis=1) < 0).any():
                break
            steps.append(steps[-1] + falling * shifts[slopes.argmin(axis=1)])
        ways = [np.unique(nodes) for nodes in np.transpose(steps)]
        return [
            points_at(self._field, way[distances[way] <= distances[way].min() + LAST_STRETCH])
            for way in ways
        ]

    def _enter(self, places: NDArray[np.float64]) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """The nearest nodes within the lattice's rim, and how far outside it the places are."""
        field = self._world.clearance_field
        low = np.array([field.x, field.y]) + field.step
        inside = np.clip(places, low, low + field.step * (np.array(field.values.shape[::-1]) - 3))
        return indices_at(field, inside), lengths(places - inside)


def _openings(
    world: World, points: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The centre and diameter of the largest empty disc that touches each point's nearest wall."""
    normals, radii = world.away_from_walls(points), world.clearance(points)
    feet = points - radii[:, None] * normals
    for growth in WIDEST_DOOR / 2 * 0.5 ** np.arange(HALVINGS):
        grown = radii + growth
        fits = world.clearance(feet + grown[:, None] * normals) > 0.99 * grown
        radii = np.where(fits, grown, radii)
    return feet + radii[:, None] * normals, 2 * radii
