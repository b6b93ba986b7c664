"""However the planner is ended or suspended, a base without a time-out is left at rest."""

import os
import signal

import pytest
from scripted_robot import DECELERATION, ScriptedRobot, assert_smooth

# isort: split
from geometry_msgs.msg import Twist

ROBOT = f"""
/**:
  ros__parameters:
    scan_topics: [front, rear]
    robot: {{radius: 0.3, max_deceleration: {DECELERATION}}}
"""


@pytest.fixture
def terminal(keep):
    """A process's end of a terminal, and the function that closes its window."""
    window, line = (keep(open(end, "rb", 0)) for end in os.openpty())  # noqa: SIM115
    return line, window.close


@pytest.fixture
def robot(keep):
    return keep(ScriptedRobot(shares=("/clock", "/diagnostics")))


@pytest.fixture
def launch(keep, robot, tmp_path):
    (params := tmp_path / "robot.yaml").write_text(ROBOT)
    return lambda **more: keep(robot.launch(params, "leg_tracker:=false", **more))


def assert_brakes(robot, interrupt):
    robot.cruise()
    first = len(robot.commands) - 1
    interrupt()
    assert robot.spin(10.0, until=lambda: robot.commands[-1] == Twist())
    assert_smooth(robot.commands[first:])


def assert_leaves(robot):
    assert robot.spin(5.0, until=lambda: not robot.goals.get_subscription_count())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGQUIT])
def test_a_signal_ends_in_a_controlled_stop(robot, number):
    planner = robot.start_planner().planner
    assert_brakes(robot, lambda: planner.send_signal(number))
    assert planner.wait() == 0
    assert robot.says(number.name)
    assert "Traceback" not in planner.output


def test_ctrl_c_while_it_compiles_ends_it_at_once(keep, monkeypatch, tmp_path):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    robot = keep(ScriptedRobot()).start_planner()
    robot.wait_until(lambda: any(tmp_path.rglob("*.nbi")) and robot.says("starting"))
    robot.planner.send_signal(signal.SIGINT)
    assert robot.planner.wait() == 0
    assert "Compiling" in robot.planner.output
    assert "Traceback" not in robot.planner.output


def test_it_brakes_when_its_terminal_closes(robot, terminal):
    line, close = terminal
    assert_brakes(robot.start_planner(terminal=line), close)
    assert robot.planner.wait() == 0


def test_it_brakes_when_the_terminal_of_its_launch_closes(robot, launch, terminal):
    line, close = terminal
    launch(terminal=line)
    assert_brakes(robot, close)
    assert_leaves(robot)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_it_brakes_when_its_launch_is_killed(robot, launch, number):
    process = launch()
    assert_brakes(robot, lambda: process.send_signal(number))
    assert_leaves(robot)


def test_ctrl_z_brakes_first_and_keeps_the_goal(robot):
    planner = robot.start_planner().planner
    assert_brakes(robot, lambda: planner.send_signal(signal.SIGTSTP))
    assert os.WIFSTOPPED(os.waitpid(planner.pid, os.WUNTRACED)[1])
    planner.send_signal(signal.SIGCONT)
    robot.step()
    robot.wait_for(lambda: robot.speed > 0.4)


def test_after_a_freeze_it_starts_from_rest(robot):
    robot.start_planner().cruise()
    robot.freeze_planner()
    robot.planner.send_signal(signal.SIGCONT)
    robot.wait_for(lambda: robot.speed > 0.4)
    assert robot.commands[1] == Twist()
    assert next(command.linear.x for command in robot.commands if command.linear.x) < 0.1
    assert "the planner was frozen" in robot.planner.output


def test_a_planner_that_is_ended_while_frozen_sends_only_zeros(robot):
    robot.start_planner().cruise()
    robot.freeze_planner()
    robot.planner.send_signal(signal.SIGTERM)
    robot.planner.send_signal(signal.SIGCONT)
    assert robot.planner.wait() == 0
    robot.wait_until(lambda: len(robot.commands) > 1)
    assert all(command == Twist() for command in robot.commands)
