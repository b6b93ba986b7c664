"""What a differential-drive base can do in one step."""

import math
from typing import NamedTuple

from social_force_nav.core.geometry import clamp
from social_force_nav.core.jit import inline


class Twist(NamedTuple):
    linear: float
    angular: float


AT_REST = Twist(0.0, 0.0)


class Limits(NamedTuple):
    speed: float
    reverse_speed: float
    turn_rate: float
    acceleration: float
    deceleration: float
    turn_acceleration: float
    turn_deceleration: float

    def with_brakes(self, share: float) -> "Limits":
        """Those of a base that speeds up as briskly, but has this share of the brakes."""
        return self._replace(
            deceleration=share * self.deceleration, turn_deceleration=share * self.turn_deceleration
        )


@inline
def _towards(wanted: float, rate: float, gain: float, loss: float) -> float:
    """A speed's size grows by at most `gain` and shrinks by at most `loss`."""
    if rate > 0.0:
        return clamp(wanted, max(rate - loss, -gain), rate + gain)
    return clamp(wanted, rate - gain, min(rate + loss, gain) if rate else gain)


@inline
def reachable(twist: Twist, wanted: Twist, limits: Limits, duration: float) -> Twist:
    """The twist nearest to `wanted` that the base can reach from `twist` in that time."""
    linear = clamp(wanted.linear, -limits.reverse_speed, limits.speed)
    angular = clamp(wanted.angular, -limits.turn_rate, limits.turn_rate)
    gain, loss = limits.acceleration * duration, limits.deceleration * duration
    linear = _towards(linear, twist.linear, gain, loss)
    gain, loss = limits.turn_acceleration * duration, limits.turn_deceleration * duration
    return Twist(linear, _towards(angular, twist.angular, gain, loss))


@inline
def gradually(before: Twist, after: Twist) -> Twist:
    """The mean twist of a step through which the base slows evenly. Speed is gained at once."""
    linear, angular = after
    return Twist(
        linear if abs(linear) >= abs(before.linear) else 0.5 * (linear + before.linear),
        angular if abs(angular) >= abs(before.angular) else 0.5 * (angular + before.angular),
    )


@inline
def braked(twist: Twist, limits: Limits, duration: float) -> Twist:
    """The twist after braking this long, along the same arc."""
    time_to_rest = max(
        abs(twist.linear) / limits.deceleration, abs(twist.angular) / limits.turn_deceleration
    )
    if time_to_rest <= duration + 1e-9:
        return AT_REST
    left = 1.0 - duration / time_to_rest
    return Twist(twist.linear * left, twist.angular * left)


@inline
def stopping_speed(distance: float, deceleration: float, delay: float) -> float:
    """The speed from which, after a delay, braking ends in just this distance."""
    lost = deceleration * delay
    return math.sqrt(lost * lost + 2.0 * deceleration * max(distance, 0.0)) - lost
