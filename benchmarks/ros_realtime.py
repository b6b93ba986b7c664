"""Run sim.launch.py in real time, with a viewer's subscriptions, and watch its timing and memory.

    python benchmarks/ros_realtime.py --minutes 30
    python benchmarks/ros_realtime.py --minutes 1 --people 10000

The robot shuttles between its start and its goal. It needs ROS 2 Jazzy or later, and this package
built and sourced.
"""

import argparse
import json
import math
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
import rclpy
from geometry_msgs.msg import PoseStamped, Twist
from nav_msgs.msg import Odometry
from nav_msgs.msg import Path as PathMessage
from rclpy.node import Node
from sensor_msgs.msg import LaserScan, PointCloud2
from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray

from social_force_nav.formats.messages import stamp_of
from social_force_nav.ros.graph import LATCHED, NEWEST

WARM_UP = 10.0  # s after the first command
TURN_ROUND = 1.0  # m from the goal; a robot that arrived would fall silent
FLOOR_PER_PERSON = 4.0  # m²
VIEWED = {
    "people": PointCloud2,
    "scan": LaserScan,
    "pedestrian_simulator/markers": MarkerArray,
    "social_planner/markers": MarkerArray,
    "social_planner/route": PathMessage,
    "social_planner/trajectory": PathMessage,
}


class Watcher(Node):
    def __init__(self) -> None:
        super().__init__("watcher")
        self.sent: list[float] = []  # when each command was published
        self.clock, self.trips, self.metrics = 0.0, 0, "{}"
        self._goal = self._home = None
        self._goals = self.create_publisher(PoseStamped, "goal_pose", LATCHED)
        self.create_subscription(PoseStamped, "goal_pose", self._hear_goal, LATCHED)
        self.create_subscription(Twist, "cmd_vel", self._hear_command, 1000)
        self.create_subscription(Odometry, "odom", self._hear_odometry, NEWEST)
        self.create_subscription(String, "pedestrian_simulator/metrics", self._hear_metrics, 1)
        for topic, kind in VIEWED.items():
            self.create_subscription(kind, topic, lambda _: None, 1, raw=True)

    def spin_for(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            rclpy.spin_once(self, timeout_sec=0.1)

    def _hear_goal(self, goal: PoseStamped) -> None:
        self._goal = self._goal or goal

    def _hear_command(self, _: Twist, info: dict) -> None:
        self.sent.append(info["source_timestamp"] / 1e9)

    def _hear_metrics(self, metrics: String) -> None:
        self.metrics = metrics.data

    def _hear_odometry(self, odometry: Odometry) -> None:
        self.clock = stamp_of(odometry)
        if self._goal is None:
            return
        self._home = self._home or PoseStamped(header=self._goal.header, pose=odometry.pose.pose)
        here, there = odometry.pose.pose.position, self._goal.pose.position
        if math.hypot(here.x - there.x, here.y - there.y) < TURN_ROUND:
            self._goal, self._home, self.trips = self._home, self._goal, self.trips + 1
            self._goals.publish(self._goal)


def hall(people: int) -> str:
    side = round(math.sqrt(people * FLOOR_PER_PERSON))
    floor = [1, 1, side - 1, side - 1]
    return json.dumps(
        {
            "version": 1,
            "world": {"walls": [[[0, 0], [side, 0], [side, side], [0, side], [0, 0]]]},
            "people": [{"count": people, "start": floor, "wander": [floor]}],
            "robot": {"start": [0.4 * side, side / 2, 0], "goal": [0.6 * side, side / 2]},
        }
    )


def measure(watcher: Watcher, nodes: list[psutil.Process], minutes: float) -> None:
    watcher.sent.clear()
    start, clock = time.monotonic(), watcher.clock
    used = [sum(node.cpu_times()[:2]) for node in nodes]
    memory, loads = [], []
    for _ in range(6):
        watcher.spin_for(10 * minutes)
        memory.append([node.memory_info().rss / 1e6 for node in nodes])
        loads.append(os.getloadavg()[0])
    elapsed, gaps = time.monotonic() - start, 1e3 * np.diff(watcher.sent)
    metrics = json.loads(watcher.metrics)
    print(f"load average: {np.mean(loads):.1f} on {os.cpu_count()} cores")
    print(f"real-time factor: {(watcher.clock - clock) / elapsed:.3f}")
    print(f"commands: {len(watcher.sent)} in {elapsed:.0f} s; gaps over 100 ms: {sum(gaps > 100)}")
    print(
        "gap (ms): median {:.0f}, 99.9% {:.0f}, most {:.0f}".format(
            *np.percentile(gaps, [50, 99.9, 100])
        )
    )
    print(f"trips: {watcher.trips};", {key: metrics[key] for key in metrics if "contacts" in key})
    for node, before, sizes in zip(nodes, used, np.transpose(memory), strict=True):
        share = (sum(node.cpu_times()[:2]) - before) / elapsed
        print(f"{node.name()}: {share:.1%} of a core; MB at each sixth: {sizes.round(1)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--minutes", type=float, default=30.0)
    parser.add_argument("--people", type=int, help="fill a hall with so many, not the warehouse")
    parser.add_argument("launch_arguments", nargs="*", help="such as perception:=laser")
    arguments = parser.parse_args()
    command = ["ros2", "launch", "social_force_nav", "sim.launch.py", "rviz:=false"]
    with tempfile.TemporaryDirectory() as folder:
        if arguments.people:
            (scenario := Path(folder, "hall.yaml")).write_text(hall(arguments.people), "utf-8")
            command.append(f"scenario:={scenario}")
        launch = subprocess.Popen(command + arguments.launch_arguments)
        try:
            rclpy.init(args=[])
            watcher = Watcher()
            while not watcher.sent:
                if launch.poll() is not None:
                    raise SystemExit("the launch has ended; its message is above")
                watcher.spin_for(0.5)
            watcher.spin_for(WARM_UP)
            measure(watcher, psutil.Process(launch.pid).children(), arguments.minutes)
        finally:
            launch.send_signal(signal.SIGINT)
            launch.wait()


if __name__ == "__main__":
    main()
