"""A planner in the simulator, with scripted people and with faults in what it is told."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
from message_faults import Fault, FaultyLink

from social_force_nav import People, Planner, Robot, World
from social_force_nav.core.geometry import Pose
from social_force_nav.core.unicycle import AT_REST, Twist
from social_force_nav.sim.episode import Assignment, Episode
from social_force_nav.sim.hardware.base import NO_ERRORS, BaseErrors, ProtectiveStop
from social_force_nav.sim.hardware.detector import Detector
from social_force_nav.sim.hardware.laser import Laser
from social_force_nav.sim.hardware.localiser import Localisation
from social_force_nav.sim.loop import Driver
from social_force_nav.sim.simulation import Simulation

TICK = 0.025  # s; the simulation's step, of which every period is a multiple
PERSON_RADIUS = 0.25  # m
POSITIONS_ONLY = Detector(noise=0.01, details=())
FAULT_STATUSES = ("stale_input", "bad_input")


def box(x0, y0, x1, y1):
    return np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], float)


def square(x, y, side):
    return box(x - side / 2, y - side / 2, x + side / 2, y + side / 2)


def corridor(x0, x1, width):
    return [box(x0, side * width / 2, x1, side * (width / 2 + 0.1)) for side in (-1, 1)]


def doorway(x, y, width):
    return [box(x, y + side * width / 2, x + 0.1, side * 12) for side in (-1, 1)]


def rectangle(nose, tail, width):
    return box(-tail, -width / 2, nose, width / 2).tolist()


class Walker:
    """Ignores the robot. Takes each (time, vx, vy) from that time on; (0, 0) is a stop."""

    def __init__(self, start, *changes, heading=0.0):
        self.start, self.changes, self.heading = np.array(start, float), changes, heading

    def position(self, time):
        (x, y), until = self.start.tolist(), time
        for since, vx, vy in reversed(self.changes):
            if since < until:
                x, y, until = x + vx * (until - since), y + vy * (until - since), since
        return x, y

    def positions(self, times):
        return np.reshape([self.position(time) for time in np.asarray(times).tolist()], (-1, 2))

    def velocity(self, time):
        return next((change[1:] for change in self.changes[::-1] if change[0] <= time), (0, 0))


class Walkers:
    """The pedestrians of an episode."""

    def __init__(self, walkers=()):
        self._walkers, self._time = walkers, 0.0
        self._traits = {
            "headings": np.array([walker.heading for walker in walkers], float),
            "radii": np.full(len(walkers), PERSON_RADIUS),
            "ids": np.arange(len(walkers)),
        }
        self.step(0.0)

    def step(self, duration, *, others=None):
        self._time = time = round(self._time + duration, 9)
        if self._walkers or not time:
            states = [(*one.position(time), *one.velocity(time)) for one in self._walkers]
            positions, velocities = np.array(states, float).reshape(-1, 2, 2).swapaxes(0, 1).copy()
            self.people = People.unchecked(positions, velocities=velocities, **self._traits)


@dataclass
class Trial:
    """The robot starts at the origin, facing along x. Panes are segments, other things polygons."""

    robot: Robot
    goal: tuple[float, float]
    goal_yaw: float | None = None
    walls: Sequence[np.ndarray] = ()
    has_map: bool = False  # which holds the walls, and never the obstacles
    obstacles: Sequence[np.ndarray] = ()
    walkers: Sequence[Walker] = ()
    tracker: Literal["exact", "positions", "legs"] | None = None
    lasers: Mapping[str, Laser] = field(default_factory=dict)
    faults: Sequence[Fault] = ()
    errors: BaseErrors = NO_ERRORS
    mode: str = "predictive"
    period: float = 0.05
    latency: float = 0.1
    duration: float = 8.0
    seed: int = 0
    glass: Sequence[np.ndarray] = ()
    maps_glass: bool = False  # as walls, if it has a map
    hidden: Sequence[np.ndarray] = ()  # solid, but above or below the lasers
    gone: Sequence[np.ndarray] = ()  # on the map alone
    localisation: Localisation | None = None
    protective_stops: Sequence[ProtectiveStop] = ()
    settings: Mapping[str, Any] | None = None  # the planner's

    def episode(self):
        task = Assignment(
            self.robot,
            latency=self.latency,
            lasers=list(self.lasers.values()),
            detector=POSITIONS_ONLY if self.tracker == "positions" else Detector(),
            planner_options={
                "mode": self.mode,
                "settings": self.settings,
                "sources": [*self.lasers, *(["people"] if self.tracker else [])],
            },
            base_errors=self.errors,
            localisation=self.localisation,
            protective_stops=self.protective_stops,
            control_period=self.period,
        )
        known_world = World()
        if self.has_map:
            panes = self.glass if self.maps_glass else ()
            known_world = World(walls=panes, polygons=[*self.walls, *self.gone])
        return Episode(
            "trial",
            World(polygons=[*self.walls, *self.obstacles], glass=self.glass),
            Walkers(self.walkers),
            [task],
            time_limit=self.duration,
            period=TICK,
            known_world=known_world,
            seed=self.seed,
            hidden=self.hidden,
        )

    def fault(self, source, time):
        return next((f for f in self.faults if f.source == source and f.is_on(time)), None)


class Impact(NamedTuple):
    """A tick in which a fixed thing stopped the base."""

    time: float
    pose: Pose
    twist: Twist  # that it would have had


class Track:
    """The true motion of a base, tick by tick."""

    def __init__(self, base):
        self.base, self.impacts, self._states, self._array = base, [], [], np.empty((0, 6))
        self.add(0.0)

    def add(self, time):
        self.time = time
        self._states.append((time, *self.base.pose, *self.base.twist))
        if self.base.impact is not None:
            self.impacts.append(Impact(time, self.base.pose, self.base.impact))

    @property
    def states(self):
        """(n, 6): time, x, y, yaw, speed and turn rate."""
        if len(self._array) < len(self._states):
            self._array = np.array(self._states)
        return self._array

    def poses_at(self, times):
        known, x, y, yaw = self.states.T[:4]
        return np.column_stack([np.interp(times, known, part) for part in (x, y, np.unwrap(yaw))])


class Run:
    """Runs a trial until the robot has arrived and stands, or its time is up.

    `before_tick` is called with the run, and may tell its `planner` something.
    """

    def __init__(self, trial, planner_class=Planner, before_tick=lambda run: None):
        def linked(robot, world, **options):
            return FaultyLink(trial, planner_class(robot, world=world, **options), world)

        simulation = Simulation(trial.episode())
        driver = Driver(simulation, 0, linked)
        self.trial, self.world, link = trial, simulation.episode.world, driver.planner
        self.track, self.planner = Track(simulation.robots[0].base), link.planner
        self.commands, self.obeyed, self.shown = link.commands, link.obeyed, link.shown
        self.planner.set_goal(trial.goal, yaw=trial.goal_yaw)
        while not simulation.is_over:
            before_tick(self)
            driver.drive()
            if self.last.status == "arrived" and self.track.base.twist == AT_REST:
                break
            simulation.advance()
            self.track.add(simulation.time)

    @property
    def last(self):
        return next(reversed(self.commands.values()))

    @property
    def arrived(self):
        return self.last.status == "arrived" and self.distance_left < 0.3

    @property
    def distance_left(self):
        return math.dist(self.track.base.pose[:2], self.trial.goal)

    @property
    def complaints(self):
        """The reasons of all commands with a fault's status."""
        return [one.reason for one in self.commands.values() if one.status in FAULT_STATUSES]
