"""The robot's outline, and its distance from points and walls."""

import math
from typing import NamedTuple

from social_force_nav.core.geometry import (
    Pose,
    Segment,
    crossings,
    distance_between,
    distance_from,
    length,
    rotate,
)
from social_force_nav.core.jit import Floats, Floats2D, inline, kernel, subroutine
from social_force_nav.core.wall_tree import (
    FINISHED,
    ROOT,
    Walls,
    box_within,
    next_node,
    segment_at,
    segments_of,
)


class Footprint(NamedTuple):
    """A polygon about the drive axle, grown by `rounding`. A disc has one edge of no length."""

    edges: Floats2D  # x0, y0, x1, y1
    rounding: float
    reach: float  # from the axle to the farthest point
    back: float  # the least x of the outline
    front: float
    right: float  # its least y
    left: float

    @property
    def half_width(self) -> float:
        return max(self.left, -self.right)


@subroutine
def gap_to_point(footprint: Footprint, x: float, y: float) -> float:
    """From the outline to a point in the robot's own frame; negative inside."""
    distance, winding = math.inf, 0
    for index in range(len(footprint.edges)):
        edge = segment_at(footprint.edges, index)
        distance = min(distance, distance_from(edge, x, y))
        winding += crossings(edge, x, y)
    return (-distance if winding else distance) - footprint.rounding


@subroutine
def gap_from(footprint: Footprint, pose: Pose, x: float, y: float) -> float:
    """The same for a robot at a pose."""
    if footprint.rounding:
        return length(x - pose.x, y - pose.y) - footprint.rounding
    ahead, left = rotate(x - pose.x, y - pose.y, math.cos(pose.yaw), -math.sin(pose.yaw))
    return gap_to_point(footprint, ahead, left)


@inline
def gap_to_segment(footprint: Footprint, wall: Segment) -> float:
    gap = gap_to_point(footprint, wall.x0, wall.y0)
    for index in range(len(footprint.edges)):
        gap = min(
            gap, distance_between(segment_at(footprint.edges, index), wall) - footprint.rounding
        )
    return gap


@inline
def in_frame(segment: Segment, pose: Pose, cos: float, sin: float) -> Segment:
    """As seen from a pose whose yaw has this cosine and sine."""
    x0, y0 = rotate(segment.x0 - pose.x, segment.y0 - pose.y, cos, -sin)
    x1, y1 = rotate(segment.x1 - pose.x, segment.y1 - pose.y, cos, -sin)
    return Segment(x0, y0, x1, y1)


@subroutine
def gap_to_walls(footprint: Footprint, pose: Pose, walls: Walls, limit: float) -> float:
    """From the outline to the nearest wall, at most `limit`; 0 or less when they touch."""
    cos, sin = math.cos(pose.yaw), math.sin(pose.yaw)
    gap, node = limit, ROOT
    while node != FINISHED:
        enter = box_within(walls, node, pose.x, pose.y, footprint.reach + gap)
        if enter:
            for index in segments_of(walls, node):
                wall = in_frame(segment_at(walls.segments, index), pose, cos, sin)
                gap = min(gap, gap_to_segment(footprint, wall))
        node = next_node(walls, node, enter)
    return gap


@kernel
def measure_wall_gap(footprint: Footprint, pose: Pose, walls: Walls, limit: float) -> float:
    return gap_to_walls(footprint, pose, walls, limit)


@kernel
def measure_point_gaps(footprint: Footprint, pose: Pose, points: Floats2D, gaps: Floats) -> None:
    cos, sin = math.cos(pose.yaw), math.sin(pose.yaw)
    for index in range(len(points)):
        x, y = rotate(points[index, 0] - pose.x, points[index, 1] - pose.y, cos, -sin)
        gaps[index] = gap_to_point(footprint, x, y)
