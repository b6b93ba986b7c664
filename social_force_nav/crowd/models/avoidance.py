"""What a walker of the calibrated model makes of the people round them."""

import math
from typing import NamedTuple

import numpy as np

from social_force_nav.core.forces import HAIR, HALF, ONE, ZERO, repulsion
from social_force_nav.core.geometry import clamp, distance_from, length, offset_from
from social_force_nav.core.jit import inline
from social_force_nav.core.walkers import WALLS_FELT, CrowdState, Record
from social_force_nav.core.wall_tree import NO_WALL, Walls, segment_at
from social_force_nav.crowd.models.interactions import DEEPEST
from social_force_nav.crowd.models.neighbours import FAR, Nearby

MILLIMETRES = np.float32(1000.0)
STANDING = np.float32(0.1)  # m/s; who means to go slower than this will not step aside
OWN_SIDE = np.float32(2.2)  # m wide
FORESIGHT = np.float32(2.0)  # s, at most, for which someone's crossing is foreseen
ROBOT_SHARE = 0.6  # of the spare room between a robot and a wall, that is kept from the robot
GIVE = 0.015  # m that bodies may be pressed together


class Neighbour(NamedTuple):
    """In the frame of the way that the walker wishes to go."""

    ahead: np.float32
    left: np.float32
    along: np.float32  # their desired velocity
    across: np.float32
    gap: np.float32
    touch: np.float32
    weight: np.float32


class Avoidance(NamedTuple):
    push_ahead: float  # along the way
    push_left: float
    room: float  # between the walls to either side
    swerve: float  # to the left
    headway: float  # the gap to whoever is most in the way
    crowding: float  # people ahead, per m²
    following: float  # and behind
    density: float  # close round them
    merging: float  # per m², each by the sine of the angle at which their way closes on this one
    gap: float  # to the nearest body


@inline
def _room_beside(walker: Record, walls: Walls) -> tuple[np.float32, np.float32]:
    """How far the walker could move to the left, and to the right."""
    left = right = FAR
    for place in range(WALLS_FELT):
        if walker.walls[place] != NO_WALL:
            wall = segment_at(walls.segments, walker.walls[place])
            dx, dy = offset_from(wall, walker.x, walker.y)
            distance, across = length(dx, dy), dx * walker.way_y - dy * walker.way_x
            if across > 0.7 * distance:
                left = min(left, np.float32(distance - walker.radius))
            elif across < -0.7 * distance:
                right = min(right, np.float32(distance - walker.radius))
    return left, right


@inline
def allow_for_robots(state: CrowdState, walker: Record, nearby: Nearby, count: int) -> None:
    """Take each robot to be wider by `robot_gap`, or by less where that would close a way past.

    A robot that has come nearer by itself keeps the walker from closing in, but does not shove.
    """
    law = state.laws[0]
    for place in range(count):
        if nearby.rows[place] < state.robots:
            continue
        robot = state.bodies[nearby.rows[place]]
        gap = length(nearby.dx[place], nearby.dy[place]) - nearby.touch[place]
        margin = clamp(gap + GIVE, 0.0, law.robot_gap)
        for index in range(WALLS_FELT):
            if walker.walls[index] != NO_WALL:
                wall = segment_at(state.walls.segments, walker.walls[index])
                passage = distance_from(wall, robot.x, robot.y) - robot.radius
                spare = passage - (1.0 + law.core) * walker.radius
                if spare > 0.0:
                    margin = min(margin, ROBOT_SHARE * spare)
        nearby.touch[place] += margin


@inline
def _one_if(condition: np.bool_) -> np.float32:
    """A factor in place of a branch, which would stop the loop from vectorising."""
    return np.float32(condition)


