"""A case is laid out along its own x axis, then put down anywhere and at any angle."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from social_force_nav.datatypes.robot import Robot
from social_force_nav.evaluation.suites.trial import fault_of
from social_force_nav.evaluation.validation.setups import polyline
from social_force_nav.sim.metrics.robot_metrics import Metrics
from social_force_nav.sim.recording import Recording

Point = tuple[float, float]
Wall = tuple[Point, Point]
BODY = 0.25  # m, a person's radius


class Walk(NamedTuple):
    """One person, who walks straight from place to place and stands before and after."""

    times: Sequence[float]
    places: Sequence[Point]
    heading: float
    group: int = -1


class CaseRun(NamedTuple):
    """A finished run in its layout's frame, one row for each step."""

    times: NDArray[np.float64]
    places: NDArray[np.float64]  # the robot's
    speeds: NDArray[np.float64]
    turn_rates: NDArray[np.float64]
    gaps: NDArray[np.float64]
    people: list[NDArray[np.float64]]


@dataclass(frozen=True)
class Layout:
    goal: Point
    start: tuple[float, float, float] = (0.0, 0.0, 0.0)
    goal_yaw: float | None = None
    walls: Sequence[Wall] = ()
    blocks: Sequence[Sequence[Point]] = ()
    unmapped: Sequence[Sequence[Point]] = ()  # blocks that only the laser sees
    has_map: bool = True
    has_laser: bool = False
    walks: Sequence[Walk] = ()
    cue: tuple[Point, float] | None = None  # the walks begin when the robot is so near this point
    crowd: tuple[ArrayLike, ArrayLike, int] | None = None  # starts, goals, and how many people
    rival: tuple[Point, Point] | None = None  # the start and goal of a second robot
    time_limit: float = 45.0
    period: float = 0.1
    settings: dict[str, Any] = field(default_factory=dict)  # changes to the planner's
    verdict: Callable[[Metrics], str] = fault_of
    conduct: Callable[[CaseRun], str] | None = None


class Placement:
    """Where a layout lies in the world."""

    def __init__(self, random: np.random.Generator) -> None:
        self.yaw = random.uniform(-math.pi, math.pi)
        self._origin = random.uniform(-20.0, 20.0, 2)
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        self._axes = np.array([(cos, sin), (-sin, cos)])

    def points(self, local: ArrayLike) -> NDArray[np.float64]:
        return np.reshape(local, (-1, 2)) @ self._axes + self._origin

    def point(self, local: Sequence[float]) -> Point:
        x, y = self.points(local)[0].tolist()
        return x, y

    def case_run(self, recording: Recording) -> CaseRun:
        frames = recording.frames
        speeds, turn_rates = np.array([frame.twist for frame in frames]).T
        return CaseRun(
            np.array([frame.time for frame in frames]),
            self._local(np.array([frame.pose for frame in frames])[:, :2]),
            speeds,
            turn_rates,
            np.array([frame.gap for frame in frames]),
            [self._local(frame.people.positions) for frame in frames],
        )

    def _local(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        return (points - self._origin) @ self._axes.T


def width_of(robot: Robot) -> float:
    return 2 * robot.radius if robot.footprint is None else float(np.ptp(robot.footprint, 0)[1])


def box(left: float, bottom: float, right: float, top: float) -> list[Point]:
    return [(left, bottom), (right, bottom), (right, top), (left, top)]


def room(left: float, bottom: float, right: float, top: float) -> list[Wall]:
    return polyline(*box(left, bottom, right, top), (left, bottom))


def two_rooms(door: float) -> list[Wall]:
    """Joined by a door of this width at the origin, in a wall 0.15 m thick."""
    jambs = [room(0.0, door / 2, 0.15, 4.0), room(0.0, -4.0, 0.15, -door / 2)]
    return room(-9.0, -4.0, 9.0, 4.0) + jambs[0] + jambs[1]


def standing(place: Point, heading: float, group: int = -1) -> Walk:
    return Walk([0.0], [place], heading, group)


def walking(start: Point, end: Point, speed: float, group: int = -1) -> Walk:
    heading = math.atan2(end[1] - start[1], end[0] - start[0])
    return Walk([0.0, math.dist(start, end) / speed], [start, end], heading, group)
