"""Check each input as it arrives, and keep what it tells in the odometry's frame."""

import copy
import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from social_force_nav.core.footprint import Footprint, measure_point_gaps
from social_force_nav.core.geometry import Pose, wrap
from social_force_nav.core.poses import ORIGIN, compose, invert, place
from social_force_nav.core.unicycle import Twist
from social_force_nav.datatypes import checks
from social_force_nav.datatypes.people import People, move_people
from social_force_nav.datatypes.scan import Scan, sensor_of
from social_force_nav.perception.tracker import Tracker
from social_force_nav.planning.settings import PlannerSettings
from social_force_nav.planning.surroundings.obstacle_memory import (
    FloorMemory,
    ObstacleMemory,
    classify,
    packed,
)
from social_force_nav.planning.surroundings.retention import UNMAPPED
from social_force_nav.planning.watchdog import Halt, Watchdog
from social_force_nav.sensing.odometry import Odometry, OdometryHistory, is_same_pose
from social_force_nav.sensing.scans import FrozenScan, LaserReader, Reading, check_against_map
from social_force_nav.world.world import World

Scans = Scan | Iterable[Scan | None] | Mapping[str, Scan | None]
ODOMETRY, PEOPLE, POINTS, SCAN, SCANS = "odometry", "people", "obstacle_points", "scan", "scans"
FASTEST = 100.0  # m/s or rad/s; a reading beyond it is corrupt
OVERTAKEN = 1.0  # s; people so much older than their source's newest are dropped
STILL = Twist(0.02, 0.05)  # a pose may stay the same under a twist as small as this
LONGEST_REPEAT = 0.11  # s for which a moving base's pose may repeat, and still place a scan
LEAP = 3.0  # m from one message to the next: the odometry has been reset


class OdometryInput(NamedTuple):
    """As the caller gave it, not yet checked."""

    pose: Any
    twist: Any
    stamp: float | None
    odom_frame: ArrayLike | None


