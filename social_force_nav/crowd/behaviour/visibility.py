"""Lines of sight."""

from social_force_nav.core.jit import Floats, Floats2D, kernel
from social_force_nav.core.wall_tree import Walls, cast_ray


@kernel
def cast_sight_lines(walls: Walls, eyes: Floats2D, courses: Floats2D, reaches: Floats) -> None:
    """Shorten each reach to the first wall along its unit vector."""
    for row in range(len(eyes)):
        x, y = eyes[row, 0], eyes[row, 1]
        reaches[row] = cast_ray(walls, x, y, courses[row, 0], courses[row, 1], reaches[row])
