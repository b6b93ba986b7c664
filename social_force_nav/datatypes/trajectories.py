"""Recorded walks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Trajectories:
    """One row for each sighting, sorted by person and then by frame."""

    ids: NDArray[np.int64]
    frames: NDArray[np.int64]
    positions: NDArray[np.float64]  # (n, 2), m
    frame_rate: float  # 1/s

    @cached_property
    def times(self) -> NDArray[np.float64]:
        return self.frames / self.frame_rate

    @cached_property
    def firsts(self) -> NDArray[np.intp]:
        """Each person's first row."""
        return np.unique(self.ids, return_index=True)[1]

    @cached_property
    def lasts(self) -> NDArray[np.intp]:
        """Each person's last row."""
        return np.append(self.firsts[1:], len(self.ids)) - 1

    def walks(self) -> list[slice]:
        """Each person's rows."""
        return [slice(first, last + 1) for first, last in zip(self.firsts, self.lasts, strict=True)]
