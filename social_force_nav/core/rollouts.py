"""Roll the control law forward under one intention, and price the outcome in seconds."""

import math
from typing import NamedTuple

import numpy as np

from social_force_nav.core.encounters import (
    Forecast,
    Hull,
    Manners,
    Stance,
    encounter_costs,
    social_force,
)
from social_force_nav.core.geometry import Pose, clamp, length, rotate
from social_force_nav.core.guidance import Guide, Way, way_from
from social_force_nav.core.jit import Floats, Floats2D, inline, subroutine
from social_force_nav.core.steering import (
    RELAXATION_TIME,
    Obstacles,
    Repulsion,
    obstacle_gap,
    steer,
    turn_towards,
    wall_force,
)
from social_force_nav.core.unicycle import Limits, Twist, reachable

F = np.float32


class Leg(NamedTuple):
    """Hold a velocity until some time. Without a heading (NaN), follow the route at that speed."""

    heading: float
    speed: float  # negative to reverse
    until: float


class Intention(NamedTuple):
    """Two legs, either of which may be over already, and then on to the goal."""

    first: Leg
    second: Leg


class Prices(NamedTuple):
    """In seconds of delay."""

    risk: Floats  # for each step, per second in contact with someone
    nuisance: Floats  # for each step, the weight of the manners
    crash: float
    wall_margin: float  # m; nearer than this counts as a crash
    wall_closeness: float
    turning: float  # per second at 1 rad/s
    lost: float  # per second off every route


class Situation(NamedTuple):
    pose: Pose
    twist: Twist
    limits: Limits
    caution: float  # the speed limit for the next moments, as at a blind corner
    period: float
    times: Floats
    guide: Guide
    obstacles: Obstacles
    people: Forecast
    hull: Hull
    social: Repulsion
    walls: Repulsion
    manners: Manners
    prices: Prices


class Trace(NamedTuple):
    """What a rollout leaves for the caller."""

    points: Floats2D  # one for each of `times`
    forces: Floats2D  # goal, social and wall terms at the start


@inline
def _leg_at(intention: Intention, time: float, cruise: float) -> Leg:
    if time < intention.first.until:
        return intention.first
    return intention.second if time < intention.second.until else Leg(math.nan, cruise, math.inf)


@inline
def _stance(scene: Situation, x: float, y: float, cos: float, sin: float, speed: float) -> Stance:
    return Stance(
        F(x - scene.pose.x), F(y - scene.pose.y), F(cos), F(sin), F(speed * cos), F(speed * sin)
    )


@inline
def _wall_cost(gap: float, speed: float, scene: Situation) -> float:
    closeness = max(1.0 - gap / 0.25, 0.0)
    return scene.prices.wall_closeness * closeness * closeness * (0.3 + speed * speed)


@inline
def _time_left(way: Way, cos: float, sin: float, speed: float, limits: Limits) -> float:
    """To the goal: along the route, after turning to face it and getting up to speed."""
    facing = way.x * cos + way.y * sin
    shortfall = limits.speed - speed * max(facing, 0.0)
    return (
        way.cost / limits.speed
        + (1.0 - facing) / limits.turn_rate
        + shortfall * shortfall / (2.0 * limits.acceleration * limits.speed)
    )


