"""How far each beam of a scan went, with less noise and without the robot's own body."""

import math
from typing import NamedTuple

from social_force_nav.core.footprint import Footprint, gap_to_point
from social_force_nav.core.geometry import Pose, length
from social_force_nav.core.jit import Floats, inline, kernel

SMOOTHING_SPAN = 0.02  # m to each side, over which the returns from one surface are averaged
SAME_SURFACE = 0.04  # m of range
MOST_SMOOTHED = 8  # beams to each side
NEAR = 0.5  # m from the robot, within which that noise matters
NOISE = 0.035  # m by which a single return may be too long
AT_LEAST_RANGE = 0.02  # m beyond a laser's least range, within which a surface may run on into it
NARROWEST_GAP = 0.15  # rad; a narrower run of silent beams may have dropped out by chance
WIDEST_GAP = 1.2  # rad of such a run, that the surface beside it may fill


class Beams(NamedTuple):
    """A scan as its driver sent it, in the robot's frame."""

    first: Pose  # the laser, turned to its first beam
    increment: float
    ranges: Floats  # inf where a beam is silent, and -inf where something is too close to measure
    range_min: float


@inline
def _smoothed(beams: Beams, beam: int) -> float:
    """Beams lie millimetres apart on a near surface, where noise would close a narrow gap."""
    own = beams.ranges[beam]
    half = int(min(SMOOTHING_SPAN / (own * abs(beams.increment)), MOST_SMOOTHED))
    total, count = own, 1
    for offset in range(1, min(half, beam, len(beams.ranges) - 1 - beam) + 1):
        one, other = beams.ranges[beam - offset], beams.ranges[beam + offset]
        if abs(one - own) < SAME_SURFACE and abs(other - own) < SAME_SURFACE:
            total, count = total + one + other, count + 2
    return total / count


@inline
def _may_be_too_long(beams: Beams, beam: int) -> bool:
    """A lone return is not averaged. At the least range, only lengthened ones get through."""
    ranges, own = beams.ranges, beams.ranges[beam]
    one, other = ranges[max(beam - 2, 0)], ranges[min(beam + 2, len(ranges) - 1)]
    is_lone = min(abs(one), abs(other)) > own + 2.0 * SAME_SURFACE
    return is_lone or own < beams.range_min + AT_LEAST_RANGE


@inline
def _mark_too_close(beams: Beams) -> None:
    """Most drivers are silent about what is too close, but its surface shows on either side."""
    ranges, step, start = beams.ranges, abs(beams.increment), 0
    widest, limit = int(WIDEST_GAP / step), beams.range_min + AT_LEAST_RANGE
    for end in range(len(ranges) + 1):
        if end < len(ranges) and ranges[end] == math.inf:
            continue
        if (end - start) * step > NARROWEST_GAP:
            if start > 0 and 0.0 < ranges[start - 1] < limit:
                ranges[start : min(start + widest, end)] = -math.inf
            if end < len(ranges) and 0.0 < ranges[end] < limit:
                ranges[max(end - widest, start) : end] = -math.inf
        start = end + 1


@kernel
def measure_depths(beams: Beams, footprint: Footprint, depths: Floats, doubts: Floats) -> None:
    """The ranges with less noise, and NaN for returns from the robot's own body.

    `doubts` gets how much was taken off each return that may have been too long.
    """
    x, y, yaw = beams.first
    _mark_too_close(beams)
    for beam in range(len(depths)):
        depth, doubts[beam] = beams.ranges[beam], 0.0
        if depth < math.inf:
            is_too_close = depth < 0.0
            depth = beams.range_min if is_too_close else _smoothed(beams, beam)
            is_near = depth < footprint.reach + length(x, y) + NEAR
            if is_too_close or is_near:
                angle = yaw + beam * beams.increment
                ahead, left = x + depth * math.cos(angle), y + depth * math.sin(angle)
                gap = gap_to_point(footprint, ahead, left)
                # What is too close to measure may be all but touching the robot.
                doubt = math.inf if is_too_close else NOISE * _may_be_too_long(beams, beam)
                doubt = min(doubt, 0.9 * gap)
                depth = math.nan if gap <= 0.0 else max(depth - doubt, 1e-3)
                doubts[beam] = 0.0 if is_too_close else doubt
        depths[beam] = depth
