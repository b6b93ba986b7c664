"""Compare each scan with what the laser should have measured.

A fault of the laser turns with the robot, and a fact of the world stays where it is. So evidence is
kept for each of its sectors, and silence is open floor only from one that has shown that it works.
"""

import math
from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core import raycast
from social_force_nav.core.geometry import Pose, wrap
from social_force_nav.core.poses import compose, invert, place
from social_force_nav.sensing.free_space import View, is_full_turn, misfits
from social_force_nav.sensing.icp import surfaces_of
from social_force_nav.sensing.scans import Reading
from social_force_nav.sensing.sectors import (
    DUE,
    FAILED,
    LEAST_EDGE,
    LEAST_LOSS,
    PROVEN,
    SECTORS,
    TRIED,
    UNPROVEN,
    WAS_DUE,
    WAY_AHEAD,
    mark_due,
    rate_beams,
    weigh_evidence,
)
from social_force_nav.sensing.shapes import LONE, SMALL, SURFACE
from social_force_nav.world.world import World

A_MOMENT = 0.35  # s; what has come within it may be someone whom the tracker has yet to find
A_WHILE = 2.5  # s over which a slow loss of sight adds up
SPACING = 0.04  # s between the scans that are kept for it
MOST_SCANS = 400
PIVOT = 0.1  # m for each radian, within which the robot turns on the spot
NET_LOSS = 0.7  # of the least loss, by which a scan must have fewer returns in all
MAP_SHARE, MAP_RANGE = 0.7, 6.0  # of the range, and m: walls so near answer even a poor laser
# One wall of the map may be glass or gone, but not so wide an angle of walls that face two ways.
MANY_WALLS = 2.6  # rad
WALL_SAMPLES = 10  # that face each way
TELLING_MOVE = 0.05  # m or rad, after which a scan that repeats is looked into
REPEAT_TOLERANCE = 0.005  # m; less than any real laser's noise
FEW_BEAMS = 3
AHEAD = np.linspace(-WAY_AHEAD, WAY_AHEAD, 91)  # bearings from the robot's heading
OUT_OF_VIEW = np.int32(FAILED + 1)
NO_DISCS = np.empty((0, 2))


class Sight(NamedTuple):
    """What a scan can be believed to show."""

    reading: Reading
    view: View  # blind wherever a silent sector has not proved itself
    presumed: View  # blind only where one has failed
    last: View  # the same laser's scan before this one, all silence taken for open floor
    before: View  # the same, a moment earlier
    ahead: NDArray[np.int32]  # the sectors at the bearings `AHEAD`, or OUT_OF_VIEW
    is_repeat: bool  # it reads the same, and has moved too little to tell if that is right


class _Seen(NamedTuple):
    reading: Reading
    surfaces: NDArray[np.float64]  # that should answer again
    clock: float  # s; it stops while the robot turns on the spot, however slowly, to try its laser


class FrozenScan(Exception):
    """The same ranges again, though the laser has moved to where they cannot be."""


