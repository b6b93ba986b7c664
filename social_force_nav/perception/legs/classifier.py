"""Two small neural networks that weigh the evidence on a possible person."""

from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# Written by benchmarks/fit_legs.py. Fit them again after any change to the evidence.
WEIGHTS = Path(__file__).with_name("classifier.npz")
SUREST = 6.0  # the most log-odds that the shape in one scan can count for


class LegClass(IntEnum):
    NOBODY, MOVING, STANDING = range(3)


class Network(NamedTuple):
    """Layers of rectified units. The last row of each matrix holds the biases."""

    layers: list[NDArray[np.float32]]

    def log_odds(self, evidence: NDArray[np.floating]) -> NDArray[np.float32]:
        """A column for each answer after the first, against the first."""
        values = evidence.astype(np.float32)
        for layer in self.layers[:-1]:
            values = np.maximum(values @ layer[:-1] + layer[-1], 0.0)
        return values @ self.layers[-1][:-1] + self.layers[-1][-1]


class Classifier(NamedTuple):
    shape: Network  # that one scan shows legs, and not furniture
    track: Network  # that a track moves, and that it is someone who stands

    def save(self, path: Path) -> None:
        layers: dict[str, Any] = {
            f"{name}_{depth}": layer
            for name, network in self._asdict().items()
            for depth, layer in enumerate(network.layers)
        }
        np.savez(path, **layers)


def track_evidence(
    histories: NDArray[np.floating],
    looks: NDArray[np.float32],
    shares: NDArray[np.float64],
    likenesses: NDArray[np.float64],
) -> NDArray[np.floating]:
    """With the log-odds of each shape, and their running means, which are updated in place."""
    looks = np.minimum(np.maximum(looks, -SUREST), SUREST)
    likenesses += shares * (looks - likenesses)
    return np.concatenate([histories, looks, likenesses], axis=1)


@cache
def fitted(path: Path = WEIGHTS) -> Classifier:
    with np.load(path) as layers:
        return Classifier._make(
            Network([layers[key] for key in sorted(layers) if key.startswith(name)])
            for name in Classifier._fields
        )
