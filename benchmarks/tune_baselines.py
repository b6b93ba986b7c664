"""Tune the baselines, on seeds that are never reported.

    python benchmarks/tune_baselines.py DATA [orca] [dwa] [potential-field]

Each round draws parameters about the best so far, races them on a few episodes of each crowd suite,
and lets the leaders run more. The score is the success rate, with time as a tie-breaker.
"""

import argparse
import math
import statistics
from pathlib import Path

import numpy as np

from social_force_nav.evaluation.planners import find_planner
from social_force_nav.evaluation.runner import run_suite
from social_force_nav.evaluation.suites.catalogue import Suite, find_suite

SUITES = ("circle5", "circle20", "circle20-varied", "recorded", "recorded-noisy")
PARAMETERS = {
    "orca": ("horizon", "padding", "turn_time"),
    "dwa": ("horizon", "window", "heading_time", "comfort", "clearance_weight", "speed_weight"),
    "potential-field": ("gain", "influence", "lead_time", "turn_time"),
}
FIRST_SEED = 10_000
SPREADS = (0.7, 0.35)  # of each parameter's logarithm, by round
HEATS = ((20, 6), (6, 16), (2, 40))  # how many candidates run how many more episodes of each suite
SECOND = 0.001  # what one is worth, in success rate


def scores(planner: type, suites: list[Suite], seeds: range) -> list[float]:
    return [
        0.0 if result.fault else 1.0 - SECOND * result.metrics.time
        for suite in suites
        for result in run_suite(suite, planner, seeds)
    ]


def tune(name: str, suites: list[Suite]) -> None:
    random, seed = np.random.default_rng(0), FIRST_SEED
    best = baseline = find_planner(name)
    for spread in SPREADS:
        candidates = {best: []}
        while len(candidates) < HEATS[0][0]:
            values = {
                key: round(getattr(best, key) * math.exp(random.normal(0, spread)), 2)
                for key in PARAMETERS[name]
            }
            candidates[type(name, (baseline,), values)] = []
        ranking = list(candidates)
        for count, episodes in HEATS:
            for planner in ranking[:count]:
                candidates[planner] += scores(planner, suites, range(seed, seed + episodes))
            ranking = sorted(ranking[:count], key=lambda p: -statistics.fmean(candidates[p]))
            seed += episodes
        best = ranking[0]
        values = {key: getattr(best, key) for key in PARAMETERS[name]}
        print(f"{name}: {statistics.fmean(candidates[best]):.3f} with {values}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", default=list(PARAMETERS))
    arguments = parser.parse_args()
    for name in arguments.names:
        tune(name, [find_suite(suite, arguments.data) for suite in SUITES])


if __name__ == "__main__":
    main()
