"""The evidence that each degree round a laser works, and so what its silence means."""

import math
from typing import NamedTuple

from social_force_nav.core.geometry import length, wrap
from social_force_nav.core.jit import Floats, Floats2D, Ints, inline, kernel
from social_force_nav.sensing.free_space import WIDEST_POST, View, beam_towards, is_full_turn
from social_force_nav.sensing.shapes import DROPOUTS, SMALL

SECTORS = 360
# A sector has answered; or nothing tells; or it was silent where a surface had to answer.
PROVEN, UNPROVEN, FAILED = range(3)
# Whether a beam should have met a surface: one that may have left since it was seen, one that the
# map has or that other sectors saw before a turn, or one that the last scan had.
NOT_DUE, WAS_DUE, TRIED, DUE = range(4)
LEAST_LOSS = 0.3  # rad of due beams; fewer fall silent by chance
LEAST_EDGE = 0.06  # rad, which suffices where a surface runs into a sector that is not proven
NARROW = WIDEST_POST - 0.05  # rad, so that its deskewed beams are no wider than that
WAY_AHEAD = math.radians(45)  # to each side; nobody masks it
WIDEST_MASK = 1.5 * math.pi
SURE_SHARE = 0.85  # of the farthest that a laser has seen, within which surfaces do not fade out
AS_FAR = 0.02  # m
TOO_CLOSE = 0.1  # m beyond the blind range


class Fan(NamedTuple):
    """The beams of one scan, as they were measured."""

    first: float  # rad, in the laser's frame
    increment: float
    ahead: float  # the robot's heading, in that frame
    depths: Floats  # inf where a beam is silent, and NaN where it met the robot's own body
    shapes: Ints
    sure_range: float  # m within which it has measured surfaces
    near: float  # m within which a surface that ends has not merely faded out


@inline
def _degrees(fan: Fan, beam: int) -> float:
    return (fan.first + beam % len(fan.depths) * fan.increment) * (SECTORS / math.tau)


@inline
def _sector_of(fan: Fan, beam: int) -> int:
    return math.floor(_degrees(fan, beam) + 0.5) % SECTORS


@inline
def _set(fan: Fan, beam: int, state: int, sectors: Ints) -> None:
    """For all that the beam stands for, since the next scan's beams may fall between."""
    middle, half = _degrees(fan, beam), min(0.5 * abs(fan.increment), NARROW) * (SECTORS / math.tau)
    sectors[_sector_of(fan, beam)] = state
    for sector in range(math.ceil(middle - half), math.floor(middle + half) + 1):
        sectors[sector % SECTORS] = state


@inline
def _answers(fan: Fan, beam: int) -> bool:
    """A lone return may be false, and so proves nothing."""
    return fan.shapes[beam % len(fan.depths)] <= SMALL


@inline
def _off_ahead(fan: Fan, beam: int) -> float:
    return abs(wrap(fan.first + beam * fan.increment - fan.ahead))


@inline
def _is_full_turn(fan: Fan) -> bool:
    return is_full_turn(len(fan.depths), fan.increment)


@kernel
def mark_due(
    view: View, beams: Ints, points: Floats2D, seen: View, sure: float, grade: int, due: Ints
) -> None:
    """Grade the beams that point at what the view `seen` had, unless that may be out of range.

    `beams` gives the measured beam for each of the view's.
    """
    for point in range(len(points)):
        x, y = points[point, 0], points[point, 1]
        distance = length(x - view.middle.x, y - view.middle.y)
        farthest = max(sure, length(x - seen.middle.x, y - seen.middle.y) + AS_FAR)
        if view.blind + TOO_CLOSE < distance < farthest:
            slot = round(beam_towards(view, view.middle, x, y))
            if 0 <= slot < len(beams) and beams[slot] >= 0:
                due[beams[slot]] = max(due[beams[slot]], grade)


