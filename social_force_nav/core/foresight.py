"""Where people will walk in the next seconds."""

from social_force_nav.core.geometry import TINY, length
from social_force_nav.core.jit import Floats, Floats2D, Floats3D, inline, kernel
from social_force_nav.core.walls import (
    NO_WALL,
    Walls,
    cast_ray,
    is_inside,
    nearest_wall,
    segment_at,
)

MAX_TURNS = 3
STANDOFF = 0.15  # m; how far short of a wall a walker turns


@inline
def _along_wall(walls: Walls, x: float, y: float, vx: float, vy: float) -> tuple[float, float]:
    """What is left of a velocity that meets a wall at (x, y)."""
    index, _ = nearest_wall(walls, x, y, STANDOFF)
    if index == NO_WALL:
        return 0.0, 0.0
    wall = segment_at(walls.segments, index)
    dx, dy = wall.x1 - wall.x0, wall.y1 - wall.y0
    share = (vx * dx + vy * dy) / (dx * dx + dy * dy + TINY)
    return share * dx, share * dy


@kernel
def walk_on(
    positions: Floats2D, velocities: Floats2D, times: Floats, walls: Walls, paths: Floats3D
) -> None:
    """Straight on, and along any wall in the way. `times` ascend."""
    for person in range(len(positions)):
        x, y = positions[person, 0], positions[person, 1]
        vx, vy = velocities[person, 0], velocities[person, 1]
        start, step = 0.0, 0
        # Someone seen inside an obstacle shows that the map is wrong there.
        heeds_walls = len(walls.segments) > 0 and not is_inside(walls, x, y)
        for turn in range(MAX_TURNS + 1):
            speed, end, free = length(vx, vy), times[-1], 0.0
            if heeds_walls and speed > TINY:
                wanted = speed * (end - start) + STANDOFF
                free = cast_ray(walls, x, y, vx / speed, vy / speed, wanted)
                if free < wanted:
                    end = start + max(free - STANDOFF, 0.0) / speed
            while step < len(times) and times[step] <= end:
                paths[step, person, 0] = x + vx * (times[step] - start)
                paths[step, person, 1] = y + vy * (times[step] - start)
                step += 1
            if step == len(times):
                break
            hit_x, hit_y = x + vx * free / speed, y + vy * free / speed
            x, y, start = x + vx * (end - start), y + vy * (end - start), end
            vx, vy = _along_wall(walls, hit_x, hit_y, vx, vy)
            if turn == MAX_TURNS - 1:
                vx = vy = 0.0
