"""A grid of free, occupied and unknown cells, and its outline."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from social_force_nav.datatypes import checks

FREE, OCCUPIED, UNKNOWN = 0, 100, -1
# Graded maps (`scale`, `raw`, SLAM probabilities) block from even odds up.
BLOCKING = 50
MAX_CELLS = 100_000_000
MAX_EDGES = 2_000_000


@dataclass(frozen=True, eq=False)
class OccupancyMap:
    """As nav_msgs/OccupancyGrid: row 0 is the lowest, and `origin` its outer lower-left corner."""

    cells: NDArray[np.int8]
    resolution: float
    origin: tuple[float, float, float]

    def __post_init__(self) -> None:
        checks.finite("the map's origin", self.origin, (3,))
        if not 1e-3 <= self.resolution <= 100:
            raise ValueError(f"the map's resolution is {self.resolution}, not 0.001 to 100 m")
        if not 0 < self.cells.size <= MAX_CELLS:
            raise ValueError(f"the map has {self.cells.size:,} cells, not 1 to {MAX_CELLS:,}")

    @property
    def walkable(self) -> NDArray[np.bool_]:
        return (self.cells >= FREE) & (self.cells < BLOCKING)

    def outline(self) -> NDArray[np.float64]:
        """(n, 2, 2) segments round the walkable cells, each with the obstacle on its left."""
        free = np.pad(self.walkable, 1)
        below, above = free[:-1, 1:-1], free[1:, 1:-1]
        left, right = free[1:-1, :-1].T, free[1:-1, 1:].T
        corners = np.concatenate(
            [
                _runs(below & ~above),
                _runs(above & ~below)[:, ::-1],
                _runs(right & ~left)[:, :, ::-1],
                _runs(left & ~right)[:, ::-1, ::-1],
            ]
        )
        if not len(corners):
            raise ValueError("the map has no free cell")
        x, y, yaw = self.origin
        turn = np.array([[np.cos(yaw), np.sin(yaw)], [-np.sin(yaw), np.cos(yaw)]])
        return corners * self.resolution @ turn + (x, y)


def _runs(edges: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Each unbroken run along a row, from (first column, row) to (last column + 1, row)."""
    ends = np.diff(edges, axis=1, prepend=False, append=False)
    if np.count_nonzero(ends) > MAX_EDGES // 2:
        raise ValueError(f"the map's outline has more than {MAX_EDGES:,} edges; remove its speckle")
    return np.argwhere(ends)[:, ::-1].reshape(-1, 2, 2)
