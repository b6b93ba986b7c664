"""Where people will walk in the next seconds: on, with their companions, and round walls."""

import math

import numpy as np

from social_force_nav.core.forces import decay
from social_force_nav.core.geometry import TINY, length, rotate
from social_force_nav.core.jit import Floats, Floats2D, Floats3D, Ints, inline, kernel, subroutine
from social_force_nav.core.wall_tree import Walls, cast_ray, is_inside

# People who are this near (m) and this alike in velocity (m/s) tend to walk together.
COMPANY_REACH, COMPANY_SPEED = 1.5, 0.5
REACTION = 0.6  # s before a walker falls in with them
SWERVE = math.radians(15)  # a blocked walker tries its multiples, the least first
SWERVES = 5
DETOUR = 1.5  # m that a swerve must be free for
STANDOFF = 0.5  # m; how far short of a wall a walker turns
MAX_LEGS = 8


@inline
def _pace_of_company(
    positions: Floats2D, velocities: Floats2D, by_x: Ints, first: int, person: int
) -> tuple[float, float]:
    """The mean velocity of a person and their likely companions, from `first` on in `by_x`."""
    x, y = positions[person, 0], positions[person, 1]
    vx, vy = velocities[person, 0], velocities[person, 1]
    total, pull_x, pull_y = 1.0, 0.0, 0.0
    for other in by_x[first:]:
        dx, dy = positions[other, 0] - x, positions[other, 1] - y
        if dx > 2.0 * COMPANY_REACH:
            break
        if other != person and abs(dy) < 2.0 * COMPANY_REACH:
            ux, uy = velocities[other, 0] - vx, velocities[other, 1] - vy
            unlike = (dx * dx + dy * dy) / COMPANY_REACH**2 + (ux * ux + uy * uy) / COMPANY_SPEED**2
            walking = min(max(vx * (vx + ux) + vy * (vy + uy), 0.0), 1.0)
            weight = walking * float(decay(np.float32(-unlike)))
            total, pull_x, pull_y = total + weight, pull_x + weight * ux, pull_y + weight * uy
    return vx + pull_x / total, vy + pull_y / total


@subroutine
def _next_leg(
    walls: Walls, x: float, y: float, vx: float, vy: float, duration: float
) -> tuple[float, float, float]:
    """The velocity nearest to the wanted one that is not blocked, and for how long it holds."""
    speed = length(vx, vy) + TINY
    wanted = speed * duration
    free = cast_ray(walls, x, y, vx / speed, vy / speed, wanted)
    if free >= wanted or speed < 1e-6:
        return vx, vy, duration
    if free > 1.2 * STANDOFF:
        return vx, vy, (free - STANDOFF) / speed
    for attempt in range(2 * SWERVES):
        angle = SWERVE * (1 + attempt // 2) * (1 if attempt % 2 else -1)
        cos = math.cos(angle)
        dx, dy = rotate(vx / speed, vy / speed, cos, math.sin(angle))
        if cast_ray(walls, x, y, dx, dy, DETOUR) >= DETOUR:
            return speed * cos * dx, speed * cos * dy, (DETOUR - 0.5 * STANDOFF) / (speed * cos)
    return 0.0, 0.0, duration


@kernel
def walk_on(
    positions: Floats2D,
    velocities: Floats2D,
    by_x: Ints,
    heeds_company: bool,
    times: Floats,
    walls: Walls,
    paths: Floats3D,
) -> None:
    """Each path is a few straight legs. `times` ascend, and `by_x` sorts the people by x."""
    first = 0
    for person in by_x:
        x, y = positions[person, 0], positions[person, 1]
        while positions[by_x[first], 0] < x - 2.0 * COMPANY_REACH:
            first += 1
        later = own = velocities[person, 0], velocities[person, 1]
        if heeds_company:
            later = _pace_of_company(positions, velocities, by_x, first, person)
        # Someone seen inside an obstacle shows that the map is wrong there.
        heeds_walls = len(walls.segments) > 0 and not is_inside(walls, x, y)
        start, step = 0.0, 0
        for leg in range(MAX_LEGS + 1):
            vx, vy = later if leg else own
            duration = times[-1] - start if leg else REACTION
            if leg == MAX_LEGS:
                vx = vy = 0.0
            elif heeds_walls:
                vx, vy, duration = _next_leg(walls, x, y, vx, vy, duration)
            while step < len(times) and times[step] - start <= duration:
                paths[step, person, 0] = x + vx * (times[step] - start)
                paths[step, person, 1] = y + vy * (times[step] - start)
                step += 1
            if step == len(times):
                break
            x, y, start = x + vx * duration, y + vy * duration, start + duration
