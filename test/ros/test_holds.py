"""A pause, or the base's own stop, holds the robot and keeps its goal."""

import pytest
from harness import ActionGoal
from scripted_robot import ScriptedRobot, assert_smooth

# isort: split
from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from std_msgs.msg import Bool
from std_srvs.srv import SetBool

from social_force_nav.ros.graph import LATCHED, NEWEST, RELIABLE

STOP_WAIT = 1.0  # s
PARAMETERS = {"base_stop_topic": "bumper", "give_up_time": 1, "stop_wait": STOP_WAIT}
PAUSED, STOPPED = "paused by /", "the base reports a stop on /"


@pytest.fixture(scope="module")
def robot(ros):
    with ScriptedRobot() as robot:
        yield robot.start_planner(PARAMETERS)


def pause(robot, is_on):
    answer = robot.call(SetBool, "social_planner/pause", data=is_on)
    assert answer.success
    return answer.message


def bumper(robot, quality=RELIABLE):
    publisher = robot.node.create_publisher(Bool, "bumper", quality)
    robot.wait_for(publisher.get_subscription_count)
    return publisher


def report(robot, publisher, is_on):
    robot.wait_for(lambda: publisher.publish(Bool(data=is_on)) or robot.says(STOPPED) == is_on)


def assert_stands(robot, seconds=2.0):
    robot.run_until(lambda: robot.twist == (0, 0), 1.0)
    pose = robot.pose
    robot.run(seconds)
    assert robot.pose == pose


def test_it_goes_on_only_when_both_are_clear(robot):
    publisher = bumper(robot, NEWEST)
    robot.cruise()
    first = len(robot.commands) - 1
    assert PAUSED in pause(robot, True)
    assert_stands(robot)
    assert_smooth(robot.commands[first:])
    assert robot.says(f"waiting: {PAUSED}")
    report(robot, publisher, True)
    assert STOPPED in pause(robot, False)
    assert_stands(robot)
    assert robot.says(f"waiting: {STOPPED}")
    assert not robot.says(PAUSED)
    report(robot, publisher, False)
    robot.run_until(lambda: robot.speed > 0.4, 3.0)
    robot.node.destroy_publisher(publisher)


def test_a_stop_outlasts_its_publisher(robot):
    robot.cruise()
    report(robot, publisher := bumper(robot), True)
    robot.node.destroy_publisher(publisher)
    robot.wait_for(lambda: robot.says("its last word holds the robot"))
    assert_stands(robot)
    report(robot, bumper(robot), False)
    robot.run_until(lambda: robot.speed > 0.4, 3.0)


def test_an_action_stays_open_and_the_wait_at_its_stop_is_held_too(robot):
    route = pytest.importorskip("nav2_msgs.action", reason="no nav2_msgs").NavigateThroughPoses
    client, request = ActionClient(robot.node, route, "navigate_through_poses"), route.Goal()
    robot.wait_for(client.server_is_ready)
    stops = [robot.goal(robot.pose.x + ahead, robot.pose.y) for ahead in (2, 3)]
    getattr(request.poses, "goals", request.poses).extend(stops)
    errand = ActionGoal(robot, client, request, robot.run_until)
    robot.run_until(lambda: robot.says("arrived"))
    pause(robot, True)
    assert_stands(robot, 3 * STOP_WAIT)
    pause(robot, False)
    assert_stands(robot, STOP_WAIT / 2)
    assert errand.feedback[-1].number_of_poses_remaining == 2
    assert errand.outcome() == GoalStatus.STATUS_SUCCEEDED


def test_a_goal_waits_for_its_frame_for_as_long_as_the_pause_lasts(robot):
    robot.cruise()
    pause(robot, True)
    goal = robot.goal(robot.pose.x + 5, robot.pose.y)
    goal.header.frame_id = "nowhere"
    robot.goals.publish(goal)
    robot.run(3.0)
    assert not robot.says("the goal: dropped")
    pause(robot, False)
    robot.run_until(lambda: robot.says("the goal: dropped"), 2.0)


def test_what_came_before_the_planner_had_loaded_holds_it(keep):
    robot = keep(ScriptedRobot())
    latched = robot.node.create_publisher(Bool, "bumper", LATCHED)
    latched.publish(Bool(data=True))
    # The planner is not taken up until the clock runs.
    pause(robot.start_planner(PARAMETERS), True)
    robot.wait_until(lambda: robot.says("starting"))
    robot.wait_for(lambda: robot.goals.publish(robot.goal(5, 0)) or robot.commands)
    robot.wait_for(lambda: robot.says(f"waiting: {PAUSED}") and robot.says(STOPPED))
    latched.publish(Bool(data=False))
    assert_stands(robot)
    assert robot.pose == (0, 0, 0)
    pause(robot, False)
    robot.run_until(lambda: robot.speed > 0.4, 3.0)
