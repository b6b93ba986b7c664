"""Turn a wanted velocity into a unicycle's twist, and feel the walls on the way."""

import math
from typing import NamedTuple

import numpy as np

from social_force_nav.core.forces import repulsion
from social_force_nav.core.geometry import clamp, length, rotate
from social_force_nav.core.grid import Grid, sample
from social_force_nav.core.jit import Floats2D, inline
from social_force_nav.core.unicycle import Limits, Twist

TURNING_TIME = 0.3  # s
BRAKING_SHARE = 0.7  # of the base's limits; the rest is kept for the safety check
_SLOPE_SPAN = 0.12  # m; wide enough that the push changes sides smoothly in a doorway


class Repulsion(NamedTuple):
    strength: float  # m/s², at contact
    reach: float  # m


class Obstacles(NamedTuple):
    """Distances to fixed obstacles near the robot, and the discs that probe them."""

    clearance: Grid
    sight: float  # greater distances are not drawn
    discs: Floats2D  # x, y and radius; together they make up the footprint
    reach: float  # from the axle to the footprint's farthest point


@inline
def obstacle_gap(obstacles: Obstacles, x: float, y: float, cos: float, sin: float) -> float:
    """From the footprint to the nearest fixed obstacle."""
    field = obstacles.clearance
    side = field.step * (len(field.values) - 1)
    if not (0.0 < x - field.x < side and 0.0 < y - field.y < side):
        return obstacles.sight - obstacles.reach
    gap = sample(field, x, y)[0] - obstacles.reach
    if len(obstacles.discs) == 1 or gap > 0.3:
        return gap
    gap = math.inf
    for disc in range(len(obstacles.discs)):
        dx, dy = rotate(obstacles.discs[disc, 0], obstacles.discs[disc, 1], cos, sin)
        gap = min(gap, sample(field, x + dx, y + dy)[0] - obstacles.discs[disc, 2])
    return gap


@inline
def wall_force(
    obstacles: Obstacles, x: float, y: float, gap: float, law: Repulsion
) -> tuple[float, float]:
    """Away from the walls, fading to nothing where they are no longer drawn."""
    field, last_gap = obstacles.clearance, obstacles.sight - obstacles.reach
    if gap >= last_gap - 1e-3:
        return 0.0, 0.0
    push = repulsion(np.float32(max(gap, 0.0)), np.float32(law.strength), np.float32(law.reach))
    scale = float(push) * (1.0 - gap / last_gap) / (2.0 * _SLOPE_SPAN)
    return (
        scale * (sample(field, x + _SLOPE_SPAN, y)[0] - sample(field, x - _SLOPE_SPAN, y)[0]),
        scale * (sample(field, x, y + _SLOPE_SPAN)[0] - sample(field, x, y - _SLOPE_SPAN)[0]),
    )


@inline
def stopping_speed(distance: float, deceleration: float, delay: float) -> float:
    """The speed from which, after a delay, braking ends in just this distance."""
    lost = deceleration * delay
    return math.sqrt(lost * lost + 2.0 * deceleration * max(distance, 0.0)) - lost


@inline
def turn_towards(error: float, limits: Limits, duration: float) -> float:
    """A turn rate that closes the heading error without overshoot."""
    rate = min(
        abs(error) / max(TURNING_TIME, duration),
        stopping_speed(abs(error), BRAKING_SHARE * limits.turn_acceleration, 0.5 * duration),
    )
    return math.copysign(rate, error)


@inline
def steer(ahead: float, left: float, distance: float, limits: Limits, duration: float) -> Twist:
    """The twist that pursues a velocity in the robot's frame, for a goal this far away."""
    speed = length(ahead, left)
    error = math.atan2(left, ahead) * clamp(10.0 * speed, 0.0, 1.0)
    # An arc of this curvature passes through the goal, so the robot cannot orbit it.
    on_arc = 0.4 * limits.turn_rate * distance * speed / (abs(left) + 1e-9)
    stoppable = stopping_speed(distance, BRAKING_SHARE * limits.deceleration, 0.5 * duration)
    # A base that turns slowly must also drive slowly until it faces the right way.
    agility = min(2.0 * limits.turn_rate / limits.speed, 4.0)
    forward = max(ahead, 0.0) * max(1.0 - error * error * (4.0 - agility) / 3.0, 0.0)
    return Twist(min(forward, on_arc, stoppable), turn_towards(error, limits, duration))
