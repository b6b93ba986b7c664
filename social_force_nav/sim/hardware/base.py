"""A simulated differential-drive base."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from pydantic import Field

from social_force_nav.core.footprint import Footprint, measure_wall_gap
from social_force_nav.core.geometry import Pose, drive
from social_force_nav.core.poses import compose, invert
from social_force_nav.core.unicycle import AT_REST, Limits, Twist, reachable
from social_force_nav.datatypes.base_settings import Settings
from social_force_nav.world.world import World

INSTANT = 1e-9  # s; times closer than this are the same
SETTLED = 1e-3  # m/s or rad/s; a lag would otherwise never quite bring the base to rest
LEAST_ADVANCE = 0.002  # m between two looks for a contact; it bounds the work beside a wall


class BaseErrors(Settings):
    """How a base differs from what its planner has been told."""

    latency: float = Field(default=1.0, ge=0, le=100, description="Factor on the latency")
    braking: float = Field(
        default=1.0, gt=0, description="Factor on the deceleration, of driving and of turning"
    )
    lag: float = Field(default=0.0, ge=0, description="Time constant of the speed control (s)")
    odometry_noise: float = Field(
        default=0.0, ge=0, le=1, description="Standard deviation of a speed, as a share of it"
    )
    slips: bool = Field(
        default=False,
        description="Against an obstacle the wheels slip, and odometry goes on; or else they stall",
    )


NO_ERRORS = BaseErrors()


class ProtectiveStop(Settings):
    """The base brakes and ignores its commands, as when its safety scanner trips."""

    start: float = Field(ge=0, description="When it begins (s)")
    duration: float = Field(gt=0, description="How long it lasts (s)")
    reported: bool = Field(default=False, description="Whether the base tells the planner of it")

    def is_on(self, time: float) -> bool:
        return self.start <= time + INSTANT < self.start + self.duration


class Obstruction(NamedTuple):
    """What stops a base: its body, against a world."""

    body: Footprint
    world: World

    def free_time(self, pose: Pose, twist: Twist, duration: float) -> float:
        """For how much of the duration it can move so. One that starts in a wall may leave it."""
        speed = abs(twist.linear) + abs(twist.angular) * self.body.reach
        if self.world.is_open or not speed:
            return duration
        limit = speed * duration + LEAST_ADVANCE
        time, gap = 0.0, measure_wall_gap(self.body, pose, self.world.tree, limit)
        while 0 < gap <= speed * (duration - time):
            later = min(time + max(gap - LEAST_ADVANCE / 2, LEAST_ADVANCE) / speed, duration)
            gap = measure_wall_gap(self.body, drive(pose, *twist, later), self.world.tree, limit)
            if gap <= 0:
                return time
            time = later
        return duration


class Base:
    """Obeys each command `latency` late and within its limits, and brakes when commands cease."""

    def __init__(
        self,
        pose: Pose,
        limits: Limits,
        latency: float,
        timeout: float,
        errors: BaseErrors = NO_ERRORS,
        stops: Sequence[ProtectiveStop] = (),
        obstruction: Obstruction | None = None,
    ) -> None:
        self.pose = pose
        self.twist = AT_REST
        self.impact: Twist | None = None  # that an obstacle has stopped, in the last `advance`
        self._limits = limits.with_brakes(errors.braking)
        self._latency = latency * errors.latency
        self._errors, self._stops, self._obstruction = errors, stops, obstruction
        self._timeout = timeout
        self._wanted = AT_REST
        self._changes: deque[tuple[float, Twist]] = deque()
        self._spin: Twist | None = None  # of wheels that slip
        self._slip: Pose | None = None  # the world's frame, in the one that the wheels count in

    @property
    def wheel_twist(self) -> Twist:
        return self._spin or self.twist

    @property
    def wheel_pose(self) -> Pose:
        """Where it would be, had its wheels never slipped."""
        return self.pose if self._slip is None else compose(self._slip, self.pose)

    def command(self, time: float, twist: Twist) -> None:
        """One that is not finite is taken as an order to stop."""
        due = time + self._latency
        while self._changes and self._changes[-1][0] >= due - INSTANT:
            self._changes.pop()
        self._changes.append((due, twist if math.isfinite(sum(twist)) else AT_REST))
        self._changes.append((due + self._timeout, AT_REST))

    def advance(self, time: float, end: float) -> None:
        self.impact = None
        while time < end - INSTANT:
            while self._changes and self._changes[0][0] <= time + INSTANT:
                self._wanted = self._changes.popleft()[1]
            until = min(self._changes[0][0], end) if self._changes else end
            is_held = any(stop.is_on(time) for stop in self._stops)
            twist = self._twist_after(AT_REST if is_held else self._wanted, until - time)
            self._move(twist, until - time)
            time = until

    def _twist_after(self, wanted: Twist, duration: float) -> Twist:
        wheels = self.wheel_twist
        if self._errors.lag and math.dist(wanted, wheels) > SETTLED:
            left = math.exp(-duration / self._errors.lag)
            wanted = Twist(
                wanted.linear + left * (wheels.linear - wanted.linear),
                wanted.angular + left * (wheels.angular - wanted.angular),
            )
        return reachable(wheels, wanted, self._limits, duration)

    def _move(self, twist: Twist, duration: float) -> None:
        free = duration
        if self._obstruction is not None:
            free = self._obstruction.free_time(self.pose, twist, duration)
        self.pose, self.twist, self._spin = drive(self.pose, *twist, free), twist, None
        if free < duration:
            self.twist, self.impact = AT_REST, self.impact or twist
            counted = drive(self.wheel_pose, *twist, duration - free)
            self._pivot(Twist(0.0, twist.angular), duration - free)
            if self._errors.slips:
                self._spin, self._slip = twist, compose(counted, invert(self.pose))

    def _pivot(self, turn: Twist, duration: float) -> None:
        """What stops it from driving need not stop it from turning."""
        assert self._obstruction is not None
        if turn.angular and self._obstruction.free_time(self.pose, turn, duration) >= duration:
            self.pose, self.twist = drive(self.pose, *turn, duration), turn
