"""What a simulated robot's drivers would publish."""

from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage

from social_force_nav.core.unicycle import Twist
from social_force_nav.formats.transform import Transform
from social_force_nav.ros import outgoing
from social_force_nav.ros.frames import STATIC, Frames
from social_force_nav.ros.graph import NEWEST, RELIABLE
from social_force_nav.ros.inbox import Inbox
from social_force_nav.ros.node import BaseNode
from social_force_nav.ros.settings import SimulatorSettings
from social_force_nav.ros.subscriptions import twist_of
from social_force_nav.sim.simulation import Simulation

WORLD_FRAME = "map"


class SimulatedRobot:
    """Odometry, tf and the laser. Without a base of its own, it follows another's odometry."""

    def __init__(self, node: BaseNode, settings: SimulatorSettings) -> None:
        self._node, self._settings = node, settings
        self._odom, self._base, self._laser = (
            settings.frame_prefix + name for name in ("odom", "base_link", "laser")
        )
        self._scans = node.create_publisher(LaserScan, "scan", RELIABLE)
        self._static = node.create_publisher(TFMessage, "/tf_static", STATIC)
        self._mounted_on: tuple[str, str] | None = None
        if settings.base:
            self._odometry = node.create_publisher(Odometry, "odom", RELIABLE)
            self._tf = node.create_publisher(TFMessage, "/tf", 100)
        else:
            # The other robot may have a frame called `laser`.
            self._laser = settings.frame_prefix + "simulated_laser"
            self._frames, self._inbox = Frames(node), Inbox(self._motion_from)
            node.create_subscription(Odometry, "odom", self._inbox.put, NEWEST)

    def follow(self, simulation: Simulation, now: float) -> None:
        if self._settings.base:
            return
        if (motion := self._inbox.take(now)) is not None:
            simulation.follow(*motion)
        self._node.report_fault("odom", self._inbox.fault)

    def publish(self, simulation: Simulation, now: float) -> None:
        if self._mounted_on != (self._odom, self._base):
            self._mount(simulation, now)
        if self._settings.base:
            head, pose = outgoing.header(self._odom, now), simulation.pose
            self._tf.publish(TFMessage(transforms=[outgoing.transform(head, self._base, pose)]))
            self._odometry.publish(outgoing.odometry(head, self._base, pose, simulation.twist))
        self._publish_scan(simulation, now)

    def _publish_scan(self, simulation: Simulation, now: float) -> None:
        laser, scan = simulation.episode.laser, simulation.scan(now)
        # A sweep that began before the clock did has no stamp in ROS.
        if laser is None or scan is None or scan.stamp is None or scan.stamp <= 0:
            return
        period = 1 / laser.rate if laser.rate else simulation.episode.period
        head = outgoing.header(self._laser, scan.stamp)
        self._scans.publish(outgoing.laser_scan(head, scan, period))

    def _mount(self, simulation: Simulation, now: float) -> None:
        self._mounted_on = self._odom, self._base
        joints = []
        if self._settings.localise and self._odom != WORLD_FRAME:
            joints.append((WORLD_FRAME, self._odom, (0.0, 0.0, 0.0)))
        if (laser := simulation.episode.laser) is not None:
            joints.append((self._base, self._laser, laser.mount))
        transforms = [
            outgoing.transform(outgoing.header(parent, now), child, pose)
            for parent, child, pose in joints
        ]
        self._static.publish(TFMessage(transforms=transforms))

    def _motion_from(self, message: Odometry) -> tuple[tuple[float, ...], Twist]:
        self._odom = message.header.frame_id or self._odom
        self._base = message.child_frame_id or self._base
        frame = self._frames.latest(message.header.frame_id, WORLD_FRAME)
        return (frame @ Transform.of(message.pose.pose)).planar, twist_of(message)
