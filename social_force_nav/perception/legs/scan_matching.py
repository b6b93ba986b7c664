"""How the laser has moved, with odometry or without, and what has moved before it."""

import math
from bisect import bisect
from collections import deque
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.geometry import Pose, wrap
from social_force_nav.core.poses import ORIGIN, compose, invert, turn
from social_force_nav.perception.legs.scan_changes import Changes, Snapshot, compare
from social_force_nav.perception.vehicles.box_fit import LARGEST
from social_force_nav.sensing.deskew import OTHER_LASER
from social_force_nav.sensing.icp import SPACING, Guess, align

# Odometry is trusted for the distance driven: in a corridor, a moving cart would outvote it.
BY_ODOMETRY = Guess(ORIGIN, place_weight=200.0, yaw_weight=8.0, reach=0.12)
BY_HABIT = Guess(ORIGIN, place_weight=0.3, yaw_weight=0.3, reach=0.4)
GOOD_FIT = 0.75  # the share of the walls that fit, below which the odometry may have slipped
BETTER_FIT = 0.15  # by which the walls must then fit better without it
ONE_PIECE = 0.7  # m between neighbouring samples
SHARP_TURN = 0.08  # rad between two scans; there the odometry is least to be trusted
LOOK_BACK = (0.09, 0.22, 0.45, 0.9)  # s; the least ages of the views that a scan is compared with
VIEW_INTERVAL, VIEW_LIFE = 0.06, 1.2  # s
LEG_SPEED, LONGEST_STEP = 4.0, 1.2  # m/s and m


class ScanMatcher:
    """Keeps a frame in which the walls stand still from one scan to the next."""

    def __init__(self) -> None:
        self._given: Pose | None = None
        self._found = self._habit = ORIGIN
        self._has_odometry = False
        self.is_located = False  # by odometry or by the walls, in the last scan
        self.doubt = 0.0  # the share of its walls that did not fit
        self._known = np.empty((0, 4))

    def guess(self, sensor: Pose | None) -> Pose:
        """The laser's pose in that frame, by odometry. Without any, it moves as it last did."""
        if self._given is None:
            self._given = self._found = sensor or ORIGIN
        self._has_odometry |= (sensor or ORIGIN) != self._given
        odometry = compose(invert(self._given), sensor or ORIGIN)
        return compose(self._found, odometry if self._has_odometry else self._habit)

    def locate(self, surfaces: NDArray[np.float64], sensor: Pose | None) -> Pose:
        """The same, corrected by the walls."""
        pose = self.guess(sensor)
        # Lasers that take turns would drift apart if each followed the walls that it sees.
        turned = abs(wrap(pose.yaw - self._found.yaw))
        are_walls, fit = not _may_be_one_vehicle(surfaces), 0.0
        if turned < OTHER_LASER and (are_walls or sensor is None or turned > SHARP_TURN):
            pose, fit = self._align(surfaces, pose)
        self.is_located = sensor is not None or (are_walls and fit > GOOD_FIT)
        self.doubt = 1.0 - fit if fit or sensor is None else 0.0
        guided = not self._has_odometry and len(surfaces) > 5
        self._habit = compose(invert(self._found), pose) if guided else ORIGIN
        self._given, self._found = sensor or ORIGIN, pose
        self._known = turn(pose.yaw, surfaces.reshape(-1, 2)).reshape(-1, 4)
        self._known[:, :2] += pose[:2]
        return pose

    def _align(self, surfaces: NDArray[np.float64], guess: Pose) -> tuple[Pose, float]:
        pose, fit = guess, 0.0
        if self._has_odometry:
            pose, fit = align(surfaces, self._known, BY_ODOMETRY._replace(pose=guess))
        if fit < GOOD_FIT:
            loose, loose_fit = align(surfaces, self._known, BY_HABIT._replace(pose=guess))
            if loose_fit > fit + BETTER_FIT or not self._has_odometry:
                return loose, loose_fit
        return pose, fit


def _may_be_one_vehicle(surfaces: NDArray[np.float64]) -> bool:
    """Whether they are all of one short piece, and so no proof against the odometry."""
    is_short = len(surfaces) * SPACING < LARGEST
    return is_short and bool((abs(surfaces[1:, :2] - surfaces[:-1, :2]) < ONE_PIECE).all())


class RecentViews:
    """The scans of the last second."""

    def __init__(self) -> None:
        self._views: deque[tuple[float, Snapshot]] = deque(maxlen=64)

    @property
    def span(self) -> float:
        """The time (s) from the oldest to the newest, once there is one."""
        return self._views[-1][0] - self._views[0][0]

    def add(self, stamp: float, new: Snapshot) -> list[tuple[float, Snapshot]]:
        """Remember a view; returns the same laser's to compare it with, and their ages."""
        while self._views and not 0 <= stamp - self._views[0][0] <= VIEW_LIFE:
            self._views.popleft()
        own = [
            (stamp - then, old)
            for then, old in reversed(self._views)
            if abs(math.remainder(old.free.middle.yaw - new.free.middle.yaw, math.tau))
            < OTHER_LASER
        ]
        if not own or own[0][0] > VIEW_INTERVAL:
            self._views.append((stamp, new))
        firsts = (bisect(own, least, key=itemgetter(0)) for least in LOOK_BACK)
        return [own[first] for first in firsts if first < len(own)]


def blob_changes(earlier: list[tuple[float, Snapshot]], new: Snapshot) -> Changes:
    changes = Changes(*np.zeros((len(Changes._fields), len(new.blobs))))
    for age, old in earlier:
        step, gone = min(0.2 + LEG_SPEED * age, LONGEST_STEP), np.empty(len(old.blobs), np.bool_)
        compare(old, new, step, 1 / len(LOOK_BACK), gone, changes)
    return changes
