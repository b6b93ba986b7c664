"""Lay out a `Grid`, and convert between its nodes and points."""

import math

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.grid import Grid

# Coarse enough to march over quickly, and fine enough to find a door with 0.1 m to spare.
STEP = 0.1
# 300 m x 300 m at that step; larger sites get a coarser one.
MAX_NODES = 9_000_000
# In steps. Of two nodes on the two sides of a thin wall, one is always nearer to it than this.
WALL_SHADOW = 0.51


def lattice(points: NDArray[np.float64], margin: float) -> Grid:
    """An unfilled field over the points and a margin round them."""
    low = points.min(axis=0) - margin
    width, height = points.max(axis=0) + margin - low
    step = max(STEP, math.sqrt(width * height / MAX_NODES), 4 * (width + height) / MAX_NODES)
    shape = (math.ceil(height / step) + 2, math.ceil(width / step) + 2)
    return Grid(np.empty(shape, np.float32), float(low[0]), float(low[1]), float(step))


def nodes_of(field: Grid) -> NDArray[np.float64]:
    """(n, 2): where every node is, row by row."""
    rows, columns = field.values.shape
    nodes = np.empty((rows, columns, 2))
    nodes[..., 0] = field.x + field.step * np.arange(columns)
    nodes[..., 1] = field.y + field.step * np.arange(rows)[:, None]
    return nodes.reshape(-1, 2)


def points_at(field: Grid, indices: NDArray[np.intp]) -> NDArray[np.float64]:
    """(n, 2): where the nodes with these flat indices are."""
    rows, columns = np.divmod(indices, field.values.shape[1])
    return np.column_stack([field.x + field.step * columns, field.y + field.step * rows])


def indices_at(field: Grid, points: NDArray[np.float64]) -> NDArray[np.intp]:
    """The flat index of the node nearest to each point."""
    columns, rows = np.rint((points - (field.x, field.y)) / field.step).astype(np.intp).T
    return np.ravel_multi_index((rows, columns), field.values.shape, mode="clip")
