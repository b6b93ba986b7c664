"""Fit a rectangle or a disc to the hits on one body, and tell which of its sides were seen."""

import math
from typing import NamedTuple

from social_force_nav.core.geometry import TINY, Pose, length, rotate
from social_force_nav.core.jit import Floats2D, Ints, inline, kernel, subroutine
from social_force_nav.perception.legs.segmentation import Hits, Segments, adjacent, is_hidden

SMALLEST, LARGEST = 0.42, 4.5  # m from end to end; less may be two legs, and more is a wall
MOST_POINTS = 40  # that a fit looks at
HEADINGS = 12  # tried in each round of the search
ON_A_SIDE = 0.05  # m
SHORTEST_FACE = 0.2  # m; less does not show which way a side runs
COARSEST_END = 0.13  # m between the last two hits, beyond which the end may lie well past them
LONGEST_GRAZE = 1.0  # m between neighbouring hits on one side
STEP_BACK = 0.1  # m behind a side's continuation, which the next beam must reach


class Span(NamedTuple):
    """An extent along one axis. A bound that is not `seen` may truly lie farther out."""

    low: float
    high: float
    low_seen: bool
    high_seen: bool


class BoxFit(NamedTuple):
    """In the laser's frame turned by `heading`."""

    heading: float
    along: Span
    across: Span
    misfit: float  # m, the mean distance of the hits from the outline


class TurnedBox(NamedTuple):
    centre: Pose
    half_length: float
    half_width: float


@inline
def _beyond(box: TurnedBox, points: Floats2D, hit: int) -> tuple[float, float]:
    """How far a hit lies outside the box's ends, and outside its sides."""
    cos, sin = math.cos(box.centre.yaw), math.sin(box.centre.yaw)
    along, across = rotate(points[hit, 0] - box.centre.x, points[hit, 1] - box.centre.y, cos, -sin)
    return abs(along) - box.half_length, abs(across) - box.half_width


@subroutine
def _claim_grazed(hits: Hits, box: TurnedBox, owners: Ints, end: int, way: int) -> None:
    """A side that the beams graze gives hits too far apart to form a segment."""
    hit = end + way
    while adjacent(hits, min(hit, hit - way)) and owners[hit] < 0:
        along, across = _beyond(box, hits.points, hit)
        recedes = 0.0 < hits.ranges[hit] - hits.ranges[hit - way] < LONGEST_GRAZE
        if not recedes or min(abs(along), abs(across)) > ON_A_SIDE:
            return
        owners[hit], hit = owners[end], hit + way


@kernel
def claim(
    hits: Hits, segments: Segments, box: TurnedBox, margin: float, owners: Ints, owner: int
) -> float:
    """Mark the free hits of a body that is expected in the box; returns its largest segment's size.

    Small segments must lie in the box itself, as they may be the legs of someone beside it.
    """
    largest, reach = 0.0, length(box.half_length, box.half_width) + 2.0 * margin
    for segment, size in enumerate(segments.sizes):
        first, last = segments.firsts[segment], segments.lasts[segment]
        away = length(hits.points[first, 0] - box.centre.x, hits.points[first, 1] - box.centre.y)
        if owners[first] >= 0 or size > LARGEST or away > reach + size:
            continue
        inside, room = 0, margin if size >= SMALLEST else ON_A_SIDE
        for hit in range(first, last + 1):
            inside += max(_beyond(box, hits.points, hit)) < room
        if 3 * inside > last - first:
            largest = max(largest, size)
            for hit in range(first, last + 1):
                owners[hit] = owner
            if size >= SMALLEST:
                _claim_grazed(hits, box, owners, int(first), -1)
                _claim_grazed(hits, box, owners, int(last), 1)
    return largest


@subroutine
def _bounds(points: Floats2D, rows: Ints, cos: float, sin: float) -> tuple[float, float]:
    low, high = math.inf, -math.inf
    for row in rows:
        along = cos * points[row, 0] + sin * points[row, 1]
        low, high = min(low, along), max(high, along)
    return low, high


@inline
def _depth_behind(place: float, low: float, high: float) -> float:
    """From the side that faces the laser; infinite if neither does."""
    return place - low if low > 0.0 else high - place if high < 0.0 else math.inf


