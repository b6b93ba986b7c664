"""Read one laser's scans, whatever its driver writes for a beam that has no return."""

import copy
import math
from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.footprint import Footprint
from social_force_nav.core.geometry import Pose, wrap
from social_force_nav.core.poses import ORIGIN, compose, invert, place
from social_force_nav.core.raycast import Fan, cast_beams
from social_force_nav.datatypes.scan import Scan
from social_force_nav.sensing.beam_ends import beam_ends, deskewed
from social_force_nav.sensing.beams import (
    ANSWERED,
    COVERED,
    SECTORS,
    Beams,
    find_covered,
    mask_sectors,
    measure_depths,
)
from social_force_nav.sensing.deskew import SweepClock
from social_force_nav.sensing.free_space import FILLED, View, count_misfits, inspect_points
from social_force_nav.sensing.odometry import OdometryHistory
from social_force_nav.sensing.sweep_order import SweepOrder
from social_force_nav.world.world import World

WAY_AHEAD = math.radians(40)  # to each side; nobody masks it
FARTHEST = 20.0  # m; returns from farther away are too sparse to outline anything
# Surfaces within this share of the range, and these metres, answer even a poor laser.
SURE_SHARE, SURE_RANGE = 0.7, 6.0
# So wide an angle of them (rad) must fall silent for the laser to count as covered: where other
# beams still answer, and where none does.
PARTLY_COVERED, WHOLLY_COVERED = 0.7, 0.25
TELLING_MOVE = 0.05  # m or rad, after which a scan that repeats is looked into
REPEAT_TOLERANCE = 0.005  # m; less than any real laser's noise
FEW_BEAMS = 3
LONGEST_SWEEP = 0.25  # s; no laser on a robot turns more slowly
A_MOMENT = 0.35  # s; what has come within it may be someone whom the tracker has yet to find
NO_POINTS = np.empty((0, 2))


class Reading(NamedTuple):
    """One scan in the odometry's frame."""

    stamp: float  # of the end of its sweep
    view: View
    points: NDArray[np.float64]
    doubts: NDArray[np.float64]  # m by which each point has been brought nearer than it read
    range_min: float
    before: View  # the same laser's, a moment earlier
    is_repeat: bool  # it reads the same, and has moved too little to tell if that is right
    is_news: bool = True  # its ranges differ from the last scan's
    sweep: float = 0.0  # s from its first beam to its last
    may_be_covered: bool = False  # so its silence disproves no obstacle


class FrozenScan(Exception):
    """The same ranges again, though the laser has moved to where they cannot be."""


