"""One journey: from what is sensed to the twist that the robot would like, or why it stands."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.geometry import Pose, wrap
from social_force_nav.core.planner.steering import turn_towards
from social_force_nav.core.unicycle import Limits, Twist, reachable
from social_force_nav.datatypes.command import Plan, Status
from social_force_nav.datatypes.people import People
from social_force_nav.planning.company import Company
from social_force_nav.planning.costmap import Inflations, Unmapped
from social_force_nav.planning.distance_field import LocalDistanceField
from social_force_nav.planning.footprint import Outline
from social_force_nav.planning.global_planner import GlobalPlanner, Route, RouteRequest
from social_force_nav.planning.goal import Goal, PathGoal
from social_force_nav.planning.inputs import Inputs
from social_force_nav.planning.obstacle_memory import ObstacleMemory, near_people
from social_force_nav.planning.occlusion import occlusion_speed
from social_force_nav.planning.odometry import Odometry
from social_force_nav.planning.pilot import Circumstances, Decision, Pilot
from social_force_nav.planning.prices import Mood
from social_force_nav.planning.progress import HEADWAY, POLITE_WAIT, Progress
from social_force_nav.planning.scans import FARTHEST, Sweep
from social_force_nav.planning.settings import PlannerSettings
from social_force_nav.planning.trust import Trust, trusting_speed
from social_force_nav.planning.watchdog import Halt
from social_force_nav.world.world import World

STILL = 0.02  # m/s and rad/s
LEAP = 3.0  # m in one cycle: the robot was carried or has been localised anew
WALLS_WITHIN = 3.5  # m; nearer to a wall, there is little room to go round people
COMPANY_WITHIN = 2.5  # m; if it stands with someone so near, it is waiting for them
SNAG_TIME = 6.0  # s stuck among walls alone, after which it looks for another way


class Wish(NamedTuple):
    twist: Twist
    status: Status
    reason: str
    plan: Plan | None = None
    is_dodge: bool = False  # to stop for people would be to be walked into


class Navigator:
    def __init__(
        self,
        outline: Outline,
        world: World,
        period: float,
        is_predictive: bool,
        random: np.random.Generator,
    ) -> None:
        self._outline = outline
        self._period = period
        self._pilot = Pilot(outline, period, is_predictive, random)
        self._global_planner = GlobalPlanner()
        self.goal: Goal | None = None
        self._is_in_place = self._has_arrived = False
        self.remaining = 0.0
        self._last_place = (math.inf, math.inf)
        self.forget()
        self.set_world(world)
        self.set_goal(None)

    @property
    def people(self) -> People:
        """Those who are near enough to matter."""
        return self._company.people

    def set_world(self, world: World) -> None:
        self.world = world
        self._global_planner.set_world(world)
        self._distance_field = LocalDistanceField(world, self._outline)

    def set_goal(self, goal: Goal | None) -> None:
        """A goal at the same place goes on with the same journey."""
        if isinstance(goal, PathGoal) and goal == self.goal and not self._has_arrived:
            return  # the one at hand knows how much of it has been driven
        is_same = goal and self.goal and math.dist(goal.point, self.goal.point) < goal.tolerance
        self.goal, self._is_in_place, self._has_arrived = goal, False, False
        self._global_planner.outdate()
        if not is_same:
            self._start_afresh()
            is_placed = math.isfinite(self._last_place[0])
            self.remaining = math.dist(self._last_place, goal.point) if goal and is_placed else 0.0

    def forget(self) -> None:
        """Drop all that was learnt, as after a jump in time or place."""
        self._memory, self._company, self._trust = ObstacleMemory(), Company(), Trust(self._period)
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._progress, self._snags = Progress(), np.empty((0, 2))
        self._pilot.reset()
        self._global_planner.reset()

    def observe(
        self, time: float, pose: Pose, inputs: Inputs, fresh: list[Sweep], settings: PlannerSettings
    ) -> None:
        if math.dist(pose[:2], self._last_place) > LEAP:
            self.forget()
        self._last_place = pose[:2]
        people = inputs.people_at(time)
        self._company.observe(time, people, pose[:2])
        self._trust.pass_time(time)
        if fresh:
            hits = np.vstack([sweep.points for sweep in fresh])
            # All whom the laser may see, or the legs of a large crowd would pass for a wall.
            if len(people) > len(self.people):
                people = people[np.hypot(*(people.positions - pose[:2]).T) < FARTHEST + 1.0]
            memory = settings.obstacle_memory
            self._memory.update(time, hits, inputs.views, people, self.world, memory)

    def pause(self) -> None:
        self._progress.pause()

    def wish(
        self,
        time: float,
        start: Odometry,
        inputs: Inputs,
        limits: Limits,
        settings: PlannerSettings,
    ) -> Wish | Halt:
        goal, pose = self.goal, start.pose
        assert goal is not None
        target = goal.target(pose)
        is_within = not target.beyond and math.dist(pose[:2], goal.point) <= goal.tolerance
        self._is_in_place &= is_within
        if self._has_arrived or self._is_in_place:
            return self._settle(goal, start, limits, settings)

        unmapped = Unmapped(
            np.vstack([self._memory.settled(time), inputs.given_points]),
            np.vstack([self._company.bystanders, self._snags]),
        )
        request = RouteRequest(target, unmapped, Inflations.of(self._outline, settings))
        route = self._global_planner.route(time, pose, request)
        if isinstance(route, Halt):
            return route
        self.remaining = float(np.hypot(*np.diff(route.points, axis=0).T).sum()) + target.beyond

        self._progress.update(time, route.points, limits, self._company.crowding > 0)
        stuck_for = self._progress.stuck_for

        mood = self._mood(pose)
        points = np.vstack([self._memory.points, inputs.given_points])
        circumstances = Circumstances(
            start=start,
            lead=start.stamp - time,
            limits=limits,
            caution=self._caution(pose, inputs.sweeps, limits, start.stamp - time, mood),
            world=self.world,
            route=route,
            obstacles=self._distance_field.obstacles(pose, points),
            mood=mood,
        )
        decision = self._pilot.choose(circumstances, self._company, settings)
        gaps = self._outline.gaps_to(self.people.positions, pose)
        self._trust.learn(float((gaps - self.people.radii).min(initial=math.inf)), decision.gap)

        can_stop_within = start.twist.linear**2 / (2 * limits.deceleration) < 0.25 * goal.tolerance
        is_at_aim = math.dist(pose[:2], route.guide[:2]) <= route.guide.tolerance
        if (
            is_within
            and can_stop_within
            and (is_at_aim or stuck_for > POLITE_WAIT or abs(decision.twist.linear) < STILL)
        ):
            self._is_in_place = True
            return self._settle(goal, start, limits, settings)
        has_company = bool((gaps < COMPANY_WITHIN).any())
        return self._account_for(decision, route, pose, has_company, settings)

    def _mood(self, pose: Pose) -> Mood:
        company, progress = self._company, self._progress
        by_walls = bool(self.world.clearance(pose[:2])[0] < WALLS_WITHIN)
        wariness = self._trust.wariness(progress.held_up, company.crowding, by_walls)
        return Mood(company.crowding, company.fickleness, progress.respect, wariness, by_walls)

    def _caution(
        self, pose: Pose, sweeps: list[Sweep], limits: Limits, latency: float, mood: Mood
    ) -> float:
        """The speed from which it could stop for someone who cuts in or steps out."""
        speed = trusting_speed(limits)
        speed += mood.wariness * (limits.speed - speed)
        if not sweeps:
            return speed
        edges = np.vstack([sweep.edges for sweep in sweeps])
        edges = edges[~near_people(edges, self.people)]
        delay = latency + self._period
        return min(speed, occlusion_speed(edges, pose, self._outline, limits.deceleration, delay))

    def _settle(
        self, goal: Goal, start: Odometry, limits: Limits, settings: PlannerSettings
    ) -> Wish | Halt:
        """Come to rest at the goal, facing the right way."""
        self.remaining = 0.0
        error = 0.0 if goal.yaw is None else wrap(goal.yaw - start.pose.yaw)
        is_aligned = abs(error) <= settings.yaw_tolerance
        self._has_arrived |= is_aligned and max(map(abs, start.twist)) < STILL
        if self._has_arrived:
            return Halt(Status.ARRIVED, "arrived at the goal")
        is_turning = abs(error) > settings.yaw_tolerance / 2
        wanted = Twist(0.0, is_turning * turn_towards(error, limits, self._period))
        reason = "stopping at the goal" if is_aligned else "turning to the goal's heading"
        return Wish(reachable(start.twist, wanted, limits, self._period), Status.MOVING, reason)

    def _account_for(
        self,
        decision: Decision,
        route: Route,
        pose: Pose,
        has_company: bool,
        settings: PlannerSettings,
    ) -> Wish | Halt:
        """Say what the robot is doing and, if it has been stuck for long, do something about it."""
        twist, plan, _, is_dodge = decision
        stuck_for = self._progress.stuck_for
        is_leaving = math.dist(plan.trajectory[-1], pose[:2]) > 2 * HEADWAY
        if route.is_blocked and stuck_for > settings.patience:
            return Halt(Status.UNREACHABLE, f"obstacles block every way on from {_place(pose)}")
        if not has_company and not is_leaving and stuck_for > SNAG_TIME:
            if stuck_for > SNAG_TIME + settings.patience:
                return Halt(
                    Status.UNREACHABLE, f"the robot has no room to go on from {_place(pose)}"
                )
            self._note_snag(route.points)
        if abs(twist.linear) > STILL or (abs(twist.angular) > 10 * STILL and not has_company):
            return Wish(twist, Status.MOVING, "on the way to the goal", plan, is_dodge)
        reason = "waiting for people to make way" if has_company else "the way ahead is blocked"
        return Wish(twist, Status.WAITING, reason, plan, is_dodge)

    def _note_snag(self, route: NDArray[np.float64]) -> None:
        """Routes will avoid the place just ahead, as they do a person who stands there."""
        snag = route[min(6, len(route) - 1)]
        if not (np.hypot(*(self._snags - snag).T) < HEADWAY).any():
            self._snags = np.vstack([self._snags, snag])


def _place(pose: Pose) -> str:
    return f"({pose.x:.2f}, {pose.y:.2f})"
