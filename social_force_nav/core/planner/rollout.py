"""Roll the control law forward under one intention, and price the outcome in seconds."""

import math
from typing import NamedTuple

import numpy as np

from social_force_nav.core.geometry import length, rotate
from social_force_nav.core.jit import Floats, Floats2D, inline, subroutine
from social_force_nav.core.planner.control_law import (
    Leg,
    Scene,
    State,
    squeezing_speed,
    stance,
    wanted_twist,
)
from social_force_nav.core.planner.costs import Manners, encounter_cost, least_gap
from social_force_nav.core.planner.navigation_function import way_from
from social_force_nav.core.planner.steering import obstacle_gap
from social_force_nav.core.unicycle import Limits, Twist, reachable

# On its way to the goal the robot leans into repulsion this much, so as not to lose speed to it.
CRUISE = 1.1
WALL_COMFORT = 0.25  # m
# A second lost at once costs this much more, for each second sooner, than one lost at the horizon.
# Without it, "wait and then go" would tie with "go and then wait" for ever.
URGENCY = 0.16
GRAZE = 0.025  # m/s; long steps steer roughly, so a slight touch far ahead is not believed
CAUTION_FADE = 0.3  # m/s²


class Intention(NamedTuple):
    """Two legs, either of which may be over already, and then on to the goal."""

    first: Leg
    second: Leg


class Prices(NamedTuple):
    """In seconds of delay for each second, but for `crash`, which is paid once."""

    crash: float
    wall_closeness: float
    turning: float  # at 1 rad/s
    effort: float  # at the limit of acceleration, forward or turning
    detour: float  # at 1 m/s across the route; it makes waiting cheaper than roaming
    lost: float  # off every route


class Situation(NamedTuple):
    scene: Scene
    twist: Twist
    caution: float  # the speed limit for the next moments, as at a blind corner
    bearing: float  # of the route, over the next few metres
    wall_margin: float  # m; nearer than this counts as a crash
    period: float
    times: Floats
    manners: Manners
    prices: Prices


class Trace(NamedTuple):
    """What a rollout leaves for the caller."""

    points: Floats2D  # one for each of `times`; NaN after its end
    forces: Floats2D  # goal, social and wall terms at the start
    gaps: Floats  # to the nearest person, in as many of the first steps as it has room for


@inline
def _leg_at(intention: Intention, time: float, speed: float) -> Leg:
    if time < intention.first.until:
        return intention.first
    if time < intention.second.until:
        return intention.second
    return Leg(math.nan, speed, math.inf, math.nan)


@inline
def _blend(before: Twist, after: Twist, share: float) -> Twist:
    return Twist(
        before.linear + share * (after.linear - before.linear),
        before.angular + share * (after.angular - before.angular),
    )


@inline
def _advance(
    now: Situation, state: State, twist: Twist, step: int, duration: float, gaps: Floats
) -> tuple[State, float, float]:
    """The state after reaching `twist`, the least gap to a wall on the way, and the cost."""
    scene, prices, limits, before = now.scene, now.prices, now.scene.limits, state.twist
    # The mean over the control periods that this step stands for.
    speed, turn_rate = _blend(before, twist, 0.5 + 0.5 * now.period / duration)
    half_cos, half_sin = math.cos(0.5 * turn_rate * duration), math.sin(0.5 * turn_rate * duration)
    cos, sin = rotate(state.cos, state.sin, half_cos, half_sin)
    dx, dy = speed * duration * cos, speed * duration * sin
    x, y = state.x + dx, state.y + dy
    end_cos, end_sin = rotate(cos, sin, half_cos, half_sin)
    least = gap = obstacle_gap(scene.obstacles, x, y, end_cos, end_sin)
    if state.gap < abs(speed) * duration + now.wall_margin:
        least = min(gap, obstacle_gap(scene.obstacles, x - 0.5 * dx, y - 0.5 * dy, cos, sin))
    way = way_from(scene.guide, x, y)

    robot = stance(scene, state, cos, sin, speed * cos, speed * sin)
    if step < len(gaps):
        gaps[step] = least_gap(scene.people, step, duration, scene.hull, robot)
    bearing = np.float32(math.cos(now.bearing)), np.float32(math.sin(now.bearing))
    # Trouble at the horizon must cost nothing, or it would pay to dawdle and keep it there.
    imminence = 1.0 - now.times[step + 1] / now.times[-1]
    closeness = max(1.0 - gap / WALL_COMFORT, 0.0)
    surge = (twist.linear - before.linear) / (limits.acceleration * duration)
    swing = (twist.angular - before.angular) / (limits.turn_acceleration * duration)
    rate = (
        encounter_cost(scene.people, step, duration, scene.hull, robot, bearing, now.manners)
        + imminence * prices.wall_closeness * closeness * closeness * (0.3 + speed * speed)
        + prices.turning * turn_rate * turn_rate
        + prices.effort * (surge * surge + swing * swing)
        + prices.detour * (abs(speed) - speed * (cos * state.way.x + sin * state.way.y))
    )
    if way.cost == math.inf:
        way, rate = state.way, rate + imminence * prices.lost
    return State(x, y, end_cos, end_sin, twist, gap, way), least, rate * duration


