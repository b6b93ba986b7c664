"""A simulated localiser, such as AMCL: the true pose, with noise and jumps."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from social_force_nav.core.geometry import Pose, wrap
from social_force_nav.core.poses import ORIGIN, compose, invert
from social_force_nav.crowd.behaviour.script import span
from social_force_nav.datatypes.base_settings import Settings
from social_force_nav.sim.hardware.base import INSTANT

JUMP_SPREAD = 0.5  # of the interval, either way, so that jumps keep no rhythm


class Localisation(Settings):
    """How the robot's place on its map is wrong. Between corrections, odometry carries it on."""

    noise: float = Field(
        default=0.0, ge=0, le=5, description="Standard deviation of the position, on each axis (m)"
    )
    yaw_noise: float = Field(
        default=0.0, ge=0, le=0.5, description="Standard deviation of the heading (rad)"
    )
    rate: float = Field(default=3.0, ge=0.01, le=1000, description="Corrections a second")
    correlation_time: float = Field(
        default=1.0, gt=0, description="Time in which the noise forgets all but 1/e of itself (s)"
    )
    jump: Annotated[tuple[float, float], span(0, 10)] = Field(
        default=(0.0, 0.0), description="Size of a jump, in any direction (m)"
    )
    jump_interval: float = Field(
        default=10.0, ge=0.1, description="Mean time from one jump to the next (s)"
    )
    recovery_time: float = Field(
        default=3.0, gt=0, description="Time from a jump until the pose jumps back (s)"
    )


class Localiser:
    """Without `errors` it is exact, and takes up the odometry's drift in every step."""

    def __init__(
        self, pose: Pose, errors: Localisation | None, random: np.random.Generator
    ) -> None:
        self.pose = pose  # as the robot believes
        self.frame = ORIGIN  # the odometry's, in the map's
        self._errors, self._random = errors, random
        self._corrections = -1
        self._noise = random.standard_normal(3)  # in standard deviations
        self._jump, self._recovery = np.zeros(2), 0.0
        self._next_jump = math.inf if errors is None else self._jump_interval(errors)
        self.update(0.0, pose, pose)

    def update(self, time: float, true: Pose, reckoned: Pose) -> None:
        """`reckoned` is the odometry's pose."""
        if (errors := self._errors) is None:
            self._correct(true, reckoned)
        elif (due := math.floor((time + INSTANT) * errors.rate)) > self._corrections:
            dx, dy, turn = self._error(time, errors, (due - self._corrections) / errors.rate)
            self._corrections = due
            self._correct(Pose(true.x + dx, true.y + dy, wrap(true.yaw + turn)), reckoned)
        else:
            self.pose = compose(self.frame, reckoned)

    def _correct(self, pose: Pose, reckoned: Pose) -> None:
        self.pose = pose
        self.frame = ORIGIN if pose == reckoned else compose(pose, invert(reckoned))

    def _error(self, time: float, errors: Localisation, elapsed: float) -> list[float]:
        """An Ornstein-Uhlenbeck process, and the latest jump while it lasts."""
        kept, random = math.exp(-elapsed / errors.correlation_time), self._random
        self._noise = kept * self._noise + math.sqrt(1 - kept**2) * random.standard_normal(3)
        if time >= self._next_jump:
            size, direction = random.uniform(*errors.jump), random.uniform(0, math.tau)
            self._jump = size * np.array([math.cos(direction), math.sin(direction)])
            self._recovery = time + errors.recovery_time
            self._next_jump += self._jump_interval(errors)
        error = self._noise * (errors.noise, errors.noise, errors.yaw_noise)
        if time < self._recovery:
            error[:2] += self._jump
        return error.tolist()

    def _jump_interval(self, errors: Localisation) -> float:
        return errors.jump_interval * self._random.uniform(1 - JUMP_SPREAD, 1 + JUMP_SPREAD)
