"""Could the robot still stop after this command, touching nothing and within what it has seen?"""

import math
from typing import NamedTuple

from social_force_nav.core.body import Body, gap_to_point, gap_to_segment
from social_force_nav.core.geometry import Pose, Segment, distance_from, drive, length, rotate
from social_force_nav.core.jit import Floats, Floats2D, inline, kernel, subroutine
from social_force_nav.core.sight import Views, look_at
from social_force_nav.core.unicycle import Limits, Twist
from social_force_nav.core.walls import segment_at

CLEAR, OBSTACLE, PERSON, UNSEEN, UNWATCHED = range(5)
_STRIDE = 0.03  # m that any part of the body moves between two checks
# People get more room (m) than walls, and more (m/s) the farther ahead they are foreseen.
_LEAST_ALLOWANCE, _MOST_ALLOWANCE, _WAYWARDNESS = 0.06, 0.13, 0.25
_DODGE_TIME, _DODGE_MOMENTS = 1.6, 20  # s, and samples of it
_WALKING, _SWERVING, _SLACK = 0.4, 0.2, 0.08  # m/s, rad/s, m


class Surroundings(NamedTuple):
    segments: Floats2D  # walls, and points as segments of no length
    margin: float  # the gap to keep
    positions: Floats2D  # of people
    velocities: Floats2D
    radii: Floats
    may_dodge: bool  # people are not expected to walk round a robot that stops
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
        return Twist(0.0, 0.0)
    left = 1.0 - duration / time_to_rest
    return Twist(twist.linear * left, twist.angular * left)


@inline
def _rim_is_seen(body: Body, start: Pose, pose: Pose, near: Surroundings) -> bool:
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
def _gap(body: Body, pose: Pose, segment: Segment) -> float:
    cos, sin = math.cos(pose.yaw), math.sin(pose.yaw)
    x0, y0 = rotate(segment.x0 - pose.x, segment.y0 - pose.y, cos, -sin)
    if segment.x0 == segment.x1 and segment.y0 == segment.y1:
        return gap_to_point(body, x0, y0)
    x1, y1 = rotate(segment.x1 - pose.x, segment.y1 - pose.y, cos, -sin)
    return gap_to_segment(body, Segment(x0, y0, x1, y1))


@inline
def _keeps_clear(body: Body, start: Pose, pose: Pose, near: Surroundings) -> bool:
    """Each obstacle is beyond its margin, or at least no nearer than it was at the start."""
    for index in range(len(near.segments)):
        segment = segment_at(near.segments, index)
        if distance_from(segment, pose.x, pose.y) < body.reach + near.margin:
            gap = _gap(body, pose, segment)
            if gap < near.margin and gap < _gap(body, start, segment) - 1e-9:
                return False
    return True


@inline
def _is_dodged(
    body: Body, start: Pose, command: Twist, limits: Limits, near: Surroundings, person: int
) -> bool:
    """They would walk into a robot that stopped, so it may drive on if that is hardly worse."""
    stopped = driving = math.inf
    braking = 0.5 * abs(command.linear) / limits.deceleration
    rest_x, rest_y, _ = drive(start, command.linear, command.angular, braking)
    rest = Pose(rest_x, rest_y, start.yaw)  # a swing that causes the meeting is no dodge
    for moment in range(1, _DODGE_MOMENTS + 1):
        time = _DODGE_TIME * moment / _DODGE_MOMENTS
        x = near.positions[person, 0] + time * near.velocities[person, 0]
        y = near.positions[person, 1] + time * near.velocities[person, 1]
        place = Segment(x, y, x, y)
        stopped = min(stopped, _gap(body, start, place), _gap(body, rest, place))
        driving = min(
            driving, _gap(body, drive(start, command.linear, command.angular, time), place)
        )
    radius = near.radii[person]
    walks = length(near.velocities[person, 0], near.velocities[person, 1]) > _WALKING
    swerves = abs(command.angular) > _SWERVING or driving > radius
    return walks and swerves and stopped < min(radius + _LEAST_ALLOWANCE, driving + _SLACK)


@inline
def _spares_people(
    body: Body,
    move: tuple[Pose, Pose, Pose],
    command: Twist,
    limits: Limits,
    time: float,
    near: Surroundings,
) -> bool:
    """The last of the `move` brings the body nearer to nobody who is about to touch it."""
    start, before, pose = move
    margin = near.margin + min(_LEAST_ALLOWANCE + _WAYWARDNESS * time, _MOST_ALLOWANCE)
    for person in range(len(near.radii)):
        x = near.positions[person, 0] + time * near.velocities[person, 0]
        y = near.positions[person, 1] + time * near.velocities[person, 1]
        room = near.radii[person] + margin
        if length(x - pose.x, y - pose.y) < body.reach + room:
            gap = _gap(body, pose, Segment(x, y, x, y))
            closes = gap < min(room, _gap(body, before, Segment(x, y, x, y)) - 1e-9)
            if closes and not (
                near.may_dodge and _is_dodged(body, start, command, limits, near, person)
            ):
                return False
    return True


@kernel
def check_stop(
    body: Body, start: Pose, command: Twist, period: float, limits: Limits, near: Surroundings
) -> int:
    """CLEAR if one period of the command and then braking to rest are safe; else the reason."""
    has_lasers = len(near.views.increments) > 0
    if has_lasers and command.linear != 0.0:
        lead = math.copysign(body.reach + 0.3, command.linear)
        x, y = start.x + lead * math.cos(start.yaw), start.y + lead * math.sin(start.yaw)
        if not look_at(near.views, x, y)[0]:
            return UNWATCHED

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
        if not _spares_people(body, (start, before, pose), command, limits, time, near):
            return PERSON
        if not _keeps_clear(body, start, pose, near):
            return OBSTACLE
        if has_lasers and (checks - check) % 3 == 0 and not _rim_is_seen(body, start, pose, near):
            return UNSEEN
    return CLEAR
