"""What the scans say of the robot's motion, as a witness beside the odometry."""

import math
from collections import deque

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.geometry import Pose, wrap
from social_force_nav.core.poses import compose, invert, place
from social_force_nav.sensing.free_space import count_votes
from social_force_nav.sensing.icp import Guess, align, surfaces_of
from social_force_nav.sensing.scans import Reading
from social_force_nav.sensing.shapes import SURFACE

MATCH_REACH = 0.2  # m by which a surface may have moved
AGREEMENT = 0.5  # of the commanded motion
TELLING_MOVE = 0.08  # m or rad of odometry between two scans that are compared
TELLING_TIME = 0.2  # s
TOLERANCE = 0.04  # m of range
FEW_SHARE, FEW_POINTS = 0.02, 6
LANDSLIDE = 4.0  # times as many points must vote for standing as for driving


def has_moved(first: Reading | None, last: Reading | None, pose: Pose, moved: Pose) -> bool | None:
    """Whether the robot is at `moved` rather than at the odometry's `pose`; None if nothing tells.

    In a plain corridor, matching ends wherever it starts. So it is started from both.
    """
    if first is None or last is None:
        return None
    known, samples = surfaces_of(_walls(first)), surfaces_of(place(invert(pose), _walls(last)))
    from_still, from_moved = (
        _step(pose, align(samples, known, Guess(start, 0.5, 0.5, MATCH_REACH))[0])
        for start in (pose, moved)
    )
    if from_still > AGREEMENT * _step(pose, moved):
        return True
    # A scan that repeats cannot vouch for the odometry, since both may have frozen.
    return False if from_moved < AGREEMENT * _step(pose, moved) and last.is_news else None


class SlipWatch:
    """Some things rightly keep their place in the scans: the floor that a tilted laser meets, or a
    bed that is followed. The wheels slip if what had been passing by suddenly does so too.
    """

    def __init__(self) -> None:
        self._votes: deque[tuple[int, int]] = deque(maxlen=4)  # for driving, and for standing
        self.restart()

    def restart(self) -> None:
        self._key: Reading | None = None

    def slips(self, reading: Reading) -> bool:
        self._key = key = self._key or reading
        moved = _step(key.pose, reading.pose)
        if reading.stamp - key.stamp < TELLING_TIME or moved < TELLING_MOVE:
            return False
        self._key, points = reading, _walls(reading)
        standing = place(compose(key.pose, invert(reading.pose)), points)
        drives, stands = count_votes(key.view, points, standing, TOLERANCE)
        few = max(FEW_SHARE * len(points), FEW_POINTS)
        is_sudden = any(
            stands > stood + few and drove > drives + few for drove, stood in self._votes
        )
        if stands > LANDSLIDE * drives + few and (is_sudden or _is_all_round(reading, key, few)):
            return True
        self._votes.append((drives, stands))
        return False


def _is_all_round(reading: Reading, key: Reading, few: float) -> bool:
    """Surfaces both ahead and behind keep their place, which no one floor or vehicle explains."""
    if abs(wrap(reading.pose.yaw - key.pose.yaw)) > TELLING_MOVE / 4:
        return False
    points = _walls(reading)
    is_ahead = place(invert(reading.pose), points)[:, 0] > reading.mount.x
    back = compose(key.pose, invert(reading.pose))
    halves = points[is_ahead], points[~is_ahead]
    return all(count_votes(key.view, one, place(back, one), TOLERANCE)[1] > few for one in halves)


def _walls(reading: Reading) -> NDArray[np.float64]:
    return reading.points[reading.shapes == SURFACE]


def _step(pose: Pose, other: Pose) -> float:
    """Metres, with a radian for a metre."""
    return math.hypot(pose.x - other.x, pose.y - other.y, wrap(pose.yaw - other.yaw))
