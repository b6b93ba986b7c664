"""How the laser has moved, with odometry or without, and what has moved before it."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.geometry import Pose, wrap
from social_force_nav.core.laser.free_space import EMPTY, View, inspect_points
from social_force_nav.core.perception.icp import Guess, align
from social_force_nav.core.perception.scan_changes import Changes, Snapshot, compare
from social_force_nav.perception.poses import ORIGIN, compose, invert, place, turn
from social_force_nav.perception.segmented_scan import SegmentedScan

# Odometry is trusted for the distance driven: in a corridor, a moving cart would outvote it.
BY_ODOMETRY = Guess(ORIGIN, place_weight=200.0, yaw_weight=8.0, reach=0.12)
BY_HABIT = Guess(ORIGIN, place_weight=0.3, yaw_weight=0.3, reach=0.4)
OTHER_LASER = 1.0  # rad; a scan that faces this far from another comes from another laser
LOOK_BACK = (0.09, 0.22, 0.45, 0.9)  # s; the least ages of the views that a scan is compared with
VIEW_INTERVAL, VIEW_LIFE = 0.06, 1.2  # s
LEG_SPEED, LONGEST_STEP = 2.5, 1.1  # m/s and m


class ScanMatcher:
    """Keeps a frame in which the walls stand still from one scan to the next."""

    def __init__(self) -> None:
        self._given: Pose | None = None
        self._found = self._habit = ORIGIN
        self._has_odometry = False
        self._known = np.empty((0, 4))

    def locate(self, segmented: SegmentedScan, sensor: Pose) -> Pose:
        """The laser's pose in that frame. Without odometry, the last motion is the first guess."""
        if self._given is None:
            self._given = self._found = sensor
        self._has_odometry |= sensor != self._given
        odometry, told = compose(invert(self._given), sensor), self._has_odometry
        pose = compose(self._found, odometry if told else self._habit)
        # Lasers that take turns would drift apart if each followed the walls that it sees.
        if abs(odometry.yaw) < OTHER_LASER:
            guess = (BY_ODOMETRY if told else BY_HABIT)._replace(pose=pose)
            pose = align(segmented.surfaces, self._known, guess)
        guided = not told and len(segmented.surfaces) > 5
        self._habit = compose(invert(self._found), pose) if guided else ORIGIN
        self._given, self._found = sensor, pose
        places, normals = segmented.surfaces[:, :2], segmented.surfaces[:, 2:]
        self._known = np.hstack([place(pose, places), turn(pose.yaw, normals)])
        return pose


class RecentViews:
    """The scans of the last second."""

    def __init__(self) -> None:
        self._views: deque[tuple[float, Snapshot]] = deque(maxlen=64)

    @property
    def span(self) -> float:
        """The time (s) from the oldest to the newest, once there is one."""
        return self._views[-1][0] - self._views[0][0]

    def changes(self, stamp: float, new: Snapshot) -> Changes:
        """Compare a view with earlier ones of the same laser, and remember it."""
        while self._views and not 0 <= stamp - self._views[0][0] <= VIEW_LIFE:
            self._views.popleft()
        own = [
            (stamp - then, old)
            for then, old in reversed(self._views)
            if abs(wrap(old.free.middle.yaw - new.free.middle.yaw)) < OTHER_LASER
        ]
        changes = Changes(*np.zeros((len(Changes._fields), len(new.blobs))))
        for least in LOOK_BACK:
            for age, old in own:
                if age > least:
                    step = min(0.2 + LEG_SPEED * age, LONGEST_STEP)
                    gone = np.empty(len(old.blobs), np.bool_)
                    compare(old, new, step, 1 / len(LOOK_BACK), gone, changes)
                    break
        if not own or own[0][0] > VIEW_INTERVAL:
            self._views.append((stamp, new))
        return changes


def empty_at(view: View, points: NDArray[np.float64]) -> NDArray[np.bool_]:
    findings = np.empty(len(points), np.int32)
    inspect_points(view, points, findings)
    return findings <= EMPTY
