"""A simulated planar laser at shin height."""

import math

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from social_force_nav.core.geometry import Pose, rotate
from social_force_nav.core.laser.raycast import Fan, cast_beams
from social_force_nav.datatypes.people import People
from social_force_nav.datatypes.scan import Scan
from social_force_nav.datatypes.settings import Settings
from social_force_nav.world.world import World

RANGE_MIN = 0.05  # m
LEG_RADIUS = 0.06  # m
HALF_STANCE = 0.1  # m, from the middle of the body to each leg
STRIDE_RATE = math.tau * 0.9  # rad/s: 108 steps a minute
MAX_SWING = 0.3  # m
GOLDEN_ANGLE = 2.39996  # rad; keeps people with consecutive ids out of step


class Laser(Settings):
    """Sees walls and people's legs; nearer things hide farther ones."""

    beams: int = Field(default=720, ge=2, le=10_000, description="Number of beams")
    field_of_view: float = Field(
        default=360.0, gt=0, le=360, description="Angle covered, centred ahead (degrees)"
    )
    range: float = Field(default=12.0, ge=0.5, le=200, description="Longest range (m)")
    noise: float = Field(default=0.01, ge=0, le=1, description="Standard deviation of a range (m)")
    mount: tuple[float, float, float] = Field(
        default=(0.0, 0.0, 0.0), description="x, y (m) and yaw (rad) on the robot"
    )

    def scan(
        self, robot: Pose, world: World, people: People, time: float, random: np.random.Generator
    ) -> Scan:
        ahead, left, turn = self.mount
        dx, dy = rotate(ahead, left, math.cos(robot.yaw), math.sin(robot.yaw))
        sensor = Pose(robot.x + dx, robot.y + dy, robot.yaw + turn)
        span = math.radians(self.field_of_view)
        increment = span / (self.beams if self.field_of_view == 360 else self.beams - 1)
        fan = Fan(sensor._replace(yaw=sensor.yaw - span / 2), increment, self.range)
        ranges = np.empty(self.beams)
        in_range = abs(people.positions - sensor[:2]).max(axis=1) < self.range + 1.0
        visible = people if in_range.all() else people[in_range]
        cast_beams(fan, world.tree, legs_of(visible, time), LEG_RADIUS, ranges)
        ranges[ranges >= self.range] = np.inf
        ranges += random.normal(0.0, self.noise, self.beams)
        ranges[ranges < RANGE_MIN] = -np.inf
        return Scan(
            ranges, -span / 2, increment, RANGE_MIN, self.range, sensor_pose=sensor, stamp=time
        )


def legs_of(people: People, time: float) -> NDArray[np.float64]:
    """(2n, 2): all left legs, then all right ones. Each comes to rest once in a stride."""
    velocities = np.nan_to_num(people.velocities)
    courses = np.arctan2(velocities[:, 1], velocities[:, 0])
    headings = np.where(np.isnan(people.headings), courses, people.headings)
    swings = np.minimum(np.hypot(*velocities.T) / STRIDE_RATE, MAX_SWING)
    swings *= np.sin(STRIDE_RATE * time + GOLDEN_ANGLE * people.ids)
    offsets = np.column_stack(
        [
            swings * np.cos(courses) - HALF_STANCE * np.sin(headings),
            swings * np.sin(courses) + HALF_STANCE * np.cos(headings),
        ]
    )
    return np.concatenate([people.positions + offsets, people.positions - offsets])
