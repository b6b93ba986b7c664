"""Read a grid of route lengths: how far the goal is from a point, and which way it lies."""

import math

from social_force_nav.core.grid import Grid, locate
from social_force_nav.core.jit import inline, kernel

BEARINGS = 72  # 5° apart
NEIGHBOURS = 12  # 60° to each side, short of the other way round an obstacle
BLUR = 0.15  # m by which routes may differ, and count as equally good


@inline
def length_at(lengths: Grid, x: float, y: float) -> float:
    """That of the nearest node, since the others may be inf."""
    row, column, up, right = locate(lengths, x, y)
    return float(lengths.values[row + int(up > 0.5), column + int(right > 0.5)])


@inline
def _direction(bearing: int) -> tuple[float, float]:
    return math.cos(math.tau * bearing / BEARINGS), math.sin(math.tau * bearing / BEARINGS)


@kernel
def descend(lengths: Grid, x: float, y: float, radius: float) -> tuple[float, float]:
    """The angle to take, and the least length on a ring round the point; inf if there is none."""
    best, least = 0, math.inf
    for bearing in range(BEARINGS):
        cos, sin = _direction(bearing)
        length = length_at(lengths, x + radius * cos, y + radius * sin)
        if length < least:
            best, least = bearing, length
    # The lattice blurs which bearing is best, so take the mean of the good ones beside it.
    dx = dy = 0.0
    for bearing in range(best - NEIGHBOURS, best + NEIGHBOURS + 1):
        cos, sin = _direction(bearing)
        weight = max(least + BLUR - length_at(lengths, x + radius * cos, y + radius * sin), 0.0)
        dx, dy = dx + weight * cos, dy + weight * sin
    return math.atan2(dy, dx), least
