"""An episode in motion: the crowd, the robots, and the verdict."""

import copy
import math
from collections import ChainMap

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.geometry import Pose
from social_force_nav.core.poses import compose
from social_force_nav.datatypes.outline import Outline
from social_force_nav.datatypes.people import People
from social_force_nav.sim.episode import Episode
from social_force_nav.sim.hardware.base import INSTANT
from social_force_nav.sim.metrics.fleet_metrics import FleetMetrics
from social_force_nav.sim.simulated_robot import SimulatedRobot

ROBOT_IDS = 99_000_000  # the first robot's, as the others' detectors report it


class Simulation:
    """Advances one fixed period at a time, so the result never depends on the wall clock."""

    def __init__(self, episode: Episode) -> None:
        self.episode = episode
        self.time, self.steps = 0.0, 0
        self.people = self._snapshot()
        self._outlines = [Outline(task.robot) for task in episode.robots]
        # Vehicles may come later, so theirs are not copied.
        outlines = episode.outlines
        if len(episode.robots) > 1:
            outlines = ChainMap(dict(enumerate(self._outlines, ROBOT_IDS)), outlines)  # type: ignore[arg-type]
        self.robots: list[SimulatedRobot] = []
        for index in range(len(episode.robots)):
            self.robots.append(SimulatedRobot(episode, index, self.people, outlines, self._targets))
        self._routes = [robot.progress for robot in self.robots if robot.assignment.route]
        self._introduce()

    @property
    def metrics(self) -> FleetMetrics:
        return FleetMetrics.of([robot.metrics for robot in self.robots], self.time)

    @property
    def is_over(self) -> bool:
        """By the episode's rules. It can still be stepped."""
        return self.time >= self.episode.time_limit - INSTANT or self.is_decided

    @property
    def is_decided(self) -> bool:
        """Whether it is over by another rule than the time limit."""
        episode = self.episode
        return (
            (bool(self._routes) and all(route.is_over for route in self._routes))
            or (episode.rules.contact_ends_run and any(one.scorer.touched for one in self.robots))
            or (episode.until is not None and episode.until())
        )

    def step(self) -> None:
        self.advance()
        for robot in self.robots:
            robot.score()

    def advance(self) -> None:
        """A step that is not scored, and so brings no robot on to its next stop."""
        self.episode.pedestrians.step(self.episode.period, others=self._discs())
        self.steps += 1
        self.time = round(self.steps * self.episode.period, 9)
        self.people = self._snapshot()
        for robot in self.robots:
            robot.advance(self.time)
        self._introduce()

    def finish(self) -> FleetMetrics:
        """The final verdict. People walk on a little, in case the last steps were in their way."""
        discs, intrusions = self._discs(), [robot.scorer.intrusions for robot in self.robots]
        while len(self.people) and any(each.unsettled for each in intrusions):
            self.episode.pedestrians.step(self.episode.period, others=discs)
            for each in intrusions:
                each.update(self.episode.pedestrians.people, None)
        return self.metrics

    def _introduce(self) -> None:
        """Show each robot the people and the rest of the fleet."""
        fleet = self._fleet() if len(self.robots) > 1 else None
        for number, robot in enumerate(self.robots, ROBOT_IDS):
            robot.meet(self.people, None if fleet is None else fleet[fleet.ids != number])

    def _fleet(self) -> People:
        """One row for each robot, which has its outline by its id."""
        poses = np.array([robot.pose for robot in self.robots])
        return People(
            poses[:, :2],
            velocities=[_velocity(robot) for robot in self.robots],
            radii=[outline.inner_radius for outline in self._outlines],
            ids=ROBOT_IDS + np.arange(len(poses)),
            headings=poses[:, 2],
        )

    def _discs(self) -> People | None:
        """The robots as the crowd feels them: each a disc, or a row of them if it is long."""
        if not self.robots:
            return None
        discs = [
            (compose(robot.pose, Pose(x, y, 0.0))[:2], _velocity(robot), outline.disc_radius)
            for robot, outline in zip(self.robots, self._outlines, strict=True)
            for x, y in outline.discs.tolist()
        ]
        positions, velocities, radii = map(np.array, zip(*discs, strict=True))
        return People.unchecked(positions, velocities=velocities, radii=radii)

    def _targets(self) -> NDArray[np.float64]:
        targets = (robot.progress.target for robot in self.robots)
        return np.reshape([target.point for target in targets if target], (-1, 2))

    def _snapshot(self) -> People:
        people = copy.copy(self.episode.pedestrians.people)
        people.stamp = self.time
        return people


def _velocity(robot: SimulatedRobot) -> tuple[float, float]:
    speed, yaw = robot.twist.linear, robot.pose.yaw
    return speed * math.cos(yaw), speed * math.sin(yaw)
