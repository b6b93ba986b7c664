"""The robot's control law: goal attraction plus social and wall repulsion."""

import math
from typing import NamedTuple

from social_force_nav.core.geometry import Pose, clamp, length, rotate
from social_force_nav.core.jit import Floats2D, inline
from social_force_nav.core.planner.costs import F, Hull, Stance, social_force, squeeze
from social_force_nav.core.planner.forecast import Forecast
from social_force_nav.core.planner.navigation_function import Descent, NavigationFunction
from social_force_nav.core.planner.steering import (
    Obstacles,
    Repulsion,
    steer,
    turn_towards,
    wall_force,
)
from social_force_nav.core.unicycle import Limits, Twist

RELAXATION_TIME = 0.5  # s; turns a force into the change of velocity that it asks for
HEMMED_IN = 0.45  # m from a wall
SQUEEZING_SPEED = 0.55  # m/s


class Leg(NamedTuple):
    """Hold a velocity until some time. Without a heading (NaN), follow the route at that speed.

    With a turn rate, drive that arc instead: the quickest way out of somebody's path.
    """

    heading: float
    speed: float  # negative to reverse
    until: float
    turn_rate: float


class State(NamedTuple):
    x: float
    y: float
    cos: float
    sin: float
    twist: Twist
    gap: float  # to the nearest fixed obstacle
    way: Descent


class Scene(NamedTuple):
    """All that acts on the robot."""

    origin: Pose
    limits: Limits
    hull: Hull
    guide: NavigationFunction
    obstacles: Obstacles
    people: Forecast
    social: Repulsion
    walls: Repulsion


@inline
def stance(scene: Scene, state: State, cos: float, sin: float, vx: float, vy: float) -> Stance:
    x, y = state.x - scene.origin.x, state.y - scene.origin.y
    return Stance(F(x), F(y), F(cos), F(sin), F(vx), F(vy))


@inline
def wanted_twist(
    scene: Scene, state: State, leg: Leg, step: int, duration: float, forces: Floats2D
) -> Twist:
    """What the forces ask of the base during this step. The first step's go into `forces`."""
    limits, cos, sin = scene.limits, state.cos, state.sin
    distance = length(scene.guide.x - state.x, scene.guide.y - state.y)
    on_route = math.isnan(leg.heading)
    aim_x = state.way.x if on_route else math.cos(leg.heading)
    aim_y = state.way.y if on_route else math.sin(leg.heading)
    pace = min(leg.speed, limits.speed)
    intended = stance(scene, state, cos, sin, pace * aim_x, pace * aim_y)

    # Repulsion fades near the goal, or one beside a wall or a person could not be reached.
    heed = clamp(distance - 0.3, 0.0, 1.0)
    # By a wall there is no room to be pushed into.
    strength = heed * clamp(state.gap / HEMMED_IN, 0.3, 1.0) * scene.social.strength
    social_x, social_y = social_force(
        scene.people, step, scene.hull, intended, strength, scene.social.reach
    )
    # A long body feels walls at its front, so that they turn it in time.
    front = max(float(scene.hull.x + scene.hull.half_length - scene.hull.half_width), 0.0)
    wall_x, wall_y = wall_force(
        scene.obstacles, state.x + front * cos, state.y + front * sin, state.gap, scene.walls
    )
    # Walls only steer; pushing back, they would shut the robot out of doorways. In a long step
    # they steer less, or the rollout would bounce from side to side.
    sideways = heed * min(0.25 / duration, 1.0) * (aim_x * wall_y - aim_y * wall_x)
    wall_x, wall_y = -sideways * aim_y, sideways * aim_x
    if step == 0:
        forces[0, 0] = (leg.speed * aim_x - state.twist.linear * cos) / RELAXATION_TIME
        forces[0, 1] = (leg.speed * aim_y - state.twist.linear * sin) / RELAXATION_TIME
        forces[1, 0], forces[1, 1] = social_x, social_y
        forces[2, 0], forces[2, 1] = wall_x, wall_y

    if leg.speed <= 0.0:
        ahead, left = rotate(aim_x, aim_y, cos, -sin)
        return Twist(leg.speed, turn_towards(math.atan2(left, ahead), limits, duration))
    give = RELAXATION_TIME * pace
    wish_x = leg.speed * aim_x + give * (social_x + wall_x)
    wish_y = leg.speed * aim_y + give * (social_y + wall_y)
    ahead, left = rotate(wish_x, wish_y, cos, -sin)
    is_goal_ahead = state.way.x * cos + state.way.y * sin > 0.5
    room = distance if on_route or is_goal_ahead else math.inf
    if math.isnan(leg.turn_rate):
        return steer(ahead, left, room, limits, duration)
    return Twist(steer(leg.speed, 0.0, room, limits, duration).linear, leg.turn_rate)


@inline
def squeezing_speed(scene: Scene, state: State) -> float:
    """The speed limit at the start of a rollout, which is low in a tight place."""
    limits, cos, sin = scene.limits, state.cos, state.sin
    excess = max(limits.speed - SQUEEZING_SPEED, 0.0)
    hurrying = stance(scene, state, cos, sin, limits.speed * cos, limits.speed * sin)
    lead, hemmed_in = 0.2 + excess / limits.deceleration, state.gap < HEMMED_IN
    return limits.speed - excess * squeeze(scene.people, scene.hull, hurrying, lead, hemmed_in)
