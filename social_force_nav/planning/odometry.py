"""Where the base will be when the next command takes effect."""

import math
from collections import deque
from typing import NamedTuple

from social_force_nav.core.geometry import Pose, drive
from social_force_nav.core.unicycle import AT_REST, Limits, Twist, reachable

INSTANT = 1e-6  # s


class Odometry(NamedTuple):
    stamp: float
    pose: Pose
    twist: Twist

    def pose_at(self, time: float) -> Pose:
        return drive(self.pose, *self.twist, time - self.stamp)


class CommandLog:
    """The commands that have been sent, each with the time at which it starts to act."""

    def __init__(self, period: float, latency: float) -> None:
        self._latency = latency
        self._sent: deque[tuple[float, Twist]] = deque(maxlen=math.ceil((latency + 2.0) / period))
        self.last = AT_REST

    def add(self, time: float, command: Twist) -> None:
        self.last = command
        while self._sent and self._sent[-1][0] >= time + self._latency:
            self._sent.pop()
        self._sent.append((time + self._latency, command))

    def foresee(self, odometry: Odometry, time: float, limits: Limits) -> Odometry:
        """Carry the odometry through the commands that are still on their way to the base."""
        now, pose, twist = odometry
        while len(self._sent) > 1 and self._sent[1][0] <= now + INSTANT:
            self._sent.popleft()
        wanted, end = twist, time + self._latency
        for due, command in [*self._sent, (end, AT_REST)]:
            duration = min(due, end) - now
            if duration > INSTANT:
                twist = reachable(twist, wanted, limits, duration)
                pose, now = drive(pose, *twist, duration), now + duration
            wanted = command
        return Odometry(end, pose, twist)
