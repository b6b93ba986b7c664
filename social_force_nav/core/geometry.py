"""Points, segments, angles and the motion of a unicycle."""

import math
from typing import NamedTuple

from social_force_nav.core.jit import inline

TINY = 1e-12


class Pose(NamedTuple):
    x: float
    y: float
    yaw: float


class Segment(NamedTuple):
    x0: float
    y0: float
    x1: float
    y1: float


@inline
def length(x: float, y: float) -> float:
    """As `math.hypot`, without its slow guard against overflow."""
    return math.sqrt(x * x + y * y)


@inline
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@inline
def wrap(angle: float) -> float:
    """The same direction, within ±π."""
    return angle - math.tau * math.floor(angle / math.tau + 0.5)


@inline
def rotate(x: float, y: float, cos: float, sin: float) -> tuple[float, float]:
    return cos * x - sin * y, sin * x + cos * y


@inline
def offset_from(segment: Segment, x: float, y: float) -> tuple[float, float]:
    """The vector from the segment's nearest point to (x, y)."""
    along_x, along_y = segment.x1 - segment.x0, segment.y1 - segment.y0
    dx, dy = x - segment.x0, y - segment.y0
    share = (dx * along_x + dy * along_y) / (along_x * along_x + along_y * along_y + TINY)
    share = clamp(share, 0.0, 1.0)
    return dx - share * along_x, dy - share * along_y


@inline
def distance_from(segment: Segment, x: float, y: float) -> float:
    dx, dy = offset_from(segment, x, y)
    return length(dx, dy)


@inline
def ray_hit(segment: Segment, x: float, y: float, dx: float, dy: float) -> float:
    """How many times (dx, dy) a ray from (x, y) travels to meet the segment; inf if it misses."""
    # Sides are compared per end point, so no ray slips between two segments that share one.
    side0 = dx * (segment.y0 - y) - dy * (segment.x0 - x)
    side1 = dx * (segment.y1 - y) - dy * (segment.x1 - x)
    if side0 == side1 or side0 * side1 > 0.0:
        return math.inf
    area = (segment.x0 - x) * (segment.y1 - y) - (segment.y0 - y) * (segment.x1 - x)
    travel = area / (side1 - side0)
    return travel if travel >= 0.0 else math.inf


@inline
def distance_between(first: Segment, second: Segment) -> float:
    if ray_hit(second, first.x0, first.y0, first.x1 - first.x0, first.y1 - first.y0) <= 1.0:
        return 0.0
    return min(
        min(distance_from(first, second.x0, second.y0), distance_from(first, second.x1, second.y1)),
        min(distance_from(second, first.x0, first.y0), distance_from(second, first.x1, first.y1)),
    )


@inline
def crossings(segment: Segment, x: float, y: float) -> int:
    """The segment's part of the winding number about (x, y): +1 going up on its right."""
    if (segment.y0 <= y) == (segment.y1 <= y):
        return 0
    share = (y - segment.y0) / (segment.y1 - segment.y0)
    if segment.x0 + share * (segment.x1 - segment.x0) <= x:
        return 0
    return 1 if segment.y1 > segment.y0 else -1


@inline
def drive(pose: Pose, speed: float, turn_rate: float, duration: float) -> Pose:
    """Where a unicycle is after an arc at constant speed and turn rate."""
    half_turn = 0.5 * turn_rate * duration
    chord = speed * duration * (math.sin(half_turn) / half_turn if half_turn else 1.0)
    return Pose(
        pose.x + chord * math.cos(pose.yaw + half_turn),
        pose.y + chord * math.sin(pose.yaw + half_turn),
        wrap(pose.yaw + 2.0 * half_turn),
    )