@inline
def _swerve_from(
    other: Neighbour, speed: np.float32, room: tuple[np.float32, np.float32], law: Record
) -> np.float32:
    """To the left: the more, the nearer and faster the other, and the surer the collision."""
    closing = max(speed - other.along, HAIR)
    miss = other.left + other.across * min(other.ahead / closing, FORESIGHT)
    stands = _one_if(abs(other.along) + abs(other.across) < STANDING)
    # Pass on the nearer side, or on the customary one if that is not much farther. Those who
    # stand make no room, so pass them where the walls leave some.
    custom = law.side_bias * law.passing_side * (ONE + HAIR - stands)
    fits = _one_if(miss + other.touch < room[0]) - _one_if(other.touch - miss < room[1])
    side = np.copysign(ONE, custom - miss + stands * fits * FAR)
    lacking = min(max(ONE + side * miss / (other.touch + law.berth * other.weight), ZERO), ONE)
    nearness = max(ONE - other.gap / law.sight, ZERO) * _one_if(other.ahead > ZERO)
    dodge = side * lacking * min(closing / speed, ONE + ONE)
    # Oncoming people on the walker's own side of the way draw them over to it, which sorts lanes.
    beside = other.left * law.passing_side
    wrong_side = _one_if((beside > -HALF * other.touch) & (beside < OWN_SIDE))
    keep_side = law.keep_side * law.passing_side * wrong_side * _one_if(other.along < -HALF * speed)
    return other.weight * nearness * nearness * (dodge + keep_side)


@inline
def look_around(walker: Record, nearby: Nearby, count: int, walls: Walls, law: Record) -> Avoidance:
    way_x, way_y = np.float32(walker.way_x), np.float32(walker.way_y)
    speed = max(np.float32(walker.wished_speed), HAIR)
    cos, sin = np.float32(walker.heading_x), np.float32(walker.heading_y)
    room = _room_beside(walker, walls)
    push_ahead = push_left = swerve = crowding = following = density = merging = ZERO
    # Minima over whole millimetres, since those over floats do not vectorise.
    headway = nearest = np.int32(FAR * MILLIMETRES)
    for place in range(count):
        x, y, touch = -nearby.dx[place], -nearby.dy[place], nearby.touch[place]
        weight, distance = nearby.weight[place], np.sqrt(x * x + y * y)
        ahead, left = x * way_x + y * way_y, y * way_x - x * way_y
        along = nearby.intent_x[place] * way_x + nearby.intent_y[place] * way_y
        across = nearby.intent_y[place] * way_x - nearby.intent_x[place] * way_y
        # Where ways merge, each has the other ahead. Whoever leads on their mean way goes first.
        pace = np.sqrt(along * along + across * across)
        leads = _one_if((ahead * (pace + along) + left * across < ZERO) & (along > -HALF * pace))
        gap, inverse = max(distance - touch, DEEPEST), ONE / distance
        bearing = ahead * inverse * (ONE - leads * _one_if(ahead > ZERO))
        seen = ONE + (law.unseen_weight - ONE) * HALF * (ONE - bearing)
        size = weight * seen * repulsion(gap, law.strength, law.reach) * inverse
        # Oncoming people are slid past, so they push only sideways.
        push_ahead -= size * ahead * _one_if(along > -HALF * pace - HAIR)
        push_left -= size * left

        closeness = max(ONE - distance / law.crowding_range, ZERO) * inverse
        crowding += closeness * max(ahead, ZERO)
        following += closeness * max(-ahead, ZERO)
        merging += closeness * max(-across * left, ZERO) * _one_if(along > ZERO) / (pace + HAIR)
        density += max(ONE - distance / law.capacity_range, ZERO)
        off_line, behind = (y * cos - x * sin) / touch, _one_if(x * cos + y * sin <= ZERO)
        in_the_way = gap + law.lane_cost * off_line * off_line + (behind + leads) * FAR
        headway = min(headway, np.int32(min(in_the_way, FAR) * MILLIMETRES))
        nearest = min(nearest, np.int32(gap * MILLIMETRES))

        other = Neighbour(ahead, left, along, across, gap, touch, weight)
        swerve += (ONE - leads) * _swerve_from(other, speed, room, law)
    per_area = 3.0 / law.crowding_range**2  # the weights integrate to its inverse
    return Avoidance(
        np.float64(push_ahead),
        np.float64(push_left),
        np.float64(room[0] + room[1]),
        law.swerve * np.float64(swerve),
        headway / np.float64(MILLIMETRES),
        crowding * per_area,
        following * per_area,
        density * 3.0 / (math.pi * law.capacity_range**2),
        merging * per_area,
        nearest / np.float64(MILLIMETRES),
    )