@inline
def _weigh_silence(
    fan: Fan, start: int, end: int, due: Ints, has_fewer: bool, sectors: Ints
) -> None:
    """For one run of silent beams. What hides a part of it may hide the rest."""
    lost = lately = at_edge = 0.0
    first, last, angle = end, start, abs(fan.increment)
    for beam in range(start, end):
        grade = due[beam % len(due)]
        if sectors[_sector_of(fan, beam)] != PROVEN:
            at_edge += angle * (grade >= TRIED)
        elif grade == DUE:
            lost, lately, first, last = lost + angle, lately + angle, min(first, beam), beam
        else:
            lately += angle * (grade != NOT_DUE)
    for beam in range(start, end if lately + at_edge > LEAST_EDGE else start):
        sector = _sector_of(fan, beam)
        is_lost = (
            has_fewer and lost > LEAST_LOSS and (first <= beam <= last or end - start == len(due))
        )
        # A mask is known by its edge. Ahead, where it may adjoin open floor, each sector is tried.
        is_masked = at_edge > LEAST_EDGE and _off_ahead(fan, beam) > WAY_AHEAD
        is_tried = at_edge > LEAST_LOSS and due[beam % len(due)] >= TRIED
        if is_lost or ((is_masked or is_tried) and sectors[sector] != PROVEN):
            _set(fan, beam, FAILED, sectors)
        elif lately > LEAST_LOSS:
            _set(fan, beam, max(sectors[sector], UNPROVEN), sectors)


@kernel
def weigh_evidence(fan: Fan, due: Ints, has_fewer: bool, sectors: Ints) -> None:
    """`has_fewer` returns than the last scan: a fault takes them, a wrong pose only moves them."""
    count, seam = len(fan.depths), 0
    for beam in range(count):
        if _answers(fan, beam):
            _set(fan, beam, PROVEN, sectors)
            seam = beam * _is_full_turn(fan)
        elif math.isnan(fan.depths[beam]) and sectors[_sector_of(fan, beam)] == UNPROVEN:
            _set(fan, beam, FAILED, sectors)
    start = seam
    for beam in range(seam, seam + count + 1):
        if beam == seam + count or _answers(fan, beam):
            _weigh_silence(fan, start, beam, due, has_fewer, sectors)
            start = beam + 1


@inline
def _depth_from(fan: Fan, beam: int, side: int) -> float:
    """The least of a few beams to that side, since one may have dropped out."""
    depth = math.inf
    for other in range(beam, beam + side * (DROPOUTS + 1), side):
        if _is_full_turn(fan) or 0 <= other < len(fan.depths):
            depth = min(depth, fan.depths[other % len(fan.depths)])
    return depth


@inline
def _trust_of_unproven(fan: Fan, start: int, end: int) -> int:
    one, other = _depth_from(fan, start - 1, -1), _depth_from(fan, end, 1)
    width, middle = (end - start) * abs(fan.increment), (start + end) // 2
    if width < NARROW:
        is_open = _off_ahead(fan, middle) < NARROW or one == other == math.inf
        return PROVEN if is_open else FAILED
    # Between two near surfaces it looks like a mask, until a turn shows that it is an opening.
    is_hemmed_in = width < WIDEST_MASK and one < fan.near and other < fan.near
    return FAILED if is_hemmed_in and _off_ahead(fan, middle) > WAY_AHEAD else UNPROVEN


@kernel
def rate_beams(fan: Fan, sectors: Ints, trust: Ints) -> None:
    """How far each beam can be believed."""
    count, seam = len(fan.depths), 0
    for beam in range(count):
        trust[beam] = sectors[_sector_of(fan, beam)]
        seam = beam if trust[beam] != UNPROVEN and _is_full_turn(fan) else seam
    start = seam
    for beam in range(seam, seam + count + 1):
        if beam == seam + count or trust[beam % count] != UNPROVEN:
            level = _trust_of_unproven(fan, start, beam) if beam > start else UNPROVEN
            for unproven in range(start, beam):
                trust[unproven % count] = level
            start = beam + 1
