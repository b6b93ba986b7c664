"""The loop closed through the leg tracker, in a namespace, until the tracker dies."""

import os
import signal
import unittest

import launch_testing
import launched
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from sensor_msgs.msg import PointCloud2


def generate_test_description():
    return launched.simulation(scenario="corridor", perception="laser", namespace="amr")


class TestDrive(launched.ProbedTest):
    def test_it_stops_when_the_peoples_source_dies(self, proc_info):
        probe = self.probe("/amr")
        people, odometry = probe.listen(PointCloud2, "people"), probe.listen(Odometry, "odom")
        commands = probe.listen(Twist, "cmd_vel")

        def is_driving_among_people():
            return people and people[-1].width and commands and commands[-1].linear.x > 0.5

        probe.wait_until(lambda: is_driving_among_people() and odometry)
        assert people[-1].header.frame_id == odometry[-1].header.frame_id == "amr/odom"
        (tracker,) = (p for p in proc_info._proc_info_handler if "leg_tracker" in p.process_name)
        os.kill(tracker.pid, signal.SIGKILL)

        def age_of_people():
            return odometry[-1].header.stamp.sec - people[-1].header.stamp.sec

        for seconds in (3, 5):
            probe.wait_until(lambda limit=seconds: age_of_people() >= limit)
            assert commands[-1] == odometry[-1].twist.twist == Twist()
        probe.wait_until(lambda: probe.says("stale_input: nothing from people"))


@launch_testing.post_shutdown_test()
class TestCtrlC(unittest.TestCase):
    def test_the_other_processes_exit_cleanly(self, proc_info):
        assert sorted(process.returncode for process in proc_info) == [-signal.SIGKILL, 0, 0]
