"""What must not make the robot careless, in a closed loop with people who ignore it."""

import math

import numpy as np
import pytest

from social_force_nav import People, Planner, Robot

NOBODY = People([])


def cruising(drive, **options):
    planner = Planner(Robot(), **options)
    planner.set_goal((50, 0))
    run = drive(planner)
    run.run(2, people=NOBODY)
    return run


def walker(run, *, to, velocity, after):
    """Someone who will be `to` metres ahead of where the robot is now, after so many seconds."""
    place, then = np.add(run.base.pose[:2], (to, 0)), run.time + after

    def people(now):
        position = place + np.multiply(velocity, now.time - then)
        return People([position], velocities=velocity, radii=0.25)

    return people


def gap(run, people):
    return math.dist(run.base.pose[:2], people(run).positions[0]) - 0.55


@pytest.mark.parametrize("bearing", [2.0, 2.6, 3.1, 3.7, 4.3])
def test_a_false_track_on_the_robot_does_not_teach_it_that_people_make_way(drive, bearing):
    run = cruising(drive)
    run.run(2, people=lambda now: People([now.base.pose[:2]], velocities=(0, 0)))
    run.run(2, people=NOBODY)
    velocity = 1.3 * math.cos(bearing), 1.3 * math.sin(bearing)
    people = walker(run, to=2.4, velocity=velocity, after=3)
    for _ in range(100):
        run.run(run.period, people=people)
        assert gap(run, people) > 0.3


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 58, 144])
def test_the_reactive_mode_brakes_rather_than_dodge_into_someone(drive, seed):
    run, random = cruising(drive, mode="reactive"), np.random.default_rng(seed)
    bearings, meetings = random.uniform(-math.pi, math.pi, 5), random.uniform(1.3, 3, 5)
    velocities = 1.2 * np.column_stack([np.cos(bearings), np.sin(bearings)])
    places = np.column_stack([run.base.pose.x + 0.9 * meetings, random.uniform(-0.6, 0.6, 5)])
    meetings += run.time

    def people(now):
        positions = places + velocities * (now.time - meetings)[:, None]
        return People(positions, velocities=velocities, radii=0.25)

    for _ in range(75):
        run.run(run.period, people=people)
        x, y, yaw = run.base.pose
        offsets = (people(run).positions - (x, y)) @ (1, 1j) * np.exp(-1j * yaw)
        closing = run.base.twist.linear * offsets.real / abs(offsets)
        assert (closing[abs(offsets) < 0.55] < 0.1).all()
        if (abs(offsets) < 0.55).any():
            break
