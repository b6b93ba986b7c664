"""What the lasers have shown, in the odometry's frame: obstacles, and floor that was free."""

import math
from collections import deque
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.geometry import Pose, wrap
from social_force_nav.core.poses import place
from social_force_nav.datatypes.people import People
from social_force_nav.planning.surroundings.proximity import find_near, find_on_walls
from social_force_nav.planning.surroundings.retention import (
    ARRIVED,
    MAPPED,
    STANDING,
    UNMAPPED,
    WALKING,
    RememberedPoints,
    Retention,
    remember,
)
from social_force_nav.sensing.free_space import PROVEN_EMPTY, View, Views, inspect_points
from social_force_nav.sensing.scans import Reading
from social_force_nav.world.world import World

ON_THE_MAP = 0.045  # m; a point this near a wall is that wall
STRIDE = 0.2  # m by which legs reach beyond a person's radius
WALKING_SPEED = 0.3  # m/s
MAX_POINTS = 30_000
# The scans of a pose are kept if it is this far (m, rad) from those that are kept already.
KEY_DISTANCE, KEY_TURN = 0.3, 0.35
KEY_POSES = 32


def near_people(
    points: NDArray[np.float64], people: People, counts: NDArray[np.bool_] | bool = True
) -> NDArray[np.bool_]:
    near = np.zeros(len(points), bool)
    find_near(points, people.positions, (people.radii + STRIDE) * counts, near)
    return near


def classify(reading: Reading, people: People, world: World, odom_frame: Pose) -> NDArray[np.int32]:
    """What each of a scan's points is. `people` are where they were at the time of the scan."""
    points, marked = reading.points, np.empty(len(reading.points), bool)
    find_on_walls(place(odom_frame, points), world.tree, ON_THE_MAP, marked)
    kinds, rows = np.full(len(points), MAPPED, np.int32), np.flatnonzero(~marked)
    if len(rows):
        points, earlier = points[rows], np.empty(len(rows), np.int32)
        inspect_points(reading.before, points, earlier)
        kinds[rows] = np.where(earlier == PROVEN_EMPTY, ARRIVED, UNMAPPED)
        walks = np.hypot(*people.velocities.T) > WALKING_SPEED
        kinds[rows[near_people(points, people, walks)]] = WALKING
        kinds[rows[near_people(points, people, ~walks)]] = STANDING
    return kinds


class ObstacleMemory:
    def __init__(self) -> None:
        self._count = 0
        self._points = _room_for(4096)

    @property
    def places(self) -> NDArray[np.float64]:
        return self._points.places[: self._count]

    @property
    def kinds(self) -> NDArray[np.int32]:
        return self._points.kinds[: self._count]

    @property
    def stamps(self) -> NDArray[np.float64]:
        return self._points.stamps[: self._count]

    def update(
        self, reading: Reading, laser: int, kinds: NDArray[np.int32], life: float, near: float
    ) -> None:
        """Points within `near` of the laser are kept exactly, and for as long as it takes."""
        points, kinds = _with_far_ends(reading, kinds)
        if self._count > MAX_POINTS:
            distances = np.hypot(*(self.places - reading.view.middle[:2]).T)
            self._keep(np.argsort(distances)[: MAX_POINTS * 3 // 4], len(self._points.kinds))
        if (needed := self._count + len(kinds)) > len(self._points.kinds):
            self._keep(np.arange(self._count), 2 * needed)
        rule = Retention(
            reading.stamp, life, near, reading.range_min, laser, reading.may_be_covered
        )
        table = np.empty(2 << needed.bit_length(), np.int32)
        self._count = remember(self._points, self._count, reading.view, points, kinds, rule, table)

    def _keep(self, rows: NDArray[np.intp], room: int) -> None:
        old, self._points, self._count = self._points, _room_for(room), len(rows)
        for column, old_column in zip(self._points, old, strict=True):
            np.asarray(column)[: len(rows)] = np.asarray(old_column)[rows]


class FloorMemory:
    """Where the robot has been, and the scans that it took there."""

    def __init__(self) -> None:
        self._keys: deque[tuple[Pose, list[View]]] = deque(maxlen=KEY_POSES)
        self.visited, self.views = np.empty((0, 3)), packed([])

    def update(self, pose: Pose, views: list[View]) -> None:
        for key, _ in self._keys:
            is_near = math.dist(key[:2], pose[:2]) < KEY_DISTANCE
            if is_near and abs(wrap(key.yaw - pose.yaw)) < KEY_TURN:
                return
        self._keys.appendleft((pose, views))
        self.visited = np.array([key for key, _ in self._keys])
        self.views = packed([view for _, kept in self._keys for view in kept])


def packed(views: Collection[View]) -> Views:
    return Views(
        np.array([view.middle for view in views]).reshape(-1, 3),
        np.array([view.increment for view in views]),
        np.array([view.reach for view in views]),
        np.array([0, *(len(view.depths) for view in views)], np.int32).cumsum(dtype=np.int32),
        np.concatenate([np.empty(0), *(view.depths for view in views)]),
    )


def _with_far_ends(
    reading: Reading, kinds: NDArray[np.int32]
) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
    """A doubted return is also kept where it read, since the robot may come round to that side."""
    points, rows = reading.points, np.flatnonzero(reading.doubts)
    if not len(rows):
        return points, kinds
    beams = points[rows] - reading.view.middle[:2]
    ends = points[rows] + beams * (reading.doubts[rows] / np.hypot(*beams.T))[:, None]
    return np.concatenate([points, ends]), np.concatenate([kinds, kinds[rows]])


def _room_for(count: int) -> RememberedPoints:
    kinds, proofs, lasers = np.empty((3, count), np.int32)
    return RememberedPoints(np.empty((count, 2)), kinds, np.empty(count), proofs, lasers)