@inline
def _time_to_get_going(state: State, limits: Limits) -> float:
    """What is lost in turning to face the route and getting up to speed."""
    facing = state.way.x * state.cos + state.way.y * state.sin
    shortfall = limits.speed - state.twist.linear * max(facing, 0.0)
    return (1.0 - facing) / limits.turn_rate + shortfall * shortfall / (
        2.0 * limits.acceleration * limits.speed
    )


@inline
def first_state(now: Situation) -> State:
    scene = now.scene
    x, y, yaw = scene.origin
    cos, sin = math.cos(yaw), math.sin(yaw)
    gap = obstacle_gap(scene.obstacles, x, y, cos, sin)
    return State(x, y, cos, sin, now.twist, gap, way_from(scene.guide, x, y))


@subroutine
def roll_out(
    now: Situation, state: State, intention: Intention, bound: float, trace: Trace
) -> tuple[float, Twist]:
    """The intention's cost and first command. Gives up, with inf, once it cannot beat `bound`."""
    limits, guide, horizon = now.scene.limits, now.scene.guide, now.times[-1]
    # A robot that starts too close to a wall may stay as close, so that it can leave.
    margin = min(now.wall_margin, state.gap - 0.004)
    half_width = now.scene.hull.half_width + now.scene.hull.rounding
    # The same for all intentions, or the robot would weave to escape it.
    caution = min(now.caution, squeezing_speed(now.scene, state))
    cost, command, to_go = 0.0, state.twist, state.way.cost
    least_total, least_time = 0.0, to_go / limits.speed
    for step in range(len(now.times) - 1):
        time, end = now.times[step], now.times[step + 1]
        leg = _leg_at(intention, time + 0.5 * now.period, CRUISE * limits.speed)
        wanted = wanted_twist(now.scene, state, leg, step, end - time, trace.forces)
        wanted = Twist(min(wanted.linear, caution + CAUTION_FADE * time), wanted.angular)
        twist = reachable(state.twist, wanted, limits, end - time)
        if step == 0:
            command = _blend(state.twist, twist, now.period / end)
        before = state
        state, gap, price = _advance(now, state, twist, step, end - time, trace.gaps)
        trace.points[step + 1, 0], trace.points[step + 1, 1] = state.x, state.y

        # Passing a dear cell gains no more than the metres driven, or the bound would not hold.
        to_go -= (state.x - before.x) * before.way.x + (state.y - before.y) * before.way.y
        arrival = end + max(to_go, state.way.cost) / limits.speed
        cost += price + URGENCY * (end - time) * (arrival - least_time)
        least_total = cost + arrival
        if gap < margin - min(GRAZE * time, 0.3 * half_width):
            remote = 0.01 * (1.0 - end / horizon)
            crash = now.prices.crash * (math.exp(-2.0 * time) + remote)
            return least_total + horizon - end + crash, command
        stride = abs(twist.linear) * (end - time)
        if length(guide.x - state.x, guide.y - state.y) < guide.tolerance + 0.5 * stride:
            return least_total, command
        if least_total > bound:
            return math.inf, command
    return least_total + _time_to_get_going(state, limits), command
