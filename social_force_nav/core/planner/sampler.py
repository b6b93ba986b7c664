"""Find the cheapest intention: try fresh ones at random, then vary the best."""

import math
from typing import NamedTuple

from social_force_nav.core.geometry import clamp
from social_force_nav.core.jit import Floats, Floats2D, inline, kernel
from social_force_nav.core.planner.control_law import Leg
from social_force_nav.core.planner.rollout import Intention, Situation, Trace, first_state, roll_out
from social_force_nav.core.unicycle import Limits, Twist

DRAWS_PER_INTENTION = 8
FASTEST = 1.3  # times the top speed: asking for more keeps the speed up through turns
VARIED_SHARE = 0.45
# Head starts (s) that keep the motion steady: for following the route, and for the last choice.
ROUTE_BONUS, LOYALTY_BONUS = 0.1, 0.12
OVER = Leg(math.nan, 0.0, 0.0, math.nan)


class Choice(NamedTuple):
    intention: Intention
    command: Twist
    gap: float  # the least to anybody, in the steps that the trace has gaps for
    gap_if_halted: float


@inline
def _fresh_leg(draws: Floats, start: float, route: float, yaw: float, limits: Limits) -> Leg:
    """Mostly at full speed and roughly along the route or straight on; sometimes anything."""
    kind, turn, pace = draws[0], 2.0 * draws[1] - 1.0, draws[2]
    heading = (route if kind < 0.65 else yaw) + math.pi * turn * (0.3 + 0.7 * turn**4)
    speed = (
        -limits.reverse_speed
        if pace < 0.07
        else limits.speed * clamp(2.2 * pace - 0.3, 0.0, FASTEST)
    )
    until = start + 0.3 + 3.5 * draws[3] ** 1.5
    return Leg(math.nan if kind < 0.12 else heading, speed, until, math.nan)


@inline
def _arc(draws: Floats, yaw: float, limits: Limits) -> Leg:
    turn_rate = limits.turn_rate * clamp(2.6 * draws[1] - 1.3, -1.0, 1.0)
    return Leg(yaw, limits.speed * min(0.2 + 2.0 * draws[2], 1.0), 0.2 + draws[3], turn_rate)


@inline
def _varied_leg(leg: Leg, draws: Floats, route: float, limits: Limits) -> Leg:
    size = draws[0] ** 2
    if leg.until <= 0.0:
        leg = Leg(route, limits.speed, 1.0, math.nan)
    speed = leg.speed + size * limits.speed * (draws[2] - 0.5)
    return Leg(
        leg.heading + size * 1.2 * (draws[1] - 0.5),
        clamp(speed, -limits.reverse_speed, FASTEST * limits.speed),
        min(leg.until, 5.0) + size * 2.0 * (draws[3] - 0.5),
        leg.turn_rate + size * limits.turn_rate * (draws[1] - 0.5),
    )


@inline
def _candidate(
    now: Situation, best: Intention, draws: Floats2D, index: int, route: float
) -> Intention:
    one, other = draws[index, :4], draws[index, 4:]
    yaw, limits = now.scene.origin.yaw, now.scene.limits
    if index < (1.0 - VARIED_SHARE) * len(draws):
        is_arc = index % 5 == 0
        first = _arc(one, yaw, limits) if is_arc else _fresh_leg(one, 0.0, route, yaw, limits)
        second = _fresh_leg(other, first.until, now.bearing, yaw, limits)
        if index % 4 == 1:  # change lanes
            second = Leg(now.bearing, FASTEST * limits.speed, second.until + 2.0, math.nan)
        return Intention(first, second if index % 2 else OVER)
    first = _varied_leg(best.first, one, route, limits)
    if index % 4 == 0:
        return Intention(first, _fresh_leg(other, first.until, route, yaw, limits))
    if best.second.until <= 0.0:
        return Intention(first, OVER)
    return Intention(first, _varied_leg(best.second, other, route, limits))


@inline
def _least(gaps: Floats) -> float:
    least = math.inf
    for gap in gaps:
        least = min(least, gap)
    return least


@kernel
def best_intention(now: Situation, previous: Intention, draws: Floats2D, trace: Trace) -> Choice:
    """Each row of `draws` makes one candidate. With none, the robot follows the control law."""
    start = first_state(now)
    route = math.atan2(start.way.y, start.way.x)
    halt = Intention(Leg(now.scene.origin.yaw, 0.0, math.inf, math.nan), OVER)
    sketch = Trace(trace.points, trace.forces, trace.gaps[:0])
    best, least = Intention(OVER, OVER), math.inf
    for index in range(-3 if len(draws) else 0, len(draws)):
        if index == -3:
            intention, bonus = previous, LOYALTY_BONUS
        elif index == -2:
            intention, bonus = Intention(OVER, OVER), ROUTE_BONUS
        elif index == -1:
            intention, bonus = halt, 0.0
        else:
            intention, bonus = _candidate(now, best, draws, index, route), 0.0
        cost = roll_out(now, start, intention, least + bonus, sketch)[0] - bonus
        if cost < least:
            best, least = intention, cost

    trace.gaps[:] = math.inf
    roll_out(now, start, halt, math.inf, trace)
    gap_if_halted = _least(trace.gaps)
    trace.points[:], trace.gaps[:] = math.nan, math.inf
    trace.points[0, 0], trace.points[0, 1] = start.x, start.y
    command = roll_out(now, start, best, math.inf, trace)[1]
    return Choice(best, command, _least(trace.gaps), gap_if_halted)
