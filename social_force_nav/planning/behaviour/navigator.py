"""One journey: from what is sensed to the twists that the robot would like, and why."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.footprint import Footprint, measure_point_gaps
from social_force_nav.core.geometry import Pose, clamp, wrap
from social_force_nav.core.unicycle import AT_REST, Limits, Twist
from social_force_nav.datatypes.command import Status
from social_force_nav.planning.behaviour.giving_way import GivingWay
from social_force_nav.planning.behaviour.states import (
    HEADWAY,
    Obstruction,
    Progress,
    Report,
    State,
    StateMachine,
)
from social_force_nav.planning.behaviour.turning import FACING, TurningPlace
from social_force_nav.planning.behaviour.waiting import Blocker, find_blocker, own_side
from social_force_nav.planning.controller.distance_field import LocalDistanceField
from social_force_nav.planning.controller.local_planner import Circumstances, Decision, LocalPlanner
from social_force_nav.planning.controller.steering import SPEED_TIME, Motion, respond, turn_towards
from social_force_nav.planning.routes.costmap import Inflations, Unmapped
from social_force_nav.planning.routes.global_planner import (
    GlobalPlanner,
    Route,
    RouteRequest,
    straight_to,
)
from social_force_nav.planning.routes.goal import Goal
from social_force_nav.planning.safety.stop_check import StopCheck
from social_force_nav.planning.settings import PlannerSettings
from social_force_nav.planning.surroundings.obstacle_memory import WALKING_SPEED
from social_force_nav.planning.surroundings.world_view import WorldView
from social_force_nav.planning.watchdog import Halt
from social_force_nav.sensing.odometry import Odometry
from social_force_nav.world.world import World

STILL = 0.02  # m/s and rad/s
PEOPLE_NEAR = 3.5  # m; if it stands with someone so near, it is waiting for them
FAIR_SHARE = 0.35  # of the top speed
BEHIND = 1.3  # rad from its heading
SETTLING_GAIN = 1.5
GAIN_POINT = 7  # of the route, about a metre on, towards which headway is measured
WAITING_TOLERANCE = 0.3  # m
SNAG = 0.25, 60.0  # routes avoid a place where it got stuck as they do someone so wide, and so slow


class Now(NamedTuple):
    """One cycle's facts. Poses are in the world's frame."""

    time: float
    measured: Twist
    start: Odometry  # when the command takes effect
    motion: Motion
    limits: Limits
    view: WorldView
    check: StopCheck
    objection: str  # the safety check's, to the last command
    settings: PlannerSettings


class Navigator:
    def __init__(
        self,
        footprint: Footprint,
        local_planner: LocalPlanner,
        period: float,
        give_up_time: float,
        random: np.random.Generator,
    ) -> None:
        self._footprint, self._local_planner = footprint, local_planner
        self._period, self._give_up_time, self._random = period, give_up_time, random
        self._global_planner = GlobalPlanner()
        self.goal: Goal | None = None
        self.remaining = 0.0
        self._is_in_place = self._has_arrived = False
        self.start_afresh()

    def set_world(self, world: World) -> None:
        self.world = world
        self._global_planner.set_world(world)
        self._distances = LocalDistanceField(world, self._footprint)

    def set_goal(self, goal: Goal | None, pose: Pose | None) -> None:
        """A goal at the same place goes on with the same journey."""
        if goal is not None and goal == self.goal and not self._has_arrived:
            return  # the one at hand knows how far it has got
        is_same = goal and self.goal and math.dist(goal.point, self.goal.point) < goal.tolerance
        if goal and self.goal and is_same and goal.yaw == self.goal.yaw:
            goal.parking = self.goal.parking
        if not is_same or self._has_arrived:
            self.start_afresh()
            self.remaining = math.dist(pose[:2], goal.point) if goal and pose else 0.0
        self._is_in_place &= bool(is_same) and not self._has_arrived
        self.goal, self._has_arrived = goal, False
        self._global_planner.outdate()

    def start_afresh(self) -> None:
        self.states = StateMachine(self._give_up_time)
        self._snags = np.empty((0, 4))  # as rows of `NearbyPeople.standing`
        self._blocker: Blocker | None = None
        self._obstruction: Obstruction | None = None  # while it stands before that blocker
        self._last_pose: Pose | None = None
        self._route_points = np.empty((0, 2))  # of the last cycle
        self._turning_place = TurningPlace()
        self._giving_way = GivingWay(self._footprint, self._random)
        self._local_planner.reset()
        self._global_planner.reset()

    def decide(self, now: Now) -> tuple[Decision | None, Report]:
        """Without a decision, the robot is to brake."""
        goal, pose = self.goal, now.start.pose
        assert goal is not None
        before, self._last_pose = self._last_pose or pose, pose
        if self._has_arrived:
            return None, Report(Status.ARRIVED, "arrived at the goal")
        goal.prepare(pose, self._footprint, self.world, now.view.obstacles)
        self._settle_right_of_way(now)
        aside = self._giving_way.target
        if self._giving_way.is_there(pose) or (aside and self.states.state == State.YIELD_ASIDE):
            decision = self._settle(AT_REST, now)
            seen = self._observe(0.0, now, decision)._replace(is_aside=True)
            return decision, self.states.update(now.time, seen, now.settings)
        target = aside or goal.target(pose)
        distance = math.inf if target.beyond or aside else math.dist(pose[:2], goal.point)
        self._is_in_place &= distance <= goal.tolerance
        if self._is_in_place:
            return self._align(goal, before, now)

        standing, links = now.view.people.standing()
        standing = now.view.with_hidden(standing, self._blocker)
        unmapped = Unmapped(now.view.settled, np.vstack([standing, links, self._snags]))
        inflations = Inflations.of(self._footprint, now.settings)
        may_turn_back = self.states.may_turn_back(now.settings)
        request = RouteRequest(target, unmapped, inflations, may_turn_back)
        route = self._global_planner.route(now.time, pose, request)
        if isinstance(route, Halt):
            if route.status == Status.WAITING:
                return None, Report(*route)
            seen = Progress(0.0, 0.0, _place(pose), obstruction=Obstruction(route.reason, 0.0))
            return None, self.states.update(now.time, seen, now.settings)
        self._route_points = route.points
        if not aside:
            steps = np.diff(route.points, axis=0)
            self.remaining = float(np.hypot(*steps.T).sum()) + target.beyond

        # It stops at the aim or, if it gets no nearer, anywhere within the tolerance.
        to_aim, earlier = (math.dist(at[:2], route.navigation[:2]) for at in (pose, before))
        is_done = to_aim <= route.navigation.tolerance or earlier - to_aim < STILL * self._period
        self._is_in_place = distance <= goal.tolerance and is_done
        return self._follow(route, standing, before, now)

    def _settle_right_of_way(self, now: Now) -> None:
        """Start or stop giving way to someone who waits for the robot."""
        giving_way, people = self._giving_way, now.view.people.people
        giving_way.note(now.time, now.start.pose, people)
        if giving_way.target is not None:
            if not giving_way.is_over(self.states, people):
                return
            giving_way.finish()
        elif self._is_in_place or not giving_way.consider(
            self.states, self._route_points, now.view, self.world, own_side(now.settings)
        ):
            return
        self.states = StateMachine(self._give_up_time)
        self._blocker = self._obstruction = None
        self._local_planner.reset()
        self._global_planner.reset()

    def _follow(
        self, route: Route, standing: NDArray[np.float64], before: Pose, now: Now
    ) -> tuple[Decision, Report]:
        pose, states = now.start.pose, self.states
        ahead = route.points[min(GAIN_POINT, len(route.points) - 1)]
        gain = math.dist(before[:2], ahead) - math.dist(pose[:2], ahead)
        error = wrap(math.atan2(ahead[1] - pose.y, ahead[0] - pose.x) - pose.yaw)
        must_turn = abs(error) > FACING or states.state == State.BLOCKED
        if states.is_stalled and must_turn and not (self._footprint.rounding or self._waits(now)):
            self._turning_place.look_for(error, now.check, now.limits)
        if (speed := self._turning_place.speed(error, now.check, now.limits)) is not None:
            decision = self._settle(Twist(speed, 0.0), now)
            seen = self._observe(gain, now, decision)._replace(hindrance="making room to turn")
            return decision, states.update(now.time, seen, now.settings)

        # It backs along its route or out of a snag, but never flees backwards from people.
        is_behind = abs(error) > BEHIND or states.state == State.BLOCKED
        if self._turning_place.is_to_turn or not (is_behind or now.motion.twist.linear < 0):
            now = now._replace(limits=now.limits._replace(reverse_speed=0.0))
        decision, obstruction = self._drive(route, standing, now)
        self._obstruction = obstruction
        seen = self._observe(gain, now, decision)._replace(obstruction=obstruction)
        if self._giving_way.target is not None:
            seen = seen._replace(hindrance="backing off to let someone pass")
        if route.is_blocked:
            seen = seen._replace(has_people_near=False, objection="obstacles block every way on")
        if (other := self._giving_way.counterpart) and not (obstruction or seen.has_people_near):
            place = _place((other.place.real, other.place.imag))
            reason = f"something that has stopped at {place} blocks the way"
            seen = seen._replace(obstruction=Obstruction(reason, now.settings.people_patience))
        report = states.update(now.time, seen, now.settings)
        if states.state == State.BLOCKED and obstruction is None:
            decision = self._unsnag(decision, ahead, route, now)
        return decision, report

    def _waits(self, now: Now) -> bool:
        """For someone who blocks the way, or for walkers who are about to pass."""
        people = now.view.people.people
        is_near = np.hypot(*(people.positions - now.start.pose[:2]).T) < PEOPLE_NEAR
        walks = np.hypot(*people.velocities.T) > WALKING_SPEED
        return self._obstruction is not None or bool((is_near & walks).any())

    def _drive(
        self, route: Route, standing: NDArray[np.float64], now: Now
    ) -> tuple[Decision, Obstruction | None]:
        """Along the route, or to where it is to wait for someone who shuts that."""
        pose, settings = now.start.pose, now.settings
        blocker = find_blocker(
            route.points,
            standing,
            now.view.settled,
            self._footprint,
            self.world,
            settings,
            self._blocker,
        )
        if blocker is not None:
            self._blocker = blocker
            to_go = min(blocker.distance, math.dist(pose[:2], blocker.place))
            if self._obstruction is not None:  # the reason stays, or it would flicker as they sway
                return self._settle(AT_REST, now), self._obstruction
            if to_go < WAITING_TOLERANCE:
                reason = f"someone who stands at {_place(blocker.person)} blocks the way"
                return self._settle(AT_REST, now), Obstruction(reason, settings.people_patience)
            if self._global_planner.is_in_view(pose, blocker.place, self._footprint.half_width):
                route = straight_to(pose, blocker.place, WAITING_TOLERANCE / 2)
        # What shuts the only way may have left unseen, so the robot goes to look.
        obstacles = now.view.in_sight() if route.is_blocked else now.view.obstacles
        circumstances = Circumstances(
            start=now.start,
            lead=now.start.stamp - now.time,
            motion=now.motion,
            limits=now.limits,
            world=self.world,
            route=route,
            obstacles=self._distances.obstacles(pose, obstacles),
            edges=np.concatenate([now.view.edges, standing[:, :2]]),
            people=now.view.people,
            is_creeping=self.states.state == State.CREEP,
        )
        return self._local_planner.choose(circumstances, now.check, settings), None

    def _observe(self, gain: float, now: Now, decision: Decision) -> Progress:
        people, (speed, turn_rate), limits = now.view.people.people, now.start.twist, now.limits
        gaps = np.empty(len(people))
        measure_point_gaps(self._footprint, now.start.pose, people.positions, gaps)
        has_people_near = bool((gaps - people.radii < PEOPLE_NEAR).any())
        top_speed = limits.speed if speed >= 0 else limits.reverse_speed or limits.speed
        hindrance = now.objection
        if not hindrance and abs(speed) < 0.7 * top_speed and now.motion.acceleration < 0.1:
            if decision.is_at_edge and len(now.view.edges):
                hindrance = "slowing at a blind corner"
            elif has_people_near:
                hindrance = "slowing for people"
        motion = complex(speed / top_speed, 0.6 * turn_rate / limits.turn_rate)
        return Progress(
            gain,
            motion,
            _place(now.start.pose),
            FAIR_SHARE * limits.speed,
            has_people_near,
            hindrance=hindrance,
            objection=now.objection,
        )

    def _unsnag(
        self, decision: Decision, snag: NDArray[np.float64], route: Route, now: Now
    ) -> Decision:
        """Stand still unless the plan gets away, and have routes avoid the place just ahead."""
        plan, pose = decision.plan, now.start.pose
        if plan is not None and math.dist(plan.trajectory[-1], pose[:2]) > 2 * HEADWAY:
            return decision
        if not (route.is_blocked or (np.hypot(*(self._snags[:, :2] - snag).T) < HEADWAY).any()):
            self._snags = np.vstack([self._snags, (*snag, *SNAG)])
        return self._settle(AT_REST, now)._replace(plan=plan)

    def _align(self, goal: Goal, before: Pose, now: Now) -> tuple[Decision | None, Report]:
        """Come to rest at the goal, facing the right way."""
        self.remaining, pose, tolerance = 0.0, now.start.pose, now.settings.yaw_tolerance
        error, earlier = (
            0.0 if goal.yaw is None else wrap(goal.yaw - at.yaw) for at in (pose, before)
        )
        # The odometry's own twist may be noisy, so it need only be nearly as still.
        motion = max(*map(abs, now.start.twist), 0.25 * max(map(abs, now.measured)))
        if abs(error) <= tolerance and motion < STILL:
            self._has_arrived = True
            return None, Report(Status.ARRIVED, "arrived at the goal")
        turn_rate = turn_towards(error, now.limits, SETTLING_GAIN, self._period)
        room = goal.tolerance + 0.5 * math.dist(pose[:2], goal.point)
        decision = self._settle(
            Twist(0.0, turn_rate * (abs(error) > tolerance / 2)), now, 0.5 * room
        )
        seen = self._observe(abs(earlier) - abs(error), now, decision)._replace(is_at_goal=True)
        if now.objection:
            seen = seen._replace(objection=f"it cannot turn to the goal's heading: {now.objection}")
        return decision, self.states.update(now.time, seen, now.settings)

    def _settle(self, wanted: Twist, now: Now, room: float = 0.5) -> Decision:
        """Slow down smoothly, but within `room` metres."""
        gain = clamp(abs(now.motion.twist.linear) * SPEED_TIME / room, SETTLING_GAIN, 8.0)
        twist = respond(now.motion, wanted, now.limits, gain, self._period).twist
        is_over = wanted == AT_REST and max(map(abs, twist)) < STILL / 4
        return Decision(np.array([[self._period, *(AT_REST if is_over else twist)]]))


def _place(point: tuple[float, ...] | NDArray[np.float64]) -> str:
    return f"({point[0]:.2f}, {point[1]:.2f})"
