"""What can become of messages between a robot's drivers and its planner."""

import copy
import math
from typing import NamedTuple

import numpy as np

from social_force_nav import LegTracker, People, Scan
from social_force_nav.core.geometry import Pose
from social_force_nav.core.poses import ORIGIN, compose, invert
from social_force_nav.core.unicycle import AT_REST, Twist
from social_force_nav.datatypes.command import Command
from social_force_nav.datatypes.people import move_people
from social_force_nav.sim.sensors import moved_scan, track_legs


class Fault(NamedTuple):
    """
    | kind         | source                    | size                          |
    | lost         | odometry, people, a laser |                               |
    | late         | the same                  | the delay (s)                 |
    | out_of_order | the same                  | the age of every other (s)    |
    | frozen       | odometry, a laser         |                               |
    | empty        | a laser                   |                               |
    | covered      | a laser                   | what every beam reads         |
    | jump         | localisation              | the error: x, y (m), yaw (rad)|
    | off          | motors                    |                               |
    """

    kind: str
    source: str
    start: float
    duration: float = math.inf
    size: object = None

    def is_on(self, time):
        return self.start <= time < self.start + self.duration


class Odometry(NamedTuple):
    stamp: float
    pose: Pose  # in the odometry's frame
    twist: Twist
    frame: Pose


class Delivery(NamedTuple):
    time: float
    source: str
    message: Odometry | Scan | People


class FaultyLink:
    """A planner to the simulator's `Driver`, and that driver to the planner.

    As under ROS, messages travel in the odometry's frame, and the last localisation that came with
    odometry puts them on the map.
    """

    def __init__(self, trial, planner, known_world):
        self.planner, self._trial = planner, trial
        self.commands = {}  # the planner's, by time
        self.obeyed = {}  # the twists that reached the base, by time
        self.shown = []  # the deliveries that were new, and not spoilt on the way
        self._legs = LegTracker(world=known_world) if trial.tracker == "legs" else None
        self._sent = {source: [] for source in ("odometry", "people", *trial.lasers)}
        self._newest = dict.fromkeys(self._sent, -math.inf)
        self._frame = ORIGIN

    def __getattr__(self, name):
        return getattr(self.planner, name)

    def step(self, time, pose, twist, people, scans, odom_frame=ORIGIN):
        to_odom = invert(odom_frame)
        inputs = self._odometry(Odometry(time, compose(to_odom, pose), twist, odom_frame))
        inputs["scans"] = self._scans(time, scans or [], to_odom) or None
        if self._legs is not None:
            arrived = [scan for scan in (inputs["scans"] or {}).values() if len(scan.ranges)]
            people, to_odom = (
                track_legs(self._legs, time, arrived, self._frame),
                invert(self._frame),
            )
        if self._trial.tracker and people is not None:
            inputs["people"] = self._people(time, move_people(to_odom, people))
        command = self.commands[time] = self.planner.step(time, **inputs)
        wanted = Twist(command.linear, command.angular)
        self.obeyed[time] = AT_REST if self._trial.fault("motors", time) else wanted
        return Command(*self.obeyed[time], command.status, command.reason)

    def _odometry(self, sent):
        if (odometry := self._deliver("odometry", sent, sent.stamp)) is None:
            return {}
        self._frame = sent.frame if self._frozen_pose(sent.stamp) is None else odometry.frame
        if jump := self._trial.fault("localisation", sent.stamp):
            self._frame = compose(Pose(*map(float, jump.size)), self._frame)
        return {
            "pose": compose(self._frame, odometry.pose),
            "twist": odometry.twist,
            "odometry_stamp": odometry.stamp,
            "odom_frame": self._frame,
        }

    def _scans(self, time, scans, to_odom):
        delivered = {}
        for (name, laser), sent in zip(self._trial.lasers.items(), scans, strict=False):
            if scan := sent and self._deliver(name, moved_scan(to_odom, sent), time):
                scan = copy.copy(scan)
                scan.ranges = scan.ranges.copy()  # the judge reads the original
                if frozen := self._frozen_pose(scan.stamp):
                    scan.sensor_pose = np.array(compose(frozen, Pose(*laser.mount)))
                delivered[name] = moved_scan(self._frame, scan)
        return delivered

    def _people(self, time, sent):
        if (people := self._deliver("people", sent, time)) is None:
            return None
        frame = self._frame
        # The leg tracker's have been misplaced with its scans.
        if self._legs is None and (frozen := self._frozen_pose(people.stamp)):
            moving = self._sent_by("odometry", people.stamp).pose
            frame = compose(frame, compose(frozen, invert(moving)))
        return move_people(frame, copy.copy(people))

    def _frozen_pose(self, stamp):
        """Odometry places what the robot measures, and so wrongly while it is frozen."""
        fault = self._trial.fault("odometry", stamp)
        is_frozen = fault is not None and fault.kind == "frozen"
        return self._sent_by("odometry", fault.start).pose if is_frozen else None

    def _sent_by(self, source, time):
        """The last message until then, or else the first."""
        sent = self._sent[source]
        return next((message for when, message in reversed(sent) if when <= time), sent[0][1])

    def _deliver(self, source, message, time):
        """What becomes of a message on its way to the planner."""
        self._sent[source].append((time, message))
        fault = self._trial.fault(source, time)
        kind = None if fault is None else fault.kind
        if kind == "lost":
            return None
        if kind == "frozen" and source == "odometry":
            return self._sent_by(source, fault.start)._replace(stamp=time)
        if kind in ("frozen", "empty", "covered"):
            return self._spoilt(message, fault)
        if kind == "late" or (kind == "out_of_order" and len(self._sent[source]) % 2):
            message = self._sent_by(source, time - fault.size)
        if message.stamp > self._newest[source]:
            self._newest[source] = message.stamp
            self.shown.append(Delivery(time, source, message))
        elif kind == "late":
            return None
        return message

    def _spoilt(self, scan, fault):
        spoilt = copy.copy(self._sent_by(fault.source, fault.start))
        spoilt.stamp, spoilt.sensor_pose = scan.stamp, scan.sensor_pose
        if fault.kind == "empty":
            spoilt.ranges = np.empty(0)
        elif fault.kind == "covered":
            spoilt.ranges = np.full(len(spoilt.ranges), float(fault.size))
        return spoilt
