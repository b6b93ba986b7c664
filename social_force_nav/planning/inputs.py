"""Check each input as it arrives, and keep the latest of every source."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from social_force_nav.core.geometry import Pose, wrap
from social_force_nav.core.unicycle import Twist
from social_force_nav.datatypes import checks
from social_force_nav.datatypes.people import People
from social_force_nav.datatypes.scan import Scan
from social_force_nav.perception.poses import ORIGIN, invert, move_people
from social_force_nav.perception.tracker import Tracker
from social_force_nav.planning.footprint import Outline
from social_force_nav.planning.odometry import Odometry
from social_force_nav.planning.scans import Sweep, read_scan, views_of
from social_force_nav.planning.settings import PlannerSettings
from social_force_nav.planning.watchdog import Halt, Watchdog

Scans = Scan | Iterable[Scan | None] | Mapping[str, Scan | None]
ODOMETRY, PEOPLE, POINTS, SCAN = "odometry", "people", "obstacle_points", "scan"
FASTEST = 100.0  # m/s or rad/s; a reading beyond it is corrupt
OVERTAKEN = 1.0  # s; a message so much older than its source's newest is dropped


class OdometryInput(NamedTuple):
    """As the caller gave it, not yet checked."""

    pose: Any
    twist: Any
    stamp: float | None
    odom_frame: ArrayLike | None


class Inputs:
    def __init__(self, outline: Outline, sources: Iterable[str]) -> None:
        self._outline = outline
        self._watchdog = Watchdog([ODOMETRY, *sources])
        self.restart()

    def restart(self) -> None:
        """Forget all that was sensed, as after a jump of the clock."""
        self._watchdog.forget()
        self._tracker = Tracker()
        self._odom_frame = ORIGIN
        self._sweeps: dict[str, Sweep] = {}
        self.odometry: Odometry | None = None
        self.views = views_of([])
        self.given_points = np.empty((0, 2))

    @property
    def sweeps(self) -> list[Sweep]:
        return list(self._sweeps.values())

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
            if odom_frame is not None:
                self._odom_frame = Pose(*checks.finite("odom_frame", odom_frame, (3,)).tolist())
            stamp = None if stamp is None else checks.seconds("odometry_stamp", stamp)
            stamp = self._watchdog.feed(ODOMETRY, stamp, time)
            if self.odometry is None or stamp >= self.odometry.stamp:
                self.odometry = Odometry(stamp, Pose(x, y, wrap(yaw)), Twist(*speeds.tolist()))

    def take_people(self, time: float, people: People | ArrayLike | None) -> None:
        if people is None:
            return
        with self._receiving(PEOPLE):
            people = people if isinstance(people, People) else People(people)
            if self._watchdog.lag(PEOPLE, people.stamp) > OVERTAKEN:
                return
            people = move_people(invert(self._odom_frame), people.checked())
            too_fast = abs(people.velocities) > FASTEST
            checks.require("velocities", people.velocities, ~too_fast, f"within ±{FASTEST:g}")
            self._tracker.update(self._watchdog.feed(PEOPLE, people.stamp, time), people)

    def people_at(self, time: float) -> People:
        return move_people(self._odom_frame, self._tracker.estimate(time))

    def take_points(self, time: float, points: ArrayLike | None) -> None:
        if points is not None:
            with self._receiving(POINTS):
                self.given_points = checks.points(POINTS, points)
                self._watchdog.feed(POINTS, None, time)

    def take_scans(
        self, time: float, scans: Scans | None, settings: PlannerSettings
    ) -> list[Sweep]:
        """Returns the sweeps that are new."""
        if scans is None or self.odometry is None:
            return []
        named = _by_name(scans) or dict.fromkeys(self._sweeps, Scan([], 0, 1, 0, 1))
        fresh = {}
        for name, scan in named.items():
            if scan is None:
                continue
            with self._receiving(name):
                if not isinstance(scan, Scan):
                    raise ValueError(f"it is a {type(scan).__name__}, not a Scan")
                if self._watchdog.lag(name, scan.stamp) > OVERTAKEN:
                    continue
                pose = self.odometry.pose_at(self._watchdog.feed(name, scan.stamp, time))
                fresh[name] = read_scan(scan, pose, self._outline, settings.missing_is_free)
        if fresh:
            self._sweeps.update(fresh)
            self.views = views_of(self.sweeps)
        return list(fresh.values())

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
