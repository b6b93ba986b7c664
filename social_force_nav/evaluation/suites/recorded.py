"""Crossing recorded crowds (ETH and UCY), which cannot see the robot."""

import math
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from social_force_nav.crowd.trajectory_replay import Replay
from social_force_nav.datatypes.people import People
from social_force_nav.datatypes.robot import Robot
from social_force_nav.datatypes.trajectories import Trajectories
from social_force_nav.evaluation.suites.trial import (
    BLIND_CROWD,
    GOAL_TOLERANCE,
    STANDARD_ROBOT,
    Trial,
)
from social_force_nav.formats.trajectory_reader import read_trajectories
from social_force_nav.sim.episode import Assignment, Episode, Rules, Waypoint
from social_force_nav.sim.hardware.detector import Detector
from social_force_nav.world.world import World

SHORTEST_WALK = 8.0  # m between the ends of a recorded walk that serves as a task
INSET = 1.5  # m by which its ends are moved inwards, away from where people appear
CROWDED = 3  # people who must be present, on average
CROWDED_TIME = 10.0  # s from the start, over which they are counted
CLEAR_START = 1.5  # m round the start, in which nobody may be
CLEAR_TIME = 1.0  # s from the start, for which that holds
MAX_DRAWS = 10_000  # before a recording is refused as too sparse
RULES = Rules(must_stop=False, contact_ends_run=True, swept=False, grace=0.75)
SLUGGISH_ROBOT = Robot(
    radius=0.3, max_speed=1.0, max_turn_rate=1.5, max_acceleration=1.0, max_turn_acceleration=3.0
)


def recordings_in(folder: Path) -> list[Path]:
    texts = (path for path in folder.glob("[!.]*") if path.suffix.lower() == ".txt")
    return sorted(path for path in texts if not path.stem.lower().endswith(".groups"))


def recorded_trial(path: Path, seed: int, *, noisy: bool) -> Trial:
    recording = read_recording(path)
    start, goal, moment = _draw_task(path, np.random.default_rng(seed))
    period = 0.1 if noisy else 0.25
    task = Assignment(
        STANDARD_ROBOT,
        (start[0], start[1], math.atan2(*(goal - start)[::-1])),
        [Waypoint((goal[0], goal[1]), tolerance=GOAL_TOLERANCE)],
        latency=0.0,
        detector=Detector(details=("velocities", "radii")),
        planner_options=BLIND_CROWD,
    )
    if noisy:
        detector = Detector(noise=0.05, dropout=0.1, details=())
        task = replace(task, robot=SLUGGISH_ROBOT, latency=0.1, detector=detector)
    episode = Episode(
        f"recorded{'-noisy' * noisy}: {path.stem}",
        World(),
        DifferencedReplay(Replay(recording, start=moment - period), period),
        [task],
        time_limit=3.0 * math.dist(start, goal) + 10.0,
        period=period,
        people_react=False,
        rules=RULES,
        seed=seed,
    )
    return Trial(episode, scene=path.stem)


class DifferencedReplay:
    """A replay whose velocities are those of the last step; someone new seems to stand."""

    def __init__(self, replay: Replay, period: float) -> None:
        self._replay = replay
        self.people = replay.people
        self.step(period)

    def step(self, duration: float, *, others: People | None = None) -> None:
        self._replay.step(duration)
        last, people = self.people, self._replay.people
        _, now, before = np.intersect1d(people.ids, last.ids, True, return_indices=True)
        people.velocities[:] = 0.0
        people.velocities[now] = (people.positions[now] - last.positions[before]) / duration
        self.people = people


@cache
def read_recording(path: Path) -> Trajectories:
    # The one scene of the set that was not filmed at 25 frames/s; its file does not say so.
    return read_trajectories(path, frame_rate=15.0 if path.stem.lower() == "biwi_eth" else None)


def _draw_task(
    path: Path, random: np.random.Generator
) -> tuple[NDArray[np.float64], NDArray[np.float64], float]:
    """The start and goal of somebody's walk, and another moment at which to repeat it."""
    recording = read_recording(path)
    firsts, lasts = recording.positions[recording.firsts], recording.positions[recording.lasts]
    appear, vanish = recording.times[recording.firsts], recording.times[recording.lasts]
    lengths = np.hypot(*(lasts - firsts).T)
    walks = np.flatnonzero(lengths >= SHORTEST_WALK)
    for _ in range(MAX_DRAWS if len(walks) else 0):
        walk, moment = random.choice(walks), random.uniform(appear.min(), vanish.max())
        present = np.minimum(vanish, moment + CROWDED_TIME) - np.maximum(appear, moment)
        if present[walk] > 0 or present.clip(0).sum() < CROWDED * CROWDED_TIME:
            continue
        inwards = (lasts[walk] - firsts[walk]) * INSET / lengths[walk]
        if _stays_clear(Replay(recording, start=moment), firsts[walk] + inwards):
            return firsts[walk] + inwards, lasts[walk] - inwards, moment
    raise ValueError(
        f"{path}: no task fits; that takes a walk of {SHORTEST_WALK:g} m, "
        f"and {CROWDED} people present for {CROWDED_TIME:g} s at another time"
    )


def _stays_clear(replay: Replay, start: NDArray[np.float64]) -> bool:
    for _ in range(11):
        if (np.hypot(*(replay.people.positions - start).T) < CLEAR_START).any():
            return False
        replay.step(CLEAR_TIME / 10)
    return True
