"""How near the robot's outline comes to moving points during one step."""

import math

from social_force_nav.core.footprint import Footprint, gap_to_point
from social_force_nav.core.geometry import Pose, length, rotate, wrap
from social_force_nav.core.jit import Floats, Floats2D, kernel

# Looks this far apart (m) miss the deepest point of a graze by less than 0.1 mm.
SPACING = 0.01
MAX_LOOKS = 200
# Points that end the step farther than this from the outline (m) are measured there alone.
NEAR = 2.0


@kernel
def measure_swept_gaps(
    footprint: Footprint, before: Pose, after: Pose, starts: Floats2D, ends: Floats2D, gaps: Floats
) -> None:
    """Each point's least gap to the outline, while both move evenly from start to end."""
    turn = wrap(after.yaw - before.yaw)
    cos, sin = math.cos(after.yaw), math.sin(after.yaw)
    for point in range(len(ends)):
        x, y = ends[point, 0] - after.x, ends[point, 1] - after.y
        back_x, back_y = starts[point, 0] - before.x - x, starts[point, 1] - before.y - y
        ahead, left = rotate(x, y, cos, -sin)
        gap = gap_to_point(footprint, ahead, left)
        if gap < NEAR:
            travel = length(back_x, back_y) + footprint.reach * abs(turn)
            looks = min(math.ceil(travel / SPACING), MAX_LOOKS)
            for look in range(1, looks):
                share = look / looks
                yaw = after.yaw - share * turn
                ahead, left = rotate(
                    x + share * back_x, y + share * back_y, math.cos(yaw), -math.sin(yaw)
                )
                gap = min(gap, gap_to_point(footprint, ahead, left))
        gaps[point] = gap
