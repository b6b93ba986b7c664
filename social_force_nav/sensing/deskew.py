"""Correct scans for the laser's motion during a sweep, where there is no odometry to tell it."""

import copy
import math
from collections import defaultdict, deque
from functools import partial

import numpy as np

from social_force_nav.core.geometry import Pose
from social_force_nav.core.jit import compile_kernels
from social_force_nav.core.poses import compose, invert
from social_force_nav.datatypes.scan import Scan, sensor_of
from social_force_nav.sensing import beam_ends
from social_force_nav.sensing.sweep_timing import SweepTiming

OTHER_LASER = 1.0  # rad; a scan that faces this far from another comes from another laser
LONGEST_GAP = 0.6  # s between two scans, over which a laser's motion is taken to be steady


class Deskewer:
    """Each laser is taken to move as it did since its last scan."""

    def __init__(self) -> None:
        self._poses: deque[tuple[float, Pose]] = deque(maxlen=8)
        # By the limits of range, which tell one make of laser from another.
        self._timings: dict[tuple[float, float], SweepTiming] = defaultdict(SweepTiming)
        compile_kernels(beam_ends)

    def correct(self, scan: Scan, stamp: float, now: float) -> Scan:
        """The scan as if taken at one instant, with the stamp and pose of its sweep's middle."""
        sensor, earlier = sensor_of(scan), list(self._poses)
        self._poses.appendleft((stamp, sensor))
        for then, pose in earlier if scan.time_increment and len(scan.ranges) > 1 else ():
            step = compose(invert(pose), sensor)
            if 0 < stamp - then < LONGEST_GAP and abs(step.yaw) < OTHER_LASER:
                pose_at = partial(_carried_on, sensor, stamp, step, stamp - then)
                # A caller who gives no later time than the stamp does not say when it arrived.
                sweep = self._timings[scan.range_min, scan.range_max].sweep(
                    scan, stamp, now if now > stamp else math.inf, pose_at
                )
                ranges, scan = np.where(scan.hits, scan.ranges, np.inf), copy.copy(scan)
                angles = scan.angle_min, scan.angle_increment
                scan.ranges = beam_ends.deskew(ranges, *angles, sweep.motion)[1]
                scan.sensor_pose, scan.stamp = np.array(sweep.sensor), sweep.time
                break
        return scan


def _carried_on(pose: Pose, stamp: float, step: Pose, interval: float, time: float) -> Pose:
    return compose(pose, Pose(*(part * (time - stamp) / interval for part in step)))
