"""Arrays of (n, 2) vectors."""

import numpy as np
from numpy.typing import NDArray


def lengths(vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.sqrt(vectors[:, 0] ** 2 + vectors[:, 1] ** 2)


def units(vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    return vectors / np.maximum(lengths(vectors), 1e-9)[:, None]


def directions(headings: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.column_stack([np.cos(headings), np.sin(headings)])
