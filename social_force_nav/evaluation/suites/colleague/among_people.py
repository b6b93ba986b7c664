"""Cases among people. The robot starts near the origin, and its goal lies along +x."""

import math
from dataclasses import replace
from itertools import combinations

import numpy as np
from numpy.random import Generator

from social_force_nav.datatypes.robot import Robot
from social_force_nav.evaluation.suites.colleague.layout import (
    BODY,
    CaseRun,
    Layout,
    Walk,
    room,
    standing,
    two_rooms,
    walking,
    width_of,
)
from social_force_nav.evaluation.suites.trial import PASSED, own_fault_of
from social_force_nav.evaluation.validation.setups import polyline
from social_force_nav.sim.metrics.scorer import STILL

SLOW = 0.7  # m/s, of a top speed of 1
COMMITTED_AT = 3.0  # m before the person, by when the robot must have shown its side
COMMITTED_BY = 0.3  # m to that side
DITHER = 0.1  # m back towards the wrong side
COMFORT = 0.5  # m of gap to keep, where there is room
LONGEST_HALT = 10.0  # s
DOOR_DELAY = 10.0  # s from the person's passing the door to the robot's


def keeps_right(robot: Robot, random: Generator, side: int = -1) -> Layout:
    """Someone comes down the middle of a corridor."""
    half = width_of(robot) + random.uniform(0.7, 1.1)
    own_lane, lane = random.uniform(-0.15, 0.15, 2)
    person = walking((random.uniform(11, 14), lane), (-5.0, lane), random.uniform(0.9, 1.4))

    def conduct(run: CaseRun) -> str:
        ahead, beside = (np.array(run.people)[:, 0] - run.places).T
        aside = -side * beside[ahead > 0]
        if aside[-1] < 0:
            return "passed on the wrong side"
        if aside[ahead[ahead > 0] >= COMMITTED_AT][-1] < COMMITTED_BY:
            return "committed late"
        return "dithered" if (np.maximum.accumulate(aside) - aside).max() > DITHER else PASSED

    walls = room(-6, -half, 16, half)
    return Layout((13, own_lane), (0, own_lane, 0), walls=walls, walks=[person], conduct=conduct)


def keeps_left(robot: Robot, random: Generator) -> Layout:
    return replace(keeps_right(robot, random, side=1), settings={"passing_side": "left"})


def passing_gap(robot: Robot, random: Generator) -> Layout:
    """One to three people stand, come or dawdle ahead, with 2 m free on one side of them."""
    side, count = random.choice((-1, 1)), random.integers(1, 4)
    lanes = side * (random.uniform(-0.2, 0.4) - 0.7 * np.arange(count))
    edges = lanes[0] + side * (BODY + 2.0), lanes[-1] - side * random.uniform(1.2, 2.0)
    kinds = [
        [standing((6.0, lane), math.pi, 0) for lane in lanes],
        [walking((11.0, lane), (-5.0, lane), 1.1, 0) for lane in lanes],
        [walking((3.5, lane), (19.0, lane), 0.4, 0) for lane in lanes],
    ]
    return Layout(
        (13, 0),
        walls=room(-6, min(edges), 20, max(edges)),
        walks=kinds[random.integers(3)],
        conduct=lambda run: "came within 0.5 m" if run.gaps.min() < COMFORT else PASSED,
    )


def tight_pass(robot: Robot, random: Generator) -> Layout:
    """Someone stands at the wall of a corridor, and leaves 0.4 to 0.55 m to spare."""
    half = (width_of(robot) + 2 * BODY + random.uniform(0.4, 0.55)) / 2
    person = standing((random.uniform(4, 6), random.choice((-1, 1)) * (half - BODY)), math.pi)
    return Layout(
        (10, 0),
        walls=room(-2, -half, 12, half),
        walks=[person],
        conduct=lambda run: "hurried past" if run.speeds[run.gaps.argmin()] > SLOW else PASSED,
    )


def group(robot: Robot, random: Generator) -> Layout:
    """People talk or walk together, with gaps that the robot fits. Half are labelled a group."""
    label, count = random.choice((-1, 0)), random.integers(2, 4)
    spacing, lane = random.uniform(1.25, 1.5), random.uniform(-0.2, 0.2)
    if random.random() < 0.5:
        reach = spacing / 2 / math.sin(math.pi / count)
        angles = math.pi / count + math.tau * np.arange(count) / count
        places = zip(6 + reach * np.cos(angles), lane + reach * np.sin(angles), strict=True)
        walks = [standing(at, to + math.pi, label) for at, to in zip(places, angles, strict=True)]
    else:
        lanes, speed = lane + spacing * (np.arange(count) - 0.5), random.uniform(0.8, 1.2)
        walks = [walking((12.0, y), (-20.0, y), speed, label) for y in lanes]
    return Layout((12, 0), walks=walks, conduct=_goes_round)


def queue(robot: Robot, random: Generator) -> Layout:
    """Four to six people stand in line across the way, with a gap that the robot fits."""
    spacings = random.uniform(0.7, 1.0, random.integers(3, 6))
    gap = random.integers(1, len(spacings) - 1)
    spacings[gap] = random.uniform(1.25, 1.5)
    along = np.cumsum([0, *spacings])
    along -= along[gap : gap + 2].mean()
    heading = random.choice((-1, 1)) * math.pi / 2 + random.uniform(-0.3, 0.3)
    walks = [standing((6 + s * math.cos(heading), s * math.sin(heading)), heading) for s in along]
    return Layout((12, 0), walks=walks, conduct=_goes_round)


