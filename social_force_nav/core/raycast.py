"""What a planar laser measures among walls and legs."""

import math
from typing import NamedTuple

from social_force_nav.core.geometry import Pose, length, rotate
from social_force_nav.core.jit import Floats, Floats2D, kernel
from social_force_nav.core.wall_tree import Walls, cast_ray, segment_at


class Fan(NamedTuple):
    """Beams that go anticlockwise from the direction of `first`, one turn at most."""

    first: Pose
    increment: float
    reach: float


@kernel
def cast_beams(fan: Fan, walls: Walls, discs: Floats2D, radius: float, ranges: Floats) -> None:
    """Each beam's distance to the first wall or disc, at most the fan's reach."""
    x, y, yaw = fan.first
    for beam in range(len(ranges)):
        angle = yaw + beam * fan.increment
        ranges[beam] = cast_ray(walls, x, y, math.cos(angle), math.sin(angle), fan.reach)
    for disc in range(len(discs)):
        dx, dy = discs[disc, 0] - x, discs[disc, 1] - y
        distance = length(dx, dy)
        if not radius < distance < fan.reach + radius:
            continue
        half_width = math.asin(radius / distance)
        bearing = (math.atan2(dy, dx) - yaw) % math.tau
        # A disc on the seam of a full turn is met by the first beams and by the last.
        for turn in range(-1, 2):
            middle = bearing + turn * math.tau
            first = max(math.ceil((middle - half_width) / fan.increment), 0)
            last = min(math.floor((middle + half_width) / fan.increment), len(ranges) - 1)
            for beam in range(first, last + 1):
                off = beam * fan.increment - middle
                depth = math.sqrt(max(radius**2 - (distance * math.sin(off)) ** 2, 0.0))
                ranges[beam] = min(ranges[beam], distance * math.cos(off) - depth)


@kernel
def cast_moving_beams(
    beams: Floats2D, walls: Walls, discs: Floats2D, radius: float, ranges: Floats
) -> None:
    """Shorten `ranges` to the first wall or disc. Each beam has its own x, y and direction.

    A disc goes from x0, y0 at the first beam to x1, y1 at the last.
    """
    for beam in range(len(ranges)):
        x, y = beams[beam, 0], beams[beam, 1]
        cos, sin = math.cos(beams[beam, 2]), math.sin(beams[beam, 2])
        ranges[beam] = cast_ray(walls, x, y, cos, sin, ranges[beam])
        share = beam / len(ranges)
        for disc in range(len(discs)):
            path = segment_at(discs, disc)
            dx = path.x0 + share * (path.x1 - path.x0) - x
            dy = path.y0 + share * (path.y1 - path.y0) - y
            along, across = rotate(dx, dy, cos, -sin)
            if abs(across) < radius and along > 0.0 and length(dx, dy) > radius:
                ranges[beam] = min(ranges[beam], along - math.sqrt(radius**2 - across**2))
