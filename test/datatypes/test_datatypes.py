import numpy as np
import pytest

from social_force_nav import People, Robot, Scan, World
from social_force_nav.core.footprint import measure_wall_gap
from social_force_nav.core.geometry import Pose

CART = [(0.6, 0.35), (-0.6, 0.35), (-0.6, -0.35), (0.6, -0.35)]


def test_only_positions_are_required_of_people():
    people = People([(1, 2), (3, 4)], radii=0.3)
    assert np.isnan(people.velocities).all()
    assert people.ids.tolist() == [-1, -1]
    assert people[1:].radii.tolist() == [0.3]
    assert len(People([], velocities=[], ids=[])) == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"positions": [(0, 0), (np.nan, 0)]}, r"positions\[1\] is nan"),
        ({"positions": [(0, 0, 0)]}, r"must have \(n, 2\)"),
        ({"positions": [(0, 0)], "velocities": [(np.inf, 0)]}, r"velocities\[0\] is inf"),
        ({"positions": [(0, 0)], "radii": [0.2, 0.3]}, "there are 1 people"),
        ({"positions": [(0, 0)], "radii": -1}, "0 or more"),
        ({"positions": [(0, 0)], "ids": [0.5]}, "whole number"),
        ({"positions": [(0, 0)], "stamp": np.nan}, "stamp is nan"),
    ],
)
def test_bad_people_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        People(**arguments)


def test_only_measured_beams_become_points():
    ranges = [2, np.inf, -np.inf, np.nan, 0, 10, 11, 3]
    scan = Scan(ranges, 0, -np.pi / 7, 0.1, 10, sensor_pose=(1, 1, np.pi / 2))
    assert scan.points() == pytest.approx(np.array([(1, 3), (1, -2)]))


def test_deceleration_defaults_to_the_acceleration():
    assert Robot(max_acceleration=0.5).max_deceleration == 0.5


def test_a_footprint_replaces_the_radius():
    robot = Robot(footprint=np.array(CART))
    assert robot.radius == pytest.approx(np.hypot(0.6, 0.35))
    assert Robot(**robot.model_dump()) == robot
    with pytest.raises(ValueError, match="not both"):
        Robot(footprint=CART, radius=0.3)
    with pytest.raises(ValueError, match="enclose"):
        Robot(footprint=np.add(CART, 2))


@pytest.mark.parametrize(("yaw", "gap"), [(0.0, 0.15), (np.pi / 2, 0.0)])
def test_the_gap_to_a_wall_follows_the_footprint(yaw, gap):
    tree = World(walls=[((-5, 0.5), (5, 0.5))]).tree
    body = Robot(footprint=CART).body
    assert measure_wall_gap(body, Pose(0.0, 0.0, yaw), tree, 9.0) == pytest.approx(gap)
