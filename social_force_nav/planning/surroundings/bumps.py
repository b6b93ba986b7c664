"""Where the base has met something that no sensor shows."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.geometry import Pose
from social_force_nav.core.poses import place
from social_force_nav.core.unicycle import Twist
from social_force_nav.datatypes.robot import Robot

SPACING = 0.04  # m between the points that mark it
OFFSET = 0.015  # m outside the outline
LEADING = 0.5  # of the speed at which the fastest part of the outline met the floor ahead of it
LEAST_SPEED = 0.03  # m/s; a base may simply not start at less
LIFE = 120.0  # s
RETRY_TIME = 12.0  # s; it may have been a protective field that only stops driving forwards
CARE_RANGE = 1.0  # m from its outline, since nothing tells how large the thing is


@dataclass
class Bump:
    time: float
    points: NDArray[np.float64]
    is_marked: bool = True


class Bumps:
    def __init__(self, robot: Robot) -> None:
        # A round robot's marks are straight too, or they would cup it.
        self._is_round = robot.footprint is None
        square = robot.radius * np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])
        corners = square if self._is_round else robot.corners @ (1, 1j)
        sides = np.roll(corners, -1) - corners
        outwards = -1j * np.sign((corners.conj() * sides).imag.sum()) * np.exp(1j * np.angle(sides))
        counts = np.ceil(abs(sides) / SPACING).astype(int) + 1
        ends = zip(corners, corners + sides, counts, strict=True)
        self._rim = np.concatenate([np.linspace(*side) for side in ends])
        self._normals, self._reach = np.repeat(outwards, counts), robot.radius
        self._bumps: list[Bump] = []

    def add(self, time: float, pose: Pose, twist: Twist) -> None:
        """Any part of the outline that led may have been the one."""
        turn_rate = 0.0 if self._is_round else twist.angular
        speeds = ((twist.linear + 1j * turn_rate * self._rim) / self._normals).real
        leads = speeds > max(LEADING * speeds.max(), LEAST_SPEED)
        points = (self._rim + OFFSET * self._normals)[leads].view(np.float64).reshape(-1, 2)
        self._bumps = [one for one in self._bumps if time - one.time < LIFE]
        self._bumps.append(Bump(time, place(pose, points)))

    def forget_places(self) -> None:
        self._bumps.clear()

    def wait(self, duration: float) -> None:
        """Standing has taught the robot nothing about them."""
        for one in self._bumps:
            one.time += duration

    def retry(self, time: float) -> None:
        """The robot gets nowhere, so it may as well try those places again, at a crawl."""
        for one in self._bumps:
            one.is_marked &= time - one.time < RETRY_TIME

    def points(self, time: float) -> NDArray[np.float64]:
        fresh = (one.points for one in self._bumps if one.is_marked and time - one.time < LIFE)
        return np.concatenate([np.empty((0, 2)), *fresh])

    def is_near(self, time: float, pose: Pose) -> bool:
        return any(
            math.dist(point, pose[:2]) < self._reach + CARE_RANGE
            for one in self._bumps
            if time - one.time < LIFE
            for point in one.points.tolist()
        )
