#!/usr/bin/env python3
"""The least that a planner can be: it heads for the goal, whoever is in the way."""

import math
from contextlib import suppress

import rclpy
from geometry_msgs.msg import Point, PoseStamped, Twist
from nav_msgs.msg import Odometry
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node


class StraightPlanner(Node):
    def __init__(self) -> None:
        super().__init__("straight_planner")
        self._goal: Point | None = None
        self._commands = self.create_publisher(Twist, "cmd_vel", 1)
        self.create_subscription(PoseStamped, "goal_pose", self._take_goal, 1)
        self.create_subscription(Odometry, "odom", self._steer, 1)

    def _take_goal(self, goal: PoseStamped) -> None:
        self._goal = goal.pose.position

    def _steer(self, odometry: Odometry) -> None:
        if self._goal is None:
            return
        place, turn = odometry.pose.pose.position, odometry.pose.pose.orientation
        dx, dy = self._goal.x - place.x, self._goal.y - place.y
        error = math.remainder(math.atan2(dy, dx) - 2 * math.atan2(turn.z, turn.w), math.tau)
        command = Twist()
        if (distance := math.hypot(dx, dy)) > 0.1:
            command.linear.x, command.angular.z = min(distance, 1.0), error
        self._commands.publish(command)


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(StraightPlanner())
