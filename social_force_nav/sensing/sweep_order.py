"""Find out whether a laser measures its beams in the order in which its driver lists them.

Several drivers list them backwards, and give a positive `time_increment` all the same.
"""

from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.geometry import Pose
from social_force_nav.core.jit import compile_kernels
from social_force_nav.core.poses import ORIGIN, compose, invert
from social_force_nav.datatypes.scan import Scan
from social_force_nav.sensing import icp
from social_force_nav.sensing.beam_ends import beam_ends

MEMORY = 1.5  # s of sweeps that a new one is compared with
TELLING_TURN = 0.025  # rad by which the laser's turn in two sweeps must differ
FEWEST_SAMPLES = 15
CLEAR_VOTE = 0.08  # the share of the walls that must fit better in one order than in the other
LEAD = 4  # votes, which settle it for good
LOOSELY = icp.Guess(ORIGIN, place_weight=1.0, yaw_weight=1.0, reach=0.4)


class _Sweep(NamedTuple):
    stamp: float
    ranges: NDArray[np.float64]  # 0 for no return
    angles: NDArray[np.float64]
    middle: Pose
    motion: Pose

    def surfaces(self, backwards: bool) -> NDArray[np.float64]:
        motion = invert(self.motion) if backwards else self.motion
        ends = beam_ends(self.ranges, self.angles, motion)[self.ranges > 0]
        samples, points = np.empty((len(ends), 4)), ends.view(np.float64).reshape(-1, 2)
        return samples[: icp.sample_surfaces(points, np.ones(len(ends), np.bool_), samples)]


class SweepOrder:
    """A turn stretches a scan or shrinks it, by the order. Only the right one restores the room."""

    def __init__(self) -> None:
        self._lead = 0  # of the votes for backwards
        self._sweeps: deque[_Sweep] = deque(maxlen=64)
        compile_kernels(icp)

    def true_motion(self, scan: Scan, stamp: float, middle: Pose, motion: Pose) -> Pose:
        """The laser's motion from the first beam listed to the last, given the driver's word."""
        if abs(self._lead) < LEAD:
            while self._sweeps and not 0 <= stamp - self._sweeps[0].stamp < MEMORY:
                self._sweeps.popleft()
            new = _Sweep(stamp, np.where(scan.hits, scan.ranges, 0.0), scan.angles, middle, motion)
            old = max(self._sweeps, key=lambda old: abs(old.motion.yaw - motion.yaw), default=new)
            if abs(old.motion.yaw - motion.yaw) > TELLING_TURN:
                gain = _fit(old, new, backwards=True) - _fit(old, new, backwards=False)
                self._lead += (gain > CLEAR_VOTE) - (gain < -CLEAR_VOTE)
            self._sweeps.append(new)
        return invert(motion) if self._lead > 0 else motion


def _fit(old: _Sweep, new: _Sweep, backwards: bool) -> float:
    """They are aligned first, so that errors of the odometry and of the stamps do not count."""
    samples, guess = new.surfaces(backwards), compose(invert(old.middle), new.middle)
    if len(samples) < FEWEST_SAMPLES:
        return 0.0
    return icp.align(samples, old.surfaces(backwards), LOOSELY._replace(pose=guess))[1]
