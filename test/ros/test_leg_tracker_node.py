import math

import numpy as np
import pytest
from scripted_robot import PARAMETERS, ScriptedRobot

# isort: split
from nav_msgs.msg import OccupancyGrid
from sensor_msgs.msg import PointCloud2

from social_force_nav.formats.people_messages import CLOUD, people_from
from social_force_nav.ros import outgoing
from social_force_nav.ros.graph import LATCHED
from social_force_nav.world.occupancy import OccupancyMap


@pytest.fixture(scope="module")
def robot(ros):
    with ScriptedRobot() as robot:
        robot.spoil["people"] = None
        robot.clouds = robot.listen(PointCloud2, "people")
        # The planner's parameters may stand in the same block.
        robot.start("leg_tracker", PARAMETERS | {"robot.radius": 0.3})
        robot.wait_for(lambda: robot.clouds)
        yield robot


def legs_at(x, y):
    return [(x, y - 0.12, 0.06), (x, y + 0.12, 0.06)]


def positions(robot):
    return people_from(robot.clouds[-1], CLOUD).positions


def sees(robot, place):
    return any(math.dist(position, place) < 0.2 for position in positions(robot))


def test_a_turning_robot_finds_those_who_stand_before_and_behind_it(robot):
    robot.twist = 0.0, 0.3
    robot.posts = legs_at(1.5, 0.3) + legs_at(-1.5, -0.4)
    robot.run_until(lambda: sees(robot, (1.5, 0.3)) and sees(robot, (-1.5, -0.4)))
    assert robot.clouds[-1].header.frame_id == "odom"
    robot.twist = 0.0, 0.0


def test_legs_that_the_map_has_are_furniture(robot):
    robot.posts = []
    robot.run_until(lambda: not len(positions(robot)))
    cells = np.zeros((200, 200), np.int8)
    table = robot.goal(2.0, -1.0).pose.position
    row, column = round((table.y + 5) / 0.05), round((table.x + 5) / 0.05)
    cells[row - 4 : row + 4, column - 4 : column + 4] = 100
    grid = outgoing.grid(outgoing.header("map", 0), OccupancyMap(cells, 0.05, (-5, -5, 0)))
    publisher = robot.node.create_publisher(OccupancyGrid, "map", LATCHED)
    publisher.publish(grid)
    robot.wait_for(lambda: robot.says("the map: in use"))
    robot.posts = legs_at(2.0, -1.0) + legs_at(2.0, 1.0)
    robot.run_until(lambda: sees(robot, (2.0, 1.0)))
    robot.run(1.0)
    assert not sees(robot, (2.0, -1.0))


def test_scans_that_cannot_be_placed_give_silence_rather_than_nobody(robot):
    robot.spoil["tf"] = None
    robot.wait_for(lambda: robot.says("no tf from 'front' to 'odom'"))
    robot.run(0.5)
    count = len(robot.clouds)
    robot.run(0.5)
    assert len(robot.clouds) == count
    del robot.spoil["tf"]
    robot.wait_for(lambda: len(robot.clouds) > count)


@pytest.mark.parametrize(
    ("parameters", "odometry_frame", "frame"),
    [
        ({}, "amr/odom", "amr/odom"),
        ({"odom_frame": "amr/odom"}, "wheels", "amr/odom"),
        ({}, None, "odom"),
    ],
    ids=["the odometry's", "the parameter's", "no odometry"],
)
def test_the_frame_that_people_are_published_in(keep, parameters, odometry_frame, frame):
    robot = keep(ScriptedRobot())
    robot.spoil = {
        "people": None,
        "localisation": None,
        "tf": lambda message: setattr(message.transforms[0].header, "frame_id", frame),
        "odom": odometry_frame
        and (lambda message: setattr(message.header, "frame_id", odometry_frame)),
    }
    clouds = robot.listen(PointCloud2, "people")
    robot.start("leg_tracker", PARAMETERS | parameters)
    robot.wait_for(lambda: len(clouds) > 10)
    assert {cloud.header.frame_id for cloud in clouds} == {frame}
