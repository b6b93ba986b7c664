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


@inline
def reachable(twist: Twist, wanted: Twist, limits: Limits, duration: float) -> Twist:
    """The twist nearest to `wanted` that the base can reach from `twist` in that time."""
    linear = clamp(wanted.linear, -limits.reverse_speed, limits.speed)
    angular = clamp(wanted.angular, -limits.turn_rate, limits.turn_rate)
    gain, loss = limits.acceleration * duration, limits.deceleration * duration
    turn = limits.turn_acceleration * duration
    if twist.linear >= 0.0:
        linear = clamp(linear, max(twist.linear - loss, -gain), twist.linear + gain)
    else:
        linear = clamp(linear, twist.linear - gain, min(twist.linear + loss, gain))
    return Twist(linear, clamp(angular, twist.angular - turn, twist.angular + turn))


@inline
def braked(twist: Twist, limits: Limits, duration: float) -> Twist:
    """The twist after braking this long, along the same arc."""
    time_to_rest = max(
        abs(twist.linear) / limits.deceleration, abs(twist.angular) / limits.turn_acceleration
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
