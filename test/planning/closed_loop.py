"""A planner on simulated hardware, with faults in what it is told."""

import copy
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from social_force_nav import People, Planner, Robot, Scan, World
from social_force_nav.core.geometry import Pose
from social_force_nav.core.poses import ORIGIN, compose, invert
from social_force_nav.core.unicycle import AT_REST, Twist
from social_force_nav.datatypes.people import move_people
from social_force_nav.sim.hardware.base import NO_ERRORS, Base, BaseErrors, Odometer
from social_force_nav.sim.hardware.laser import Laser
from social_force_nav.sim.hardware.scanner import Scanner

TICK = 0.025  # s; the base's step, of which every period is a multiple
COMMAND_TIMEOUT = 0.5  # s
PERSON_RADIUS = 0.25  # m
POSITION_NOISE = 0.01  # m, of a tracker that gives positions only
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

    def positions(self, times):
        places = np.tile(self.start, (len(times), 1))
        ends = [change[0] for change in self.changes[1:]] + [math.inf]
        for (since, *velocity), until in zip(self.changes, ends, strict=False):
            places += np.outer(np.clip(times, since, until) - since, velocity)
        return places

    def velocity(self, time):
        return next((change[1:] for change in self.changes[::-1] if change[0] <= time), (0, 0))


class Fault(NamedTuple):
    """
    | kind         | source                    | size                          |
    | lost         | odometry, people, a laser |                               |
    | late         | the same                  | the delay (s)                 |
    | out_of_order | the same                  | the age of every other (s)    |
    | frozen       | odometry, a laser         |                               |
    | empty        | a laser                   |                               |
    | covered      | a laser                   | what every beam reads         |
    | jump         | localisation              | the error: x, y (m), yaw (rad)|
    | off          | motors                    |                               |
    """

    kind: str
    source: str
    start: float
    duration: float = math.inf
    size: object = None

    def is_on(self, time):
        return self.start <= time < self.start + self.duration


@dataclass
class Trial:
    """The robot starts at the origin, facing along x. Walls and obstacles are polygons."""

    robot: Robot
    goal: tuple[float, float]
    goal_yaw: float | None = None
    walls: Sequence[np.ndarray] = ()
    has_map: bool = False  # which holds the walls, and never the obstacles
    obstacles: Sequence[np.ndarray] = ()
    walkers: Sequence[Walker] = ()
    tracker: Literal["exact", "positions"] | None = None
    lasers: Mapping[str, Laser] = field(default_factory=dict)
    faults: Sequence[Fault] = ()
    errors: BaseErrors = NO_ERRORS
    mode: str = "predictive"
    period: float = 0.05
    latency: float = 0.1
    duration: float = 8.0
    seed: int = 0

    def new_base(self):
        return Base(ORIGIN, self.robot.limits, self.latency, COMMAND_TIMEOUT, self.errors)

    def people_at(self, time):
        return People(
            [walker.positions([time])[0] for walker in self.walkers],
            velocities=[walker.velocity(time) for walker in self.walkers],
            headings=[walker.heading for walker in self.walkers],
            radii=PERSON_RADIUS,
            ids=np.arange(len(self.walkers)),
            stamp=time,
        )

    def fault(self, source, time):
        return next((f for f in self.faults if f.source == source and f.is_on(time)), None)


class Odometry(NamedTuple):
    stamp: float
    pose: Pose
    twist: Twist
    frame: Pose


class Delivery(NamedTuple):
    time: float
    source: str
    message: Scan | People


class Track:
    """The true motion of a base, tick by tick."""

    def __init__(self, base):
        self.base, self._states = base, [(0.0, *base.pose, *base.twist)]

    @property
    def time(self):
        return self._states[-1][0]

    @property
    def states(self):
        """(n, 6): time, x, y, yaw, speed and turn rate."""
        return np.array(self._states)

    def tick(self):
        end = round(len(self._states) * TICK, 6)
        self.base.advance(self.time, end)
        self._states.append((end, *self.base.pose, *self.base.twist))

    def poses_at(self, times):
        known, x, y, yaw = self.states.T[:4]
        return np.column_stack([np.interp(times, known, part) for part in (x, y, np.unwrap(yaw))])


