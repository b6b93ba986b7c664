"""Exact queries on wall segments, through a tree of bounding boxes."""

import math
from typing import NamedTuple

from social_force_nav.core.geometry import Segment, crossings, distance_from, length, ray_hit
from social_force_nav.core.jit import Flags, Floats, Floats2D, Ints, inline, kernel, subroutine

ROOT = 1
FINISHED = 0
NO_WALL = -1


class Walls(NamedTuple):
    """Node n has the children 2n and 2n + 1; the second half of the nodes are leaves."""

    segments: Floats2D  # x0, y0, x1, y1, in leaf order
    solid: Flags  # per segment: it has an obstacle's inside on its left, so is no thin wall
    boxes: Floats2D  # per node: least x, least y, greatest x, greatest y
    firsts: Ints  # per leaf, and one more: its first segment
    enclosed: bool  # all that lies outside the walls is an obstacle, as round a map


@inline
def segment_at(segments: Floats2D, index: int) -> Segment:
    return Segment(segments[index, 0], segments[index, 1], segments[index, 2], segments[index, 3])


@inline
def segments_of(walls: Walls, node: int) -> range:
    """A leaf's segments; none for any other node."""
    leaf = node - len(walls.boxes) // 2
    first, end = (walls.firsts[leaf], walls.firsts[leaf + 1]) if leaf >= 0 else (0, 0)
    return range(first, end)


@inline
def next_node(walls: Walls, node: int, enter: bool) -> int:
    """Walk the tree depth first, skipping this node's children unless `enter`."""
    if enter and 2 * node < len(walls.boxes):
        return 2 * node
    while node & 1:
        node >>= 1
    return node + 1 if node else FINISHED


@inline
def box_within(walls: Walls, node: int, x: float, y: float, reach: float) -> bool:
    dx = max(max(walls.boxes[node, 0] - x, x - walls.boxes[node, 2]), 0.0)
    dy = max(max(walls.boxes[node, 1] - y, y - walls.boxes[node, 3]), 0.0)
    return dx * dx + dy * dy < reach * reach


@subroutine
def nearest_wall(walls: Walls, x: float, y: float, reach: float) -> tuple[int, float]:
    """The nearest segment and its distance, or NO_WALL and `reach` if none is nearer than that."""
    nearest, node = NO_WALL, ROOT
    while node != FINISHED:
        enter = box_within(walls, node, x, y, reach)
        if enter:
            for index in segments_of(walls, node):
                distance = distance_from(segment_at(walls.segments, index), x, y)
                if distance < reach:
                    nearest, reach = index, distance
        node = next_node(walls, node, enter)
    return nearest, reach


@subroutine
def walls_within(walls: Walls, x: float, y: float, reach: float, found: Ints) -> int:
    """List the segments nearer than `reach` in `found`, as far as it has room; returns how many."""
    count, node = 0, ROOT
    while node != FINISHED:
        enter = box_within(walls, node, x, y, reach)
        if enter:
            for index in segments_of(walls, node):
                near = distance_from(segment_at(walls.segments, index), x, y) < reach
                if near and count < len(found):
                    found[count] = index
                    count += 1
        node = next_node(walls, node, enter)
    return count


@subroutine
def cast_ray(walls: Walls, x: float, y: float, dx: float, dy: float, reach: float) -> float:
    """The distance to the first wall along the unit vector (dx, dy), at most `reach`."""
    node = ROOT
    while node != FINISHED:
        enter = _ray_meets_box(walls, node, x, y, dx, dy, reach)
        if enter:
            for index in segments_of(walls, node):
                reach = min(reach, ray_hit(segment_at(walls.segments, index), x, y, dx, dy))
        node = next_node(walls, node, enter)
    return reach


@inline
def _ray_meets_box(
    walls: Walls, node: int, x: float, y: float, dx: float, dy: float, reach: float
) -> bool:
    """No axis separates them: neither of the box's own, nor the ray's normal."""
    box = segment_at(walls.boxes, node)
    half_width, half_height = 0.5 * (box.x1 - box.x0) + 1e-9, 0.5 * (box.y1 - box.y0) + 1e-9
    half_ray = 0.5 * min(reach, 1e6)
    apart_x = 0.5 * (box.x0 + box.x1) - (x + half_ray * dx)
    apart_y = 0.5 * (box.y0 + box.y1) - (y + half_ray * dy)
    return (
        abs(apart_x) <= half_width + half_ray * abs(dx)
        and abs(apart_y) <= half_height + half_ray * abs(dy)
        and abs(apart_x * dy - apart_y * dx) <= half_width * abs(dy) + half_height * abs(dx)
    )


@subroutine
def is_inside(walls: Walls, x: float, y: float) -> bool:
    """Whether the point lies in a polygon or in a map's unwalkable cells."""
    winding, node = int(walls.enclosed), ROOT
    while node != FINISHED:
        box = segment_at(walls.boxes, node)
        enter = box.y0 <= y <= box.y1 and x <= box.x1
        if enter:
            for index in segments_of(walls, node):
                if walls.solid[index]:
                    winding += crossings(segment_at(walls.segments, index), x, y)
        node = next_node(walls, node, enter)
    return winding > 0


@kernel
def measure_clearance(walls: Walls, points: Floats2D, clearance: Floats) -> None:
    """Signed distances to the walls; quickest when each point lies near the one before."""
    nearest, distance, inside = 0, 0.0, False
    last_x = last_y = math.inf
    for point in range(len(points)):
        x, y = points[point, 0], points[point, 1]
        if length(x - last_x, y - last_y) >= distance - 1e-9:
            inside = is_inside(walls, x, y)
        bound = distance_from(segment_at(walls.segments, nearest), x, y)
        nearer, distance = nearest_wall(walls, x, y, bound)
        if nearer != NO_WALL:
            nearest = nearer
        clearance[point] = -distance if inside else distance
        last_x, last_y = x, y
