"""A simulated differential-drive base."""

import math
from collections import deque

import numpy as np
from pydantic import Field

from social_force_nav.core.geometry import Pose, drive
from social_force_nav.core.poses import ORIGIN, compose, invert
from social_force_nav.core.unicycle import AT_REST, Limits, Twist, reachable
from social_force_nav.datatypes.base_settings import Settings

INSTANT = 1e-9  # s; times closer than this are the same
SETTLED = 1e-3  # m/s or rad/s; a lag would otherwise never quite bring the base to rest
BIAS_SHARE = 0.2  # of the odometry's noise, which is the same throughout a run and so adds up


class BaseErrors(Settings):
    """How a base differs from what its planner has been told."""

    latency: float = Field(default=1.0, ge=0, description="Factor on the latency")
    braking: float = Field(
        default=1.0, gt=0, description="Factor on the deceleration, of driving and of turning"
    )
    lag: float = Field(default=0.0, ge=0, description="Time constant of the speed control (s)")
    odometry_noise: float = Field(
        default=0.0, ge=0, le=1, description="Standard deviation of a speed, as a share of it"
    )


NO_ERRORS = BaseErrors()


class Base:
    """Obeys each command `latency` late and within its limits, and brakes when commands cease."""

    def __init__(
        self,
        pose: Pose,
        limits: Limits,
        latency: float,
        timeout: float,
        errors: BaseErrors = NO_ERRORS,
    ) -> None:
        self.pose = pose
        self.twist = AT_REST
        self._limits = limits.with_brakes(errors.braking)
        self._latency = latency * errors.latency
        self._errors = errors
        self._timeout = timeout
        self._wanted = AT_REST
        self._changes: deque[tuple[float, Twist]] = deque()

    def command(self, time: float, twist: Twist) -> None:
        """One that is not finite is taken as an order to stop."""
        due = time + self._latency
        while self._changes and self._changes[-1][0] >= due - INSTANT:
            self._changes.pop()
        self._changes.append((due, twist if math.isfinite(sum(twist)) else AT_REST))
        self._changes.append((due + self._timeout, AT_REST))

    def advance(self, time: float, end: float) -> None:
        while time < end - INSTANT:
            while self._changes and self._changes[0][0] <= time + INSTANT:
                self._wanted = self._changes.popleft()[1]
            until = min(self._changes[0][0], end) if self._changes else end
            self.twist = self._twist_after(until - time)
            self.pose = drive(self.pose, *self.twist, until - time)
            time = until

    def _twist_after(self, duration: float) -> Twist:
        wanted = self._wanted
        if self._errors.lag and math.dist(wanted, self.twist) > SETTLED:
            left = math.exp(-duration / self._errors.lag)
            wanted = Twist(
                wanted.linear + left * (self.twist.linear - wanted.linear),
                wanted.angular + left * (self.twist.angular - wanted.angular),
            )
        return reachable(self.twist, wanted, self._limits, duration)


class Odometer:
    """Noisy wheel odometry, whose drift a perfect localisation takes up in `frame`."""

    def __init__(self, pose: Pose, noise: float, random: np.random.Generator) -> None:
        self.twist = AT_REST
        self.frame = ORIGIN  # the odometry's, in the world's
        self._true = self._reckoned = pose
        self._noise, self._random = noise, random
        self._bias = random.normal(0.0, BIAS_SHARE * noise, 2)

    def update(self, pose: Pose, twist: Twist) -> None:
        """Take the base's true state, once in each step."""
        self.twist = twist
        if not self._noise:
            return
        along, about = (self._bias + self._random.normal(0.0, self._noise, 2)).tolist()
        # An error of one wheel turns the robot, by `about` radians in each metre.
        self.twist = Twist(
            twist.linear * (1 + along), twist.angular + about * (twist.angular + twist.linear)
        )
        if pose == self._true:
            return
        x, y, yaw = compose(invert(self._true), pose)
        moved = Pose(x * (1 + along), y * (1 + along), yaw + about * (yaw + x))
        self._true, self._reckoned = pose, compose(self._reckoned, moved)
        self.frame = compose(pose, invert(self._reckoned))
