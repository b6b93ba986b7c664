"""Goals through Nav2's actions, from real action clients."""

import math
import signal

import numpy as np
import pytest
from harness import ActionGoal
from scripted_robot import PERIOD, ScriptedRobot

actions = pytest.importorskip("nav2_msgs.action", reason="nav2_msgs is not installed")

from action_msgs.msg import GoalInfo, GoalStatus, GoalStatusArray  # noqa: E402
from geometry_msgs.msg import Twist  # noqa: E402
from nav_msgs.msg import OccupancyGrid, Path  # noqa: E402
from rclpy.action import ActionClient  # noqa: E402

from social_force_nav.ros import outgoing  # noqa: E402
from social_force_nav.ros.graph import LATCHED  # noqa: E402
from social_force_nav.world.occupancy import FREE, UNKNOWN, OccupancyMap  # noqa: E402


def send(robot, request):
    return ActionGoal(robot, robot.client, request, robot.run_until)


def serve(robot, action, name, parameters=None):
    robot.start_planner(parameters)
    robot.client = ActionClient(robot.node, action, name)
    robot.wait_for(lambda: robot.client.server_is_ready() and robot.says("idle"))
    robot.spin(1.0)
    return robot


@pytest.fixture(scope="module")
def alone(ros):
    with ScriptedRobot() as robot:
        yield serve(robot, actions.NavigateToPose, "navigate_to_pose")


@pytest.fixture(scope="module")
def beside_nav2(ros):
    with ScriptedRobot(command_type=None) as robot:
        robot.commands = robot.listen(Twist, "cmd_vel_nav")
        parameters = {"nav2": True, "give_up_time": 3, "max_path_deviation": 1.0}
        yield serve(robot, actions.FollowPath, "social_planner/follow_path", parameters)


def navigate(robot, ahead):
    goal = robot.goal(robot.pose.x + ahead, robot.pose.y)
    return send(robot, actions.NavigateToPose.Goal(pose=goal))


def follow(robot, places, **request):
    poses = [robot.goal(x, y) for x, y in places]
    path = Path(header=robot.goal(0, 0).header, poses=poses)
    return send(robot, actions.FollowPath.Goal(path=path, **request))


def straight(robot, end):
    return np.linspace(robot.pose[:2], end, 100)


def test_a_goal_succeeds_with_feedback(alone):
    end = alone.pose.x + 3
    errand = navigate(alone, 3)
    assert errand.outcome() == GoalStatus.STATUS_SUCCEEDED
    assert alone.pose.x == pytest.approx(end, abs=0.2)
    distances = [feedback.distance_remaining for feedback in errand.feedback]
    assert max(distances) == pytest.approx(3, abs=0.3)
    assert distances[-1] < 0.3


def test_a_new_goal_preempts_without_a_stop_and_a_cancel_stops(alone):
    first = navigate(alone, 20)
    alone.run_until(lambda: alone.speed > 0.9)
    count = len(alone.commands)
    second = navigate(alone, 25)
    assert first.outcome() == GoalStatus.STATUS_ABORTED
    alone.run(0.5)
    assert min(command.linear.x for command in alone.commands[count:]) > 0.8
    second.handle.cancel_goal_async()
    assert second.outcome() == GoalStatus.STATUS_CANCELED
    alone.run_until(lambda: alone.twist == (0, 0), 1.0)


def test_a_goal_that_is_cancelled_during_a_freeze_gets_only_zeros(alone):
    errand = navigate(alone, 20)
    alone.run_until(lambda: alone.speed > 0.6)
    alone.freeze_planner()
    errand.handle.cancel_goal_async()
    alone.planner.send_signal(signal.SIGCONT)
    assert errand.outcome() == GoalStatus.STATUS_CANCELED
    alone.wait_for(lambda: alone.says("idle: the goal was cancelled"))
    assert len(alone.commands) > 1
    assert all(command == Twist() for command in alone.commands)


def test_a_bad_goal_is_aborted(alone):
    assert navigate(alone, math.nan).outcome() == GoalStatus.STATUS_ABORTED


