"""Fit the calibrated model to measured corridors and bottlenecks, starting from its defaults.

    python benchmarks/fit_calibrated.py [--rounds 12] [--samples 24]

Each round simulates every experiment under random nearby parameters, regresses the errors on
them, and takes a damped Gauss-Newton step. Regression averages out the chaos of single runs,
which defeats finite differences. It prints the values to put in datatypes/laws.py.
"""

import argparse

import numpy as np
from numpy.typing import NDArray

from social_force_nav.datatypes.laws import Calibrated
from social_force_nav.evaluation.validation.experiments import (
    BOTTLENECKS,
    CORRIDORS,
    FLOW_TOLERANCE,
    SPEED_TOLERANCE,
    WIDE_CORRIDORS,
)

BOUNDS = {
    "strength": (0.5, 8.0),
    "reach": (0.06, 0.3),
    "unseen_weight": (0.1, 1.0),
    "wall_strength": (1.0, 8.0),
    "wall_reach": (0.05, 0.15),
    "time_gap": (0.2, 1.2),
    "crowded_time_gap": (0.2, 15.0),
    "crowding_range": (1.0, 3.0),
    "urging": (0.2, 0.9),
    "headway_credit": (0.02, 0.5),
    "lane_cost": (0.5, 10.0),
    "creep": (0.1, 0.5),
}
SPREAD = 0.17  # of the samples, in the logarithm of each parameter
DAMPING = 0.8
FIRST_SEED = 1000  # `validate` uses the low ones


def law_at(logarithms: NDArray[np.float64]) -> Calibrated:
    return Calibrated(**dict(zip(BOUNDS, np.exp(logarithms).round(3), strict=True)))


def errors(law: Calibrated, seed: int) -> NDArray[np.float64]:
    """In tolerances. They are capped, so that one jam does not steer the whole fit."""
    speeds = [run.simulate(law, seed, 20.0) - run.speed for run in CORRIDORS + WIDE_CORRIDORS]
    flows = [run.simulate(law, seed) / run.flow - 1 for run in BOTTLENECKS]
    return np.r_[np.divide(speeds, SPEED_TOLERANCE), np.divide(flows, FLOW_TOLERANCE)].clip(-4, 4)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=12)
    parser.add_argument("--samples", type=int, default=24)
    arguments = parser.parse_args()
    random = np.random.default_rng(0)
    low, high = np.log(list(BOUNDS.values())).T
    centre = np.log([getattr(Calibrated(), name) for name in BOUNDS])
    tried: list[NDArray[np.float64]] = []
    found: list[NDArray[np.float64]] = []
    for _ in range(arguments.rounds):
        for _ in range(arguments.samples):
            tried.append(np.clip(random.normal(centre, SPREAD), low, high))
            found.append(errors(law_at(tried[-1]), FIRST_SEED + len(tried)))
        # Earlier rounds help with the slopes, and count for less the older they are.
        weights = 0.5 ** (np.arange(len(tried))[::-1, None] // arguments.samples)
        design = np.column_stack([np.ones(len(tried)), tried - centre])
        fitted = np.linalg.lstsq(weights * design, weights * found, rcond=None)[0]
        residuals, slopes = fitted[0], fitted[1:]
        print("errors", residuals.round(1), "at", law_at(centre).model_dump(include=set(BOUNDS)))
        step = np.linalg.solve(
            slopes @ slopes.T + DAMPING / SPREAD * np.eye(len(BOUNDS)), -slopes @ residuals
        )
        centre = np.clip(centre + step.clip(-2 * SPREAD, 2 * SPREAD), low, high)
    print("result", law_at(centre).model_dump(include=set(BOUNDS)))


if __name__ == "__main__":
    main()
