"""A small neural network that weighs the evidence on a possible person."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Written by benchmarks/fit_legs.py. Fit it again after any change to the evidence.
WEIGHTS = Path(__file__).with_name("leg_classifier.npz")


class Classifier(NamedTuple):
    """One hidden layer of rectified units."""

    inner: NDArray[np.float64]
    biases: NDArray[np.float64]
    outer: NDArray[np.float64]
    offset: NDArray[np.float64]

    def log_odds(self, evidence: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.maximum(evidence @ self.inner + self.biases, 0.0) @ self.outer + self.offset


@cache
def fitted() -> Classifier:
    with np.load(WEIGHTS) as weights:
        return Classifier(**weights)
