"""A node that keeps Nav2's last speed limit, for a planner that restarts inside a slow zone.

Nav2 publishes each limit once, and does not latch it. Run this with `python -m`.
"""

from contextlib import suppress

import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.qos import DurabilityPolicy, QoSProfile

TOPIC, LATCHED_TOPIC = "speed_limit", "social_planner/last_speed_limit"


def main() -> None:
    from nav2_msgs.msg import SpeedLimit

    rclpy.init()
    node = rclpy.create_node("speed_limit_latch")
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    publisher = node.create_publisher(SpeedLimit, LATCHED_TOPIC, latched)
    node.create_subscription(SpeedLimit, TOPIC, publisher.publish, 10)
    rclpy.spin(node)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        main()
