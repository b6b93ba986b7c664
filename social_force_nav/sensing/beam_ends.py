"""Where the beams of one sweep end, given the laser's motion during it."""

import math

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.geometry import Pose
from social_force_nav.core.poses import ORIGIN


def beam_ends(
    ranges: NDArray[np.float64], angles: NDArray[np.float64], motion: Pose
) -> NDArray[np.complex128]:
    """Where the beams end, seen from the middle of a sweep over which the laser made `motion`."""
    if motion == ORIGIN:
        return ranges * np.exp(1j * angles)
    shares = np.linspace(-0.5, 0.5, len(ranges))
    shift = complex(motion.x, motion.y) * np.exp(-0.5j * motion.yaw)
    return shares * shift + ranges * np.exp(1j * (angles + shares * motion.yaw))


def deskewed(
    ranges: NDArray[np.float64], angles: NDArray[np.float64], motion: Pose
) -> NDArray[np.float64]:
    """The ranges at the same angles, had all been taken in the middle of the sweep.

    Those that are not finite move with their beams. A direction that no beam took gets NaN.
    """
    if motion == ORIGIN or len(ranges) < 2:
        return ranges
    count, increment, hits = len(ranges), angles[1] - angles[0], np.isfinite(ranges)
    ends = beam_ends(np.where(hits, ranges, 1e3), angles, motion)
    per_turn = round(math.tau / abs(increment))
    places = ((np.angle(ends) - angles[0]) / increment + 0.5) % (math.tau / abs(increment)) - 0.5
    depths = np.where(hits, abs(ends), ranges)
    result = np.full(min(max(count, per_turn) + 1, 2 * count), np.nan)
    # First the gaps that stretching leaves, and then each beam's own place.
    for shift in (-0.7, 0.7, 0.0):
        beams = np.rint(places + shift).astype(np.intp).clip(-1, len(result) - 1)
        result[beams] = depths
    np.fmin.at(result, beams[hits], depths[hits])
    return result[:count]
