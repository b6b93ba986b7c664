"""The `leg_tracker` node."""

from functools import partial
from typing import Any

from sensor_msgs.msg import LaserScan, PointCloud2

from social_force_nav.datatypes.scan import Scan
from social_force_nav.formats.messages import scan_from
from social_force_nav.perception.leg_tracker import LegTracker
from social_force_nav.ros import outgoing
from social_force_nav.ros.frames import Frames
from social_force_nav.ros.graph import NEWEST, RELIABLE
from social_force_nav.ros.inbox import Inbox
from social_force_nav.ros.maps import MAP, Maps
from social_force_nav.ros.node import OK, BaseNode
from social_force_nav.ros.parameters import Parameters, given_to
from social_force_nav.ros.settings import LegTrackerSettings, PlannerNodeSettings, leaves
from social_force_nav.world.world import World


class LegTrackerNode(BaseNode):
    """Publishes for each scan that it can place, so its silence stops the planner."""

    def __init__(self) -> None:
        super().__init__("leg_tracker")
        # One `/**` block configures both nodes.
        foreign = leaves(PlannerNodeSettings).keys() - leaves(LegTrackerSettings).keys()
        values = {name: value for name, value in given_to(self).items() if name not in foreign}
        settings = Parameters(self, LegTrackerSettings, values).settings
        self._odom_frame = settings.odom_frame
        self._tracker = LegTracker()
        self._frames = Frames(self, on_update=self._track)
        self._maps = Maps(self, {MAP: settings.map_topic})
        self._inboxes: dict[str, Inbox[Scan]] = {}
        for topic in settings.scan_topics:
            inbox = self._inboxes[self.resolve_topic_name(topic)] = Inbox(self._scan_from)
            self.create_subscription(LaserScan, topic, partial(self._hear, inbox), NEWEST)
        self._people = self.create_publisher(PointCloud2, settings.people_topic, RELIABLE)
        self.report("status", OK, f"looking for legs in {', '.join(self._inboxes)}")

    def _hear(self, inbox: Inbox[Scan], message: LaserScan) -> None:
        inbox.put(message)
        self._track()

    def _scan_from(self, message: LaserScan) -> Scan:
        head = message.header
        return scan_from(message, self._frames.at(head.stamp, head.frame_id, self._odom_frame))

    def _track(self) -> None:
        now = self.now()
        for topic, inbox in self._inboxes.items():
            if (scan := inbox.take(now)) is not None:
                time = scan.stamp or now
                people = self._tracker.step(time, scan, **self._locate_map())
                self._people.publish(
                    outgoing.cloud(outgoing.header(self._odom_frame, time), people)
                )
            self.report_fault(topic, inbox.fault)

    def _locate_map(self) -> dict[str, Any]:
        """A map that cannot be placed would hide people where it has furniture."""
        self._maps.update()
        try:
            odom = self._frames.latest(self._odom_frame, self._maps.frame or self._odom_frame, 1.0)
        except LookupError:
            self._tracker.world = World()
            return {}
        self._tracker.world = self._maps.world
        return {"odom_frame": odom.planar}
