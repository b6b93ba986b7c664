import math

import numpy as np
import pytest

from social_force_nav import People, Planner, Robot, Scan, World
from social_force_nav.core.geometry import Pose
from social_force_nav.core.unicycle import Twist
from social_force_nav.planning.footprint import Outline
from social_force_nav.planning.odometry import Odometry
from social_force_nav.planning.safety import Hazards, SafetyCheck
from social_force_nav.planning.scans import read_scan, views_of

CART = Robot(footprint=[(0.6, 0.35), (-0.6, 0.35), (-0.6, -0.35), (0.6, -0.35)])
HERE = Pose(0.0, 0.0, 0.0)


def objection(twist, *, robot=None, points=(), walls=(), person=None, scan=None, latency=0.0):
    """To holding this twist for another 0.05 s, with a margin of 0.03 m."""
    robot, twist = robot or Robot(max_reverse_speed=0.5), Twist(*map(float, twist))
    outline = Outline(robot)
    place, velocity = person or ([], [])
    hazards = Hazards(
        World(walls=walls),
        np.array(points, float).reshape(-1, 2),
        People(place, velocities=velocity, radii=0.25, stamp=0.0),
        views_of([] if scan is None else [read_scan(scan, HERE, outline, False)]),
    )
    start = Odometry(latency, HERE, twist)
    return SafetyCheck(outline, 0.05).allow(twist, start, robot.limits, hazards, 0.03)[1]


def fan(ranges, half_angle=math.pi):
    return Scan(ranges, -half_angle, 2 * half_angle / len(ranges), 0.05, 10)


# From 1 m/s: 0.05 m in the period, 0.25 m of braking, the radius and the margin make 0.63 m.
@pytest.mark.parametrize(("distance", "objects"), [(0.62, True), (0.64, False)])
def test_points_and_walls_count_within_braking_distance(distance, objects):
    assert bool(objection((1, 0), points=[(distance, 0)])) == objects
    assert bool(objection((1, 0), walls=[((distance, -1), (distance, 1))])) == objects


def test_a_robot_that_is_too_close_may_turn_and_leave_but_not_approach():
    assert not objection((0, 1), points=[(0.31, 0)])
    assert not objection((0.5, 0), points=[(-0.31, 0)])
    assert objection((0.05, 0), points=[(0.31, 0)])


def test_a_cart_may_not_swing_its_corner_into_a_wall():
    beside = [((-2, 0.45), (2, 0.45))]
    assert not objection((1, 0), robot=CART, walls=beside)
    assert objection((0, 1), robot=CART, walls=beside)


def test_a_cart_may_not_swing_into_someone_who_walks_beside_it():
    assert "someone" in objection((0.3, -2), robot=CART, person=((0.2, -0.8), (0.9, 0)))


def test_someone_sliding_round_a_corner_of_the_cart_may_have_stopped_there():
    at_the_corner = (0.68, 0.6), (-1.2, 0.1)
    assert "someone" in objection((0.2, 0), robot=CART, person=at_the_corner, latency=0.1)


def test_it_stops_for_someone_ahead_but_not_for_someone_whom_it_is_leaving():
    assert "someone" in objection((1, 0), person=((0.9, 0), (0, 0)))
    assert "someone" in objection((1, 0), person=((1.3, 0), (-1, 0)))
    assert "someone" in objection((0.98, -0.1), person=((0.8, -0.3), (-0.3, 1.35)))
    assert not objection((1, 0), person=((-0.1, -1.0), (0, 1)))


def test_it_follows_at_a_distance_that_allows_for_a_sudden_stop():
    assert "someone" in objection((1, 0), person=((0.72, 0), (1, 0)))
    assert not objection((1, 0), person=((0.8, 0), (1, 0)))


def test_beams_that_say_nothing_are_not_free_space_unless_they_are_few():
    ranges = np.full(360, np.inf)
    ranges[179:182] = np.nan
    assert not objection((1, 0), scan=fan(ranges))
    ranges[160:200] = np.nan
    assert "does not show" in objection((1, 0), scan=fan(ranges))


def test_it_reverses_only_where_a_laser_looks():
    assert not objection((-0.3, 0), scan=fan(np.full(360, np.inf)))
    assert "no laser looks" in objection((-0.3, 0), scan=fan(np.full(180, np.inf), math.pi / 2))
    assert not objection((1, 0.5), scan=fan(np.full(180, np.inf), math.pi / 2))


def test_returns_from_its_own_body_do_not_stop_it():
    ranges = np.full(360, np.inf)
    ranges[40:60] = ranges[205:208] = 0.2
    assert not objection((1, 0), scan=fan(ranges))


def test_a_return_too_close_to_measure_is_an_obstacle(drive):
    ranges = np.full(180, np.inf)
    ranges[80:100] = -np.inf
    run = drive(Planner(Robot(), mode="reactive"))
    run.planner.set_goal((5, 0))
    run.run(0.2, scans=Scan(ranges, -math.pi / 2, math.pi / 180, 0.05, 10, sensor_pose=(0.3, 0, 0)))
    assert run.base.pose.x < 0.001


@pytest.mark.parametrize("mode", ["predictive", "reactive"])
def test_it_never_outruns_a_short_sighted_laser(drive, mode):
    barrier = World(walls=[((6, -20), (6, 20))])
    run = drive(Planner(Robot(max_speed=2, max_acceleration=0.5), mode=mode))
    run.planner.set_goal((9, 0))
    run.run(10, scans=lambda run: run.scan(barrier, range=1.5))
    assert 0.8 < run.twists[abs(run.twists[:, 1]) < 0.05, 0].max() < math.sqrt(2 * 0.5 * 1.2)
    assert barrier.clearance(run.places).min() > 0.3