class LaserReader:
    def __init__(self, footprint: Footprint) -> None:
        self._footprint = footprint
        self._clock, self._order = SweepClock(), SweepOrder()
        self._sectors = np.zeros(SECTORS, np.int32)
        self.stamp = -math.inf  # of the last scan
        self.mount_x = -math.inf  # how far ahead of the axle it sits
        self.forget_places()

    def forget_cover(self) -> None:
        self._answered.clear()
        if COVERED in self._sectors:
            self._sectors[self._sectors == COVERED] = ANSWERED
            self.fixed_points = NO_POINTS

    def forget_places(self) -> None:
        self._recent: deque[tuple[float, View]] = deque(maxlen=64)
        self._answered: deque[Reading] = deque(maxlen=2)  # the last that had a return
        self._ranges = b""
        self._original: Reading | None = None  # the first with those ranges
        self.fixed_points = NO_POINTS  # of the last scan: those that are nobody's legs

    def read(
        self, scan: Scan, stamp: float, now: float, odometry: OdometryHistory, foremost: float
    ) -> Reading:
        """The scan's `sensor_pose` is in the odometry's frame. `foremost` is the greatest mount_x.

        Raises ValueError if the laser is covered.
        """
        scan, robot = _within_one_turn(scan), odometry.pose_at(stamp)
        sensor = robot if scan.sensor_pose is None else Pose(*scan.sensor_pose.tolist())
        mount, motion = compose(invert(robot), sensor), ORIGIN
        self.stamp, self.mount_x = stamp, mount.x
        first, last = self._clock.span(scan, stamp, now)
        if first != last:
            times = first, 0.5 * (first + last), last
            start, sensor, end = (compose(odometry.pose_at(time), mount) for time in times)
            motion = self._order.true_motion(scan, stamp, sensor, compose(invert(start), end))

        depths, doubts = self._depths(scan, mount, is_foremost=mount.x > foremost - 0.1)
        increment, angles, reach = scan.angle_increment or math.tau, scan.angles, scan.range_max
        middle = Pose(sensor.x, sensor.y, sensor.yaw + 0.5 * float(angles[0] + angles[-1]))
        view = View(middle, increment, np.minimum(deskewed(depths, angles, motion), reach), reach)
        hits = depths < min(FARTHEST, reach)
        ends = beam_ends(np.where(hits, depths, 0.0), angles, motion)[hits]
        points = place(sensor, ends.view(np.float64).reshape(-1, 2))

        self._check_cover(scan, view, mount)
        reading = Reading(max(first, last), view, points, doubts[hits], scan.range_min, view, False)
        is_news = scan.ranges.tobytes() != self._ranges
        reading = reading._replace(is_news=is_news, sweep=min(abs(last - first), LONGEST_SWEEP))
        if self._repeats(scan, reading):
            return reading._replace(is_repeat=True)
        if len(points):
            self._answered.append(reading)
        else:
            reading = reading._replace(may_be_covered=self._saw_something_fixed())
        self._recent.append((stamp, view))
        while len(self._recent) > 1 and stamp - self._recent[1][0] >= A_MOMENT:
            self._recent.popleft()
        return reading._replace(before=self._recent[0][1])

    def _depths(
        self, scan: Scan, mount: Pose, is_foremost: bool
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Depths, with inf for open floor and NaN where the laser is blind, and their doubts."""
        ranges = np.where(scan.hits | (scan.ranges == -np.inf), scan.ranges, np.inf)
        first, increment = mount.yaw + scan.angle_min, scan.angle_increment or math.tau
        depths, doubts = np.empty((2, len(ranges)))
        beams = Beams(mount._replace(yaw=first), increment, ranges, scan.range_min)
        measure_depths(beams, self._footprint, depths, doubts)
        # The way ahead of a laser at the rear is through the robot.
        unmasked = WAY_AHEAD if is_foremost else -1.0
        mask_sectors(depths, scan.angle_min, increment, -mount.yaw, unmasked, self._sectors)
        return depths, doubts

    def _check_cover(self, scan: Scan, view: View, mount: Pose) -> None:
        is_silent = not (view.depths < view.reach).any()
        least = WHOLLY_COVERED if is_silent else PARTLY_COVERED
        if np.count_nonzero(view.depths >= view.reach) * abs(view.increment) >= least:
            distances = _distances(self.fixed_points, view)
            is_sure = (distances > scan.range_min + 0.1) & (distances < _sure_range(view))
            due = np.empty(len(view.depths), np.int32)
            find_covered(
                view, scan.angle_min, self.fixed_points[is_sure], least, self._sectors, due
            )
        ahead = self._sectors[round(-mount.yaw / math.tau * SECTORS) % SECTORS]
        if ahead == COVERED or (is_silent and COVERED in self._sectors):
            raise ValueError(
                "it sees nothing where obstacles were; is it covered? If not, cancel the goal"
            )

    def _saw_something_fixed(self) -> bool:
        """One stray return, or someone who walked out of range, is no reason to doubt silence."""
        if len(self._answered) < 2:
            return False
        earlier, last = self._answered
        points = last.points[_distances(last.points, last.view) < _sure_range(last.view)]
        findings = np.empty(len(points), np.int32)
        inspect_points(earlier.view, points, findings)
        return FILLED in findings

    def _repeats(self, scan: Scan, reading: Reading) -> bool:
        if reading.is_news or self._original is None:
            self._ranges, self._original = scan.ranges.tobytes(), reading
            return False
        then, now = self._original.view, reading.view.middle
        moved = max(math.dist(then.middle[:2], now[:2]), abs(wrap(now.yaw - then.middle.yaw)))
        points = place(compose(now, invert(then.middle)), self._original.points)
        by_chance = min(FEW_BEAMS, len(points) // 2)
        if moved > TELLING_MOVE and count_misfits(then, points, REPEAT_TOLERANCE) > by_chance:
            raise FrozenScan
        return 0.0 < moved <= TELLING_MOVE


def check_against_map(view: View, world: World, odom_frame: Pose) -> None:
    """Raises ValueError for a scan without one return, among walls that must have given some."""
    if world.is_open or (view.depths < view.reach).any():
        return
    count, middle, sure = len(view.depths), compose(odom_frame, view.middle), _sure_range(view)
    first = middle._replace(yaw=middle.yaw - 0.5 * (count - 1) * abs(view.increment))
    ranges = np.empty(count)
    cast_beams(Fan(first, abs(view.increment), sure), world.visible.tree, NO_POINTS, 0.0, ranges)
    if np.count_nonzero(ranges < sure) * abs(view.increment) > PARTLY_COVERED:
        raise ValueError("no beam has a return, though the map has walls in range; is it covered?")


def _within_one_turn(scan: Scan) -> Scan:
    per_turn = math.tau / abs(scan.angle_increment or 1.0)
    if len(scan.ranges) > per_turn + 1:
        scan = copy.copy(scan)
        scan.ranges = scan.ranges[: math.ceil(per_turn)]
    return scan


def _distances(points: NDArray[np.float64], view: View) -> NDArray[np.float64]:
    return np.asarray(np.hypot(*(points - view.middle[:2]).T))


def _sure_range(view: View) -> float:
    return min(SURE_SHARE * view.reach, SURE_RANGE)
