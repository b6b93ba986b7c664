"""Correct a scan for the laser's motion during its sweep."""

import copy
import math
from collections import defaultdict, deque

import numpy as np

from social_force_nav.core.geometry import Pose
from social_force_nav.core.poses import compose, invert
from social_force_nav.datatypes.scan import Scan, sensor_of
from social_force_nav.sensing.beam_ends import deskewed
from social_force_nav.sensing.sweep_order import SweepOrder

OTHER_LASER = 1.0  # rad; a scan that faces this far from another comes from another laser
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


class Deskewer:
    """For a caller without odometry: the lasers are taken to move as they did since their last."""

    def __init__(self) -> None:
        self._clock = SweepClock()
        self._poses: deque[tuple[float, Pose]] = deque(maxlen=8)
        # By the limits of range, which tell one make of laser from another.
        self._orders: dict[tuple[float, float], SweepOrder] = defaultdict(SweepOrder)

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
                sensor, order = compose(sensor, lead), self._orders[scan.range_min, scan.range_max]
                motion = order.true_motion(scan, stamp, sensor, motion)
                ranges = np.where(scan.hits, scan.ranges, np.inf)
                scan.ranges = deskewed(ranges, scan.angles, motion)
                scan.sensor_pose, scan.stamp = np.array(sensor), middle
                break
        return scan
