"""A robot whose every message a test can spoil. It owns the clock, and waits for each command."""

import math
import signal
import time

import numpy as np
from harness import PATIENCE, Probe, launch

# isort: split
from geometry_msgs.msg import PoseStamped, Quaternion, Twist
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan, PointCloud2
from tf2_msgs.msg import TFMessage

from social_force_nav import People, Scan
from social_force_nav.core.geometry import Pose, drive
from social_force_nav.ros import outgoing
from social_force_nav.ros.frames import STATIC
from social_force_nav.ros.graph import NEWEST

PERIOD, RADIUS, DECELERATION = 0.05, 0.3, 2.0
PARAMETERS = {"use_sim_time": True, "scan_topics": "[front, rear]"}
HALL = 5000.0  # m; the radius of a round wall, by which the lasers show that they work
ANGLES = np.radians(np.arange(-120, 121))
# The rear laser is turned and upside down, and the front one sweeps clockwise.
MOUNTS = {"front": (0.2, 0.0, 0.0), "rear": (-0.2, 0.1, 2.6)}


def assert_smooth(commands):
    speeds = [command.linear.x for command in commands]
    assert min(np.diff(speeds)) >= -DECELERATION * PERIOD - 1e-6


class ScriptedRobot(Probe):
    """It lives in the odometry frame. `spoil[stream]` changes each message; None mutes them."""

    def __init__(self, command_type=Twist, shares=()):
        super().__init__(shares=shares)
        self.time, self.pose, self.twist = 1000.0, Pose(0.0, 0.0, 0.0), (0.0, 0.0)
        self.odom_in_map = Pose(2.0, -1.0, 0.5)
        self.posts = []  # (x, y, radius), seen by the lasers alone
        self.pillars = []  # the same, but far from its way
        self.people = People([])
        self.spoil = {}
        self.track = []
        self.write_people = outgoing.cloud
        self.commands = self.listen(command_type, "cmd_vel") if command_type else []
        self._answered = False
        create = self.node.create_publisher
        tf = create(TFMessage, "/tf", 100)
        self.publishers = {
            "tf": tf,
            "localisation": tf,
            "odom": create(Odometry, "odom", 10),
            "front": create(LaserScan, "front", NEWEST),
            "rear": create(LaserScan, "rear", NEWEST),
            "people": create(PointCloud2, "people", 10),
            "clock": create(Clock, "/clock", 10),
        }
        self.goals = create(PoseStamped, "goal_pose", 10)
        base = outgoing.header("base_link", 0)
        front, rear = (outgoing.transform(base, name, mount) for name, mount in MOUNTS.items())
        half = MOUNTS["rear"][2] / 2
        rear.transform.rotation = Quaternion(x=math.cos(half), y=math.sin(half), z=0.0, w=0.0)
        create(TFMessage, "/tf_static", STATIC).publish(TFMessage(transforms=[front, rear]))

    @property
    def speed(self):
        return self.twist[0]

    def start_planner(self, parameters=None, **more):
        self.planner = self.start("social_planner", PARAMETERS | (parameters or {}), **more)
        return self

    def launch(self, params, *words, **more):
        """robot.launch.py; the robot has to share /clock and /diagnostics."""
        place = [f"namespace:={self.namespace}", "namespaced_tf:=true", "use_sim_time:=true"]
        return launch("robot.launch.py", f"params:={params}", *place, *words, **more)

    def goal(self, x, y, yaw=0.0):
        """A place in the odometry frame, as a message in the map's."""
        origin = self.odom_in_map
        place = complex(origin.x, origin.y) + complex(x, y) * np.exp(1j * origin.yaw)
        pose = outgoing.pose(place.real, place.imag, origin.yaw + yaw)
        return PoseStamped(header=outgoing.header("map", self.time), pose=pose)

    def send_to(self, x, y, yaw=0.0):
        self.wait_for(self.goals.get_subscription_count)
        self.wait_for(lambda: self.says("idle") or self.says("arrived") or self.says("moving"))
        self.goals.publish(self.goal(x, y, yaw))

    def cruise(self):
        """Drive at speed, straight along x."""
        self.send_to(self.pose.x + 25, self.pose.y)
        self.run(1.0)
        self.run_until(lambda: self.speed > 0.45 and self.says("moving"))

    def wait_for(self, condition):
        """Let time pass for as long as the machine needs."""
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, f"waited in vain: {self.reports}"
            assert not any(process.poll() for process in self._processes)
            self.step()

    def run_until(self, condition, seconds=30.0):
        """The condition must hold within this much of the robot's time."""
        for _ in range(round(seconds / PERIOD)):
            if condition():
                return
            self.step()
        assert condition(), f"not within {seconds} s: {self.pose}, {self.twist}, {self.reports}"

    def run(self, seconds):
        for _ in range(round(seconds / PERIOD)):
            self.step()

    def rewind(self, seconds):
        """A timer misses the step in which its clock jumps."""
        self.time, self._answered = self.time - seconds, False

    def freeze_planner(self):
        """For long enough that the base stops by itself. Its messages queue up meanwhile."""
        self.planner.send_signal(signal.SIGSTOP)
        self._answered = False
        self.run(0.5)
        self.commands[:] = [Twist()]
        self.run(0.5)

    def step(self):
        self.time = round(self.time + PERIOD, 6)
        self.pose = drive(self.pose, *self.twist, PERIOD)
        self.track.append((*self.pose, *self.twist))
        count = len(self.commands)
        for stream, message in self._messages().items():
            change = self.spoil.get(stream, lambda _: None)
            if change is not None:
                change(message)
                self.publishers[stream].publish(message)
        wait = (10.0 if any(self.twist) else 1.0) if self._answered else PERIOD
        self._answered = self.spin(wait, lambda: len(self.commands) > count)
        if self.commands:
            command = getattr(self.commands[-1], "twist", self.commands[-1])
            self.twist = command.linear.x, command.angular.z

    def gap_to(self, x, y, radius):
        """The least that there has been."""
        return np.hypot(*(np.array(self.track)[:, :2] - (x, y)).T).min() - radius - RADIUS

    def _messages(self):
        odom, world = outgoing.header("odom", self.time), outgoing.header("map", self.time)
        return {
            "tf": TFMessage(transforms=[outgoing.transform(odom, "base_link", self.pose)]),
            "localisation": TFMessage(
                transforms=[outgoing.transform(world, "odom", self.odom_in_map)]
            ),
            "odom": outgoing.odometry(
                outgoing.header("odom", self.time), "base_link", self.pose, self.twist
            ),
            "front": self._scan("front", ANGLES[::-1], 1),
            "rear": self._scan("rear", ANGLES, -1),
            "people": self.write_people(outgoing.header("odom", self.time), self.people),
            "clock": Clock(clock=outgoing.stamp(self.time)),
        }

    def _scan(self, name, angles, handedness):
        ahead, left, turn = MOUNTS[name]
        laser = complex(*self.pose[:2]) + complex(ahead, left) * np.exp(1j * self.pose.yaw)
        beams = np.exp(1j * (self.pose.yaw + turn + handedness * angles))
        middle = -laser / beams
        ranges = middle.real + np.sqrt(HALL**2 - middle.imag**2)
        for x, y, radius in [*self.posts, *self.pillars]:
            centre = (complex(x, y) - laser) / beams
            hit = (abs(centre.imag) < radius) & (centre.real > 0)
            depths = centre.real[hit] - np.sqrt(radius**2 - centre.imag[hit] ** 2)
            ranges[hit] = np.minimum(ranges[hit], depths)
        scan = Scan(ranges, angles[0], angles[1] - angles[0], 0.05, 2 * HALL)
        return outgoing.laser_scan(outgoing.header(name, self.time), scan, PERIOD)
