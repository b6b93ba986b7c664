"""Cases with nobody about. The robot starts near the origin, and its goal lies along +x."""

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from social_force_nav.core.geometry import wrap
from social_force_nav.datatypes.robot import Robot
from social_force_nav.evaluation.suites.colleague.layout import (
    CaseRun,
    Layout,
    box,
    room,
    two_rooms,
    width_of,
)
from social_force_nav.evaluation.suites.trial import PASSED
from social_force_nav.evaluation.validation.setups import polyline
from social_force_nav.sim.metrics.robot_metrics import Metrics

ARRIVED = 0.2  # m from the goal
OVERSHOT = 0.25  # m from it, after having arrived
SPARE_TURNING = math.pi / 2  # rad beyond turning to the goal, and then to its heading
WEAVING = 0.05  # rad/s


def narrow_door(robot: Robot, random: Generator) -> Layout:
    """A 1 m door, from anywhere in one room to anywhere in the other."""
    x, y, yaw = random.uniform((-5, -3, -math.pi), (-1.2, 3, math.pi))
    goal = random.uniform(1.4, 5), random.uniform(-3, 3)
    return Layout(goal, (x, y, yaw), walls=two_rooms(1.0), has_laser=True)


def dead_end(robot: Robot, random: Generator) -> Layout:
    """A pocket opens towards the robot, which starts before it or in it."""
    half, depth = robot.radius + random.uniform(0.4, 1.5), random.uniform(2, 4)
    pocket = polyline((6 - depth, half), (6, half), (6, -half), (6 - depth, -half))
    start = (random.uniform(0, 4.8), 0, random.uniform(-0.5, 0.5))
    walls = room(-2, -5, 11, 5) + pocket
    return Layout((9, random.uniform(-1, 1)), start, walls=walls, has_laser=True, time_limit=60.0)


def dead_end_no_map(robot: Robot, random: Generator) -> Layout:
    return replace(dead_end(robot, random), has_map=False)


def obstacles(robot: Robot, random: Generator) -> Layout:
    """Two crates that are not on the map stand in the way."""
    crates = []
    for x in (random.uniform(2.5, 3.5), random.uniform(7, 8)):
        y, depth, half = random.uniform((-0.4, 0.3, 0.2), (0.4, 1.2, 1.0))
        crates.append(box(x, y - half, x + depth, y + half))
    return Layout((11.5, 0), walls=room(-2, -3, 14, 3), unmapped=crates, has_laser=True)


def obstacles_no_map(robot: Robot, random: Generator) -> Layout:
    return replace(obstacles(robot, random), has_map=False)


def blocked_aisle(robot: Robot, random: Generator) -> Layout:
    """The middle one of three aisles is shut by a pallet that is not on the map."""
    half, pallet = robot.radius + random.uniform(0.25, 0.6), random.uniform(4, 9)
    edge = 3 * half + 1
    return Layout(
        (12, 0),
        walls=room(-2, -edge, 14, edge),
        blocks=[box(2, half, 10, half + 1), box(2, -half - 1, 10, -half)],
        unmapped=[box(pallet, 0.15 - half, pallet + 0.8, half - 0.15)],
        has_laser=True,
        time_limit=75.0,
    )


def unreachable(robot: Robot, random: Generator) -> Layout:
    """The goal is in a block, or behind a door that is missing, too narrow or shut."""
    x, y = random.uniform(2, 6), random.uniform(-2, 2)
    start = (random.uniform(-6, -3), random.uniform(-2, 2), random.uniform(-math.pi, math.pi))
    layout = Layout((x, y), start, walls=two_rooms(1.2), has_laser=True, verdict=_gives_up)
    kinds = [
        replace(layout, blocks=[box(x - 0.8, y - 0.8, x + 0.8, y + 0.8)]),
        replace(layout, walls=two_rooms(0.0)),
        replace(layout, walls=two_rooms(width_of(robot) - 0.1)),
        replace(layout, unmapped=[box(0.0, -0.6, 0.1, 0.6)]),
    ]
    return kinds[random.integers(len(kinds))]


def _gives_up(metrics: Metrics) -> str:
    if metrics.wall_contacts:
        return "touched a wall"
    if metrics.arrived or metrics.timed_out:
        return "did not report it"
    return PASSED if metrics.reason else "gave no cause"


def arrival(robot: Robot, random: Generator) -> Layout:
    """A goal 0.5 to 6 m away on any side, mostly with a heading."""
    distance, (yaw, goal_yaw) = random.uniform(0.5, 6), random.uniform(-math.pi, math.pi, 2)
    has_heading = random.random() < 0.75

    def conduct(run: CaseRun) -> str:
        remaining = np.hypot(*(run.places - (distance, 0)).T)
        if remaining[np.argmax(remaining <= ARRIVED) :].max() > OVERSHOT:
            return "overshot"
        needed = abs(yaw) + has_heading * abs(wrap(goal_yaw))
        turned = abs(run.turn_rates[1:]) @ np.diff(run.times)
        return "circled" if turned > needed + SPARE_TURNING else PASSED

    return Layout(
        (distance, 0),
        (0, 0, yaw),
        goal_yaw if has_heading else None,
        time_limit=25.0,
        period=0.05,
        conduct=conduct,
    )


def straight_run(robot: Robot, random: Generator) -> Layout:
    """Alone and facing the goal, on open ground or in the middle of a corridor."""
    length, half = random.uniform(6, 12), random.uniform(1, 2)
    in_corridor = random.random() < 0.5
    return Layout(
        (length, 0),
        walls=room(-2, -half, length + 2, half) if in_corridor else (),
        has_laser=in_corridor,
        period=0.05,
        conduct=lambda run: "wove" if abs(run.turn_rates).max() >= WEAVING else PASSED,
    )
