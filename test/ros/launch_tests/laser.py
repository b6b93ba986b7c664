"""The loop closed through the leg tracker, in a namespace, which outlasts the tracker's death."""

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
    def test_it_stands_until_the_peoples_source_is_restarted(self, proc_info):
        probe = self.probe("/amr")
        people, odometry = probe.listen(PointCloud2, "people"), probe.listen(Odometry, "odom")
        commands = probe.listen(Twist, "cmd_vel")

        def is_driving_among_people():
            return people and people[-1].width and commands and commands[-1].linear.x > 0.5

        probe.wait_until(lambda: is_driving_among_people() and odometry)
        assert people[-1].header.frame_id == odometry[-1].header.frame_id == "amr/odom"
        (tracker,) = (p for p in proc_info._proc_info_handler if "leg_tracker" in p.process_name)
        os.kill(tracker.pid, signal.SIGKILL)
        probe.wait_until(lambda: probe.says("stale_input: nothing from people"))
        probe.wait_until(lambda: commands[-1] == odometry[-1].twist.twist == Twist())
        probe.wait_until(lambda: commands[-1].linear.x > 0.1)


@launch_testing.post_shutdown_test()
class TestCtrlC(unittest.TestCase):
    def test_every_process_exits_cleanly(self, proc_info):
        assert [process.returncode for process in proc_info] == [0, 0, 0]
