"""Correct a scan for the laser's motion during its sweep."""

import copy
import math
from collections import deque

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.geometry import Pose
from social_force_nav.datatypes.scan import Scan
from social_force_nav.perception.poses import ORIGIN, compose, invert, sensor_of
from social_force_nav.perception.scan_matching import OTHER_LASER

LONGEST_GAP = 0.6  # s between two scans, over which a laser's motion is taken to be steady


class SweepClock:
    """When one laser's sweeps take place. Some drivers stamp their end, and not their start."""

    def __init__(self) -> None:
        self._stamps_the_end = False

    def span(self, scan: Scan, stamp: float, now: float) -> tuple[float, float]:
        """The times of the first beam and the last."""
        duration = scan.time_increment * (len(scan.ranges) - 1)
        # No scan arrives before it is complete.
        self._stamps_the_end |= stamp + 0.75 * abs(duration) > now + 1e-9 and duration != 0
        start = stamp - abs(duration) * self._stamps_the_end + max(-duration, 0.0)
        return start, start + duration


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


class Deskewer:
    """For a caller without odometry: the lasers are taken to move as they did since their last."""

    def __init__(self) -> None:
        self._clock = SweepClock()
        self._poses: deque[tuple[float, Pose]] = deque(maxlen=8)

    def correct(self, scan: Scan, stamp: float, now: float) -> Scan:
        """The scan as if taken at one instant, with the stamp and pose of its sweep's middle."""
        # A caller who gives no later time than the stamp does not say when the scan arrived.
        first, last = self._clock.span(scan, stamp, now if now > stamp else math.inf)
        sensor, earlier = sensor_of(scan), list(self._poses)
        self._poses.appendleft((stamp, sensor))
        for then, pose in earlier if first != last else ():
            step = compose(invert(pose), sensor)
            if 0 < stamp - then < LONGEST_GAP and abs(step.yaw) < OTHER_LASER:
                middle, scan = 0.5 * (first + last), copy.copy(scan)
                motion, lead = (
                    Pose(*(part * span / (stamp - then) for part in step))
                    for span in (last - first, middle - stamp)
                )
                ranges = np.where(scan.hits, scan.ranges, np.inf)
                scan.ranges = deskewed(ranges, scan.angles, motion)
                scan.sensor_pose, scan.stamp = np.array(compose(sensor, lead)), middle
                break
        return scan