class Inputs:
    def __init__(self, footprint: Footprint, sources: Iterable[str]) -> None:
        self._footprint = footprint
        self._watchdog = Watchdog([ODOMETRY, *sources])
        self.restart()

    def restart(self) -> None:
        """Forget all that was sensed, as after a jump of the clock."""
        self._watchdog.forget()
        self._lasers: dict[str, LaserReader] = {}
        self.odom_frame = ORIGIN  # its pose in the world
        self._forget_places()

    def _forget_places(self) -> None:
        self.history, self._repeating_for = OdometryHistory(), 0.0
        self.tracker, self.obstacles, self.floor = Tracker(), ObstacleMemory(), FloorMemory()
        self.readings: dict[str, Reading] = {}
        self.views = packed([])  # of those readings
        self.given_points = np.empty((0, 2))
        for name, laser in self._lasers.items():
            laser.forget_places()
            self._watchdog.expect(name)

    def forget_cover(self) -> None:
        for laser in self._lasers.values():
            laser.forget_cover()

    @property
    def odometry(self) -> Odometry | None:
        return self.history.latest

    def check(self, time: float, settings: PlannerSettings) -> Halt | None:
        timeouts = {ODOMETRY: settings.odometry_timeout, PEOPLE: settings.people_timeout}
        return self._watchdog.check(time, lambda name: timeouts.get(name, settings.scan_timeout))

    def take_odometry(self, time: float, given: OdometryInput) -> None:
        pose, twist, stamp, odom_frame = given
        if pose is None and twist is None:
            return
        with self._receiving(ODOMETRY):
            x, y, yaw = checks.finite("pose", pose, (3,)).tolist()
            speeds = checks.finite("twist", twist, (2,))
            checks.require("twist", speeds, abs(speeds) < FASTEST, f"within ±{FASTEST:g}")
            frame = self.odom_frame
            if odom_frame is not None:
                frame = Pose(*checks.finite("odom_frame", odom_frame, (3,)).tolist())
            stamp = None if stamp is None else checks.seconds("odometry_stamp", stamp)
            stamp = self._watchdog.accept(ODOMETRY, stamp, time)
            self.odom_frame, pose = frame, compose(invert(frame), Pose(x, y, wrap(yaw)))
            self._add_odometry(Odometry(stamp, pose, Twist(*speeds.tolist())))

    def _add_odometry(self, new: Odometry) -> None:
        last = self.odometry
        if last is not None and new.stamp < last.stamp:
            return
        if last is not None and math.dist(new.pose[:2], last.pose[:2]) > LEAP:
            self._forget_places()
        moves = abs(new.twist.linear) > STILL.linear or abs(new.twist.angular) > STILL.angular
        if last and moves and new.twist == last.twist and is_same_pose(new.pose, last.pose):
            # It is no news, so the robot's place is worked out from the commands since.
            self._repeating_for = new.stamp - last.stamp
            self._watchdog.doubt(ODOMETRY, "it repeats one pose, though it reports motion")
            return
        self._repeating_for = 0.0
        self.history.add(new)
        self._watchdog.feed(ODOMETRY, new.stamp)

    def take_people(self, time: float, people: People | ArrayLike | None) -> None:
        if people is None:
            return
        with self._receiving(PEOPLE):
            people = people if isinstance(people, People) else People(people)
            if self._watchdog.lag(PEOPLE, people.stamp) > OVERTAKEN:
                return
            people = move_people(invert(self.odom_frame), people.checked())
            too_fast = abs(people.velocities) > FASTEST
            checks.require("velocities", people.velocities, ~too_fast, f"within ±{FASTEST:g}")
            stamp = self._watchdog.accept(PEOPLE, people.stamp, time)
            self._watchdog.feed(PEOPLE, stamp)
            self.tracker.update(stamp, people)

    def take_points(self, time: float, points: ArrayLike | None) -> None:
        if points is not None:
            with self._receiving(POINTS):
                given = place(invert(self.odom_frame), checks.points(POINTS, points))
                gaps = np.ones(len(given))
                if self.odometry is not None:  # what lies within the footprint is the robot itself
                    measure_point_gaps(self._footprint, self.odometry.pose, given, gaps)
                self.given_points = given[gaps > 0]
                self._watchdog.feed(POINTS, self._watchdog.accept(POINTS, None, time))

    def take_scans(self, time: float, scans: Scans | None, world: World) -> list[str]:
        """Returns the names of the lasers whose readings are new."""
        named = {} if scans is None else _by_name(scans)
        self._watchdog.accept(SCANS, None, time)
        if scans is not None and not named:
            self._watchdog.reject(SCANS, "it is empty; give None if there is no new scan")
        fresh = []
        for name, scan in named.items():
            if scan is not None and self.odometry is not None:
                with self._receiving(name):
                    if self._take_scan(time, name, scan, world):
                        fresh.append(name)
        return fresh

    def _take_scan(self, time: float, name: str, scan: Scan, world: World) -> bool:
        if not isinstance(scan, Scan):
            raise ValueError(f"it is a {type(scan).__name__}, not a Scan")
        if not len(scan.ranges):
            raise ValueError("it has no beams")
        laser = self._lasers.get(name) or self._lasers.setdefault(
            name, LaserReader(self._footprint)
        )
        if scan.stamp is not None and scan.stamp < laser.stamp:
            return False
        stamp = self._watchdog.accept(name, scan.stamp, time)
        if self._repeating_for > LONGEST_REPEAT:
            return False
        if scan.sensor_pose is not None and self.odom_frame != ORIGIN:
            scan = copy.copy(scan)
            scan.sensor_pose = np.array(compose(invert(self.odom_frame), sensor_of(scan)))
        foremost = max(other.mount_x for other in self._lasers.values())
        try:
            reading = laser.read(scan, stamp, time, self.history, foremost)
        except FrozenScan:
            self._watchdog.doubt(name, "it repeats one scan, though the robot has moved")
            return False
        check_against_map(reading.view, world, self.odom_frame)
        self.readings[name] = reading
        self._watchdog.feed(name, min(reading.stamp, time))
        return True

    def remember(self, names: list[str], world: World, life: float, near: float) -> None:
        """Add these lasers' readings to what is known of obstacles and of the floor."""
        for name in names:
            reading = self.readings[name]
            if not reading.is_repeat:
                people = self.tracker.estimate(reading.stamp)
                kinds = classify(reading, people, world, self.odom_frame)
                self._lasers[name].fixed_points = reading.points[kinds <= UNMAPPED]
                self.obstacles.update(reading, list(self._lasers).index(name), kinds, life, near)
        if names and self.odometry is not None:
            views = [reading.view for reading in self.readings.values()]
            self.views = packed(views)
            self.floor.update(self.odometry.pose, views)

    @contextmanager
    def _receiving(self, source: str) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            self._watchdog.reject(source, str(error))


def _by_name(scans: Scans) -> Mapping[str, Scan | None]:
    if isinstance(scans, Mapping):
        return scans
    listed = scans if isinstance(scans, Iterable) else [scans]
    return {f"{SCAN} {n}" if n > 1 else SCAN: scan for n, scan in enumerate(listed, start=1)}