@subroutine
def roll_out(
    scene: Situation, intention: Intention, bound: float, trace: Trace
) -> tuple[float, Twist]:
    """The intention's cost and first command. Gives up, with inf, once it cannot beat `bound`."""
    limits, prices, guide = scene.limits, scene.prices, scene.guide
    x, y, yaw = scene.pose
    cos, sin = math.cos(yaw), math.sin(yaw)
    twist = command = scene.twist
    way, gap = way_from(guide, x, y), obstacle_gap(scene.obstacles, x, y, cos, sin)
    # A robot that starts too close to a wall may stay as close, so that it can leave.
    margin = min(prices.wall_margin, gap - 0.004)
    horizon, cost = scene.times[-1], 0.0
    for point in range(len(trace.points)):
        trace.points[point, 0] = math.nan
    trace.points[0, 0], trace.points[0, 1] = x, y

    for step in range(len(scene.times) - 1):
        time, duration = scene.times[step], scene.times[step + 1] - scene.times[step]
        leg = _leg_at(intention, time + 0.5 * scene.period, limits.speed)
        on_route = math.isnan(leg.heading)
        aim_x, aim_y = (
            (way.x, way.y) if on_route else (math.cos(leg.heading), math.sin(leg.heading))
        )
        distance = length(guide.x - x, guide.y - y)

        # Repulsion fades near the goal, or one beside a wall or a person could not be reached.
        heed = clamp(distance - 0.3, 0.0, 1.0)
        social_x, social_y = social_force(
            scene.people, step, scene.hull, _stance(scene, x, y, cos, sin, 0.0),
            heed * scene.social.strength, scene.social.reach,
        )  # fmt: skip
        wall_x, wall_y = wall_force(scene.obstacles, x, y, gap, scene.walls)
        # Walls only steer; pushing back, they would shut the robot out of doorways.
        sideways = heed * (aim_x * wall_y - aim_y * wall_x)
        wall_x, wall_y = -sideways * aim_y, sideways * aim_x
        pace = abs(leg.speed)
        yielding = RELAXATION_TIME * min(pace, limits.speed)
        wish_x = pace * aim_x + yielding * (social_x + wall_x)
        wish_y = pace * aim_y + yielding * (social_y + wall_y)

        ahead, left = rotate(wish_x, wish_y, cos, -sin)
        wanted = steer(ahead, left, distance if on_route else math.inf, limits, duration)
        if leg.speed <= 0.0:
            error = math.atan2(cos * aim_y - sin * aim_x, cos * aim_x + sin * aim_y)
            wanted = Twist(leg.speed, turn_towards(error, limits, duration))
        wanted = Twist(min(wanted.linear, scene.caution + 0.3 * time), wanted.angular)
        if step == 0:
            command = reachable(twist, wanted, limits, scene.period)
            trace.forces[0, 0] = (pace * aim_x - twist.linear * cos) / RELAXATION_TIME
            trace.forces[0, 1] = (pace * aim_y - twist.linear * sin) / RELAXATION_TIME
            trace.forces[1, 0], trace.forces[1, 1] = social_x, social_y
            trace.forces[2, 0], trace.forces[2, 1] = wall_x, wall_y

        # The mean over the control periods that this step stands for.
        reached, share = (
            reachable(twist, wanted, limits, duration),
            0.5 + 0.5 * scene.period / duration,
        )
        speed = twist.linear + share * (reached.linear - twist.linear)
        turn_rate = twist.angular + share * (reached.angular - twist.angular)
        twist = reached
        half_cos, half_sin = (
            math.cos(0.5 * turn_rate * duration),
            math.sin(0.5 * turn_rate * duration),
        )
        cos, sin = rotate(cos, sin, half_cos, half_sin)
        risk, nuisance = encounter_costs(
            scene.people, step, F(duration), scene.hull, _stance(scene, x, y, cos, sin, speed),
            (F(way.x), F(way.y)), scene.manners,
        )  # fmt: skip
        dx, dy = speed * duration * cos, speed * duration * sin
        halfway_gap = math.inf
        if gap < abs(speed) * duration + margin:
            halfway_gap = obstacle_gap(scene.obstacles, x + 0.5 * dx, y + 0.5 * dy, cos, sin)
        x, y = x + dx, y + dy
        cos, sin = rotate(cos, sin, half_cos, half_sin)
        gap = obstacle_gap(scene.obstacles, x, y, cos, sin)
        trace.points[step + 1, 0], trace.points[step + 1, 1] = x, y

        cost += duration * (
            prices.risk[step] * risk
            + prices.nuisance[step] * nuisance
            + _wall_cost(gap, speed, scene)
            + prices.turning * turn_rate * turn_rate
        )
        if min(gap, halfway_gap) < margin:
            crash = prices.crash * (0.02 + math.exp(-2.0 * time))
            return cost + crash + horizon + way.cost / limits.speed, command

        next_way = way_from(guide, x, y)
        if next_way.cost < math.inf:
            way = next_way
        else:
            cost += duration * prices.lost
        time += duration
        if length(guide.x - x, guide.y - y) < guide.tolerance + 0.5 * abs(speed) * duration:
            return cost + time + way.cost / limits.speed, command
        # Tolls that the rollout does not pay make the route's cost fall faster than time passes.
        slack = 0.0 if guide.direct else 0.3 * (horizon - time)
        if cost + time + way.cost / limits.speed - slack > bound:
            return math.inf, command
    return cost + horizon + _time_left(way, cos, sin, twist.linear, limits), command