def test_it_waits_at_each_pose_of_a_route_and_faces_its_way(keep):
    robot = keep(ScriptedRobot())
    serve(robot, actions.NavigateThroughPoses, "navigate_through_poses", {"stop_wait": 1.5})
    stops, request = [(2, 0, 1.0), (2, 2, 3.0), (0, 0, 0.0)], actions.NavigateThroughPoses.Goal()
    getattr(request.poses, "goals", request.poses).extend(robot.goal(*stop) for stop in stops)
    errand = send(robot, request)
    assert errand.outcome() == GoalStatus.STATUS_SUCCEEDED
    track = np.array(robot.track)
    for stop in stops[:2]:
        assert PERIOD * (abs(track - (*stop, 0, 0)) < 0.2).all(axis=1).sum() >= 1.5
    remaining = [feedback.number_of_poses_remaining for feedback in errand.feedback]
    assert list(dict.fromkeys(remaining)) == [3, 2, 1]


def test_shutting_down_answers_the_client(alone):
    errand = navigate(alone, 20)
    alone.run_until(lambda: alone.speed > 0.4)
    alone.planner.send_signal(signal.SIGINT)
    assert alone.planner.wait() == 0
    assert errand.outcome() == GoalStatus.STATUS_ABORTED


def test_beside_nav2_it_takes_no_other_goals(beside_nav2):
    assert not beside_nav2.goals.get_subscription_count()
    services = [name for name, _ in beside_nav2.node.get_service_names_and_types()]
    assert not any(f"{beside_nav2.namespace}/navigate_to_pose" in name for name in services)


def test_it_keeps_to_the_path_where_a_short_cut_is_free(beside_nav2):
    robot, (x, y, _) = beside_nav2, beside_nav2.pose
    corner, end = (x + 5, y), (x + 5, y + 5)
    places = np.vstack([straight(robot, corner), np.linspace(corner, end, 100)])
    robot.track.clear()
    assert follow(robot, places).outcome() == GoalStatus.STATUS_SUCCEEDED
    track = np.array(robot.track)[:, None, :2]
    assert np.linalg.norm(track - places, axis=2).min(axis=1).max() <= 1.0


@pytest.mark.parametrize(("controller", "bends"), [("", False), ("FollowClosely", True)])
def test_a_bend_in_the_path_is_driven_only_on_request(beside_nav2, controller, bends):
    robot, (x, y, _) = beside_nav2, beside_nav2.pose
    along = np.linspace(0, 5, 100)
    places = np.column_stack([x + along, y + 0.7 * np.sin(along * math.pi / 5) ** 2])
    robot.track.clear()
    assert follow(robot, places, controller_id=controller).outcome() == GoalStatus.STATUS_SUCCEEDED
    assert (np.array(robot.track)[:, 1].max() - y > 0.4) == bends


@pytest.mark.parametrize(("seconds", "turns_off"), [(2, False), (7, True)])
def test_another_aisle_is_taken_only_if_nav2_insists(beside_nav2, seconds, turns_off):
    robot, (x, y, _) = beside_nav2, beside_nav2.pose
    end = x + 14, y
    follow(robot, straight(robot, end))
    for _ in range(seconds):
        robot.run(1.0)
        corners = np.array([robot.pose[:2], (robot.pose.x + 1, y + 5), (end[0], y + 5), end])
        errand = follow(robot, np.vstack(np.linspace(corners[:-1], corners[1:], 30, axis=1)))
    robot.run(1.0)
    assert (robot.pose.y - y > 1) == turns_off
    errand.handle.cancel_goal_async()
    robot.run_until(lambda: robot.twist == (0, 0))


def test_to_cancel_a_path_that_has_just_been_replaced_stops_the_robot(beside_nav2):
    robot, (x, y, _) = beside_nav2, beside_nav2.pose
    first = follow(robot, straight(robot, (x + 9, y)))
    robot.run_until(lambda: robot.speed > 0.5)
    second = follow(robot, straight(robot, (x + 9, y)))
    robot.run(0.1)
    robot.wait_until(first.handle.cancel_goal_async().done)
    assert first.outcome() == GoalStatus.STATUS_CANCELED
    assert second.outcome() == GoalStatus.STATUS_ABORTED
    robot.run_until(lambda: robot.twist == (0, 0), 1.0)


