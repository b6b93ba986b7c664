"""What a planar laser measures of a rigid outline."""

import math

from social_force_nav.core.footprint import Footprint
from social_force_nav.core.geometry import Pose, length, ray_hit, rotate
from social_force_nav.core.jit import Floats, Floats2D, kernel
from social_force_nav.core.outline_gaps import pose_between
from social_force_nav.core.wall_tree import segment_at


@kernel
def cast_on_outline(
    rays: Floats2D, outline: Footprint, start: Pose, end: Pose, ranges: Floats
) -> None:
    """Shorten `ranges` to an outline that is at `start` for the first ray and `end` for the last.

    A ray is x, y and a unit vector.
    """
    for beam in range(len(ranges)):
        ray = segment_at(rays, beam)
        share = beam / len(ranges)
        dx = start.x + share * (end.x - start.x) - ray.x0
        dy = start.y + share * (end.y - start.y) - ray.y0
        along, across = rotate(dx, dy, ray.x1, -ray.y1)
        if abs(across) >= outline.reach or along < -outline.reach:
            continue
        if outline.rounding:
            if along > 0.0 and length(dx, dy) > outline.rounding:
                ranges[beam] = min(ranges[beam], along - math.sqrt(outline.rounding**2 - across**2))
            continue
        yaw = pose_between(start, end, share).yaw
        x, y = rotate(-dx, -dy, math.cos(yaw), -math.sin(yaw))
        ahead, left = rotate(ray.x1, ray.y1, math.cos(yaw), -math.sin(yaw))
        for edge in range(len(outline.edges)):
            hit = ray_hit(segment_at(outline.edges, edge), x, y, ahead, left)
            ranges[beam] = min(ranges[beam], hit)
