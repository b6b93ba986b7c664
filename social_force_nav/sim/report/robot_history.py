"""One robot's motion over the frames of a recording, and where it stopped on the way."""

from bisect import bisect_right
from collections import Counter
from typing import NamedTuple

import numpy as np

from social_force_nav.datatypes.robot import Robot
from social_force_nav.sim.metrics.calm import STILL
from social_force_nav.sim.metrics.hold_ups import CRAWL, SHORTEST
from social_force_nav.sim.recording import Recording

ON_THE_WAY = "on the way"  # how a planner's reason begins when it has nothing to report
TURNING, NO_REASON = "turning on the spot", "the planner gives no reason"


class Standstill(NamedTuple):
    """From the frame at which a robot came to rest, to the last before it drove on."""

    first: int
    last: int
    reason: str


class RobotHistory:
    """Each array has a row for each frame. What is not known is NaN."""

    def __init__(self, recording: Recording, index: int) -> None:
        frames = recording.frames
        states = [frame.robots[index] for frame in frames]
        self.log = log = recording.robots[index]
        self.robot = log.robot or Robot()  # one whose size is not known is drawn as the default
        self.times = np.array([frame.time for frame in frames])
        self.poses = np.array([(np.nan,) * 3 if s.pose is None else s.pose for s in states], float)
        self.goals = np.array([(np.nan,) * 2 if s.goal is None else s.goal for s in states], float)
        self.speeds, self.turn_rates = np.array([state.twist for state in states], float).T
        self.gaps = np.array([state.gap for state in states])
        self.is_under_way = ~np.isnan(self.goals[:, 0])
        self.is_in_place = abs(self.speeds) < STILL.linear
        self.is_turning = abs(self.turn_rates) >= STILL.angular

    def place(self, frame: int) -> tuple[float, float]:
        x, y = self.poses[frame, :2].tolist()
        return x, y

    def status(self, frame: int) -> tuple[str, str]:
        """The planner's status and its reason; both are empty before its first."""
        said = bisect_right(self.log.statuses, self.times[frame], key=lambda entry: entry[0])
        return self.log.statuses[said - 1][1:] if said else ("", "")

    def standstills(self) -> list[Standstill]:
        """To creep between two stops makes them one. Setting off and parking are none."""
        is_slow = self.is_under_way & (abs(self.speeds) < CRAWL * self.robot.max_speed)
        edges = np.flatnonzero(np.diff(is_slow, prepend=False, append=False)).tolist()
        standstills = []
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            rests = start + np.flatnonzero(self.is_in_place[start:end])
            standing = np.count_nonzero(~self.is_turning[rests]) * self._frame_time
            is_midway = start > 0 and self._same_goal(start - 1, min(end, len(self.times) - 1))
            if len(rests) and (is_midway or standing >= SHORTEST):
                first, last = int(rests[0]), int(rests[-1])
                standstills.append(Standstill(first, last, self._reason(first, last)))
        return standstills

    @property
    def _frame_time(self) -> float:
        return float(self.times[-1] - self.times[0]) / max(len(self.times) - 1, 1)

    def _same_goal(self, before: int, after: int) -> bool:
        return bool((self.goals[before] == self.goals[after]).all())

    def _reason(self, first: int, last: int) -> str:
        """The one that the planner gave for longest, since it takes a moment to give any."""
        given = (self.status(frame)[1] for frame in range(first, last + 1))
        reasons = Counter(text for text in given if text and not text.startswith(ON_THE_WAY))
        if reasons:
            return reasons.most_common(1)[0][0]
        return TURNING if self.is_turning[first : last + 1].mean() > 0.5 else NO_REASON


def histories(recording: Recording) -> list[RobotHistory]:
    return [RobotHistory(recording, index) for index in range(len(recording.robots))]
