"""What the launch tests share."""

import unittest

import rclpy
from ament_index_python.packages import get_package_share_path
from harness import GLOBAL_TOPICS, Probe
from launch.actions import IncludeLaunchDescription
from launch.launch_description import LaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_testing.actions import ReadyToTest
from rclpy.signals import SignalHandlerOptions


def simulation(**arguments):
    file = get_package_share_path("social_force_nav") / "launch" / "sim.launch.py"
    # In lockstep, a busy machine makes the run slower and no different.
    arguments = {"rviz": "false", "lockstep": "true", "sigterm_timeout": "30"} | arguments
    source = PythonLaunchDescriptionSource(str(file))
    return LaunchDescription(
        [IncludeLaunchDescription(source, launch_arguments=arguments.items()), ReadyToTest()]
    )


class ProbedTest(unittest.TestCase):
    def probe(self, namespace):
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        self.addCleanup(rclpy.shutdown)
        probe = Probe(namespace, shares=GLOBAL_TOPICS)
        self.addCleanup(probe.__exit__)
        return probe
