"""Cut a scan into segments, and the small ones into blobs that could be legs."""

import math
from typing import NamedTuple

import numpy as np

from social_force_nav.core.geometry import TINY, length
from social_force_nav.core.jit import Flags, Floats, Floats2D, Ints, inline, kernel, subroutine

JUMP = 0.09  # m; neighbours farther apart than this and two beam spacings are of two things
MAX_DROPOUT = 2  # beams in a row that may be missing within one thing
NARROWEST_LEG, WIDEST_LEG = 0.02, 0.2  # m between the outermost hits
SPARSE, TOO_SPARSE = 0.055, 0.16  # m between beams; from the first, a leg may get only one hit
WIDEST_BLOB = 0.62  # m: two legs side by side, or a long coat
NEAREST_LEG = 0.2  # m; anything nearer to the laser is part of the robot
NOTCH = 0.025  # m; a dent this deep parts two legs that touch


class Hits(NamedTuple):
    """The beams that met something, in order, in the laser's frame."""

    points: Floats2D
    ranges: Floats
    beams: Ints
    spacing: float  # rad
    end: int  # the number of beams, or 0 for a full turn, which has no edges
    sure_range: float


class Segments(NamedTuple):
    """Unbroken runs of hits."""

    firsts: Ints
    lasts: Ints
    sizes: Floats  # m from the first hit to the farthest from it


class Blobs(NamedTuple):
    centres: Floats2D
    widths: Floats
    bulges: Floats  # how far the middle stands out towards the laser, over the width
    slants: Floats  # 0 when it faces the laser, 1 when the beams graze it
    counts: Ints  # of hits
    middles: Ints  # the hit in the middle
    hidden_sides: Ints  # 0 to 2: where something nearer may cover more of it

    @classmethod
    def empty(cls, size: int) -> "Blobs":
        real, whole = np.empty((3, size)), np.empty((3, size), np.int32)
        return cls(np.empty((size, 2)), *real, *whole)


@inline
def apart(hits: Hits, first: int, second: int) -> float:
    points = hits.points
    return length(points[first, 0] - points[second, 0], points[first, 1] - points[second, 1])


@inline
def adjacent(hits: Hits, hit: int) -> bool:
    """Whether this hit and the next came from neighbouring beams."""
    return (
        0 <= hit < len(hits.beams) - 1 and hits.beams[hit + 1] - hits.beams[hit] <= MAX_DROPOUT + 1
    )


@inline
def _joined(hits: Hits, hit: int) -> bool:
    allowed = JUMP + 2.0 * hits.spacing * hits.ranges[hit]
    return adjacent(hits, hit) and apart(hits, hit, hit + 1) < allowed


@subroutine
def is_hidden(hits: Hits, hit: int, beside: int) -> bool:
    """Whether something nearer, or the edge of the view, may cover more of what was hit."""
    if adjacent(hits, min(hit, beside)):
        return hits.ranges[beside] < hits.ranges[hit] - JUMP
    return hits.end > 0 and not 0 <= hits.beams[hit] + 2 * (beside - hit) < hits.end


@inline
def _hidden_sides(hits: Hits, first: int, last: int) -> int:
    return is_hidden(hits, first, first - 1) + is_hidden(hits, last, last + 1)


@inline
def _may_be_a_leg(hits: Hits, first: int, last: int) -> bool:
    if first == last:
        is_sparse = SPARSE < hits.spacing * hits.ranges[first] < TOO_SPARSE
        return is_sparse and _hidden_sides(hits, first, last) == 0
    return apart(hits, first, last) > NARROWEST_LEG and hits.ranges[first] > NEAREST_LEG


@subroutine
def _notch(hits: Hits, first: int, last: int) -> int:
    """The last hit of the first of two legs that touch, or `last` if this is one thing."""
    notch, deepest, before = last, NOTCH, math.inf
    for hit in range(first, last - 1):
        before = min(before, hits.ranges[hit])
        if min(apart(hits, first, hit), apart(hits, hit + 1, last)) < 0.06:
            continue
        after = math.inf
        for later in range(hit + 1, last + 1):
            after = min(after, hits.ranges[later])
        depth = 0.5 * (hits.ranges[hit] + hits.ranges[hit + 1]) - max(before, after)
        depth = max(depth, apart(hits, hit, hit + 1) - 0.03 - hits.spacing * hits.ranges[hit])
        if depth > deepest:
            notch, deepest = hit, depth
    return notch


@subroutine
def _describe(hits: Hits, first: int, last: int, blobs: Blobs, blob: int) -> None:
    points, count = hits.points, last - first + 1
    chord_x, chord_y = points[last, 0] - points[first, 0], points[last, 1] - points[first, 1]
    x = y = 0.0
    for hit in range(first, last + 1):
        x, y = x + points[hit, 0] / count, y + points[hit, 1] / count
    chord, distance = length(chord_x, chord_y) + TINY, length(x, y) + TINY
    aside = (x - points[first, 0]) * chord_y - (y - points[first, 1]) * chord_x
    width = chord + hits.spacing * distance
    # The laser sees the near side; the middle lies behind it.
    scale = 1.0 + 0.3 * min(width, WIDEST_LEG) / distance
    blobs.centres[blob, 0], blobs.centres[blob, 1] = scale * x, scale * y
    blobs.widths[blob], blobs.counts[blob], blobs.middles[blob] = width, count, first + count // 2
    blobs.bulges[blob] = math.copysign(1.0, y * chord_x - x * chord_y) * aside / (chord * width)
    blobs.slants[blob] = abs(hits.ranges[last] - hits.ranges[first]) / width
    blobs.hidden_sides[blob] = _hidden_sides(hits, first, last)


@kernel
def find_segments(hits: Hits, segments: Segments) -> int:
    """Returns how many there are."""
    count = first = 0
    for last in range(len(hits.ranges)):
        if not _joined(hits, last):
            size = 0.0
            for hit in range(first, last + 1):
                size = max(size, apart(hits, first, hit))
            segments.firsts[count], segments.lasts[count], segments.sizes[count] = first, last, size
            count, first = count + 1, last + 1
    return count


@kernel
def find_blobs(hits: Hits, segments: Segments, walls: Flags, blobs: Blobs, large: Flags) -> int:
    """Returns how many there are. Their hits are cleared in `large`. `walls` are left out."""
    count = 0
    for segment, size in enumerate(segments.sizes):
        first, last = int(segments.firsts[segment]), int(segments.lasts[segment])
        while first <= last and walls[first]:
            first += 1
        while first <= last and walls[last]:
            last -= 1
        while size < WIDEST_BLOB and first <= last:
            end = _notch(hits, first, last) if apart(hits, first, last) > WIDEST_LEG else last
            if _may_be_a_leg(hits, first, end):
                _describe(hits, first, end, blobs, count)
                count += 1
            for hit in range(first, end + 1):
                large[hit] = False
            first = end + 1
    return count
