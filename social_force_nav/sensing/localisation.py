"""Lay the odometry's frame on the map so that it glides, however localisation jitters and jumps."""

import math
from collections.abc import Iterable

from social_force_nav.core.geometry import Pose, clamp, wrap
from social_force_nav.core.poses import ORIGIN, compose, invert, place
from social_force_nav.sensing.icp import Guess, align, surfaces_of
from social_force_nav.sensing.monitor import predicted_ends
from social_force_nav.sensing.scans import Reading
from social_force_nav.sensing.shapes import SURFACE
from social_force_nav.world.world import World

GLIDE_TIME = 2.5  # s in which the frame follows localisation, where the walls say nothing
MATCH_TIME = 0.4  # s in which it follows the walls
# Beyond either of these, localisation has found the robot somewhere else, and is followed at once.
FARTHEST = 1.0  # m
WIDEST = 0.4  # rad
LEASH = 3.0  # times localisation's recent steps, by which the frame may differ from it
STEP_MEMORY = 10.0  # m or rad of driving, in which a step is forgotten by 1/e
NEGLIGIBLE = 0.02  # m of leash, within which the walls can improve nothing
MATCH_PERIOD = 0.09  # s
MATCH_RANGE = 8.0  # m
MATCH_BEAMS = 240
MATCH_REACH = 0.12  # m by which a wall may be misplaced, and still count in full


class MapAlignment:
    """`frame` is the odometry's, in the world. With steady localisation, it is just that."""

    def __init__(self) -> None:
        self.frame = self._reported = ORIGIN
        self._pose: Pose | None = None
        self._time = self._matched_at = -math.inf
        self._step = self._turn = 0.0  # the largest of localisation's recent steps, at the robot

    def update(
        self, time: float, pose: Pose, reported: Pose, readings: Iterable[Reading], world: World
    ) -> None:
        """`pose` is the odometry's, and `reported` is its frame as localisation has it."""
        elapsed, self._time = time - self._time, time
        last, earlier = self._pose, compose(self._reported, pose)
        self._pose, self._reported = pose, reported
        told, held = compose(reported, pose), compose(self.frame, pose)
        if last is None or _apart(told, earlier) > FARTHEST or _turned(told, earlier) > WIDEST:
            self.frame, self._step, self._turn = reported, 0.0, 0.0
            return
        kept = math.exp(-(_apart(pose, last) + _turned(pose, last)) / STEP_MEMORY)
        self._step = max(kept * self._step, _apart(told, earlier))
        self._turn = max(kept * self._turn, _turned(told, earlier))
        if not self._step + self._turn:
            return
        held = _towards(held, told, min(elapsed / GLIDE_TIME, 1.0))
        since = time - self._matched_at
        if since > MATCH_PERIOD and LEASH * self._step > NEGLIGIBLE and not world.is_open:
            matched = _match(held, pose, readings, world)
            held = _towards(held, matched, min(since, elapsed + MATCH_PERIOD) / MATCH_TIME)
            self._matched_at = time
        self.frame = compose(self._leashed(held, told), invert(pose))

    def _leashed(self, held: Pose, told: Pose) -> Pose:
        slack = min(LEASH * self._step, FARTHEST)
        play = min(LEASH * self._turn, WIDEST)
        x, y, _ = _towards(told, held, slack / max(_apart(held, told), slack, 1e-12))
        return Pose(x, y, wrap(told.yaw + clamp(wrap(held.yaw - told.yaw), -play, play)))


def _match(held: Pose, pose: Pose, readings: Iterable[Reading], world: World) -> Pose:
    """The robot's pose near `held` that lays the lasers' surfaces on the map's."""
    ends, meets = predicted_ends(held, math.tau / MATCH_BEAMS, MATCH_BEAMS, MATCH_RANGE, world)
    walls = surfaces_of(ends[meets])
    for reading in readings:
        samples = surfaces_of(place(invert(pose), reading.points[reading.shapes == SURFACE]))
        held = align(samples, walls, Guess(held, 1.0, 1.0, MATCH_REACH))[0]
    return held


def _towards(pose: Pose, other: Pose, share: float) -> Pose:
    share = min(share, 1.0)
    return Pose(
        pose.x + share * (other.x - pose.x),
        pose.y + share * (other.y - pose.y),
        wrap(pose.yaw + share * wrap(other.yaw - pose.yaw)),
    )


def _apart(pose: Pose, other: Pose) -> float:
    return math.dist(pose[:2], other[:2])


def _turned(pose: Pose, other: Pose) -> float:
    return abs(wrap(pose.yaw - other.yaw))
