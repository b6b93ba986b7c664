"""Simulated wheel odometry."""

from collections import deque
from typing import NamedTuple

import numpy as np

from social_force_nav.core.geometry import Pose
from social_force_nav.core.outline_gaps import pose_between
from social_force_nav.core.poses import compose, invert
from social_force_nav.core.unicycle import AT_REST, Twist
from social_force_nav.sim.hardware.base import Base

BIAS_SHARE = 0.2  # of the noise, which is the same throughout a run and so adds up
HISTORY = 16.0  # s; no scan is older, at a laser's lowest rate and longest sweep and delay


class _Moment(NamedTuple):
    time: float
    true: Pose
    reckoned: Pose


class Odometer:
    """Its frame is the world's at the start, and drifts with noise and with slipping wheels."""

    def __init__(self, pose: Pose, noise: float, random: np.random.Generator) -> None:
        self.pose, self.twist = pose, AT_REST
        self._wheels = pose
        self._past = deque([_Moment(0.0, pose, pose)])
        self._noise, self._random = noise, random
        self._bias = random.normal(0.0, BIAS_SHARE * noise, 2)

    def update(self, time: float, base: Base) -> None:
        """Call it once in each step."""
        if self._noise:
            self._count(base.wheel_pose, base.wheel_twist)
        else:
            self.pose, self.twist = base.wheel_pose, base.wheel_twist
        self._past.append(_Moment(time, base.pose, self.pose))
        while self._past[0].time < time - HISTORY:
            self._past.popleft()

    def drift_at(self, time: float) -> Pose:
        """The frame that takes what the robot measured then from the world into the odometry."""
        later = earlier = self._past[-1]
        for earlier in reversed(self._past):
            if earlier.time <= time:
                break
            later = earlier
        share = (time - earlier.time) / (later.time - earlier.time or np.inf)
        reckoned = pose_between(earlier.reckoned, later.reckoned, share)
        return compose(reckoned, invert(pose_between(earlier.true, later.true, share)))

    def _count(self, wheels: Pose, twist: Twist) -> None:
        along, about = (self._bias + self._random.normal(0.0, self._noise, 2)).tolist()
        # An error of one wheel turns the robot, by `about` radians in each metre.
        self.twist = Twist(
            twist.linear * (1 + along), twist.angular + about * (twist.angular + twist.linear)
        )
        if wheels != self._wheels:
            x, y, yaw = compose(invert(self._wheels), wheels)
            moved = Pose(x * (1 + along), y * (1 + along), yaw + about * (yaw + x))
            self._wheels, self.pose = wheels, compose(self.pose, moved)
