"""What has moved between two scans."""

from typing import NamedTuple

from social_force_nav.core.geometry import length
from social_force_nav.core.jit import Flags, Floats, Floats2D, kernel
from social_force_nav.core.laser.free_space import (
    EMPTY,
    FILLED,
    PROVEN_EMPTY,
    View,
    inspect,
)


class Snapshot(NamedTuple):
    free: View
    blobs: Floats2D


class Changes(NamedTuple):
    """For each blob, the share of earlier views in which:"""

    arrived: Floats  # its place was empty
    proven: Floats  # its place was proven empty
    stayed: Floats  # its place was filled
    left: Floats  # a blob was within a step of it, whose place is now empty
    carried: Floats  # it had the same place before the laser, as a part of the robot has


@kernel
def compare(
    old: Snapshot, new: Snapshot, step: float, share: float, gone: Flags, changes: Changes
) -> None:
    """Add `share` to what holds for each new blob. `gone` is room for a mark on each old one."""
    for blob in range(len(old.blobs)):
        x, y = old.blobs[blob, 0], old.blobs[blob, 1]
        gone[blob] = inspect(new.free, new.free.middle, x, y) <= EMPTY
    for blob in range(len(new.blobs)):
        x, y = new.blobs[blob, 0], new.blobs[blob, 1]
        before, left = inspect(old.free, old.free.middle, x, y), False
        for other in range(len(old.blobs)):
            left |= gone[other] and length(old.blobs[other, 0] - x, old.blobs[other, 1] - y) < step
        changes.arrived[blob] += share * (before <= EMPTY)
        changes.proven[blob] += share * (before == PROVEN_EMPTY)
        changes.stayed[blob] += share * (before == FILLED)
        changes.left[blob] += share * left
        changes.carried[blob] += share * (inspect(old.free, new.free.middle, x, y) == FILLED)
