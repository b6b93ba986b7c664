"""A long robot that stands where it cannot turn drives straight to where it can."""

import math

from social_force_nav.core.geometry import Pose, clamp
from social_force_nav.core.poses import compose, invert
from social_force_nav.core.unicycle import Limits
from social_force_nav.planning.behaviour.turning_place import find_turning_place
from social_force_nav.planning.controller.steering import approach_speed
from social_force_nav.planning.safety.stop_check import StopCheck

ALLOWANCE = 0.03  # m more than the safety check will ask for
FASTEST, SLOWEST = 0.5, 0.1  # m/s
PLACES = 52  # that are tried, ahead and behind by turns
FACING = 0.5  # rad from the route's direction


class TurningPlace:
    """Works on the safety check's model of the surroundings."""

    def __init__(self) -> None:
        self._place: Pose | None = None
        self._forward = 1.0
        self.is_to_turn = False  # it has come there, and must not back into the same place again

    def look_for(self, error: float, check: StopCheck, limits: Limits) -> None:
        """`error` is the angle from the robot's heading to the route."""
        wider = check._replace(margin=check.margin + ALLOWANCE)
        turn = clamp(2 * error, -math.pi, math.pi)
        distance = find_turning_place(wider, turn, limits.reverse_speed > 0, PLACES)
        self._forward = math.copysign(1.0, distance)
        is_found = abs(distance) > 0
        self._place = compose(check.nominal.pose, Pose(distance, 0.0, 0.0)) if is_found else None

    def speed(self, error: float, check: StopCheck, limits: Limits) -> float | None:
        """At which to drive straight on; None if there is no such place to go to."""
        self.is_to_turn &= abs(error) > FACING
        if self._place is None:
            return None
        left = self._forward * compose(invert(check.nominal.pose), self._place).x + ALLOWANCE
        if left < 0:
            self._place, self.is_to_turn = None, True
            return None
        pace = approach_speed(left, SLOWEST, check.nominal.twist.linear, limits, 1.5)
        return self._forward * min(pace, FASTEST)
