"""Keep a route to the target, and renew it a slice at a time when things get in its way."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.distances import is_clear
from social_force_nav.core.fields import Field
from social_force_nav.core.geometry import Pose, Segment
from social_force_nav.core.guidance import Guide, trace_route
from social_force_nav.datatypes.command import Status
from social_force_nav.planning.clutter import cells_of
from social_force_nav.planning.goal import Target
from social_force_nav.planning.tolls import Berths, Hindrances, tolls_over
from social_force_nav.planning.watchdog import Halt
from social_force_nav.world.lattice import STEP, indices_at, points_at
from social_force_nav.world.march import March
from social_force_nav.world.world import OUTSKIRTS, World

# Nodes marched in a cycle: about 25 ms while there is no route, and 1 ms while an old one serves.
URGENT_SLICE, BACKGROUND_SLICE = 300_000, 12_000
# A march goes this much farther (m) than the robot, to cover wherever a rollout may stray.
OVERSHOOT = 12.0
RENEWAL_PERIOD = 0.7  # s
# Without a map's edge, routes are planned at most this far (m) beyond what is known.
OPEN_RANGE = 25.0
ROUTE_STRIDE, ROUTE_POINTS = 0.15, 8000
NO_POINTS = np.empty((0, 2))
NO_WALLS = World().tree
NO_FIELD = Field(np.zeros((2, 2), np.float32), 0.0, 0.0, STEP)


class Route(NamedTuple):
    guide: Guide
    points: NDArray[np.float64]
    is_blocked: bool  # no way leads round the obstacles, so this one leads up to them


class _Survey(NamedTuple):
    """A march, and what it was started from."""

    march: March
    guide: Guide
    target: Target
    hindrances: Hindrances
    is_blocked: bool


class Router:
    def __init__(self) -> None:
        self._trace = np.empty((ROUTE_POINTS, 2))
        self.reset()

    def set_world(self, world: World) -> None:
        self._world = world
        self._map = None if world.is_open else world.clearance_field
        self.renew()

    def renew(self) -> None:
        """Survey afresh; the old route serves until that is done."""
        self._next: _Survey | None = None
        self._renewed: float | None = None

    def reset(self) -> None:
        self._current: _Survey | None = None
        self.renew()

    def route(
        self, time: float, pose: Pose, target: Target, hindrances: Hindrances, berths: Berths
    ) -> Route | Halt:
        straight = Guide(*target.point, 0.5 * target.tolerance, True, NO_FIELD, 0)
        if target.lane is None and self._is_in_plain_view(pose, target, hindrances, berths):
            self.reset()
            return Route(straight, self._follow(straight, pose)[0], False)

        if self._next is None and self._is_outdated(time, pose, target, hindrances):
            self._renewed = time
            self._next = self._survey(pose, target, hindrances, berths, is_blocked=False)
        if self._next is not None and self._advance(self._next, pose):
            done, self._next = self._next, None
            if (
                self._cost(done, pose) == math.inf
                and len(hindrances.obstacles)
                and not done.is_blocked
            ):
                self._next = self._survey(pose, target, done.hindrances, berths, is_blocked=True)
            else:
                self._current = done
        if self._current is None:
            return Halt(Status.WAITING, "planning the route")

        self._advance(self._current, pose)
        points, cost = self._follow(self._current.guide, pose)
        if cost < math.inf:
            return Route(self._current.guide, points, self._current.is_blocked)
        if self._next is not None or self._current.march.horizon < math.inf:
            return Halt(Status.WAITING, "planning the route")
        return Halt(Status.UNREACHABLE, self._why_unreachable(pose, target, berths))

    def _is_in_plain_view(
        self, pose: Pose, target: Target, hindrances: Hindrances, berths: Berths
    ) -> bool:
        line = Segment(pose.x, pose.y, *target.point)
        # A start or a goal beside a wall is no reason to leave the straight line.
        room = min(
            berths.walls.far - 0.1, *(self._world.clearance([pose[:2], target.point]) - 0.02)
        )
        return (
            room > berths.squeeze.far
            and is_clear(line, self._world.tree, hindrances.obstacles, room)
            and is_clear(line, NO_WALLS, hindrances.bystanders, berths.people.far - 0.1)
        )

    def _is_outdated(self, time: float, pose: Pose, target: Target, hindrances: Hindrances) -> bool:
        current = self._current
        if current is None or self._renewed is None or current.target.lane is not target.lane:
            return True
        if time - self._renewed < RENEWAL_PERIOD:
            return False
        is_interim = math.dist(current.guide[:2], target.point) > target.tolerance
        return (
            is_interim
            or not _covers(current.guide.costs, np.array([pose[:2]]), 0.0)
            or any(map(_differ, current.hindrances, hindrances))
        )

    def _survey(
        self, pose: Pose, target: Target, hindrances: Hindrances, berths: Berths, is_blocked: bool
    ) -> _Survey:
        heeded = hindrances._replace(obstacles=NO_POINTS) if is_blocked else hindrances
        clearance, point = self._ground(pose, target, heeded)
        tolls = tolls_over(clearance, target, heeded, berths)
        search = math.ceil(berths.least / tolls.step)

        # Every open node near enough to the target is a place to stop.
        reach = max(0.8 * target.tolerance, tolls.step)
        offsets = np.arange(-reach, reach + tolls.step, tolls.step)
        square = np.stack(np.meshgrid(offsets, offsets), axis=-1).reshape(-1, 2)
        nodes = np.unique(indices_at(tolls, point + square))
        misses = np.linalg.norm(points_at(tolls, nodes) - point, axis=1)
        usable = (misses <= reach) & np.isfinite(tolls.values.flat[nodes])
        nodes, misses = nodes[usable], misses[usable]
        if len(nodes) and misses.min() > 0.71 * tolls.step:
            point = points_at(tolls, nodes)[np.argmin(misses + tolls.values.flat[nodes])]
            misses = np.linalg.norm(points_at(tolls, nodes) - point, axis=1)
        near = misses <= search * tolls.step
        march = March(tolls, nodes[near], misses[near])
        tolerance = 0.5 * max(target.tolerance - math.dist(point, target.point), 0.04)
        guide = Guide(*point.tolist(), tolerance, False, march.costs, search if len(nodes) else 0)
        return _Survey(march, guide, target, hindrances, is_blocked)

    def _ground(
        self, pose: Pose, target: Target, hindrances: Hindrances
    ) -> tuple[Field, NDArray[np.float64]]:
        """The clearance to route over, and the point on it to make for."""
        point, here = np.array(target.point), np.array([pose[:2]])
        if target.lane is not None:
            return self._world.clearance_over(target.lane, target.max_deviation + 0.3), point
        if self._map is not None and (
            self._world.tree.enclosed or _covers(self._map, np.vstack([here, point]), 1.0)
        ):
            return self._map, point
        known = np.vstack([here, self._world.bounds, *hindrances])
        point = np.clip(point, known.min(axis=0) - OPEN_RANGE, known.max(axis=0) + OPEN_RANGE)
        return self._world.clearance_over(np.vstack([known, point]), OUTSKIRTS), point

    def _advance(self, survey: _Survey, pose: Pose) -> bool:
        """March on if the robot's surroundings are still open; returns whether they are done."""

        def is_done() -> bool:
            return survey.march.horizon >= self._cost(survey, pose) + OVERSHOOT

        budget = URGENT_SLICE if self._current is None else BACKGROUND_SLICE
        for _ in range(budget // BACKGROUND_SLICE):
            if is_done():
                return True
            survey.march.advance(BACKGROUND_SLICE)
        return is_done()

    def _cost(self, survey: _Survey, pose: Pose) -> float:
        return trace_route(survey.guide, pose.x, pose.y, ROUTE_STRIDE, self._trace[:1])[1]

    def _follow(self, guide: Guide, pose: Pose) -> tuple[NDArray[np.float64], float]:
        count, cost = trace_route(guide, pose.x, pose.y, ROUTE_STRIDE, self._trace)
        return self._trace[:count].copy(), cost

    def _why_unreachable(self, pose: Pose, target: Target, berths: Berths) -> str:
        at_robot, at_goal = self._world.clearance([pose[:2], target.point])
        goal = "the {} ({:.2f}, {:.2f})".format(
            "path at" if target.beyond else "goal", *target.point
        )
        if at_goal <= 0:
            return f"{goal} is inside an obstacle or off the map"
        if at_goal < berths.least:
            return (
                f"{goal} is {at_goal:.2f} m from a wall, and the robot needs {berths.least:.2f} m"
            )
        if at_robot <= 0:
            return (
                f"the robot, at ({pose.x:.2f}, {pose.y:.2f}), is inside an obstacle or off the map"
            )
        within = "" if target.lane is None else f" within {target.max_deviation:g} m of the path"
        return f"no way to {goal}{within} is {2 * berths.least:.2f} m wide, as the robot needs"


def _covers(field: Field, points: NDArray[np.float64], margin: float) -> bool:
    inside = (points - (field.x, field.y)) / field.step
    room = margin / field.step
    return bool(((inside >= room) & (inside <= np.array(field.values.shape[::-1]) - room)).all())


def _differ(before: NDArray[np.float64], now: NDArray[np.float64]) -> bool:
    return len(np.setxor1d(cells_of(before, 0.25), cells_of(now, 0.25))) > 0
