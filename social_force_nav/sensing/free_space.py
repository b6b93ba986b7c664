"""The floor that a scan shows to be free. The planner and the leg tracker share this model."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.geometry import Pose, length, wrap
from social_force_nav.core.jit import Flags, Floats, Floats2D, Ints, inline, kernel, subroutine

# A beam that came back from beyond a place proves it empty. One that was silent may have met
# something dark there.
PROVEN_EMPTY, EMPTY, UNSEEN, FILLED = range(4)
DEPTH_MARGIN = 0.12  # m
SIDE_MARGIN = 0.03  # m
ANGLE_MARGIN = 0.012  # rad
THINNEST = 0.01  # m; no obstacle is thinner
WIDEST_POST = 0.35  # rad; a narrower blind sector is taken to be as free as both its sides


class View(NamedTuple):
    """A scan, laid in a frame in which the walls stand still."""

    middle: Pose  # the laser, turned to its middle beam
    increment: float
    depths: Floats  # how far each beam went unhindered; NaN where the laser is blind
    reach: float  # the depth of a silent beam
    blind: float = 0.0  # m; what is nearer than this also silences a beam


class Views(NamedTuple):
    """Any number of views, a row for each."""

    middles: Floats2D
    increments: Floats
    reaches: Floats
    blinds: Floats
    firsts: Ints  # per view, and one more: its first beam in `depths`
    depths: Floats


def packed(views: Collection[View]) -> Views:
    return Views(
        np.array([view.middle for view in views]).reshape(-1, 3),
        np.array([view.increment for view in views]),
        np.array([view.reach for view in views]),
        np.array([view.blind for view in views]),
        np.array([0, *(len(view.depths) for view in views)], np.int32).cumsum(dtype=np.int32),
        np.concatenate([np.empty(0), *(view.depths for view in views)]),
    )


@inline
def view_at(views: Views, row: int) -> View:
    middle = Pose(views.middles[row, 0], views.middles[row, 1], views.middles[row, 2])
    depths = views.depths[views.firsts[row] : views.firsts[row + 1]]
    return View(middle, views.increments[row], depths, views.reaches[row], views.blinds[row])


@inline
def beam_towards(view: View, laser: Pose, x: float, y: float) -> float:
    """The beam's number, with a fraction, that points from `laser` to (x, y)."""
    bearing = wrap(math.atan2(y - laser.y, x - laser.x) - laser.yaw)
    return bearing / view.increment + 0.5 * (len(view.depths) - 1)


@inline
def is_full_turn(beams: int, increment: float) -> bool:
    return (beams + 1.5) * abs(increment) > math.tau


@inline
def depth_of(view: View, beam: int) -> float:
    """NaN beyond the field of view. A full turn closes on its first beam."""
    count = len(view.depths)
    if 0 <= beam < count:
        return view.depths[beam]
    return view.depths[beam % count] if is_full_turn(count, view.increment) and count else math.nan


@subroutine
def inspect(view: View, laser: Pose, x: float, y: float) -> int:
    """FILLED if a beam ended at the point, EMPTY if all near it went beyond, or else UNSEEN."""
    distance, beam = length(x - laser.x, y - laser.y), beam_towards(view, laser, x, y)
    spread = (ANGLE_MARGIN + SIDE_MARGIN / max(distance, 0.1)) / abs(view.increment)
    spread = min(spread, len(view.depths))
    first, last = math.floor(beam - spread), math.ceil(beam + spread)
    beyond = ended = short = silent = 0
    for index in range(first, last + 1):
        depth = depth_of(view, index)
        beyond += depth > distance + DEPTH_MARGIN
        ended += abs(depth - distance) <= DEPTH_MARGIN
        silent += depth >= view.reach
        short += depth < distance - DEPTH_MARGIN
    if ended:
        return FILLED
    if short or 2 * beyond <= last - first + 1:
        return UNSEEN
    return EMPTY if silent else PROVEN_EMPTY


@subroutine
def shoot_through(view: View, x: float, y: float) -> int:
    """As `inspect`, by the one beam that went through the very point, if any did."""
    distance, beam = (
        length(x - view.middle.x, y - view.middle.y),
        beam_towards(view, view.middle, x, y),
    )
    depth = depth_of(view, round(beam))
    is_true_aim = abs((beam - round(beam)) * view.increment) * distance < 0.5 * THINNEST
    if not (is_true_aim and depth > distance + DEPTH_MARGIN):
        return UNSEEN
    return PROVEN_EMPTY if depth < view.reach else EMPTY if distance > view.blind else UNSEEN


@subroutine
def free_length(view: View, x: float, y: float) -> float:
    """How far the floor is free towards the point; NaN if the laser does not look there."""
    before = math.floor(beam_towards(view, view.middle, x, y))
    after, widest = before + 1, min(WIDEST_POST / abs(view.increment), len(view.depths))
    if not math.isnan(depth_of(view, before) + depth_of(view, after)):
        return max(depth_of(view, before), depth_of(view, after))
    while math.isnan(depth_of(view, before)) and after - before <= widest:
        before -= 1
    while math.isnan(depth_of(view, after)) and after - before <= widest:
        after += 1
    one, other = depth_of(view, before), depth_of(view, after)
    return math.nan if math.isnan(one + other) else min(one, other)


@subroutine
def look_at(views: Views, x: float, y: float) -> tuple[bool, bool]:
    """Whether any of the views looks towards the point, and whether one shows it free."""
    is_watched = False
    for row in range(len(views.increments)):
        view = view_at(views, row)
        free, distance = free_length(view, x, y), length(x - view.middle.x, y - view.middle.y)
        if free >= distance and (distance >= view.blind or free < view.reach):
            return True, True
        is_watched |= not math.isnan(free)
    return is_watched, False


@kernel
def inspect_points(view: View, points: Floats2D, findings: Ints) -> None:
    for point in range(len(points)):
        findings[point] = inspect(view, view.middle, points[point, 0], points[point, 1])


@inline
def _is_off(view: View, x: float, y: float, tolerance: float) -> bool:
    """Whether the point lies off the surface that the view has in its direction."""
    beam = beam_towards(view, view.middle, x, y)
    one, other = depth_of(view, math.floor(beam)), depth_of(view, math.floor(beam) + 1)
    distance = length(x - view.middle.x, y - view.middle.y)
    if one < view.reach and other < view.reach:
        # Along a straight wall it is the inverse of the depth that changes evenly.
        depth = 1.0 / (1.0 / one + (beam % 1.0) * (1.0 / other - 1.0 / one))
        return abs(depth - distance) > tolerance
    return one >= view.reach and other >= view.reach and distance < 0.9 * view.reach


@kernel
def find_misfits(view: View, points: Floats2D, tolerance: float, is_off: Flags) -> None:
    for point in range(len(points)):
        is_off[point] = _is_off(view, points[point, 0], points[point, 1], tolerance)


def misfits(view: View, points: NDArray[np.float64], tolerance: float) -> NDArray[np.bool_]:
    is_off = np.empty(len(points), np.bool_)
    find_misfits(view, points, tolerance, is_off)
    return is_off
