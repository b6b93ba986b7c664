"""The closed loop in one process: sense, plan, move."""

import inspect
from collections.abc import Callable
from typing import Any

from social_force_nav.datatypes.command import Command, Status
from social_force_nav.datatypes.people import People
from social_force_nav.datatypes.scan import Scan
from social_force_nav.perception.legs.leg_tracker import LegTracker
from social_force_nav.sim.episode import Episode, Waypoint
from social_force_nav.sim.hardware.base import INSTANT
from social_force_nav.sim.metrics.fleet_metrics import FleetMetrics
from social_force_nav.sim.recording import Recording, RobotState
from social_force_nav.sim.simulated_robot import SimulatedRobot
from social_force_nav.sim.simulation import Simulation
from social_force_nav.world.world import World

PlannerClass = Callable[..., Any]  # anything that is built and called like `Planner`


class Sensors:
    """What a robot's planner is told: its scans, and the people as it perceives them."""

    def __init__(self, robot: SimulatedRobot, known_world: World) -> None:
        self._robot, self._legs, task = robot, None, robot.assignment
        self.latest_scans: list[Scan | None] = [None] * len(task.lasers)
        if task.perception == "laser":
            if not task.lasers:
                raise ValueError("perception is 'laser', but the robot has no laser")
            self._legs = LegTracker(world=known_world.visible)

    def read(self, time: float) -> tuple[People | None, list[Scan | None]]:
        """None stands for no news. Call it once in every step."""
        scans = self._robot.scans()
        self.latest_scans = [new or old for new, old in zip(scans, self.latest_scans, strict=True)]
        if self._legs is None:
            return self._robot.detect(), scans
        people = None
        for scan in sorted(filter(None, scans), key=lambda scan: scan.stamp or 0.0):
            # Given just the stamp, it could not tell that a driver stamps the end of its sweeps.
            people = self._legs.step(time + INSTANT, scan)
        return people, scans


class Driver:
    """A planner at the controls of one simulated robot, fed by that robot's sensors alone."""

    def __init__(self, simulation: Simulation, index: int, planner_class: PlannerClass) -> None:
        episode, self._robot = simulation.episode, simulation.robots[index]
        task, known_world = self._robot.assignment, episode.known_world or episode.world
        self.sensors = Sensors(self._robot, known_world)
        self.command: Command | None = None  # the latest
        self._simulation = simulation
        self._planner = planner_class(
            task.robot,
            world=known_world,
            period=episode.period,
            latency=task.latency,
            seed=episode.seed + index,
            **task.planner_options,
        )
        # A user's planner need not take the odometry's frame.
        self._gives_frame = (
            task.base_errors.odometry_noise > 0
            and "odom_frame" in inspect.signature(self._planner.step).parameters
        )
        self._target: Waypoint | None = None

    def drive(self) -> None:
        """Call it before each step of the simulation."""
        robot, time = self._robot, self._simulation.time
        progress = robot.progress
        if progress.is_over and progress.visits and not progress.visits[-1].reached:
            robot.command(0.0, 0.0)
            return
        if (target := progress.target) is not None and target is not self._target:
            self._planner.set_goal(target.point, yaw=target.yaw, tolerance=target.tolerance)
            self._target = target
        people, scans = self.sensors.read(time)
        self.command = command = self._planner.step(
            time,
            pose=robot.pose,
            twist=robot.odometer.twist,
            people=people,
            scans=scans if any(scans) else None,
            **({"odom_frame": robot.odometer.frame} if self._gives_frame else {}),
        )
        robot.command(command.linear, command.angular)
        robot.reason = command.reason
        if command.status == Status.UNREACHABLE and not getattr(command, "retrying", False):
            progress.give_up(time)


def run_episode(
    episode: Episode,
    planner_class: PlannerClass,
    *,
    recording: Recording | None = None,
    progress: Callable[[Simulation], None] | None = None,
) -> FleetMetrics:
    """Run to the end, with a planner for each robot. `progress` sees each step."""
    simulation = Simulation(episode)
    drivers = [Driver(simulation, index, planner_class) for index in range(len(episode.robots))]
    if recording is not None:
        recording.begin(simulation)
    while not simulation.is_over:
        for driver in drivers:
            driver.drive()
        if recording is not None:
            record_frame(recording, simulation)
            for log, driver in zip(recording.robots, drivers, strict=True):
                log.add(simulation.time, driver.sensors.latest_scans, driver.command)
        simulation.step()
        if progress is not None:
            progress(simulation)
    metrics = simulation.finish()
    if recording is not None:
        record_frame(recording, simulation)
        recording.metrics = metrics
    return metrics


def record_frame(recording: Recording, simulation: Simulation) -> None:
    recording.add_frame(simulation.time, simulation.people, _states(simulation))


def _states(simulation: Simulation) -> list[RobotState]:
    return [
        RobotState(robot.pose, robot.twist, robot.gap, robot.progress.goal)
        for robot in simulation.robots
    ]
