"""The others in a case: people who keep to a script, or a second robot."""

import math
from collections.abc import Sequence

import numpy as np

from social_force_nav.datatypes.people import People
from social_force_nav.evaluation.suites.colleague.layout import BODY, Placement, Point, Walk
from social_force_nav.sim.episode import Episode
from social_force_nav.sim.loop import Driver, PlannerClass
from social_force_nav.sim.metrics import Metrics
from social_force_nav.sim.simulation import Simulation

MOMENT = 1e-3  # s over which a velocity is taken


class ScriptedPeople:
    """People who make no way for the robot, so that all good manners must be its own."""

    def __init__(
        self, walks: Sequence[Walk], cue: tuple[Point, float] | None, placement: Placement
    ) -> None:
        self._walks = walks
        self._paths = [placement.points(walk.places).T for walk in walks]
        self._yaw = placement.yaw
        self._cue = None if cue is None else (placement.point(cue[0]), cue[1])
        self._time = 0.0

    @property
    def people(self) -> People:
        if self._cue is not None or not self._walks:
            return People([])
        now, soon = np.transpose(
            [
                [np.interp((self._time, self._time + MOMENT), walk.times, axis) for axis in path]
                for walk, path in zip(self._walks, self._paths, strict=True)
            ],
            (2, 0, 1),
        )
        return People(
            now,
            velocities=(soon - now) / MOMENT,
            radii=BODY,
            ids=range(len(now)),
            headings=[walk.heading + self._yaw for walk in self._walks],
            groups=[walk.group for walk in self._walks],
        )

    def step(self, duration: float, *, others: People | None = None) -> None:
        if self._cue is None:
            self._time += duration
        elif others and math.dist(others.positions.mean(axis=0), self._cue[0]) < self._cue[1]:
            self._cue = None


class Rival:
    """A second robot on the same planner. Each sees the other as it would see a person."""

    def __init__(self, episode: Episode) -> None:
        self._simulation = Simulation(episode)
        self._other = People([])

    def hire(self, planner_class: PlannerClass) -> None:
        self._driver = Driver(self._simulation, planner_class, self._simulation.episode.seed + 1)

    @property
    def people(self) -> People:
        return _numbered(self._simulation.robot_as_people())

    def step(self, duration: float, *, others: People | None = None) -> None:
        if others is not None:
            self._other = _numbered(others)
        self._simulation.people = self._other
        self._simulation.people.stamp = self._simulation.time
        self._driver.drive()
        self._simulation.step()

    def finish(self) -> Metrics:
        """Drive on to the end, past the first robot where it has parked."""
        while not self._simulation.is_over:
            self.step(self._simulation.episode.period)
        return self._simulation.metrics


def _numbered(discs: People | None) -> People:
    if discs is None:
        return People([])
    discs.ids[:] = range(len(discs))
    return discs
