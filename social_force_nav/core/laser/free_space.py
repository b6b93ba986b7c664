"""The space that lasers have shown to be free."""

import math
from typing import NamedTuple

from social_force_nav.core.geometry import length
from social_force_nav.core.jit import Flags, Floats, Floats2D, Ints, inline, kernel, subroutine

NOT_LOOKING = -1.0


class Views(NamedTuple):
    """The latest scan of each laser."""

    origins: Floats2D  # x, y
    first_angles: Floats  # in the world's frame
    increments: Floats
    firsts: Ints  # per laser, and one more: its first beam in `free`
    free: Floats  # per beam: how far it is free; 0 if it says nothing, or NOT_LOOKING


@inline
def _beams_beside(views: Views, laser: int, dx: float, dy: float) -> tuple[float, float]:
    """The free lengths of the beams on either side of a direction."""
    first, increment = views.firsts[laser], views.increments[laser]
    count = views.firsts[laser + 1] - first
    per_turn = math.tau / abs(increment)
    place = ((math.atan2(dy, dx) - views.first_angles[laser]) / increment) % per_turn
    beam = int(place)
    if beam + 1 < count:
        return views.free[first + beam], views.free[first + beam + 1]
    if count > 0 and per_turn - count < 1.5:  # a full circle closes on its first beam
        return views.free[first + count - 1], views.free[first]
    return NOT_LOOKING, NOT_LOOKING


@subroutine
def look_at(views: Views, x: float, y: float) -> tuple[bool, bool]:
    """Whether any laser looks towards the point, and whether one sees it free."""
    looked_at = False
    for laser in range(len(views.increments)):
        dx, dy = x - views.origins[laser, 0], y - views.origins[laser, 1]
        one, other = _beams_beside(views, laser, dx, dy)
        if max(one, other) >= length(dx, dy):
            return True, True
        looked_at |= max(one, other) != NOT_LOOKING
    return looked_at, False


@kernel
def find_seen_through(views: Views, points: Floats2D, depth: float, gone: Flags) -> None:
    """Mark the points that the beams on both sides pass by more than `depth`."""
    for index in range(len(points)):
        for laser in range(len(views.increments)):
            dx = points[index, 0] - views.origins[laser, 0]
            dy = points[index, 1] - views.origins[laser, 1]
            one, other = _beams_beside(views, laser, dx, dy)
            gone[index] |= min(one, other) > length(dx, dy) + depth


@kernel
def bridge_gaps(free: Floats, widest: int) -> None:
    """Give each run of at most `widest` silent beams the shorter length of its two neighbours."""
    last = -1
    for beam in range(len(free)):
        if free[beam] > 0.0:
            if beam - last - 1 <= widest:
                for silent in range(last + 1, beam):
                    free[silent] = min(free[beam], free[last]) if last >= 0 else free[beam]
            last = beam
    if last >= 0 and len(free) - last - 1 <= widest:
        for silent in range(last + 1, len(free)):
            free[silent] = free[last]
