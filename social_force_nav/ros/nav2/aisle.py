"""Which of the paths that Nav2 sends, about once a second, are news."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

INSISTENCE = 3.0  # s; a walker has left Nav2's costmap by then, and a pallet has not
SAME_AISLE = 0.5  # share of the allowed deviation; the rest is room to get round an obstacle


class Aisle:
    """Nav2's costmap holds people's legs, so its paths bend and switch aisles as they walk."""

    def __init__(self, path: NDArray[np.float64]) -> None:
        self._path = KDTree(path)
        self._differs_since: float | None = None

    def holds_against(self, now: float, path: NDArray[np.float64], max_deviation: float) -> bool:
        """Whether to keep to this aisle, when offered another path to the same goal."""
        if self._path.query(path)[0].max() <= SAME_AISLE * max_deviation:
            self._differs_since = None
            return True
        if self._differs_since is None:
            self._differs_since = now
        return abs(now - self._differs_since) < INSISTENCE
