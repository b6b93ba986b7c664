"""When a laser's beams are measured, which its driver does not truly say.

Some drivers stamp the end of a sweep, several list its beams backwards with a positive
`time_increment`, and the laser's clock may be off. Turns show all three.
"""

import math
import statistics
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.geometry import Pose, clamp, wrap
from social_force_nav.core.jit import compile_kernels
from social_force_nav.core.poses import ORIGIN, compose, invert
from social_force_nav.datatypes.scan import Scan
from social_force_nav.sensing import beam_ends, icp

MEMORY = 1.5  # s of sweeps that a new one is compared with
TELLING_TURN = 0.025  # rad by which the laser's turn in two sweeps must differ, to show the order
TELLING_RATE = 0.3  # rad/s by which its turn rates must differ, to show the time
FEWEST_SAMPLES = 15
CLEAR_VOTE = 0.08  # the share of the walls that must fit better in one order than in the other
LEAD = 4  # votes, which settle the order for good
GOOD_FIT = 0.6  # the share of the walls that must fit, for a measure of the time
FEWEST_TIMES, MOST_TIMES = 5, 15  # such measures, whose median counts
RECHECK_PERIOD = 1.0  # s between two comparisons, once there are that many
LEAST_ERROR, MOST_ERROR = 0.03, 0.3  # s; a smaller one is the measure's own
COMPLETE = 0.75  # of a sweep, that must be over when its scan arrives
LOOSELY = icp.Guess(ORIGIN, place_weight=1.0, yaw_weight=1.0, reach=0.4)


class Sweep(NamedTuple):
    time: float  # of its middle
    duration: float
    sensor: Pose  # the laser's, then
    motion: Pose  # from the first beam listed to the last


class _Sample(NamedTuple):
    sweep: Sweep  # in the driver's order
    scan: Scan
    lead: float  # s from its stamp to the time that it was given
    turn_rate: float

    def surfaces(self, backwards: bool) -> NDArray[np.float64]:
        scan, motion = self.scan, invert(self.sweep.motion) if backwards else self.sweep.motion
        ends = beam_ends.deskew(scan.ranges, scan.angle_min, scan.angle_increment, motion)[0]
        return icp.surfaces_of(ends[scan.hits])


class SweepTiming:
    """For one laser. A turn stretches a scan by the order of its beams, and turns it by their time.

    Only the right order and time restore the room.
    """

    def __init__(self) -> None:
        self._stamps_the_end = False
        self._votes = 0  # for backwards
        self._leads: deque[float] = deque(maxlen=MOST_TIMES)
        self._samples: deque[_Sample] = deque(maxlen=64)
        self._compared_at = -math.inf
        compile_kernels(beam_ends, icp)

    def sweep(
        self, scan: Scan, stamp: float, now: float, pose_at: Callable[[float], Pose]
    ) -> Sweep:
        """`now` is when the scan arrived, and `pose_at` gives the laser's pose at a time."""
        span = scan.time_increment * (len(scan.ranges) - 1)
        if not span:
            return Sweep(stamp, 0.0, pose_at(stamp), ORIGIN)
        self._stamps_the_end |= stamp + COMPLETE * abs(span) > now + 1e-9
        lead = abs(span) * (0.5 - self._stamps_the_end)
        if len(self._leads) >= FEWEST_TIMES:
            error = clamp(statistics.median(self._leads) - lead, -MOST_ERROR, MOST_ERROR)
            lead += error * (abs(error) > LEAST_ERROR)
        start, middle, end = (pose_at(stamp + lead + share * span) for share in (-0.5, 0.0, 0.5))
        sweep = Sweep(stamp + lead, abs(span), middle, compose(invert(start), end))
        self._learn(_Sample(sweep, scan, lead, sweep.motion.yaw / span))
        return sweep._replace(motion=invert(sweep.motion)) if self._votes > 0 else sweep

    def _learn(self, new: _Sample) -> None:
        samples, time = self._samples, new.sweep.time
        while samples and not 0 <= time - samples[0].sweep.time < MEMORY:
            samples.popleft()
        samples.append(new)
        is_settled = abs(self._votes) >= LEAD and len(self._leads) == MOST_TIMES
        if is_settled and abs(time - self._compared_at) < RECHECK_PERIOD:
            return
        old = max(samples, key=lambda old: abs(old.turn_rate - new.turn_rate))
        faster = new.turn_rate - old.turn_rate
        if abs(faster) * new.sweep.duration <= TELLING_TURN:
            return
        self._compared_at = time
        (slip, fit), (back_slip, back_fit) = (_align(old, new, order) for order in (False, True))
        if abs(self._votes) < LEAD:
            self._votes += (back_fit > fit + CLEAR_VOTE) - (back_fit < fit - CLEAR_VOTE)
        if abs(faster) > TELLING_RATE and max(fit, back_fit) > GOOD_FIT:
            slip = back_slip if back_fit > fit else slip
            self._leads.append(
                (slip + new.turn_rate * new.lead - old.turn_rate * old.lead) / faster
            )


def _align(old: _Sample, new: _Sample, backwards: bool) -> tuple[float, float]:
    """How much farther the laser has turned than was thought, and the share of walls that fit."""
    samples, guess = new.surfaces(backwards), compose(invert(old.sweep.sensor), new.sweep.sensor)
    if len(samples) < FEWEST_SAMPLES:
        return 0.0, 0.0
    pose, fit = icp.align(samples, old.surfaces(backwards), LOOSELY._replace(pose=guess))
    return wrap(pose.yaw - guess.yaw), fit
