"""What a walker of the calibrated model makes of the people round them, and how they then walk."""

import math
from typing import NamedTuple

import numpy as np

from social_force_nav.core.forces import HAIR, HALF, ONE, ZERO, driving, repulsion
from social_force_nav.core.geometry import TINY, clamp, length, offset_from, rotate
from social_force_nav.core.interactions import DEEPEST
from social_force_nav.core.jit import inline
from social_force_nav.core.locomotion import Wish, angle_to, turn
from social_force_nav.core.neighbours import FAR, Nearby
from social_force_nav.core.walker import WALLS_FELT, Record
from social_force_nav.core.wall_sense import slide
from social_force_nav.core.walls import NO_WALL, Walls, segment_at

MILLIMETRES = np.float32(1000.0)
STANDING = np.float32(0.1)  # m/s; who means to go slower than this will not step aside
FORESIGHT = np.float32(2.0)  # s, at most, for which someone's crossing is foreseen
WIDEST_SWERVE = 1.5  # the tangent of the angle
BRAKING_TIME = 0.25  # s
TURNING_TIME = 0.25  # s
FASTEST_TURN = 4.0  # rad/s
SHARPEST_CURVE = 3.0  # m/s²
STOPPING_TIME = 0.15  # s; nobody closes a gap faster than in this time
GIVE = 0.015  # m that bodies may be pressed together
COMPANY_DENSITY = 0.3  # 1/m² ahead, from which people walk at their pace in company
GROUP_PACE = 0.6  # the share of their speed that members add per metre behind the centre
SLOWEST_PACE, FASTEST_PACE = 0.35, 1.15


class Oncomer(NamedTuple):
    """A neighbour, in the frame of the way that the walker wishes to go."""

    ahead: np.float32
    left: np.float32
    along: np.float32  # their desired velocity
    across: np.float32
    gap: np.float32
    touch: np.float32
    weight: np.float32


class Outlook(NamedTuple):
    push_ahead: float  # along the way
    push_left: float
    room: float  # between the walls to either side
    swerve: float  # to the left
    headway: float  # the gap to whoever is most in the way
    crowding: float  # people ahead, per m²
    following: float  # and behind
    gap: float  # to the nearest body


@inline
def _room_beside(walker: Record, wish: Wish, walls: Walls) -> tuple[np.float32, np.float32]:
    """How far the walker could move to the left, and to the right."""
    left = right = FAR
    for place in range(WALLS_FELT):
        if walker.walls[place] != NO_WALL:
            wall = segment_at(walls.segments, walker.walls[place])
            dx, dy = offset_from(wall, walker.x, walker.y)
            distance, across = length(dx, dy), dx * wish.y - dy * wish.x
            if across > 0.7 * distance:
                left = min(left, np.float32(distance - walker.radius))
            elif across < -0.7 * distance:
                right = min(right, np.float32(distance - walker.radius))
    return left, right


@inline
def _one_if(condition: np.bool_) -> np.float32:
    """A factor in place of a branch, which would stop the loop from vectorising."""
    return np.float32(condition)


