"""The figures of docs/perception.md: python benchmarks/perception.py PART DATA"""

import argparse
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from social_force_nav import LegTracker, People, Planner, predict
from social_force_nav.core.geometry import Pose
from social_force_nav.evaluation import prediction_scores, tracking_scores
from social_force_nav.evaluation.suites.recorded import read_recording, recordings_in
from social_force_nav.perception.tracker import Tracker
from social_force_nav.sim.hardware.laser import Laser
from social_force_nav.sim.loop import run_episode
from social_force_nav.sim.scenario.episode_builder import build_episode
from social_force_nav.sim.scenario.loading import load_scenario

Input = TypeVar("Input")
FORECASTERS = (
    prediction_scores.constant_velocity,
    prediction_scores.from_last_step,
    prediction_scores.from_tracks,
)
RUNS = range(1000, 1100)


def forecasts(data: Path) -> None:
    scenes = {path.stem: read_recording(path) for path in recordings_in(data / "trajectories")}
    for noise in (0.0, 0.05):
        for forecaster in FORECASTERS:
            errors = {
                name: prediction_scores.score(s, forecaster, noise) for name, s in scenes.items()
            }
            errors["mean"] = prediction_scores.PredictionErrors(
                *np.mean(list(errors.values()), axis=0)
            )
            row = ", ".join(f"{name} {e.mean:.3f}/{e.final:.3f}" for name, e in errors.items())
            print(f"noise {noise} m, {forecaster.__name__}: {row}")


def closed_loop(_: Path) -> None:
    warehouse, arrived, untouched = load_scenario("warehouse"), 0, 0
    for seed in RUNS:
        episode = build_episode(warehouse, seed).with_robots(perception="laser")
        metrics = run_episode(episode, Planner)
        arrived, untouched = arrived + metrics.arrived, untouched + metrics.success
        if not metrics.success:
            print(f"seed {seed}: {metrics.summary()}", flush=True)
    print(f"of {len(RUNS)} runs, {arrived} arrived, {untouched} of them without any contact")


def speed(data: Path) -> None:
    random = np.random.default_rng(0)
    for name in ("general_tracking_moving_1", "negative_2_right"):
        scans = [scan for scan, _ in tracking_scores.read_recording(data / "laser" / f"{name}.npz")]
        report(f"LegTracker.step, {name}", partial(LegTracker().step, 0), scans)
    episode, scans, crowds = build_episode(load_scenario("warehouse")), [], []
    world, tracker = episode.world, LegTracker(world=episode.world)
    for step in range(300):
        episode.pedestrians.step(0.1)
        crowds.append(episode.pedestrians.people)
        scans.append(
            Laser(beams=768).scan(
                Pose(*episode.robots[0].start), world, crowds[-1], step / 10, random
            )
        )
    report("LegTracker.step, warehouse with its map", partial(tracker.step, 0), scans)
    times = np.linspace(0, 6, 25)
    report("predict, 30 people, a map", partial(predict, times=times, world=world), crowds)
    for count in (20, 1000):
        time_crowd(count, random)


def time_crowd(count: int, random: np.random.Generator) -> None:
    """People at 1 per m², who are seen as bare, noisy positions."""
    starts, velocities = (
        random.uniform(0, count**0.5, (count, 2)),
        random.normal(0, 0.7, (count, 2)),
    )
    messages = [
        People(starts + stamp * velocities + random.normal(0, 0.05, starts.shape), stamp=stamp)
        for stamp in np.arange(100) / 10
    ]
    tracker = Tracker()

    def follow(people: People) -> None:
        tracker.update(people.stamp, people)
        tracker.estimate(people.stamp)

    report(f"Tracker, {count} people", follow, messages)


def report(label: str, call: Callable[[Input], object], inputs: Iterable[Input]) -> None:
    durations = []
    for value in inputs:
        start = time.process_time()
        call(value)
        durations.append(time.process_time() - start)
    print(f"{label}: median {1e3 * np.median(durations):.2f} ms")


PARTS = {"prediction": forecasts, "closed-loop": closed_loop, "speed": speed}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("data", type=Path, help="the folder that holds laser/ and trajectories/")
    arguments = parser.parse_args()
    PARTS[arguments.part](arguments.data)