class SensorMonitor:
    """For one laser. Only what the laser measures changes its verdict."""

    def __init__(self) -> None:
        self._sectors = np.full(SECTORS, UNPROVEN, np.int32)
        self.forget_places()

    def forget_places(self) -> None:
        self._recent: deque[_Seen] = deque(maxlen=MOST_SCANS)
        self._last: _Seen | None = None
        self._original: Reading | None = None  # the first with the latest ranges

    def judge(self, reading: Reading, world: World, frame: Pose) -> Sight:
        """`frame` is the odometry's in the world. Raises FrozenScan."""
        is_repeat, fan, earlier = self._repeats(reading), reading.fan, self._earlier(reading)
        due, trust = np.zeros((2, len(fan.depths)), np.int32)
        is_silent, has_fewer = fan.shapes > SMALL, False
        if is_silent.any():
            due[_missed_walls(reading, is_silent, world, frame)] = TRIED
            for age, (old, surfaces, _) in enumerate(earlier):
                # A turn brings other sectors to bear, which is the very test.
                has_turned = abs(wrap(reading.pose.yaw - old.pose.yaw)) > LEAST_EDGE
                grade, sure = (
                    DUE if not age else TRIED if has_turned else WAS_DUE,
                    fan.sure_range,
                )
                mark_due(reading.view, reading.beams, surfaces, old.view, sure, grade, due)
            fewer = answering(earlier[0].reading) - answering(reading) if earlier else 0.0
            has_fewer = fewer > NET_LOSS * LEAST_LOSS
        was_proven = self._sectors == PROVEN
        weigh_evidence(fan, due, has_fewer, self._sectors)
        if self._sectors[was_proven].any():
            self._recent.clear()  # or a surface that has truly gone would fail every sector in turn
        rate_beams(fan, self._sectors, trust)

        view, trust = reading.view, trust[reading.beams]
        trust[view.depths < view.reach] = PROVEN
        last, before = [old.reading.view for old in earlier[:2]] or (view, view)
        return Sight(
            reading,
            view._replace(depths=np.where(trust == PROVEN, view.depths, np.nan)),
            view._replace(depths=np.where(trust != FAILED, view.depths, np.nan), blind=0.0),
            last,
            before,
            self._ahead(reading),
            is_repeat,
        )

    def expect(self, reading: Reading, is_fixed: NDArray[np.bool_]) -> None:
        """The surfaces among these of its points should answer again."""
        new = _Seen(reading, reading.points[is_fixed & (reading.shapes == SURFACE)], 0.0)
        if (last := self._last) is not None:
            pose, before = reading.pose, last.reading.pose
            pivots = math.dist(pose[:2], before[:2]) < PIVOT * abs(wrap(pose.yaw - before.yaw))
            new = new._replace(
                clock=last.clock + (reading.stamp - last.reading.stamp) * (not pivots)
            )
        if not self._recent or reading.stamp - self._recent[-1].reading.stamp > SPACING:
            self._recent.append(new)
        self._last = new

    def _earlier(self, reading: Reading) -> list[_Seen]:
        """The last scan, one of a moment ago, and one of a while ago."""
        last, recent = self._last, self._recent
        if last is None or not recent:
            return []
        while len(recent) > 1 and last.clock - recent[1].clock >= A_WHILE:
            recent.popleft()
        moment = (old for old in reversed(recent) if reading.stamp - old.reading.stamp >= A_MOMENT)
        return [last, next(moment, recent[0]), recent[0]]

    def _ahead(self, reading: Reading) -> NDArray[np.int32]:
        fan, angles = reading.fan, AHEAD + reading.fan.ahead
        beams = (angles - fan.first) * np.sign(fan.increment) % math.tau / abs(fan.increment)
        sectors = self._sectors[np.rint(angles * (SECTORS / math.tau)).astype(int) % SECTORS]
        sectors[np.isnan(fan.depths.take(np.rint(beams).astype(int), mode="clip"))] = FAILED
        return np.where(beams < len(fan.depths) + 1, sectors, OUT_OF_VIEW)

    def _repeats(self, reading: Reading) -> bool:
        if reading.is_news or self._original is None:
            self._original = reading
            return False
        then, now = self._original.view, reading.view.middle
        moved = max(math.dist(then.middle[:2], now[:2]), abs(wrap(now.yaw - then.middle.yaw)))
        points = place(compose(now, invert(then.middle)), self._original.points)
        by_chance = min(FEW_BEAMS, len(points) // 2)
        if moved > TELLING_MOVE and misfits(then, points, REPEAT_TOLERANCE).sum() > by_chance:
            raise FrozenScan
        return 0.0 < moved <= TELLING_MOVE


def predicted_ends(
    first: Pose, increment: float, count: int, reach: float, world: World
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Where beams from that pose on end on the map, and which of them meet a wall."""
    ranges, angles = np.empty(count), first.yaw + increment * np.arange(count)
    fan = raycast.Fan(first, increment, reach)
    raycast.cast_beams(fan, world.visible.tree, NO_DISCS, 0.0, ranges)
    ends = np.column_stack([first.x + ranges * np.cos(angles), first.y + ranges * np.sin(angles)])
    return ends, ranges < reach


def answering(reading: Reading) -> float:
    """The angle of all beams that have a return."""
    return float(np.count_nonzero(reading.fan.shapes <= LONE) * abs(reading.fan.increment))


def _missed_walls(
    reading: Reading, is_silent: NDArray[np.bool_], world: World, frame: Pose
) -> NDArray[np.intp]:
    """The beams of the widest silent run that meet the map's walls, if those cannot all be gone."""
    fan, none = reading.fan, np.empty(0, np.intp)
    count, least = len(is_silent), MANY_WALLS / abs(fan.increment)
    if world.is_open or np.count_nonzero(is_silent) < least:
        return none
    answers = np.flatnonzero(~is_silent)
    bounds = np.concatenate([[-1], answers, [count]])
    if len(answers) and is_full_turn(count, fan.increment):
        bounds = np.append(answers, answers[0] + count)
    widest = np.diff(bounds).argmax()
    beams = np.arange(bounds[widest] + 1, bounds[widest + 1])
    if len(beams) < least:
        return none
    middle = compose(frame, reading.view.middle)
    first = middle._replace(yaw=middle.yaw + (beams[0] - 0.5 * (count - 1)) * fan.increment)
    reach = min(MAP_SHARE * reading.view.reach, MAP_RANGE)
    ends, meets = predicted_ends(first, fan.increment, len(beams), reach, world)
    normals = surfaces_of(ends[meets])[:, 2:]
    face_two_ways = np.linalg.eigvalsh(normals.T @ normals)[0] > WALL_SAMPLES
    return beams[meets] % count if face_two_ways and meets.sum() > least else none