class Run:
    """Runs a trial until the robot has arrived and stands, or its time is up."""

    def __init__(self, trial):
        self.trial, self.track = trial, Track(trial.new_base())
        self.world = World(polygons=[*trial.walls, *trial.obstacles])
        self.commands = {}  # the planner's, by time
        self.obeyed = {}  # the twists that reached the motors, by time
        self.shown = []  # the deliveries that were true and new, in the true world's frame
        self._random = np.random.default_rng([trial.seed, 1])
        self._odometer = Odometer(ORIGIN, trial.errors.odometry_noise, self._random)
        self._scanners = {name: Scanner(one, self._random) for name, one in trial.lasers.items()}
        self._sent = {source: [] for source in ("odometry", "people", *trial.lasers)}
        self._newest = dict.fromkeys(self._sent, -math.inf)
        self._due = {}
        self._drive()

    @property
    def last(self):
        return self.commands[max(self.commands)]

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

    def _drive(self):
        trial, track = self.trial, self.track
        planner = Planner(
            trial.robot,
            world=World(polygons=trial.walls) if trial.has_map else None,
            mode=trial.mode,
            period=trial.period,
            latency=trial.latency,
            seed=trial.seed,
            sources=[*trial.lasers, *(["people"] if trial.tracker else [])],
        )
        planner.set_goal(trial.goal, yaw=trial.goal_yaw)
        for tick in range(round(trial.duration / TICK)):
            time, is_cycle = track.time, tick % round(trial.period / TICK) == 0
            people = trial.people_at(time)
            for name, scanner in self._scanners.items():
                if is_cycle or trial.lasers[name].rate:
                    scan = scanner.read(track.base.pose, self.world, people, time)
                    self._due |= {} if scan is None else {name: scan}
            if is_cycle:
                command = self.commands[time] = planner.step(time, **self._inputs(time, people))
                if command.status == "arrived" and track.base.twist == AT_REST:
                    return
                wanted = Twist(command.linear, command.angular)
                self.obeyed[time] = AT_REST if trial.fault("motors", time) else wanted
                track.base.command(time, self.obeyed[time])
            track.tick()

    def _inputs(self, time, people):
        trial, base, odometer = self.trial, self.track.base, self._odometer
        jump = trial.fault("localisation", time)
        error = ORIGIN if jump is None else Pose(*map(float, jump.size))
        odometer.update(base.pose, base.twist)
        inputs = {}
        odometry = Odometry(time, base.pose, odometer.twist, odometer.frame)
        if odometry := self._deliver("odometry", odometry, time):
            inputs |= {
                "pose": compose(error, odometry.pose),
                "twist": odometry.twist,
                "odometry_stamp": odometry.stamp,
                "odom_frame": compose(error, odometry.frame),
            }
        if trial.tracker and (people := self._deliver("people", people, time)) is not None:
            people = move_people(compose(error, self._slip(people.stamp)), people[:])
            if trial.tracker == "positions":
                noise = self._random.normal(0, POSITION_NOISE, people.positions.shape)
                people = People(people.positions + noise, stamp=people.stamp)
            inputs["people"] = people
        scans = {}
        for name in list(self._due):
            if (scan := self._deliver(name, self._due.pop(name), time)) is not None:
                scans[name] = scan = copy.deepcopy(scan)
                frame = compose(error, self._slip(scan.stamp))
                scan.sensor_pose = np.array(compose(frame, Pose(*scan.sensor_pose.tolist())))
        return inputs | {"scans": scans or None}

    def _slip(self, stamp):
        """Odometry places what the robot measures, and so wrongly while it is frozen."""
        fault = self.trial.fault("odometry", stamp)
        if fault is None or fault.kind != "frozen":
            return ORIGIN
        true = Pose(*self.track.poses_at([stamp])[0].tolist())
        return compose(self._sent_by("odometry", fault.start).pose, invert(true))

    def _sent_by(self, source, time):
        """The last message until then, or else the first."""
        sent = self._sent[source]
        return next((message for when, message in reversed(sent) if when <= time), sent[0][1])

    def _deliver(self, source, message, time):
        """What becomes of a message on its way to the planner."""
        self._sent[source].append((time, message))
        fault = self.trial.fault(source, time)
        kind = None if fault is None else fault.kind
        if kind == "lost":
            return None
        if kind == "frozen" and source == "odometry":
            return self._sent_by(source, fault.start)._replace(stamp=time)
        if kind in ("frozen", "empty", "covered"):
            return self._spoilt(message, fault)
        if kind == "late" or (kind == "out_of_order" and len(self._sent[source]) % 2):
            message = self._sent_by(source, time - fault.size)
        if message.stamp > self._newest[source]:
            self._newest[source] = message.stamp
            self.shown.append(Delivery(time, source, message))
        elif kind == "late":
            return None
        return message

    def _spoilt(self, scan, fault):
        spoilt = copy.copy(self._sent_by(fault.source, fault.start))
        spoilt.stamp, spoilt.sensor_pose = scan.stamp, scan.sensor_pose
        if fault.kind == "empty":
            spoilt.ranges = np.empty(0)
        elif fault.kind == "covered":
            spoilt.ranges = np.full(len(spoilt.ranges), float(fault.size))
        return spoilt
