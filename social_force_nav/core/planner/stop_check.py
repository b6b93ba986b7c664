"""Could the robot still stop after this command, touching nothing and within what it has seen?"""

import math
from typing import NamedTuple

from social_force_nav.core.footprint import Footprint, gap_to_point, gap_to_segment, in_frame
from social_force_nav.core.geometry import Pose, Segment, distance_from, drive, rotate
from social_force_nav.core.jit import Floats, Floats2D, inline, kernel, subroutine
from social_force_nav.core.laser.free_space import Views, look_at
from social_force_nav.core.unicycle import AT_REST, Limits, Twist
from social_force_nav.core.wall_tree import segment_at

CLEAR, OBSTACLE, PERSON, UNSEEN, UNWATCHED = range(5)
_STRIDE = 0.03  # m that any part of the body moves between two checks
_INSTANT = 0.01  # s
# People get more room (m) than walls, and more (m/s) the farther ahead they are foreseen.
_LEAST_ALLOWANCE, _MOST_ALLOWANCE, _WAYWARDNESS = 0.06, 0.13, 0.25
_HALTING_TIME, _HALTED_ALLOWANCE = 0.15, 0.03  # s in which they may stop, and m from them then


class Surroundings(NamedTuple):
    segments: Floats2D  # walls, and points as segments of no length
    margin: float  # the gap to keep
    positions: Floats2D  # of people, when the command takes effect
    lead: float  # s for which they are taken to have walked on by then
    velocities: Floats2D
    radii: Floats
    views: Views
    rim: Floats2D  # points on the outline, in the body's frame


@inline
def _time_to_rest(twist: Twist, limits: Limits) -> float:
    return max(
        abs(twist.linear) / limits.deceleration, abs(twist.angular) / limits.turn_acceleration
    )


@inline
def braked(twist: Twist, limits: Limits, duration: float) -> Twist:
    """The twist after braking this long, along the same arc."""
    time_to_rest = _time_to_rest(twist, limits)
    if time_to_rest <= duration + 1e-9:
        return AT_REST
    left = 1.0 - duration / time_to_rest
    return Twist(twist.linear * left, twist.angular * left)


@inline
def _rim_is_seen(body: Footprint, start: Pose, pose: Pose, near: Surroundings) -> bool:
    """No part of the outline is where a laser looks and does not see free space."""
    cos, sin = math.cos(pose.yaw), math.sin(pose.yaw)
    start_cos, start_sin = math.cos(start.yaw), math.sin(start.yaw)
    for index in range(len(near.rim)):
        dx, dy = rotate(near.rim[index, 0], near.rim[index, 1], cos, sin)
        x, y = pose.x + dx, pose.y + dy
        ahead, left = rotate(x - start.x, y - start.y, start_cos, -start_sin)
        if gap_to_point(body, ahead, left) > 1e-6:
            looked_at, free = look_at(near.views, x, y)
            if looked_at and not free:
                return False
    return True


@subroutine
def _gap(body: Footprint, pose: Pose, segment: Segment) -> float:
    seen = in_frame(segment, pose, math.cos(pose.yaw), math.sin(pose.yaw))
    if segment.x0 == segment.x1 and segment.y0 == segment.y1:
        return gap_to_point(body, seen.x0, seen.y0)
    return gap_to_segment(body, seen)


@inline
def _nears(body: Footprint, before: Pose, after: Pose, segment: Segment, room: float) -> bool:
    """The move ends within `room` of the segment, and nearer than it began."""
    if distance_from(segment, after.x, after.y) >= body.reach + room:
        return False
    gap = _gap(body, after, segment)
    return gap < room and gap < _gap(body, before, segment) - 1e-9


@inline
def _keeps_clear(body: Footprint, start: Pose, pose: Pose, near: Surroundings) -> bool:
    for index in range(len(near.segments)):
        if _nears(body, start, pose, segment_at(near.segments, index), near.margin):
            return False
    return True


@inline
def _spares_people(
    body: Footprint, before: Pose, pose: Pose, time: float, near: Surroundings
) -> bool:
    """The move nears nobody who is about to touch the body, whether they walk on or stop."""
    allowance = min(_LEAST_ALLOWANCE + _WAYWARDNESS * time, _MOST_ALLOWANCE)
    outcomes = (time, allowance), (min(time, _HALTING_TIME), _HALTED_ALLOWANCE)
    for person in range(len(near.radii)):
        for walked, extra in outcomes:
            x = near.positions[person, 0] + walked * near.velocities[person, 0]
            y = near.positions[person, 1] + walked * near.velocities[person, 1]
            room = near.radii[person] + near.margin + extra
            if _nears(body, before, pose, Segment(x, y, x, y), room):
                return False
    return True


@kernel
def check_stop(
    body: Footprint, start: Pose, command: Twist, period: float, limits: Limits, near: Surroundings
) -> int:
    """CLEAR if one period of the command and then braking to rest are safe; else the reason."""
    has_lasers = len(near.views.increments) > 0
    if has_lasers and command.linear != 0.0:
        lead = math.copysign(body.reach + 0.3, command.linear)
        x, y = start.x + lead * math.cos(start.yaw), start.y + lead * math.sin(start.yaw)
        if not look_at(near.views, x, y)[0]:
            return UNWATCHED

    # Someone who is all but touching the body may have stopped just where they were seen.
    nudged = drive(start, command.linear, command.angular, _INSTANT)
    if not _spares_people(body, start, nudged, -near.lead, near):
        return PERSON

    # Braking keeps to the command's arc, so the whole manoeuvre is that arc driven for longer.
    time_to_rest = _time_to_rest(command, limits)
    duration = period + 0.5 * time_to_rest
    sweep = (abs(command.linear) + abs(command.angular) * (body.reach - body.rounding)) * duration
    checks = math.ceil(sweep / _STRIDE)
    pose = start
    for check in range(1, checks + 1):
        driven = duration * check / checks
        before, pose = pose, drive(start, command.linear, command.angular, driven)
        braking = 2.0 * max(driven - period, 0.0) / time_to_rest
        time = min(driven, period) + time_to_rest * (1.0 - math.sqrt(max(1.0 - braking, 0.0)))
        if not _spares_people(body, before, pose, time, near):
            return PERSON
        if not _keeps_clear(body, start, pose, near):
            return OBSTACLE
        if has_lasers and (checks - check) % 3 == 0 and not _rim_is_seen(body, start, pose, near):
            return UNSEEN
    return CLEAR
