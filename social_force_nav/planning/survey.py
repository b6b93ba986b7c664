"""One march outwards from a target, until it has passed the robot."""

import math

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.fields import Field
from social_force_nav.core.geometry import Pose
from social_force_nav.core.guidance import Guide, trace_route
from social_force_nav.world.lattice import indices_at, points_at
from social_force_nav.world.march import March

SLICE = 12_000  # nodes; about a millisecond
# A march goes this much farther (m) than the robot, to cover wherever a rollout may stray.
OVERSHOOT = 12.0
STRIDE, MOST_POINTS = 0.15, 8000


def route_along(guide: Guide, pose: Pose) -> NDArray[np.float64]:
    points = np.empty((MOST_POINTS, 2))
    return points[: trace_route(guide, pose.x, pose.y, STRIDE, points)[0]].copy()


class Survey:
    """Aims at `point` or, if the robot cannot stand there, at the best place within `tolerance`.

    A robot finds the route from up to `leeway` beside it, which must be too little to span a wall.
    """

    def __init__(
        self, tolls: Field, point: NDArray[np.float64], tolerance: float, leeway: float
    ) -> None:
        reach = max(0.8 * tolerance, tolls.step)
        offsets = np.arange(-reach, reach + tolls.step, tolls.step)
        square = np.stack(np.meshgrid(offsets, offsets), axis=-1).reshape(-1, 2)
        nodes = np.unique(indices_at(tolls, point + square))
        nodes = nodes[np.isfinite(tolls.values.flat[nodes])]
        nodes = nodes[np.hypot(*(points_at(tolls, nodes) - point).T) <= reach]
        places, aim = points_at(tolls, nodes), point
        misses = np.hypot(*(places - point).T)
        if len(nodes) and misses.min() > 0.71 * tolls.step:
            aim = places[np.argmin(misses + tolls.values.flat[nodes])]
            misses = np.hypot(*(places - aim).T)

        search = math.ceil(leeway / tolls.step) if len(nodes) else 0
        near = misses <= search * tolls.step
        self._march = March(tolls, nodes[near], misses[near])
        slack = max(tolerance - math.dist(aim, point), 0.04)
        self.guide = Guide(
            float(aim[0]), float(aim[1]), 0.5 * slack, False, self._march.costs, search
        )

    @property
    def is_exhausted(self) -> bool:
        return self._march.horizon == math.inf

    def reaches(self, pose: Pose) -> bool:
        return self._cost_from(pose) < math.inf

    def advance(self, pose: Pose, slices: int) -> bool:
        """March on for at most this long; returns whether there is no more to do for now."""
        while self._march.horizon < self._cost_from(pose) + OVERSHOOT:
            if not slices:
                return False
            self._march.advance(SLICE)
            slices -= 1
        return True

    def _cost_from(self, pose: Pose) -> float:
        return trace_route(self.guide, pose.x, pose.y, STRIDE, np.empty((1, 2)))[1]
