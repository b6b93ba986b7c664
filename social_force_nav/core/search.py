"""Find the cheapest intention: try fresh ones at random, then vary the best."""

import math

from social_force_nav.core.geometry import clamp
from social_force_nav.core.guidance import way_from
from social_force_nav.core.jit import Floats, Floats2D, inline, kernel
from social_force_nav.core.rollouts import Intention, Leg, Situation, Trace, roll_out
from social_force_nav.core.unicycle import Limits, Twist

DRAWS_PER_INTENTION = 8
_VARIED_SHARE = 0.35
# Head starts (s) that keep the motion steady: for simply following the route, and for last cycle's choice.
_ROUTE_BONUS = 0.1
_LOYALTY_BONUS = 0.03


@inline
def _fresh_leg(draws: Floats, start: float, route: float, yaw: float, limits: Limits) -> Leg:
    """Mostly at full speed and roughly along the route or straight on; sometimes anything."""
    kind, turn, pace = draws[0], 2.0 * draws[1] - 1.0, draws[2]
    heading = (route if kind < 0.65 else yaw) + math.pi * turn * (0.3 + 0.7 * turn**4)
    speed = limits.speed * clamp(2.2 * pace - 0.3, 0.0, 1.2)
    if pace < 0.07:
        speed = -limits.reverse_speed
    return Leg(math.nan if kind < 0.12 else heading, speed, start + 0.3 + 3.5 * draws[3] ** 1.5)


@inline
def _varied_leg(leg: Leg, draws: Floats, route: float, limits: Limits) -> Leg:
    size = draws[0] ** 2
    if leg.until <= 0.0:
        leg = Leg(route, limits.speed, 1.0)
    speed = leg.speed + size * limits.speed * (draws[2] - 0.5)
    return Leg(
        leg.heading + size * 1.2 * (draws[1] - 0.5),
        clamp(speed, -limits.reverse_speed, 1.2 * limits.speed),
        leg.until + size * 2.0 * (draws[3] - 0.5),
    )


@inline
def _candidate(
    scene: Situation, best: Intention, draws: Floats2D, index: int, route: float
) -> Intention:
    one, other, limits = draws[index, :4], draws[index, 4:], scene.limits
    if index < (1.0 - _VARIED_SHARE) * len(draws):
        first = _fresh_leg(one, 0.0, route, scene.pose.yaw, limits)
        second = _fresh_leg(other, first.until, route, scene.pose.yaw, limits)
        return Intention(first, second if index % 2 else Leg(math.nan, 0.0, 0.0))
    first = _varied_leg(best.first, one, route, limits)
    if best.second.until <= 0.0 and index % 4:
        return Intention(first, best.second)
    if index % 4 == 0:
        return Intention(first, _fresh_leg(other, first.until, route, scene.pose.yaw, limits))
    return Intention(first, _varied_leg(best.second, other, route, limits))


@kernel
def best_intention(
    scene: Situation, previous: Intention, draws: Floats2D, trace: Trace
) -> tuple[Intention, Twist, float]:
    """The best intention, its first command and its cost. Each row of `draws` makes one candidate.

    With no rows, the robot simply follows the control law.
    """
    way = way_from(scene.guide, scene.pose.x, scene.pose.y)
    route = math.atan2(way.y, way.x)
    over = Leg(math.nan, 0.0, 0.0)
    best, least = Intention(over, over), math.inf
    for index in range(-3 if len(draws) else 0, len(draws)):
        if index == -3:
            intention, bonus = previous, _LOYALTY_BONUS
        elif index == -2:
            intention, bonus = Intention(over, over), _ROUTE_BONUS
        elif index == -1:
            intention, bonus = Intention(Leg(scene.pose.yaw, 0.0, math.inf), over), 0.0
        else:
            intention, bonus = _candidate(scene, best, draws, index, route), 0.0
        cost = roll_out(scene, intention, least + bonus, trace)[0] - bonus
        if cost < least:
            best, least = intention, cost
    cost, command = roll_out(scene, best, math.inf, trace)
    return best, command, cost