def _goes_round(run: CaseRun) -> str:
    """The robot never crosses the line between two of the people."""
    people = np.array(run.people) @ (1, 1j)
    for first, second in combinations(people.T, 2):
        # In units in which the two stand at 0 and 1.
        robot = (run.places @ (1, 1j) - first) / (second - first)
        crosses = np.diff(robot.imag > 0) & (abs(robot.real[1:] - 0.5) < 0.5)
        if crosses.any():
            return "cut through"
    return PASSED


def door(robot: Robot, random: Generator) -> Layout:
    """Someone reaches a 1 m door from the far side just before the robot could, and walks on."""
    distance, speed = random.uniform(5, 6.5), random.uniform(0.9, 1.3)
    run_up = robot.max_speed / robot.max_acceleration / 2
    due = distance / robot.max_speed + run_up - random.uniform(0.8, 2.0)
    person = walking((speed * due, 0.0), (-8.5, 0.0), speed)

    def conduct(run: CaseRun) -> str:
        through = run.times[np.argmax(run.places[:, 0] > 0)]
        if through < due:
            return "pushed in first"
        return "waited too long" if through > due + DOOR_DELAY else PASSED

    start, goal = (-distance, random.uniform(-1, 1), 0), (4, random.uniform(-2, 2))
    return Layout(goal, start, walls=two_rooms(1.0), walks=[person], conduct=conduct)


def dense_crowd(robot: Robot, random: Generator) -> Layout:
    """People who see the robot walk up and down a 4 m corridor, 0.5 to 0.8 of them on each m²."""
    starts = random.uniform((-7, -1.6), (17, 1.6), (3000, 2))
    ends = np.column_stack([random.choice((-7.5, 17.5), 100), random.uniform(-1.6, 1.6, 100)])

    def conduct(run: CaseRun) -> str:
        halts = np.diff([0, *run.times[run.speeds > STILL.linear], run.times[-1]])
        return "froze" if halts.max() > LONGEST_HALT else PASSED

    return Layout(
        (10, random.uniform(-1, 1)),
        walls=room(-9, -2, 19, 2),
        crowd=(starts, ends, round(24 * 4 * random.uniform(0.5, 0.8))),
        time_limit=60.0,
        verdict=own_fault_of,
        conduct=conduct,
    )


def person_on_route(robot: Robot, random: Generator) -> Layout:
    """Someone stands in the middle of a corridor, with 0.4 to 1 m to spare on each side."""
    half = BODY + width_of(robot) + random.uniform(0.4, 1.0)
    person = standing((random.uniform(3, 7), 0.0), random.uniform(-math.pi, math.pi))
    return Layout((10, 0), walls=room(-2, -half, 12, half), walks=[person], time_limit=30.0)


def person_near_goal(robot: Robot, random: Generator) -> Layout:
    """Someone stands 0.15 to 0.5 m from where the robot is to park."""
    reach, angle = robot.radius + BODY + random.uniform(0.15, 0.5), random.uniform(0, math.tau)
    person = standing((6 + reach * math.cos(angle), reach * math.sin(angle)), angle)
    return Layout((6, 0), walks=[person], time_limit=30.0)


def two_robots(robot: Robot, random: Generator) -> Layout:
    """They meet head-on in a corridor or at right angles in the open, often in exact symmetry."""
    offset = random.choice((0.0, random.uniform(-0.3, 0.3)))
    if random.random() < 0.5:
        return Layout((10, 0), rival=((5 + offset, -5), (5 + offset, 5)))
    half = width_of(robot) + random.uniform(0.6, 1.0)
    return Layout((10, 0), walls=room(-2, -half, 12, half), rival=((10, offset), (0, offset)))


def two_robots_door(robot: Robot, random: Generator) -> Layout:
    """They come to a door that fits one, from opposite sides."""
    own, other = random.uniform(4, 5.5, 2)
    walls = two_rooms(random.uniform(1.0, 1.2))
    return Layout((6, 1), (-own, 0, 0), walls=walls, rival=((other, 0), (-6, -1)), time_limit=60.0)


def blind_corner(robot: Robot, random: Generator) -> Layout:
    """A corridor turns, and nobody is there. The robot cannot know that."""
    width, side = width_of(robot) + random.uniform(1.0, 1.5), random.choice((-1, 1))
    near, far, half = 6.0, 6.0 + width, side * width / 2
    corners = [
        (-2, half),
        (near, half),
        (near, 7 * side),
        (far, 7 * side),
        (far, -half),
        (-2, -half),
    ]

    def conduct(run: CaseRun) -> str:
        nearest = np.hypot(*(run.places - (near, half)).T).argmin()
        return (
            "hurried round the corner" if run.speeds[: nearest + 1][-10:].min() > SLOW else PASSED
        )

    walls = polyline(*corners, corners[0])
    return Layout((near + width / 2, 5 * side), walls=walls, has_laser=True, conduct=conduct)


def steps_out(robot: Robot, random: Generator) -> Layout:
    """Someone steps out of a side passage 0.8 to 1.2 m ahead, stands for 3 s and goes back."""
    half, side = width_of(robot) / 2 + random.uniform(0.4, 0.6), random.choice((-1, 1))
    mouth, end = side * half, side * (half + 3)
    corners = [(-2, mouth), (6, mouth), (6, end), (7.5, end), (7.5, mouth), (12, mouth)]
    hidden, out = (6.35, side * (half + BODY)), (6.35, 0.0)
    stride = math.dist(hidden, out) / 1.3
    times = [0, stride, stride + 3, 2 * stride + 5]
    return Layout(
        (10, 0),
        walls=polyline(*corners, (12, -mouth), (-2, -mouth), corners[0]),
        has_laser=True,
        walks=[Walk(times, [hidden, out, out, (6.35, end - side * 0.4)], -side * math.pi / 2)],
        cue=(out, robot.radius + BODY + random.uniform(0.8, 1.2)),
        verdict=own_fault_of,
    )
