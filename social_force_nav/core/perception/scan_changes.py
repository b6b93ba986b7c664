"""The space that a scan shows to be empty, and what has moved between two scans."""

import math
from typing import NamedTuple

from social_force_nav.core.geometry import Pose, length, wrap
from social_force_nav.core.jit import Flags, Floats, Floats2D, kernel, subroutine

# A beam that came back from beyond a place proves it empty. One that was lost may have met
# something dark there.
PROVEN_EMPTY, EMPTY, UNSEEN, FILLED = range(4)
DEPTH_MARGIN = 0.12  # m
SIDE_MARGIN, ANGLE_MARGIN = 0.03, 0.012  # m and rad


class View(NamedTuple):
    """A scan, laid in a frame in which the walls stand still."""

    middle: Pose  # the laser, turned to its middle beam
    increment: float
    depths: Floats  # how far each beam went unhindered; NaN where it says nothing
    reach: float  # the depth of a beam that never came back
    blobs: Floats2D


class Changes(NamedTuple):
    """For each blob, the share of earlier views in which:"""

    arrived: Floats  # its place was empty
    proven: Floats  # its place was proven empty
    stayed: Floats  # its place was filled
    left: Floats  # a blob was within a step of it, whose place is now empty
    carried: Floats  # it had the same place before the laser, as a part of the robot has


@subroutine
def _inspect(view: View, laser: Pose, x: float, y: float) -> int:
    """FILLED if a beam ended at the point, EMPTY if all near it went beyond, or else UNSEEN."""
    distance = length(x - laser.x, y - laser.y)
    beam = wrap(math.atan2(y - laser.y, x - laser.x) - laser.yaw) / view.increment
    beam += 0.5 * (len(view.depths) - 1)
    spread = (ANGLE_MARGIN + SIDE_MARGIN / max(distance, 0.1)) / abs(view.increment)
    first, last = math.floor(beam - spread), math.ceil(beam + spread)
    beyond = ended = short = lost = 0
    for index in range(max(first, 0), min(last + 1, len(view.depths))):
        beyond += view.depths[index] > distance + DEPTH_MARGIN
        ended += abs(view.depths[index] - distance) <= DEPTH_MARGIN
        lost += view.depths[index] >= view.reach
        short += view.depths[index] < distance - DEPTH_MARGIN
    if ended:
        return FILLED
    if short or 2 * beyond <= last - first + 1:
        return UNSEEN
    return EMPTY if lost else PROVEN_EMPTY


@subroutine
def _mark_empty(view: View, points: Floats2D, empty: Flags) -> None:
    for point in range(len(points)):
        empty[point] = _inspect(view, view.middle, points[point, 0], points[point, 1]) <= EMPTY


@kernel
def mark_empty(view: View, points: Floats2D, empty: Flags) -> None:
    _mark_empty(view, points, empty)


@kernel
def compare(old: View, new: View, step: float, share: float, gone: Flags, changes: Changes) -> None:
    """Add `share` to what holds for each new blob. `gone` is room for a mark on each old one."""
    _mark_empty(new, old.blobs, gone)
    for blob in range(len(new.blobs)):
        x, y = new.blobs[blob, 0], new.blobs[blob, 1]
        before, left = _inspect(old, old.middle, x, y), False
        for other in range(len(old.blobs)):
            left |= gone[other] and length(old.blobs[other, 0] - x, old.blobs[other, 1] - y) < step
        changes.arrived[blob] += share * (before <= EMPTY)
        changes.proven[blob] += share * (before == PROVEN_EMPTY)
        changes.stayed[blob] += share * (before == FILLED)
        changes.left[blob] += share * left
        changes.carried[blob] += share * (_inspect(old, new.middle, x, y) == FILLED)
