"""Lines of sight."""

from social_force_nav.core.geometry import TINY, length
from social_force_nav.core.jit import Flags, Floats2D, kernel
from social_force_nav.core.wall_tree import Walls, cast_ray


@kernel
def check_sight(walls: Walls, eyes: Floats2D, points: Floats2D, visible: Flags) -> None:
    """Whether no wall stands between each eye and its point."""
    for row in range(len(eyes)):
        x, y = eyes[row, 0], eyes[row, 1]
        dx, dy = points[row, 0] - x, points[row, 1] - y
        distance = length(dx, dy) + TINY
        visible[row] = cast_ray(walls, x, y, dx / distance, dy / distance, distance) >= distance
