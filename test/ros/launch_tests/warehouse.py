"""The launch file as the README starts it."""

import json
import unittest

import launch_testing
import launched
import numpy as np
from geometry_msgs.msg import Twist
from std_msgs.msg import String

from social_force_nav import Robot

PERIOD = 0.05


def generate_test_description():
    return launched.simulation()


class TestDrive(launched.ProbedTest):
    def test_it_arrives_without_contact_and_within_its_limits(self):
        probe = self.probe("/")
        commands = probe.listen(Twist, "cmd_vel", 10_000)
        verdicts = probe.listen(String, "pedestrian_simulator/metrics")
        probe.wait_until(lambda: commands)
        probe.wait_until(lambda: probe.says("arrived: yes") or probe.says("arrived: no"))
        probe.wait_until(lambda: json.loads(verdicts[-1].data)["arrived"])
        metrics = json.loads(verdicts[-1].data)
        assert metrics["success"], metrics
        assert metrics["nearest_approach"] > 0

        robot = Robot()
        speeds, turns = np.array([(c.linear.x, c.angular.z) for c in commands]).T
        assert 0 <= speeds.min() < speeds.max() <= robot.max_speed
        assert abs(turns).max() <= robot.max_turn_rate
        # A step that the simulator takes without waiting leaves the base two periods.
        assert abs(np.diff(speeds)).max() <= 2 * PERIOD * robot.max_acceleration + 1e-6
        assert abs(np.diff(turns)).max() <= 2 * PERIOD * robot.max_turn_acceleration + 1e-6


@launch_testing.post_shutdown_test()
class TestCtrlC(unittest.TestCase):
    def test_every_process_exits_cleanly(self, proc_info):
        assert [process.returncode for process in proc_info] == [0, 0]
