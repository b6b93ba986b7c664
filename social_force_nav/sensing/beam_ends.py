"""Where the beams of one sweep end, given the laser's motion during it."""

import math

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.geometry import Pose, length, rotate
from social_force_nav.core.jit import Floats, Floats2D, Ints, kernel
from social_force_nav.core.poses import ORIGIN

FAR_AWAY = 1e3  # m, at which a silent beam is taken to end
STRETCH = 0.7  # beams to each side, that one fills where a turn has pulled them apart


@kernel
def lay_beams(
    ranges: Floats,
    first: float,
    increment: float,
    motion: Pose,
    ends: Floats2D,
    depths: Floats,
    beams: Ints,
) -> None:
    """See the sweep from its middle: where each beam `ends`, and the `depths` at the same angles.

    `beams` gets the one that each depth comes from, or -1 where none took that direction.
    """
    count, per_turn = len(ranges), math.tau / abs(increment)
    is_still = motion.x == motion.y == motion.yaw == 0.0
    dx, dy = rotate(motion.x, motion.y, math.cos(0.5 * motion.yaw), -math.sin(0.5 * motion.yaw))
    for beam in range(count):
        share, reach = beam / max(count - 1, 1) - 0.5, ranges[beam]
        angle = first + beam * increment + share * motion.yaw
        reach = reach if reach < math.inf else FAR_AWAY
        ends[beam, 0] = share * dx + reach * math.cos(angle)
        ends[beam, 1] = share * dy + reach * math.sin(angle)
        depths[beam], beams[beam] = (ranges[beam], beam) if is_still else (math.nan, -1)
    # First the gaps that stretching leaves, then each beam's own place, where the nearest wins.
    for turn in range(0 if is_still else 2):
        for beam in range(count):
            x, y = ends[beam, 0], ends[beam, 1]
            place = ((math.atan2(y, x) - first) / increment + 0.5) % per_turn - 0.5
            depth = length(x, y) if ranges[beam] < math.inf else ranges[beam]
            leeway = 0.0 if turn else STRETCH
            for slot in range(max(round(place - leeway), 0), min(round(place + leeway) + 1, count)):
                is_taken = turn and beams[slot] >= count and not depth < depths[slot]
                if not is_taken:
                    depths[slot], beams[slot] = depth, beam + turn * count
    for slot in range(count):
        beams[slot] -= count * (beams[slot] >= count)


def deskew(
    ranges: NDArray[np.float64], first: float, increment: float, motion: Pose = ORIGIN
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.int32]]:
    """The ends, depths and beams of `lay_beams`."""
    count = len(ranges)
    laid = np.empty((count, 2)), np.empty(count), np.empty(count, np.int32)
    lay_beams(ranges, first, increment, motion, *laid)
    return laid
