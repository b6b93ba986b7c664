"""Each fault ends in a controlled stop or a dropped message, is named, and is got over."""

import math
import sys
from array import array
from functools import reduce

import numpy as np
import pytest
from scripted_robot import DECELERATION, ScriptedRobot, assert_smooth

# isort: split
from geometry_msgs.msg import Quaternion
from nav_msgs.msg import OccupancyGrid

from social_force_nav import People
from social_force_nav.ros import outgoing
from social_force_nav.ros.graph import LATCHED
from social_force_nav.world.occupancy import OccupancyMap

ZERO_QUATERNION = Quaternion(w=0.0)
# The longest time-out, then braking from the top speed, and a few cycles of transport.
STOP_TIME = 1.0 + 1.0 / DECELERATION + 0.3
FAILING_PLANNER = """
import pathlib, sys
from social_force_nav.planning.planner import Planner
from social_force_nav.ros.main import social_planner

def step(*args, _step=Planner.step, **kwargs):
    return 1 / 0 if pathlib.Path(sys.argv[1]).exists() else _step(*args, **kwargs)

Planner.step = step
sys.exit(social_planner())
"""


def put(path, value):
    *parents, name = path.split(".")
    return lambda message: setattr(reduce(getattr, parents, message), name, value)


def in_tf(change):
    return lambda message: change(message.transforms[0])


def postdate(message):
    message.header.stamp.sec += 60


def lead(message):
    message.header.stamp.sec += 2


def blind(scan):
    scan.ranges = array("f", [math.nan] * len(scan.ranges))


def scatter(cloud):
    someone = People([(50, 50)])
    someone.positions[0] = math.nan, math.inf
    cloud.data, cloud.width = outgoing.cloud(cloud.header, someone).data, 1


FAULTS = {
    "no odometry": ("odom", None, "odom"),
    "no people": ("people", None, "people"),
    "one dead laser of two": ("rear", None, "/rear"),
    "no tf from the base": ("tf", None, "tf from"),
    "no tf from localisation": ("localisation", None, "tf from 'odom' to 'map'"),
    "all-NaN scan": ("front", blind, "/front"),
    "NaN angles": ("front", put("angle_increment", math.nan), "angle_increment is nan"),
    "NaN twist": ("odom", put("twist.twist.linear.x", math.nan), "twist[0] is nan"),
    "infinite pose": ("odom", put("pose.pose.position.x", math.inf), "is inf"),
    "NaN person": ("people", scatter, "positions[0] is nan"),
    "zero quaternion": ("odom", put("pose.pose.orientation", ZERO_QUATERNION), "quaternion"),
    "zero quaternion in tf": ("tf", in_tf(put("transform.rotation", ZERO_QUATERNION)), "tf from"),
    "unknown laser frame": ("front", put("header.frame_id", "nowhere"), "nowhere"),
    "unknown people frame": ("people", put("header.frame_id", "nowhere"), "nowhere"),
    "empty laser frame": ("front", put("header.frame_id", ""), "frame is empty"),
    "empty odometry frame": ("odom", put("header.frame_id", ""), "its frame is ''"),
    "future scan": ("front", postdate, "in the future"),
    "future odometry": ("odom", postdate, "in the future"),
    "future people": ("people", postdate, "in the future"),
    "future tf": ("tf", in_tf(postdate), "tf from"),
    "tf two seconds ahead": ("tf", in_tf(lead), "synchronise the clocks"),
    "scan without beams": ("front", put("ranges", array("f")), "no beams"),
}


@pytest.fixture(scope="module")
def trigger(tmp_path_factory):
    return tmp_path_factory.mktemp("planner") / "fail"


@pytest.fixture(scope="module")
def started(ros, trigger):
    with ScriptedRobot() as robot:
        yield robot.start_planner(command=[sys.executable, "-c", FAILING_PLANNER, trigger])


@pytest.fixture
def robot(started):
    started.spoil.clear()
    # A laser can be found blind only where there is something near to see.
    x, y, _ = started.pose
    started.pillars = [(x + 2 * n, y + side, 0.9) for n in range(-2, 9) for side in (-3.5, 3.5)]
    started.cruise()
    return started


def assert_stops_and_says(robot, cause, start_fault):
    logged, first = len(robot.planner.output), len(robot.commands) - 1
    start_fault()
    robot.run_until(lambda: robot.twist == (0, 0), STOP_TIME)
    robot.run(1.0)
    assert robot.twist == (0, 0)
    assert_smooth(robot.commands[first:])
    robot.wait_until(lambda: robot.says(cause) and robot.says("_input: "))
    lines = robot.planner.output[logged:].splitlines()
    ours = [line for line in lines if "social_planner]" in line]
    assert len(ours) == 1
    assert cause in ours[0]


@pytest.mark.parametrize("fault", FAULTS)
def test_bad_input_stops_the_robot_until_it_recovers(robot, fault):
    stream, change, cause = FAULTS[fault]
    assert_stops_and_says(robot, cause, lambda: robot.spoil.update({stream: change}))
    robot.spoil.clear()
    robot.run_until(lambda: robot.speed > 0.4, 3.0)


