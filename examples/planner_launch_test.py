"""Test any planner in a simulated crowd.

launch_test examples/planner_launch_test.py executable:=examples/straight_planner.py
"""

import json
import time
import unittest
from pathlib import Path

import pytest
import rclpy
from ament_index_python.packages import get_package_share_path
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.launch_description import LaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.substitutions import ExecutableInPackage
from launch_testing.actions import ReadyToTest
from std_msgs.msg import String

SCENARIO = Path(__file__).resolve().with_name("hallway.yaml")
PATIENCE = 400  # s of wall time; the scenario has a limit of its own, in simulated time


@pytest.mark.launch_test
def generate_test_description() -> LaunchDescription:
    launch_file = get_package_share_path("social_force_nav") / "launch" / "sim.launch.py"
    arguments = {"planner": "false", "hold_start": "true", "lockstep": "true", "rviz": "false"}
    ours = ExecutableInPackage("social_planner", "social_force_nav")
    return LaunchDescription(
        [
            DeclareLaunchArgument("executable", default_value=ours),
            IncludeLaunchDescription(
                PythonLaunchDescriptionSource(str(launch_file)),
                launch_arguments=[("scenario", str(SCENARIO)), *arguments.items()],
            ),
            Node(executable=LaunchConfiguration("executable"), parameters=[{"use_sim_time": True}]),
            ReadyToTest(),
        ]
    )


class TestPlanner(unittest.TestCase):
    def test_it_arrives_without_contact(self) -> None:
        rclpy.init()
        self.addCleanup(rclpy.shutdown)
        node, metrics = rclpy.create_node("judge"), {}
        node.create_subscription(
            String, "pedestrian_simulator/metrics", lambda m: metrics.update(json.loads(m.data)), 1
        )
        deadline = time.monotonic() + PATIENCE
        while not (metrics.get("arrived") or metrics.get("timed_out")):
            assert time.monotonic() < deadline, f"no verdict: {metrics}"
            rclpy.spin_once(node, timeout_sec=0.1)
        assert metrics["contacts"] == 0, f"it touched people: {metrics}"
        assert metrics["success"], metrics
