"""Odometry that stands still under commands: are the motors off, or has its driver frozen?"""

import math
from collections import deque
from enum import Enum, auto

from social_force_nav.core.geometry import Pose, drive, wrap
from social_force_nav.core.poses import ORIGIN, compose, invert, place
from social_force_nav.core.unicycle import AT_REST, Twist
from social_force_nav.sensing.free_space import count_misfits
from social_force_nav.sensing.odometry import Odometry
from social_force_nav.sensing.scans import Reading

TELLING_DISTANCE = 0.1  # m of commands, that must show
TELLING_TURN = 0.2  # rad
ANSWER_DISTANCE = 0.01  # m; less may be a filter's jitter
ANSWER_TURN = 0.015  # rad
STARTING_TIME = 0.2  # s that a base may take to show motion, beyond its latency
TOLERANCE = 0.05  # m of range
FEW_BEAMS = 0.02  # of those that have a return
# The scan may be older or newer than the commands that are counted.
SHARES = (0.7, 1.0, 1.4, 2.0, 2.8)
PROBE_RATE = 0.3  # rad/s
PROBE_TURN = 0.02  # rad to each side, at which it turns back
PROBE_TIME = 0.5  # s
RETRY_PERIOD = 10.0  # s; what moved in the scans may have been something else


class Stall(Enum):
    NONE = auto()  # or the scans show that the base really stands
    FROZEN = auto()  # the base has moved, or turns while it claims to get nowhere
    UNKNOWN = auto()


class StallWatch:
    def __init__(self, latency: float) -> None:
        self._delay = latency + STARTING_TIME
        self._time = 0.0
        self.reset()

    def reset(self) -> None:
        self._anchor: Pose | None = None
        self._has_only_turned = False  # a probe was answered, but no driving since
        self._start(None)

    def _start(self, reading: Reading | None) -> None:
        self._commands: deque[tuple[float, Twist]] = deque()
        self._commanded, self._first, self._stall, self._since = ORIGIN, reading, Stall.NONE, 0.0
        self._probed, self._probe_rate = 0.0, PROBE_RATE

    def judge(self, time: float, odometry: Odometry, last: Twist, reading: Reading | None) -> Stall:
        """From the last command, and one laser's latest scan."""
        pose, anchor = odometry.pose, self._anchor
        elapsed, self._time = time - self._time, time
        if self._stall != Stall.NONE:
            # By the turn commanded, not by the clock: a base that obeys unseen must not drift.
            self._probed += last.angular * elapsed
            if abs(self._probed) > PROBE_TURN:
                self._probe_rate = -math.copysign(PROBE_RATE, self._probed)
        if anchor is None or math.dist(pose[:2], anchor[:2]) > ANSWER_DISTANCE:
            self._anchor, self._has_only_turned = pose, False
            self._start(reading)
        elif abs(wrap(pose.yaw - anchor.yaw)) > ANSWER_TURN:
            self._anchor = anchor._replace(yaw=pose.yaw)
            self._note_turn(reading)
        elif self._commanded == ORIGIN and not any(any(twist) for _, twist in self._commands):
            self._first = reading
        x, y, yaw = self._commanded
        if math.hypot(x, y) < TELLING_DISTANCE and abs(yaw) < TELLING_TURN:
            self._commands.append((time, last))
            self._count_commands(odometry.stamp - self._delay)
        elif self._stall != Stall.FROZEN:
            # A gyro may go on while the wheels' encoders are dead.
            is_dead = self._has_only_turned and abs(yaw) < TELLING_TURN
            self._stall = Stall.FROZEN if is_dead else self._compare(pose, reading)
            self._since = time
        return self._stall

    def probe(self, time: float) -> Twist:
        """A slight turn to and fro, which goes nowhere, but shows when the base answers again."""
        if self._stall == Stall.FROZEN:
            time = (time - self._since) % RETRY_PERIOD - (RETRY_PERIOD - PROBE_TIME)
            if time < 0 or self._has_only_turned:
                return AT_REST
        return Twist(0.0, self._probe_rate)

    def _note_turn(self, reading: Reading | None) -> None:
        if self._stall == Stall.NONE:
            self._commanded = self._commanded._replace(yaw=0.0)
            self._first = reading
        elif not (self._has_only_turned and self._stall == Stall.FROZEN):
            self._has_only_turned = True
            self._start(reading)

    def _count_commands(self, until: float) -> None:
        while len(self._commands) > 1 and self._commands[1][0] <= until:
            (then, _), (later, command) = self._commands.popleft(), self._commands[0]
            self._commanded = drive(self._commanded, *command, min(later - then, 1.0))

    def _compare(self, pose: Pose, reading: Reading | None) -> Stall:
        if self._first is None or reading is None:
            return Stall.UNKNOWN
        view, points = self._first.view, reading.points

        def misfits(share: float) -> int:
            moved = compose(pose, Pose(*(share * part for part in self._commanded)))
            return count_misfits(view, place(compose(moved, invert(pose)), points), TOLERANCE)

        few = max(FEW_BEAMS * len(points), 3)
        if_still, if_moved = misfits(0.0), min(map(misfits, SHARES))
        if if_still > if_moved + few:
            return Stall.FROZEN
        # A scan that repeats cannot vouch for the odometry, since both may have frozen.
        return Stall.NONE if if_moved > if_still + few and reading.is_news else Stall.UNKNOWN
