"""Run a suite's trials, and judge each."""

from collections.abc import Iterable
from dataclasses import dataclass

from social_force_nav.evaluation.baselines.orca import run_holonomic_orca
from social_force_nav.evaluation.delay import Delay
from social_force_nav.evaluation.suites.catalogue import Suite
from social_force_nav.sim.loop import PlannerClass, run_episode
from social_force_nav.sim.metrics import Metrics
from social_force_nav.sim.recording import Recording


@dataclass(frozen=True)
class Result:
    seed: int
    scene: str
    fault: str  # empty if the trial was passed
    metrics: Metrics
    shortest_time: float | None
    delay: float  # s that the robot cost people


def run_trial(
    suite: Suite, planner: PlannerClass, seed: int, recording: Recording | None = None
) -> Result:
    """The same seed gives the same run, so a failure can be run again to record it."""
    trial, delay = suite.trial(seed), Delay()
    if trial.conduct is not None and recording is None:
        recording = Recording()
    if trial.hire is not None:
        trial.hire(planner)
    if planner is run_holonomic_orca:
        metrics = run_holonomic_orca(trial.episode)
    else:
        metrics = run_episode(trial.episode, planner, recording=recording, progress=delay.watch)
    fault = trial.verdict(metrics)
    if recording is not None:
        if not fault and trial.conduct is not None:
            fault = trial.conduct(recording)
        recording.facts += [("Seed", str(seed)), ("Verdict", fault or "passed")]
    return Result(seed, trial.scene, fault, metrics, trial.shortest_time, delay.total)


def run_suite(suite: Suite, planner: PlannerClass, seeds: Iterable[int]) -> list[Result]:
    return [run_trial(suite, planner, seed) for seed in seeds]
