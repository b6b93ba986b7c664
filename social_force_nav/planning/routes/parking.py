"""A long robot that cannot turn at its goal must come up to it along the goal's heading."""

import math

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.footprint import Footprint
from social_force_nav.core.geometry import Pose, wrap
from social_force_nav.core.poses import compose, invert, place
from social_force_nav.world.world import World

TURNING_ROOM = 0.06  # m round the circle that the robot sweeps
RUN_UPS = (2.0, 2.6, 1.4)  # m, in the order in which they are tried
ASIDE = np.array([0.0, 0.1, -0.1, 0.2, -0.2, 0.3, -0.3, 0.45, -0.45])  # m from the line
FACING = 0.3  # rad; so small an error of heading is mended where the robot is
NEAR = 0.4  # m


class Parking:
    """`run_up` is where to turn, or None if the robot turns at the goal."""

    def __init__(
        self,
        goal: Pose,
        pose: Pose,
        footprint: Footprint,
        world: World,
        points: NDArray[np.float64],
    ) -> None:
        def clearance(places: NDArray[np.float64]) -> NDArray[np.float64]:
            to_points = np.linalg.norm(places[:, None] - points, axis=2).min(axis=1, initial=np.inf)
            return np.minimum(world.clearance(places), to_points)

        self._goal, self._is_lined_up = goal, False
        self.run_up: tuple[float, float] | None = None
        needed = footprint.reach + TURNING_ROOM
        is_there = math.dist(pose[:2], goal[:2]) < NEAR and abs(wrap(pose.yaw - goal.yaw)) < FACING
        if footprint.rounding or is_there or clearance(np.array([goal[:2]]))[0] >= needed:
            return
        for length in RUN_UPS:
            places = place(goal, np.column_stack([np.full(len(ASIDE), -length), ASIDE]))
            for start in places[clearance(places) >= needed + TURNING_ROOM]:
                if clearance(np.linspace(start, goal[:2], 20)).min() > footprint.half_width:
                    self.run_up = start[0], start[1]
                    return

    def is_lined_up(self, pose: Pose) -> bool:
        """Once it is, it stays so."""
        assert self.run_up is not None
        ahead, left, turn = compose(invert(self._goal), pose)
        is_on_line = -RUN_UPS[0] < ahead < -NEAR and abs(left) < -0.2 * ahead and abs(turn) < FACING
        self._is_lined_up |= is_on_line or math.dist(pose[:2], self.run_up) < NEAR / 2
        return self._is_lined_up
