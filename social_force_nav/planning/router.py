"""Keep a route to the target, and renew it a slice at a time when things get in its way."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.fields import Field
from social_force_nav.core.geometry import Pose, Segment
from social_force_nav.core.guidance import Guide
from social_force_nav.core.proximity import is_clear
from social_force_nav.datatypes.command import Status
from social_force_nav.planning.clutter import cells_of
from social_force_nav.planning.goal import Target
from social_force_nav.planning.survey import Survey, route_along
from social_force_nav.planning.tolls import (
    LANE_LEEWAY,
    Berths,
    Hindrances,
    confine,
    wall_tolls,
    with_hindrances,
)
from social_force_nav.planning.watchdog import Halt
from social_force_nav.world.lattice import STEP
from social_force_nav.world.world import OPEN_GROUND, OUTSKIRTS, World

URGENT_SLICES = 25  # in a cycle without a route; one that has a route spends a single slice
RENEWAL_PERIOD = 0.7  # s
# Without a map's edge, routes are planned at most this far (m) beyond what is known.
OPEN_RANGE = 25.0
NO_WALLS = OPEN_GROUND.tree
NO_FIELD = Field(np.zeros((2, 2), np.float32), 0.0, 0.0, STEP)
PLANNING = Halt(Status.WAITING, "planning the route")


class Route(NamedTuple):
    guide: Guide
    points: NDArray[np.float64]
    is_blocked: bool  # no way leads round the obstacles, so this one leads up to them


class Errand(NamedTuple):
    """What a route is planned from."""

    target: Target
    hindrances: Hindrances
    berths: Berths
    is_blocked: bool = False


class Router:
    def __init__(self) -> None:
        self.reset()

    def set_world(self, world: World) -> None:
        self._world = world
        self._map = None if world.is_open else world.clearance_field
        self._map_tolls: tuple[Berths, Field] | None = None
        self.renew()

    def reset(self) -> None:
        self._current: tuple[Errand, Survey] | None = None
        self.renew()

    def renew(self) -> None:
        """Survey afresh; the old route serves until that is done."""
        self._next: tuple[Errand, Survey] | None = None
        self.outdate()

    def outdate(self) -> None:
        """Survey afresh once the survey in hand is done, which may take several cycles."""
        self._renewed: float | None = None

    def route(self, time: float, pose: Pose, errand: Errand) -> Route | Halt:
        target = errand.target
        if target.lane is None and self._is_in_plain_view(pose, errand):
            straight = Guide(*target.point, 0.5 * target.tolerance, True, NO_FIELD, 0)
            return Route(straight, np.array([pose[:2], target.point]), is_blocked=False)

        if self._next is None and self._is_outdated(time, pose, errand):
            self._next, self._renewed = self._survey(pose, errand), time
        self._carry_on(pose)
        if self._current is None:
            return PLANNING
        planned, survey = self._current
        if survey.reaches(pose):
            return Route(survey.guide, route_along(survey.guide, pose), planned.is_blocked)
        if survey.is_exhausted and self._next is None:
            return Halt(Status.UNREACHABLE, _why_unreachable(self._world, pose, errand))
        return PLANNING

    def _carry_on(self, pose: Pose) -> None:
        has_route = self._current is not None and self._current[1].reaches(pose)
        slices = 1 if has_route else URGENT_SLICES
        if self._next is None:
            assert self._current is not None
            self._current[1].advance(pose, slices)
            return
        errand, survey = self._next
        if not survey.advance(pose, slices):
            return
        if survey.reaches(pose) or errand.is_blocked or not len(errand.hindrances.obstacles):
            self._current, self._next = self._next, None
        else:
            self._next = self._survey(pose, errand._replace(is_blocked=True))

    def _is_in_plain_view(self, pose: Pose, errand: Errand) -> bool:
        (target, hindrances, berths, _), tree = errand, self._world.tree
        line = Segment(pose.x, pose.y, *target.point)
        # A start or a goal beside a wall is no reason to leave the straight line.
        at_ends = self._world.clearance([pose[:2], target.point]).min()
        room = min(berths.walls.far - 0.1, at_ends - 0.02)
        return (
            room > berths.swing
            and is_clear(line, tree, hindrances.obstacles, room)
            and is_clear(line, NO_WALLS, hindrances.bystanders, berths.people.far - 0.1)
        )

    def _is_outdated(self, time: float, pose: Pose, errand: Errand) -> bool:
        if self._current is None or self._renewed is None:
            return True
        planned, survey = self._current
        if planned.target.lane is not errand.target.lane:
            return True
        if time - self._renewed < RENEWAL_PERIOD:
            return False
        self._renewed = time
        return (
            math.dist(survey.guide[:2], errand.target.point) > errand.target.tolerance
            or planned.berths != errand.berths
            or not _covers(survey.guide.costs, np.array([pose[:2]]), margin=0.0)
            or any(map(_differ, planned.hindrances, errand.hindrances))
        )

    def _survey(self, pose: Pose, errand: Errand) -> tuple[Errand, Survey]:
        target, hindrances, berths, is_blocked = errand
        if is_blocked:
            hindrances = hindrances._replace(obstacles=np.empty((0, 2)))
        tolls, point = self._ground(pose, errand)
        tolls = with_hindrances(tolls, hindrances, berths)
        leeway = berths.least if target.lane is None else min(berths.least, LANE_LEEWAY)
        return errand, Survey(tolls, point, target.tolerance, leeway)

    def _ground(self, pose: Pose, errand: Errand) -> tuple[Field, NDArray[np.float64]]:
        """The tolls of the floor to route over, and the point on it to make for."""
        (target, hindrances, berths, _), world = errand, self._world
        point, here = np.array(target.point), np.array([pose[:2]])
        if target.lane is not None:
            tolls = wall_tolls(
                world.clearance_over(target.lane, target.max_deviation + 0.3), berths
            )
            confine(tolls, target.lane, target.max_deviation)
            return tolls, point
        if self._map is not None and (
            world.tree.enclosed or _covers(self._map, np.vstack([here, point]), margin=1.0)
        ):
            if self._map_tolls is None or self._map_tolls[0] != berths:
                self._map_tolls = berths, wall_tolls(self._map, berths)
            return self._map_tolls[1], point
        around = np.vstack(hindrances).clip(here - 2 * OPEN_RANGE, here + 2 * OPEN_RANGE)
        known = np.vstack([here, world.bounds, around])
        point = np.clip(point, known.min(axis=0) - OPEN_RANGE, known.max(axis=0) + OPEN_RANGE)
        return wall_tolls(world.clearance_over(np.vstack([known, point]), OUTSKIRTS), berths), point


def _why_unreachable(world: World, pose: Pose, errand: Errand) -> str:
    target, needed = errand.target, errand.berths.least
    at_robot, at_goal = world.clearance([pose[:2], target.point])
    goal = "the {} ({:.2f}, {:.2f})".format("path at" if target.beyond else "goal", *target.point)
    if at_goal <= 0:
        return f"{goal} is inside an obstacle or off the map"
    if at_goal < needed:
        return f"{goal} is {at_goal:.2f} m from a wall, and the robot needs {needed:.2f} m"
    if at_robot <= 0:
        return f"the robot, at ({pose.x:.2f}, {pose.y:.2f}), is inside an obstacle or off the map"
    within = "" if target.lane is None else f" within {target.max_deviation:g} m of the path"
    return f"no way to {goal}{within} is {2 * needed:.2f} m wide, as the robot needs"


def _covers(field: Field, points: NDArray[np.float64], margin: float) -> bool:
    inside = points - (field.x, field.y)
    size = field.step * np.array(field.values.shape[::-1])
    return bool(((inside >= margin) & (inside <= size - margin)).all())


def _differ(before: NDArray[np.float64], now: NDArray[np.float64]) -> bool:
    return len(np.setxor1d(cells_of(before, 0.25), cells_of(now, 0.25))) > 0
