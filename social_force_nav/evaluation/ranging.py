"""The nearest obstacle on each of some bearings all round, from a map or from scans."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.geometry import Pose
from social_force_nav.core.raycast import Fan, cast_beams
from social_force_nav.datatypes.scan import Scan
from social_force_nav.world.world import World


def ranges_in_map(pose: Pose, world: World, count: int, reach: float) -> NDArray[np.float64]:
    """Anticlockwise from the pose's heading; `reach` where there is nothing nearer."""
    ranges = np.empty(count)
    cast_beams(Fan(pose, math.tau / count, reach), world.tree, np.empty((0, 2)), 0.0, ranges)
    return ranges


def ranges_in_scans(
    pose: Pose, scans: Iterable[Scan], count: int, reach: float
) -> NDArray[np.float64]:
    """The same, with each scan point counted for the bearing that it is nearest to."""
    ranges = np.full(count, reach)
    for scan in scans:
        x, y = (scan.points() - pose[:2]).T
        sectors = np.rint((np.arctan2(y, x) - pose.yaw) / (math.tau / count)).astype(int)
        np.minimum.at(ranges, sectors % count, np.hypot(x, y))
    return ranges
