"""What a scan tells the planner: points, free space and the edges that hide the rest."""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.geometry import Pose
from social_force_nav.core.laser.free_space import NOT_LOOKING, Views, bridge_gaps
from social_force_nav.datatypes.scan import Scan
from social_force_nav.planning.footprint import Outline

# Silent beams over at most this angle (rad) are read as their neighbours are.
BRIDGED_ANGLE = 0.09
# A jump in range (m) behind which a person could be hidden.
HIDING_DEPTH = 0.6
# Returns from farther away (m) are too sparse to outline anything.
FARTHEST = 20.0


@dataclass(frozen=True)
class Sweep:
    origin: tuple[float, float]
    first_angle: float
    increment: float
    free: NDArray[np.float64]  # as `Views.free`
    points: NDArray[np.float64]
    edges: NDArray[np.float64]  # those of the points beside which the laser sees much farther


def read_scan(scan: Scan, pose: Pose, outline: Outline, missing_is_free: bool) -> Sweep:
    """`pose` is the robot's at the time of the scan. Returns from its own body are left out."""
    x, y, yaw = map(float, pose if scan.sensor_pose is None else scan.sensor_pose)
    hits, too_close = scan.hits, scan.ranges == -np.inf
    empty = scan.ranges >= scan.range_max
    if len(hits) and not (hits | too_close | empty).any():
        raise ValueError(f"none of its {len(hits)} beams has a reading")
    if missing_is_free:
        empty = ~(hits | too_close)
    free = np.where(hits, scan.ranges, np.where(empty, scan.range_max, 0.0))

    beams = np.flatnonzero((hits | too_close) & (scan.ranges < FARTHEST))
    ranges = np.maximum(scan.ranges[beams], scan.range_min)
    angles = yaw + scan.angle_min + scan.angle_increment * beams
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    gaps = outline.gaps_to((x, y) + ranges[:, None] * directions, pose)
    own = gaps <= 0.0
    # What is too close to measure may already be touching the robot.
    ranges -= too_close[beams] * np.minimum(0.9 * gaps, ranges)
    points = (x, y) + ranges[:, None] * directions
    free[beams[own]] = NOT_LOOKING
    beams, points = beams[~own], points[~own]

    increment = scan.angle_increment or math.tau
    bridge_gaps(free, int(BRIDGED_ANGLE / abs(increment)))
    beside = np.maximum(free.take(beams - 1, mode="clip"), free.take(beams + 1, mode="clip"))
    edges = points[beside > free[beams] + HIDING_DEPTH]
    return Sweep((x, y), yaw + scan.angle_min, increment, free, points, edges)


def views_of(sweeps: Collection[Sweep]) -> Views:
    sweeps = [sweep for sweep in sweeps if len(sweep.free)]
    return Views(
        np.array([sweep.origin for sweep in sweeps]).reshape(-1, 2),
        np.array([sweep.first_angle for sweep in sweeps]),
        np.array([sweep.increment for sweep in sweeps]),
        np.cumsum([0, *(len(sweep.free) for sweep in sweeps)], dtype=np.int32),
        np.concatenate([np.empty(0), *(sweep.free for sweep in sweeps)]),
    )