def test_a_path_ends_with_the_goal_of_nav2_that_it_was_planned_for(beside_nav2):
    robot, (x, y, _) = beside_nav2, beside_nav2.pose
    statuses = robot.node.create_publisher(
        GoalStatusArray, "navigate_to_pose/_action/status", LATCHED
    )
    goal = GoalStatus(goal_info=GoalInfo(stamp=outgoing.stamp(robot.time - 1)))
    goal.status = GoalStatus.STATUS_ABORTED
    stale = follow(robot, straight(robot, (x + 60, y)))
    robot.run_until(lambda: robot.speed > 0.5)
    statuses.publish(GoalStatusArray(status_list=[goal]))
    robot.wait_for(lambda: robot.says("Nav2's goal has ended"))
    assert stale.outcome() == GoalStatus.STATUS_ABORTED
    robot.run_until(lambda: robot.twist == (0, 0), 1.0)
    fresh = follow(robot, straight(robot, (robot.pose.x + 1, y)))
    assert fresh.outcome() == GoalStatus.STATUS_SUCCEEDED


def test_replanning_keeps_the_speed(beside_nav2):
    robot, (x, y, _) = beside_nav2, beside_nav2.pose
    for second in range(5):
        if second == 2:
            first = len(robot.commands)
        errand = follow(robot, straight(robot, (x + 8, y)))
        robot.run(1.0)
    assert min(command.linear.x for command in robot.commands[first:]) > 0.8
    assert errand.outcome() == GoalStatus.STATUS_SUCCEEDED


def test_a_blocked_path_aborts_however_often_it_is_sent(beside_nav2):
    robot, (x, y, _) = beside_nav2, beside_nav2.pose
    robot.posts = [(x + 3, y + offset, 0.3) for offset in np.arange(-3, 3.1, 0.5)]
    for _ in range(40):
        errand = follow(robot, straight(robot, (x + 12, y)))
        robot.run(1.0)
        if robot.says("gave up"):
            break
    assert errand.outcome() == GoalStatus.STATUS_ABORTED
    assert getattr(errand.result, "error_code", 105) == 105
    assert min(robot.gap_to(*post) for post in robot.posts) > 0


def test_an_empty_path_is_invalid(beside_nav2):
    errand = follow(beside_nav2, [])
    assert errand.outcome() == GoalStatus.STATUS_ABORTED
    assert getattr(errand.result, "error_code", 103) == 103


def test_a_keepout_server_without_a_mask_does_not_hold_it(beside_nav2):
    robot, (x, y, _) = beside_nav2, beside_nav2.pose
    robot.node.create_publisher(OccupancyGrid, "keepout_filter_mask", LATCHED)
    robot.spin(0.6)
    assert follow(robot, straight(robot, (x - 1, y))).outcome() == GoalStatus.STATUS_SUCCEEDED


def test_a_path_into_unexplored_space_is_driven_by_the_laser(beside_nav2):
    robot, (x, y, _) = beside_nav2, beside_nav2.pose
    cells = np.full((80, 120), UNKNOWN, np.int8)
    cells[:, 90:] = FREE  # from 1 m to the west of the robot
    corner = robot.goal(x - 10, y - 4).pose.position
    occupancy = OccupancyMap(cells, 0.1, (corner.x, corner.y, robot.odom_in_map.yaw))
    grid = outgoing.grid(outgoing.header("map", 0), occupancy)
    robot.posts.append(post := (x - 3, y, 0.2))
    robot.node.create_publisher(OccupancyGrid, "map", LATCHED).publish(grid)
    robot.spin(0.6)
    robot.track.clear()
    assert follow(robot, straight(robot, (x - 5, y))).outcome() == GoalStatus.STATUS_SUCCEEDED
    assert robot.gap_to(*post) > 0
