"""Labelled scans to fit the leg classifier on: random rooms, and people drawn into any scans."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from social_force_nav import People, Scan, World
from social_force_nav.core.geometry import Pose, drive
from social_force_nav.core.laser.raycast import Fan, cast_beams
from social_force_nav.evaluation.tracking import LabelledScan
from social_force_nav.perception.poses import ORIGIN, compose, invert, place
from social_force_nav.perception.scan_matching import ScanMatcher
from social_force_nav.perception.segmented_scan import SegmentedScan
from social_force_nav.sim.laser import legs_of
from social_force_nav.world.world import OPEN_GROUND

SQUARE = np.array([(-1.0, -1.0), (1, -1), (1, 1), (-1, 1)])
CIRCLE = np.array([(math.cos(turn), math.sin(turn)) for turn in np.arange(10) * math.tau / 10])


def furnished_room(random: Generator, half: NDArray[np.float64]) -> World:
    """Boxes, pillars, chairs, tables and railings, at some density."""
    polygons = []
    for _ in range(int(random.choice([0.01, 0.04, 0.1, 0.25]) * 4 * half.prod())):
        kind, spot = random.random(), Pose(*random.uniform(-half, half), random.uniform(-3, 3))
        if kind < 0.1:
            sizes, offsets = (
                np.exp(random.uniform(-4, -1.5, (6, 1, 2))),
                random.normal(0, 0.3, (6, 1, 2)),
            )
            parts = list(SQUARE * sizes + offsets)
        elif kind < 0.35:
            parts = [SQUARE * np.exp(random.uniform(-3, 0.2, 2))]
        elif kind < 0.6:
            parts = [CIRCLE * np.exp(random.uniform(-3.7, -1.2))]
        elif kind < 0.9:
            post, span = SQUARE * random.uniform(0.01, 0.035), random.uniform(0.18, 0.6, 2)
            parts = [post + corner for corner in SQUARE * span]
        else:
            post, pitch = SQUARE * random.uniform(0.01, 0.05), random.uniform(0.12, 1.0)
            parts = [post + np.array([pitch * index, 0]) for index in range(8)]
        polygons += [place(spot, part) for part in parts]
    ring = SQUARE * half
    return World(walls=np.stack([ring, np.roll(ring, 1, axis=0)], axis=1), polygons=polygons)


def open_yard(random: Generator, half: NDArray[np.float64]) -> World:
    """Nothing but a few bollards and trees."""
    spots = random.uniform(-0.6 * half, 0.6 * half, (random.integers(1, 7), 2))
    return World(polygons=[CIRCLE * np.exp(random.uniform(-3.3, -1.4)) + spot for spot in spots])


def drive_through(random: Generator, world: World, count: int) -> list[Scan]:
    """Flawless scans, by some scanner on a robot that wanders."""
    spacing, span = np.radians([random.choice([0.25, 0.35, 0.5, 0.5, 1]), random.uniform(180, 450)])
    beams, reach = int(min(span, math.tau) / spacing), random.choice([6.0, 12.0, 25.0])
    period, speed, turn = random.choice([0.025, 0.05, 0.067, 0.1, 0.1, 0.133, 0.2]), 0.0, 0.0
    starts = random.uniform(-3, 3, (20, 2))
    pose, scans = Pose(*starts[world.clearance(starts).argmax()], 0.0), []
    for index in range(count):
        if random.random() < period / 2:
            speed, turn = random.uniform(-0.4, 1.2), random.normal(0, 0.5)
        blocked = world.clearance(drive(pose, 0.3, 0.0, 1.0)[:2])[0] < 0.3
        twist = (0.0, 1.0) if blocked else (speed, turn) if speed > 0 else (0.0, 0.0)
        pose = drive(pose, *twist, period)
        first, ranges = -0.5 * spacing * beams, np.empty(beams)
        fan = Fan(pose._replace(yaw=pose.yaw + first), spacing, reach)
        cast_beams(fan, world.tree, np.empty((0, 2)), 0.0, ranges)
        scans.append(
            Scan(ranges, first, spacing, 0.05, reach, sensor_pose=pose, stamp=index * period)
        )
    return scans


class Strollers:
    """People who come into view, walk, turn and stand, alone or side by side."""

    def __init__(self, random: Generator, count: int, standing: float) -> None:
        self._random, self._standing = random, standing
        self.positions = np.full((count, 2), 1e3)
        self.headings, self.speeds, self.wishes, self.turns = np.zeros((4, count))

    def step(self, period: float, laser: Pose, scan: Scan) -> People:
        random, count, points = self._random, len(self.speeds), scan.points()
        lost = np.flatnonzero(np.hypot(*(self.positions - laser[:2]).T) > 10)
        for person in lost:
            self._enter(person, laser, scan, points)
        restless = random.random(count) < period / np.where(self.wishes > 0, 4, 15)
        self.wishes[restless] = self._wish(restless.sum())
        self.turns[restless] = random.normal(0, 0.3, restless.sum())
        courses = np.column_stack([np.cos(self.headings), np.sin(self.headings)])
        things = np.concatenate([points[::3], self.positions, [laser[:2]]])
        gaps = np.linalg.norm((self.positions + 0.5 * courses)[:, None] - things, axis=2)
        blocked = gaps.min(axis=1, initial=9) < 0.4
        self.headings += period * np.where(blocked, 2.5, self.turns) * (self.wishes > 0)
        self.speeds += min(period / 0.3, 1) * (self.wishes * ~blocked - self.speeds)
        velocities = self.speeds[:, None] * courses
        self.positions += period * velocities
        return People(
            self.positions, velocities=velocities, headings=self.headings, ids=np.arange(count)
        )

    def _wish(self, count: int) -> NDArray[np.float64]:
        return self._random.uniform(0.3, 1.8, count) * (self._random.random(count) > self._standing)

    def _enter(self, person: int, laser: Pose, scan: Scan, points: NDArray[np.float64]) -> None:
        random = self._random
        beam, distance = random.integers(len(scan.ranges)), random.uniform(0.5, 8)
        bearing = laser.yaw + scan.angles[beam]
        spot = place(laser._replace(yaw=bearing), np.array([distance, 0.0]))
        heading, wish = random.uniform(-math.pi, math.pi), self._wish(1)[0]
        if person and random.random() < 0.2:
            heading, wish = self.headings[person - 1], self.wishes[person - 1]
            spot = place(Pose(*self.positions[person - 1], heading), np.array([0.0, 0.65]))
        elif scan.hits[beam] and scan.ranges[beam] < distance:
            return
        if np.hypot(*(np.concatenate([points, self.positions]) - spot).T).min() > 0.4:
            self.positions[person], self.headings[person], self.turns[person] = spot, heading, 0.0
            self.wishes[person] = self.speeds[person] = wish


class Faults:
    """What one real scanner might get wrong."""

    def __init__(self, random: Generator, beams: int) -> None:
        self._random = random
        self._dropout, self._sun = random.choice([0, 0, 0.02, 0.1]), random.choice([0] * 6 + [0.02])
        self._mixing, self._fading = random.choice([0, 0.5]), random.choice([1e3, 1e3, 8, 4])
        self._body = np.full(beams, np.inf)
        for first in random.integers(beams, size=random.choice([0, 0, 2, 4])):
            self._body[first : first + random.integers(3, beams // 25)] = random.uniform(0.15, 0.9)

    def spoil(self, ranges: NDArray[np.float64], on_legs: NDArray[np.bool_]) -> None:
        random, beams = self._random, len(ranges)
        steps = np.diff(ranges, append=ranges[-1])
        mixed = (random.random(beams) < self._mixing) & (abs(steps) < 1.0)
        ranges[mixed] += steps[mixed] * random.random(mixed.sum())
        patches = np.repeat(random.lognormal(0, 0.4, beams // 5 + 1), 5)[:beams]
        ranges[(ranges > self._fading * patches) & ~on_legs] = np.inf
        for first in np.flatnonzero(random.random(beams) < self._sun):
            glint = ranges[first : first + random.integers(1, 4)]
            np.minimum(glint, random.uniform(2, 6), out=glint)
        np.minimum(ranges, self._body + random.normal(0, 0.005, beams), out=ranges)
        ranges[random.random(beams) < self._dropout] = np.nan


def populate(
    random: Generator, scans: list[Scan], count: int, noise: float
) -> Iterator[LabelledScan]:
    """Draw people into scans that have none, and add noise, dropouts and faults of odometry."""
    coats = random.random() < 0.12  # down to the floor; at rest, they are no different from pillars
    strollers = Strollers(random, count, 0.0 if coats else 0.25)
    matcher, last = ScanMatcher(), scans[0].stamp
    radius = random.uniform(0.12, 0.3) if coats else random.uniform(0.035, 0.095)
    # Dark trousers often give no return at all.
    shyness = random.choice([0, 0, 0.2, 0.45]) * (not coats)
    slip, drift = random.choice([0, 0.02, 0.06]), ORIGIN
    faults = Faults(random, len(scans[0].ranges))
    for scan in scans:
        if scan.sensor_pose is None:
            laser = matcher.locate(SegmentedScan(scan, None, ORIGIN), ORIGIN)
        else:
            laser = Pose(*scan.sensor_pose)
        shape = (scan.angle_min, scan.angle_increment, scan.range_min, scan.range_max)
        people = strollers.step(
            scan.stamp - last, laser, Scan(scan.ranges, *shape, sensor_pose=laser)
        )
        legs = people.positions if coats else legs_of(people, scan.stamp)
        ranges = np.empty(len(scan.ranges))
        fan = Fan(laser._replace(yaw=laser.yaw + scan.angle_min), shape[1], scan.range_max)
        cast_beams(fan, OPEN_GROUND.tree, legs[random.random(len(legs)) >= shyness], radius, ranges)
        on_legs = ranges < np.where(scan.hits, scan.ranges, scan.range_max)
        ranges = np.where(on_legs, ranges + random.normal(0, 0.006, len(ranges)), scan.ranges)
        ranges += random.normal(0, noise, len(ranges)) * (on_legs | scan.hits)
        if scan.sensor_pose is not None:
            faults.spoil(ranges, on_legs)
        drift = compose(drift, Pose(*random.normal(0, slip * (scan.stamp - last), 3)))
        jitter = random.normal(0, slip / 6, 2)
        odometry = None if scan.sensor_pose is None else compose(drift, drive(laser, *jitter, 1.0))
        yield LabelledScan(
            Scan(ranges, *shape, sensor_pose=odometry, stamp=scan.stamp),
            People(place(invert(laser), people.positions), ids=people.ids),
        )
        last = scan.stamp