def test_an_exception_in_the_planner_stops_the_robot_until_it_recovers(robot, trigger):
    assert_stops_and_says(robot, "ZeroDivisionError", trigger.touch)
    trigger.unlink()
    robot.run_until(lambda: robot.speed > 0.4, 3.0)


def test_a_clock_that_jumps_back_is_named_and_got_over(robot):
    logged, first = len(robot.planner.output), len(robot.commands) - 1
    robot.rewind(300)
    robot.run(4.0)
    assert "clock" in robot.planner.output[logged:]
    assert_smooth(robot.commands[first:])
    assert robot.speed > 0.4


def test_messages_without_stamps_do_not_hide_that_tf_has_stopped(robot):
    unstamp = put("header.stamp", outgoing.stamp(0))
    robot.spoil.update(dict.fromkeys(("odom", "front", "rear", "people"), unstamp))
    robot.run(1.5)
    assert robot.speed > 0.4
    assert_stops_and_says(robot, "tf from 'base_link'", lambda: robot.spoil.update(tf=None))


def test_one_bad_message_is_dropped_without_a_stop(robot):
    logged = len(robot.planner.output)
    robot.spoil["odom"] = put("twist.twist.angular.z", math.inf)
    robot.step()
    robot.spoil.clear()
    robot.run(1.0)
    assert min(command.linear.x for command in robot.commands[-20:]) > 0.4
    assert robot.planner.output[logged:].count("dropped a message: twist[1] is inf") == 1


@pytest.mark.parametrize("turn_rate", [125.0, -125.0])
def test_a_turn_rate_that_spikes_as_the_yaw_wraps_is_no_fault(robot, turn_rate):
    logged = len(robot.planner.output)
    robot.spoil["odom"] = put("twist.twist.angular.z", turn_rate)
    robot.step()
    robot.spoil.clear()
    robot.run(1.0)
    assert min(command.linear.x for command in robot.commands[-21:]) > 0.4
    assert max(abs(command.angular.z) for command in robot.commands[-21:]) < 0.3
    assert "WARN" not in robot.planner.output[logged:]


def test_localisation_may_date_its_transform_ahead(robot):
    robot.spoil["localisation"] = in_tf(lead)
    robot.run(2.0)
    assert min(command.linear.x for command in robot.commands[-30:]) > 0.4
    robot.spoil.clear()
    robot.run(2.0)


def test_nobody_seen_needs_no_frame(robot):
    robot.spoil["people"] = put("header.frame_id", "")
    robot.run(2.0)
    assert robot.speed > 0.4


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (put("pose.position.x", math.nan), "is nan"),
        (put("pose.orientation", ZERO_QUATERNION), "quaternion"),
        (put("header.frame_id", ""), "frame is empty"),
        (put("header.frame_id", "nowhere"), "nowhere"),
    ],
)
def test_a_bad_goal_is_dropped_and_the_last_one_kept(robot, change, cause):
    goal = robot.goal(robot.pose.x - 5, robot.pose.y)
    change(goal)
    robot.goals.publish(goal)
    robot.run_until(lambda: robot.says("the goal: dropped") and robot.says(cause), 3.0)
    assert robot.speed > 0.4
    assert abs(robot.pose.yaw) < 0.3


def test_a_fault_is_named_before_there_is_a_goal(keep):
    robot = keep(ScriptedRobot())
    robot.spoil["front"] = put("header.frame_id", "")
    robot.start_planner()
    robot.wait_for(lambda: robot.says("idle") and robot.says("/front: dropped a message"))
    robot.spoil.clear()
    robot.wait_for(lambda: robot.says("/front: in order again"))


def test_a_map_that_cannot_be_used_is_named_once_and_got_over(keep):
    robot = keep(ScriptedRobot()).start_planner()
    publisher = robot.node.create_publisher(OccupancyGrid, "map", LATCHED)
    for cell, words in [(100, "bad_input: the map cannot be used"), (0, "idle")]:
        floor = OccupancyMap(np.full((20, 20), cell, np.int8), 1.0, (-10, -10, 0))
        publisher.publish(outgoing.grid(outgoing.header("map", 0), floor))
        robot.wait_for(lambda words=words: robot.says(words))
    (line,) = (line for line in robot.planner.output.splitlines() if "cannot be used" in line)
    assert "no free cell" in line


def test_a_source_that_never_starts_is_waited_for(keep):
    robot = keep(ScriptedRobot())
    robot.spoil["rear"] = None
    robot.start_planner()
    robot.wait_for(lambda: robot.goals.get_subscription_count() and not robot.says("starting"))
    robot.wait_for(lambda: robot.goals.publish(robot.goal(5, 0)) or robot.says("/rear"))
    robot.run(1.0)
    assert robot.pose == (0, 0, 0)
    robot.spoil.clear()
    robot.wait_for(lambda: robot.speed > 0.4)
