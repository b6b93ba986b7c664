"""The planner's public face: inputs in, one safe command out, every cycle."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from social_force_nav.core import footprint, grid, wall_tree
from social_force_nav.core.geometry import clamp
from social_force_nav.core.jit import compile_kernels
from social_force_nav.core.laser import free_space
from social_force_nav.core.planner import (
    costmap,
    forecast,
    navigation_function,
    proximity,
    sampler,
    stop_check,
)
from social_force_nav.core.unicycle import Limits, Twist
from social_force_nav.datatypes import checks
from social_force_nav.datatypes.command import Command, Plan, Status
from social_force_nav.datatypes.people import People
from social_force_nav.datatypes.robot import Robot
from social_force_nav.perception.prediction import predict
from social_force_nav.planning.footprint import Outline
from social_force_nav.planning.goal import Goal, PathGoal
from social_force_nav.planning.inputs import Inputs, OdometryInput, Scans
from social_force_nav.planning.navigator import STILL, Navigator
from social_force_nav.planning.odometry import CommandLog, Odometry
from social_force_nav.planning.safety import Hazards, SafetyCheck
from social_force_nav.planning.settings import PlannerSettings
from social_force_nav.planning.watchdog import Halt
from social_force_nav.world.world import World, world_or_open

Mode = Literal["predictive", "reactive"]
TOLERANCE = 0.2  # m
MAX_DEVIATION = 1.5  # m


class Planner:
    """Drives a unicycle to a goal among people. Call `step` once every `period` seconds.

    `latency` is the time from a command to its effect on the wheels. The robot stands until each
    of the `sources` ("people", "scan", or the name of a laser) has been heard from.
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
    ) -> None:
        if mode not in ("predictive", "reactive"):
            raise ValueError(f"mode is {mode!r}, but must be 'predictive' or 'reactive'")
        self._period = _within("period", period, 0.001, 1.0)
        self._log = CommandLog(self._period, _within("latency", latency, 0.0, 2.0))
        self._robot = Robot.model_validate(robot)
        self.settings = settings
        world, random = world_or_open(world), checks.generator(seed)
        self.speed_limit: float | None = None  # m/s, below the robot's own
        compile_kernels(
            footprint,
            grid,
            wall_tree,
            free_space,
            costmap,
            forecast,
            navigation_function,
            proximity,
            sampler,
            stop_check,
        )
        predict(People([(0, 0)]), [0.0])
        outline = Outline(self._robot)
        self._inputs = Inputs(outline, [sources] if isinstance(sources, str) else sources)
        self._navigator = Navigator(outline, world, self._period, mode == "predictive", random)
        self._safety = SafetyCheck(outline, self._period)
        self._time = -math.inf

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
        self._navigator.set_goal(Goal((x, y), *_arrival(yaw, tolerance)))

    def follow(
        self,
        path: ArrayLike,
        *,
        yaw: float | None = None,
        tolerance: float = TOLERANCE,
        max_deviation: float = MAX_DEVIATION,
    ) -> None:
        """Drive along (n, 2) points to the last, never more than `max_deviation` from them."""
        points = checks.points("path", path)
        if not len(points):
            raise ValueError("the path has no points")
        deviation = _within("max_deviation", max_deviation, 0.1, 20.0)
        self._navigator.set_goal(PathGoal(points, *_arrival(yaw, tolerance), deviation))

    def cancel(self) -> None:
        self._navigator.set_goal(None)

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
        inputs, navigator = self._inputs, self._navigator
        jumped_back, self._time = self._time - time, time
        if jumped_back > 0:
            inputs.restart()
            navigator.forget()
            return self.brake(
                time, Status.BAD_INPUT, f"the clock jumped back by {jumped_back:.2f} s"
            )

        inputs.take_odometry(time, odometry)
        inputs.take_people(time, people)
        inputs.take_points(time, obstacle_points)
        sweeps = inputs.take_scans(time, scans, self.settings)
        if inputs.odometry is not None:
            navigator.observe(time, inputs.odometry.pose, inputs, sweeps, self.settings)
        fault = inputs.check(time, self.settings)
        if navigator.goal is None:
            return self.brake(time, Status.IDLE, "no goal")
        if fault is not None:
            return self.brake(time, *fault)
        if self.speed_limit is not None and not self.speed_limit > 0:
            return self.brake(time, Status.WAITING, f"the speed limit is {self.speed_limit} m/s")
        assert inputs.odometry is not None
        return self._drive(time, self._log.foresee(inputs.odometry, time, self._robot.limits))

    def brake(self, time: float, status: Status, reason: str) -> Command:
        """Slow from the last command as fast as the base can; it needs no input."""
        self._navigator.pause()
        return self._halt(time, Halt(status, reason))

    def _halt(self, time: float, halt: Halt) -> Command:
        twist = stop_check.braked(self._log.last, self._robot.limits, self._period)
        return self._send(time, twist, *halt)

    def _drive(self, time: float, start: Odometry) -> Command:
        inputs, navigator, limits = self._inputs, self._navigator, self._limits()
        wish = navigator.wish(time, start, inputs, limits, self.settings)
        if isinstance(wish, Halt):
            return self._halt(time, wish)
        points = np.vstack([inputs.given_points, *(sweep.points for sweep in inputs.sweeps)])
        people = navigator.people[:0] if wish.is_dodge else navigator.people
        hazards = Hazards(navigator.world, points, people, inputs.views)
        margin = self.settings.safety_margin
        twist, objection = self._safety.allow(wish.twist, start, limits, hazards, margin)
        if objection and abs(twist.linear) < STILL:
            return self._send(time, twist, Status.WAITING, objection, wish.plan)
        return self._send(time, twist, wish.status, wish.reason, wish.plan)

    def _limits(self) -> Limits:
        limits = self._robot.limits
        speed = min(limits.speed, max(self.speed_limit or math.inf, 0.01))
        reverse_speed = min(limits.reverse_speed, speed) if len(self._inputs.views.free) else 0.0
        return limits._replace(speed=float(speed), reverse_speed=float(reverse_speed))

    def _send(
        self, time: float, twist: Twist, status: Status, reason: str, plan: Plan | None = None
    ) -> Command:
        """Within the robot's limits, even if it has been pushed beyond them."""
        limits = self._robot.limits
        twist = Twist(
            clamp(twist.linear, -limits.reverse_speed, limits.speed) + 0.0,
            clamp(twist.angular, -limits.turn_rate, limits.turn_rate) + 0.0,
        )
        self._log.add(time, twist)
        return Command(*twist, status, reason, plan)


def _within(name: str, value: float, low: float, high: float) -> float:
    number = float(checks.finite(name, value, ()))
    if not low <= number <= high:
        raise ValueError(f"{name} is {value}, but must be from {low:g} to {high:g}")
    return number


def _arrival(yaw: float | None, tolerance: float) -> tuple[float | None, float]:
    heading = None if yaw is None else float(checks.finite("yaw", yaw, ()))
    return heading, _within("tolerance", tolerance, 0.01, 20.0)
