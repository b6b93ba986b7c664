"""What a robot was doing at each moment: its planner's status, corrected by what happened."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from social_force_nav.datatypes.command import Status
from social_force_nav.sim.metrics.encounters import PERSONAL
from social_force_nav.sim.recording import READING_TIME, Recording
from social_force_nav.sim.report.events import contact_title
from social_force_nav.sim.report.robot_history import ON_THE_WAY, TURNING, RobotHistory

PARKING = 1.0  # m from the goal
SLOW = 0.5  # of the top speed
# The colour of each status. All others are faults.
TONES = {
    "moving": "robot",
    "standing": "held",
    "waiting": "held",
    "arrived": "good",
    "idle": "faint",
    "": "faint",
}


class Activity(NamedTuple):
    """It lasts until the next."""

    time: float
    status: str
    reason: str
    tone: str


def activities(recording: Recording, history: RobotHistory) -> Iterator[Activity]:
    words = [_status(history, frame) for frame in range(len(history.times))]
    for first, last, reason in history.standstills():
        for frame in range(first, last + 1):
            if history.status(frame)[0] == Status.MOVING:
                words[frame] = ("standing", reason)
    for contact in history.log.contacts:
        first, end = history.times.searchsorted([contact.start, contact.end + READING_TIME])
        words[first:end] = [("contact", contact_title(recording, contact))] * (end - first)
    for (status, reason), frames in groupby(range(len(words)), key=words.__getitem__):
        yield Activity(history.times[next(frames)], status, reason, TONES.get(status, "bad"))


def _status(history: RobotHistory, frame: int) -> tuple[str, str]:
    """Where a planner says only that it is on the way, what can be seen is said in its place."""
    status, reason = history.status(frame)
    if status != Status.MOVING:
        return status, reason
    # A run ends on arrival, before the planner is asked again.
    if history.log.visits and history.log.visits[-1].reached and not history.is_under_way[frame]:
        return "arrived", "at the goal"
    if not reason.startswith(ON_THE_WAY):
        return status, reason
    if history.is_in_place[frame]:
        is_there = math.dist(history.place(frame), history.goals[frame]) < PARKING
        doing = "parking" if is_there else "setting off"
        return status, TURNING if history.is_turning[frame] else doing
    is_slow = abs(history.speeds[frame]) < SLOW * history.robot.max_speed
    return status, "slowly, near someone" if is_slow and history.gaps[frame] < PERSONAL else reason