@subroutine
def _box_misfit(points: Floats2D, rows: Ints, heading: float) -> float:
    """The closeness criterion of L-shape fitting (Zhang et al. 2017)."""
    cos, sin, total = math.cos(heading), math.sin(heading), 0.0
    back, front = _bounds(points, rows, cos, sin)
    right, left = _bounds(points, rows, -sin, cos)
    chosen = range(0, len(rows), 1 + len(rows) // MOST_POINTS)
    for index in chosen:
        along, across = rotate(points[rows[index], 0], points[rows[index], 1], cos, -sin)
        total += min(_depth_behind(along, back, front), _depth_behind(across, right, left), 1.0)
    return total / len(chosen)


@subroutine
def _ends_there(hits: Hits, end: int, outwards: int) -> bool:
    """Whether the next beam would have met the side, had it gone on."""
    inner, beside, points = end - outwards, end + outwards, hits.points
    if not adjacent(hits, min(end, inner)) or is_hidden(hits, end, beside):
        return False
    if length(points[end, 0] - points[inner, 0], points[end, 1] - points[inner, 1]) > COARSEST_END:
        return False
    receding = hits.ranges[end] - hits.ranges[inner]
    if adjacent(hits, min(end, beside)):
        return hits.ranges[beside] > hits.ranges[end] + max(receding, 0.0) + STEP_BACK
    # Silence proves less, since many surfaces give no return to a beam that grazes them.
    is_grazed = receding > 2.0 * hits.spacing * hits.ranges[end] + 0.02
    return not is_grazed and hits.ranges[end] < hits.sure_range


@subroutine
def _span(hits: Hits, rows: Ints, heading: float) -> Span:
    cos, sin, points = math.cos(heading), math.sin(heading), hits.points
    low, high = _bounds(points, rows, cos, sin)
    right, left, face, count = math.inf, -math.inf, 0.0, 0
    for row in rows:
        along, across = rotate(points[row, 0], points[row, 1], cos, -sin)
        if _depth_behind(along, low, high) < ON_A_SIDE:
            right, left, face, count = (
                min(right, across),
                max(left, across),
                face + along,
                count + 1,
            )
    has_face = left - right > SHORTEST_FACE
    low_seen, high_seen = low > 0.0, high < 0.0
    for end, outwards in ((int(rows[0]), -1), (int(rows[-1]), 1)):
        along = cos * points[end, 0] + sin * points[end, 1]
        is_corner = high - low > SHORTEST_FACE and _ends_there(hits, end, outwards)
        if along < low + ON_A_SIDE:
            low_seen = is_corner or (has_face and low > 0.0)
        if along > high - ON_A_SIDE:
            high_seen = is_corner or (has_face and high < 0.0)
    if has_face:
        low, high = (face / count, high) if low > 0.0 else (low, face / count)
    return Span(low, high, low_seen, high_seen)


@kernel
def fit_box(hits: Hits, rows: Ints, guess: float) -> BoxFit:
    """Of the four headings of the best rectangle, the one nearest to `guess`."""
    best, least, step = guess, math.inf, 0.5 * math.pi / HEADINGS
    for _ in range(2):
        middle = best
        for trial in range(-HEADINGS // 2, HEADINGS // 2 + 1):
            misfit = _box_misfit(hits.points, rows, middle + trial * step)
            if misfit < least:
                best, least = middle + trial * step, misfit
        step *= 2.0 / HEADINGS
    return BoxFit(best, _span(hits, rows, best), _span(hits, rows, best + 0.5 * math.pi), least)


@kernel
def fit_disc(hits: Hits, rows: Ints, heading: float) -> BoxFit:
    """The square round the best circle (Kåsa 1976). It misfits unless half of that is in view."""
    points, count = hits.points, len(rows)
    x = y = xx = xy = yy = xr = yr = misfit = 0.0
    for row in rows:
        x, y = x + points[row, 0] / count, y + points[row, 1] / count
    for row in rows:
        dx, dy = points[row, 0] - x, points[row, 1] - y
        xx, xy, yy = xx + dx * dx, xy + dx * dy, yy + dy * dy
        xr, yr = xr + dx * (dx * dx + dy * dy), yr + dy * (dx * dx + dy * dy)
    scale = 0.5 / (xx * yy - xy * xy + TINY**2)
    dx, dy = scale * (xr * yy - yr * xy), scale * (yr * xx - xr * xy)
    radius, is_convex = math.sqrt(dx * dx + dy * dy + (xx + yy) / count), dx * x + dy * y > 0.0
    x, y, first, last = x + dx, y + dy, rows[0], rows[-1]
    for row in rows:
        misfit += abs(length(points[row, 0] - x, points[row, 1] - y) - radius) / count
    chord = length(points[first, 0] - points[last, 0], points[first, 1] - points[last, 1])
    x, y = rotate(x, y, math.cos(heading), -math.sin(heading))
    along, across = (
        Span(x - radius, x + radius, True, True),
        Span(y - radius, y + radius, True, True),
    )
    return BoxFit(heading, along, across, misfit if is_convex and chord > radius else math.inf)
