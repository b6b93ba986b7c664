"""A simulated differential-drive base."""

import math
from collections import deque

from social_force_nav.core.geometry import Pose, drive
from social_force_nav.core.unicycle import AT_REST, Limits, Twist, reachable

INSTANT = 1e-9  # s; times closer than this are the same


class Base:
    """Obeys each command `latency` late and within its limits, and brakes when commands cease."""

    def __init__(self, pose: Pose, limits: Limits, latency: float, timeout: float) -> None:
        self.pose = pose
        self.twist = AT_REST
        self._limits = limits
        self._latency = latency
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
            self.twist = reachable(self.twist, self._wanted, self._limits, until - time)
            self.pose = drive(self.pose, *self.twist, until - time)
            time = until