@inline
def _swerve_from(
    other: Oncomer, speed: np.float32, room: tuple[np.float32, np.float32], law: Record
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
    wrong_side = _one_if(abs(other.left * law.passing_side - ONE) < ONE + HALF * other.touch)
    keep_side = law.keep_side * law.passing_side * wrong_side * _one_if(other.along < -HALF * speed)
    return other.weight * nearness * nearness * (dodge + keep_side)


@inline
def look_around(
    walker: Record, wish: Wish, nearby: Nearby, count: int, walls: Walls, law: Record
) -> Outlook:
    way_x, way_y, speed = np.float32(wish.x), np.float32(wish.y), max(np.float32(wish.speed), HAIR)
    cos, sin = np.float32(walker.heading_x), np.float32(walker.heading_y)
    room = _room_beside(walker, wish, walls)
    push_ahead = push_left = swerve = crowding = following = ZERO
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
        seen = ONE + (law.unseen_weight - ONE) * HALF * (
            ONE - ahead * inverse * (ONE - leads * _one_if(ahead > ZERO))
        )
        size = weight * seen * repulsion(gap, law.strength, law.reach) * inverse
        # Oncoming people are slid past, so they push only sideways.
        push_ahead -= size * ahead * _one_if(along > -HALF * pace - HAIR)
        push_left -= size * left

        closeness = max(ONE - distance / law.crowding_range, ZERO) * inverse
        crowding += closeness * max(ahead, ZERO)
        following += closeness * max(-ahead, ZERO)
        off_line, behind = (y * cos - x * sin) / touch, _one_if(x * cos + y * sin <= ZERO)
        in_the_way = gap + law.lane_cost * off_line * off_line + (behind + leads) * FAR
        headway = min(headway, np.int32(min(in_the_way, FAR) * MILLIMETRES))
        nearest = min(nearest, np.int32(gap * MILLIMETRES))

        other = Oncomer(ahead, left, along, across, gap, touch, weight)
        swerve += (ONE - leads) * _swerve_from(other, speed, room, law)
    per_area = 3.0 / law.crowding_range**2  # the weights integrate to its inverse
    return Outlook(
        np.float64(push_ahead),
        np.float64(push_left),
        np.float64(room[0] + room[1]),
        law.swerve * np.float64(swerve),
        headway / np.float64(MILLIMETRES),
        crowding * per_area,
        following * per_area,
        nearest / np.float64(MILLIMETRES),
    )


@inline
def keep_pace(wish: Wish, centre_x: float, centre_y: float, law: Record) -> tuple[Wish, float]:
    """The wish of someone who walks abreast of their group's centre, and their swerve to it."""
    ahead, left = rotate(centre_x, centre_y, wish.x, -wish.y)
    pace = clamp(1.0 + GROUP_PACE * ahead, SLOWEST_PACE, FASTEST_PACE)
    astray = left - clamp(left, -law.group_width, law.group_width)
    return Wish(wish.x, wish.y, wish.speed * pace), clamp(0.5 * astray, -0.4, 0.4)


@inline
def safe_speed(wish: Wish, outlook: Outlook, law: Record) -> float:
    """The speed that keeps a time gap, which a crowd ahead lengthens and one behind shortens."""
    crowding = max(outlook.crowding - law.urging * outlook.following, 0.0)
    time_gap = law.time_gap + law.crowded_time_gap * crowding * crowding
    pace = 1.0 - law.company * min(outlook.crowding / COMPANY_DENSITY, 1.0)
    return min(pace * wish.speed, max((outlook.headway + law.headway_credit) / time_gap, law.creep))


@inline
def walk_anticipating(
    walker: Record, wish: Wish, swerve: float, push_left: float, law: Record, duration: float
) -> None:
    """Turn and shuffle as the swerve says."""
    swerve = clamp(swerve, -WIDEST_SWERVE, WIDEST_SWERVE)
    scale = 1.0 / math.sqrt(1.0 + swerve * swerve)
    way_x, way_y = rotate(wish.x, wish.y, scale, swerve * scale)
    cos, sin = walker.heading_x, walker.heading_y
    stride = wish.speed * max(way_x * cos + way_y * sin, 0.0)
    shuffle = law.sideways_time * (push_left + law.shuffle * swerve)
    desired_x, desired_y = stride * cos - shuffle * wish.y, stride * sin + shuffle * wish.x
    ceiling = FASTEST_PACE * walker.speed
    scale = ceiling / max(length(desired_x, desired_y), ceiling)
    to_forward, to_sideways = rotate(scale * desired_x, scale * desired_y, cos, -sin)

    forward, sideways = rotate(walker.vx, walker.vy, cos, -sin)
    if to_forward > forward:
        forward += driving(to_forward, forward, law) * duration
    else:
        forward += (to_forward - forward) * duration / BRAKING_TIME
    sideways += (to_sideways - sideways) * duration / (law.sideways_time + duration)

    most = min(FASTEST_TURN, SHARPEST_CURVE / (abs(forward) + TINY))
    wanted = clamp(angle_to(walker, way_x, way_y) / TURNING_TIME, -most, most)
    walker.turn_rate += (wanted - walker.turn_rate) * min(3.0 * duration / TURNING_TIME, 1.0)
    turn(walker, walker.turn_rate * duration)
    walker.vx, walker.vy = rotate(forward, sideways, walker.heading_x, walker.heading_y)


@inline
def keep_clear(walker: Record, nearby: Nearby, walls: Walls, law: Record, duration: float) -> None:
    """Slide along bodies and walls; then slow down, if that has aimed the walker at another."""
    reach = STOPPING_TIME * length(walker.vx, walker.vy)
    for sliding in (True, False):
        for place in range(walker.neighbour_count):
            dx, dy, touch = nearby.dx[place], nearby.dy[place], nearby.touch[place]
            if dx * dx + dy * dy > (touch + reach) ** 2:
                continue
            distance = length(dx, dy)
            approach = -(walker.vx * dx + walker.vy * dy) / distance
            allowed = max(distance - touch + (0.0 if sliding else GIVE), 0.0) / STOPPING_TIME
            if approach > allowed and sliding:
                walker.vx += (approach - allowed) * dx / distance
                walker.vy += (approach - allowed) * dy / distance
            elif approach > allowed + 1e-3:
                walker.vx *= allowed / approach
                walker.vy *= allowed / approach
        slide(walker, walls, law.core * walker.radius, duration)
