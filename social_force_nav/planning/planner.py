"""The planner's public face: inputs in, one safe command out, every cycle."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from social_force_nav.core import footprint, grid, raycast, wall_tree
from social_force_nav.core.geometry import Pose, clamp
from social_force_nav.core.jit import compile_kernels
from social_force_nav.core.poses import compose
from social_force_nav.core.unicycle import AT_REST, Limits, Twist, braked, reachable
from social_force_nav.datatypes import checks
from social_force_nav.datatypes.command import Command, Plan, Status
from social_force_nav.datatypes.people import People
from social_force_nav.datatypes.robot import Robot
from social_force_nav.perception import extrapolation
from social_force_nav.planning.behaviour import turning_place
from social_force_nav.planning.behaviour.navigator import Navigator, Now
from social_force_nav.planning.behaviour.states import Report
from social_force_nav.planning.controller import forecast, links, sampler
from social_force_nav.planning.controller.local_planner import LocalPlanner
from social_force_nav.planning.controller.steering import Motion
from social_force_nav.planning.controller.tuned_weights import WEIGHTS
from social_force_nav.planning.controller.weights import Weights
from social_force_nav.planning.inputs import Inputs, OdometryInput, Scans
from social_force_nav.planning.routes import inflation, navigation_function
from social_force_nav.planning.routes.goal import AisleGoal, Goal, PathGoal
from social_force_nav.planning.safety import stop_check
from social_force_nav.planning.safety.safety_check import LONG_LATENCY, SafetyCheck
from social_force_nav.planning.settings import PlannerSettings
from social_force_nav.planning.stall import Stall, StallWatch
from social_force_nav.planning.surroundings import proximity, retention
from social_force_nav.planning.surroundings.nearby_people import nearest
from social_force_nav.planning.surroundings.world_view import WorldView
from social_force_nav.sensing import beams, free_space, occlusion
from social_force_nav.sensing.odometry import CommandLog, Odometry
from social_force_nav.world.world import World, world_or_open

Mode = Literal["predictive", "reactive"]
TOLERANCE = 0.2  # m
MAX_DEVIATION = 1.5  # m
GIVE_UP_TIME = 10.0  # s
NEAR = 1.5  # m beyond the footprint and its braking distance, within which scans are kept exactly
TRACKING_ERROR = Twist(0.15, 0.3)  # by which the base may lag its commands before plans heed that
KERNELS = (
    footprint,
    grid,
    wall_tree,
    beams,
    free_space,
    occlusion,
    raycast,
    extrapolation,
    inflation,
    forecast,
    links,
    navigation_function,
    retention,
    proximity,
    sampler,
    stop_check,
    turning_place,
)
STALLS = {
    Stall.FROZEN: Report(
        Status.STALE_INPUT, "odometry has frozen: it shows none of the robot's driving"
    ),
    Stall.UNKNOWN: Report(
        Status.WAITING, "odometry shows no answer to commands; are the motors off, or is it frozen?"
    ),
}


class Planner:
    """Drives a unicycle to a goal among people. Call `step` once every `period` seconds.

    `latency` is the time from a command to its effect on the wheels. The robot stands until each
    of the `sources` ("people", "scan", or the name of a laser) has been heard from. A goal that has
    been unreachable for `give_up_time` is given up.
    """

    def __init__(
        self,
        robot: Robot,
        *,
        world: World | None = None,
        mode: Mode = "predictive",
        period: float = 0.05,
        latency: float = 0.1,
        settings: PlannerSettings | Mapping[str, Any] | None = None,
        seed: int | None = 0,
        sources: Iterable[str] = (),
        give_up_time: float = GIVE_UP_TIME,
        weights: Weights = WEIGHTS,
    ) -> None:
        if mode not in ("predictive", "reactive"):
            raise ValueError(f"mode is {mode!r}, but must be 'predictive' or 'reactive'")
        self._period = _within("period", period, 0.001, 1.0)
        self._latency = _within("latency", latency, 0.0, 2.0)
        self._log = CommandLog(self._period, LONG_LATENCY * self._latency + self._period)
        self._robot = Robot.model_validate(robot)
        self.settings = settings
        world, random = world_or_open(world), checks.generator(seed)
        self.speed_limit: float | None = None  # m/s, below the robot's own
        compile_kernels(*KERNELS)
        self._footprint = body = self._robot.body
        self._inputs = Inputs(body, [sources] if isinstance(sources, str) else sources)
        local_planner = LocalPlanner(body, self._period, mode == "predictive", weights, random)
        give_up_time = _within("give_up_time", give_up_time, 0.0, 1e9)
        self._navigator = Navigator(body, local_planner, self._period, give_up_time, random)
        self._navigator.set_world(world)
        self._safety = SafetyCheck(body, self._period, self._latency)
        self._stall_watch = StallWatch(self._latency)
        self._time, self._objection = -math.inf, ""
        self._pause: str | None = None  # its reason

    @property
    def robot(self) -> Robot:
        """Its limits may be replaced while it runs, but not its outline."""
        return self._robot

    @robot.setter
    def robot(self, robot: Robot) -> None:
        robot = Robot.model_validate(robot)
        if (robot.footprint, robot.radius) != (self._robot.footprint, self._robot.radius):
            raise ValueError("the robot's radius and footprint cannot change while it runs")
        self._robot = robot

    @property
    def settings(self) -> PlannerSettings:
        return self._settings

    @settings.setter
    def settings(self, settings: PlannerSettings | Mapping[str, Any] | None) -> None:
        self._settings = PlannerSettings.model_validate(settings or {})

    @property
    def remaining(self) -> float:
        """Metres along the route to the goal, as of the last step."""
        return self._navigator.remaining

    def set_world(self, world: World | None) -> None:
        """Replace the map, and keep the goal."""
        self._navigator.set_world(world_or_open(world))

    def set_goal(
        self, goal: ArrayLike, *, yaw: float | None = None, tolerance: float = TOLERANCE
    ) -> None:
        x, y = checks.finite("goal", goal, (2,)).tolist()
        self._navigator.set_goal(Goal((x, y), *_arrival(yaw, tolerance)), self._pose())

    def follow(
        self,
        path: ArrayLike,
        *,
        yaw: float | None = None,
        tolerance: float = TOLERANCE,
        max_deviation: float = MAX_DEVIATION,
        closely: bool = True,
    ) -> None:
        """Drive along (n, 2) points to the last, never more than `max_deviation` from them.

        Unless it follows `closely`, it takes whichever way is best within that distance.
        """
        points = checks.points("path", path)
        if not len(points):
            raise ValueError("the path has no points")
        deviation = _within("max_deviation", max_deviation, 0.1, 20.0)
        kind = PathGoal if closely else AisleGoal
        self._navigator.set_goal(kind(points, *_arrival(yaw, tolerance), deviation), self._pose())

    def cancel(self) -> None:
        """Also takes the caller's word that no laser is covered, and that the wheels turn."""
        self._inputs.forget_cover()
        self._stall_watch.reset()
        self._navigator.set_goal(None, None)

    def pause(self, reason: str = "paused") -> None:
        """Brake, keep the goal and stop every timer, until `resume`."""
        self._pause = reason

    def resume(self) -> None:
        self._pause = None

    def step(
        self,
        time: float,
        pose: ArrayLike | None = None,
        twist: ArrayLike | None = None,
        *,
        people: People | None = None,
        scans: Scans | None = None,
        obstacle_points: ArrayLike | None = None,
        odometry_stamp: float | None = None,
        odom_frame: ArrayLike | None = None,
    ) -> Command:
        """The next command. None means no new message, and bad input brakes rather than raises.

        `odom_frame` is the pose of the odometry's frame in the world's. With it, a jump in
        localisation is not mistaken for people moving.
        """
        try:
            time = checks.seconds("time", time)
            odometry = OdometryInput(pose, twist, odometry_stamp, odom_frame)
            return self._step(time, odometry, people, scans, obstacle_points)
        except ValueError as error:
            return self.brake(self._time, Status.BAD_INPUT, str(error))

    def _step(
        self,
        time: float,
        odometry: OdometryInput,
        people: People | None,
        scans: Scans | None,
        obstacle_points: ArrayLike | None,
    ) -> Command:
        inputs, navigator, settings = self._inputs, self._navigator, self.settings
        jumped_back, self._time = self._time - time, time
        self._safety.note_interval(-jumped_back if math.isfinite(jumped_back) else 0.0)
        if jumped_back > 0:
            inputs.restart()
            navigator.start_afresh()
            return self.brake(
                time, Status.BAD_INPUT, f"the clock jumped back by {jumped_back:.2f} s"
            )

        self._log.expire(time)
        inputs.take_odometry(time, odometry)
        inputs.take_people(time, people)
        inputs.take_points(time, obstacle_points)
        if lasers := inputs.take_scans(time, scans, navigator.world):
            limits = self._robot.limits
            near = (
                self._footprint.reach + NEAR + self._safety.braking_distance(limits.speed, limits)
            )
            inputs.remember(lasers, navigator.world, settings.obstacle_memory, near)
        fault, stall = inputs.check(time, settings), Stall.NONE
        if inputs.odometry is not None:
            reading = next(iter(inputs.readings.values()), None)
            stall = self._stall_watch.judge(time, inputs.odometry, self._log.last, reading)
        if navigator.goal is None:
            return self.brake(time, Status.IDLE, "no goal")
        if self._pause is not None:
            return self.brake(time, Status.WAITING, self._pause)
        if fault is not None:
            return self.brake(time, *fault)
        if stall == Stall.FROZEN and self._stall_watch.probe(time) == AT_REST:
            return self.brake(time, *STALLS[stall][:2])
        if self.speed_limit is not None and not self.speed_limit > 0:
            return self.brake(time, Status.WAITING, f"the speed limit is {self.speed_limit} m/s")
        return self._drive(time, stall)

    def brake(self, time: float, status: Status, reason: str) -> Command:
        """Slow from the last command as fast as the base can; it needs no input."""
        self._navigator.states.pause()
        self._log.expire(time)
        return self._halt(time, Report(status, reason))

    def _halt(self, time: float, report: Report) -> Command:
        twist = braked(self._log.last, self._robot.limits, self._safety.hold)
        return self._send(time, twist, report)

    def _drive(self, time: float, stall: Stall) -> Command:
        inputs, navigator, settings = self._inputs, self._navigator, self.settings
        assert inputs.odometry is not None
        people = nearest(inputs.tracker.estimates(time), inputs.odometry.pose)
        check = self._safety.prepare(
            time,
            inputs,
            people,
            navigator.world,
            self._log,
            self._robot.limits,
            settings.safety_margin,
        )
        pose, twist = compose(inputs.odom_frame, check.nominal.pose), check.nominal.twist
        start = Odometry(time + self._latency, pose, twist)
        view = WorldView(inputs, people, navigator.world, pose)
        now = Now(
            time,
            inputs.odometry.twist,
            start,
            self._motion(twist),
            self._limits(),
            view,
            check,
            self._objection,
            settings,
        )
        decision, report = navigator.decide(now)
        if stall != Stall.NONE and decision is not None:
            navigator.states.pause()
            wanted = self._stall_watch.probe(time)
            probe = reachable(self._log.last, wanted, self._robot.limits, self._period)
            decision, report = decision._replace(twists=np.array([[0.0, *probe]])), STALLS[stall]
        if decision is None:
            return self._halt(time, report)
        # Braking must go on from what was sent, as it was checked, however far the base lags.
        last = self._log.last if self._log.has_commands else now.motion.twist
        twist, self._objection = self._safety.allow(check, decision.twists, last)
        return self._send(time, twist, report, decision.plan)

    def _motion(self, foreseen: Twist) -> Motion:
        """Plans go on from the last command, so that the odometry's noise does not reach them."""
        linear, angular = (
            clamp(sent, real - error, real + error)
            for sent, real, error in zip(self._log.last, foreseen, TRACKING_ERROR, strict=True)
        )
        is_followed = linear == self._log.last.linear
        if self._log.last == AT_REST and not is_followed:
            return Motion(foreseen, 0.0)  # somebody else has been driving
        # Braking for a lowered speed limit ends at that limit.
        is_at_limit = linear > self._limits().speed - 1e-6 and self._log.acceleration < 0
        return Motion(Twist(linear, angular), 0.0 if is_at_limit else self._log.acceleration)

    def _pose(self) -> Pose | None:
        odometry = self._inputs.odometry
        return odometry and compose(self._inputs.odom_frame, odometry.pose)

    def _limits(self) -> Limits:
        limits = self._robot.limits
        speed = min(limits.speed, max(self.speed_limit or math.inf, 0.01))
        reverse_speed = min(limits.reverse_speed, speed) if self._inputs.readings else 0.0
        return limits._replace(speed=float(speed), reverse_speed=float(reverse_speed))

    def _send(self, time: float, twist: Twist, report: Report, plan: Plan | None = None) -> Command:
        """Within the robot's limits, even if it has been pushed beyond them."""
        limits = self._robot.limits
        twist = Twist(
            clamp(twist.linear, -limits.reverse_speed, limits.speed) + 0.0,
            clamp(twist.angular, -limits.turn_rate, limits.turn_rate) + 0.0,
        )
        self._log.add(time, twist)
        return Command(*twist, report.status, report.reason, plan, report.retrying)


def _within(name: str, value: float, low: float, high: float) -> float:
    number = float(checks.finite(name, value, ()))
    if not low <= number <= high:
        raise ValueError(f"{name} is {value}, but must be from {low:g} to {high:g}")
    return number


def _arrival(yaw: float | None, tolerance: float) -> tuple[float | None, float]:
    heading = None if yaw is None else float(checks.finite("yaw", yaw, ()))
    return heading, _within("tolerance", tolerance, 0.01, 20.0)
