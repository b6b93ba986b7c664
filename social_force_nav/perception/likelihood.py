"""How likely each sighting is under each track that is expected near it."""

import math
from typing import NamedTuple

from social_force_nav.core.jit import Floats, Floats2D, Ints, inline, kernel
from social_force_nav.perception.imm import NOBODY

REACH = 2.5  # m; no sighting is paired with a track expected farther away
NEWCOMER_DENSITY = 0.001  # 1/m²; a sighting less likely than this under every track starts its own
# Degrees of freedom of Student's t: some sightings stray further than a Gaussian allows.
FREEDOM = 8.0


class Gates(NamedTuple):
    """Where the tracks are expected, in order of x."""

    x: Floats
    y: Floats
    variances: Floats  # on each axis, with the sighting's own noise
    handicaps: Floats  # taken off the log-likelihood


@inline
def _gain(gates: Gates, track: int, x: float, y: float) -> float:
    """The log-likelihood that a sighting is of this track against a newcomer, or 0 if less."""
    squared, variance = (
        (gates.x[track] - x) ** 2 + (gates.y[track] - y) ** 2,
        gates.variances[track],
    )
    if squared > min(REACH * REACH, 100.0 * variance):
        return 0.0
    tail = (0.5 * FREEDOM + 1.0) * math.log(1.0 + squared / (FREEDOM * variance))
    peak = -math.log(math.tau * variance * NEWCOMER_DENSITY)
    return max(peak - tail - gates.handicaps[track], 0.0)


@kernel
def find_likeliest(gates: Gates, positions: Floats2D, firsts: Ints, tracks: Ints) -> None:
    """Each sighting's own best track. `firsts` is the first within REACH of it along x."""
    for row in range(len(positions)):
        x, y, best = positions[row, 0], positions[row, 1], 0.0
        tracks[row] = NOBODY
        for track in range(firsts[row], len(gates.x)):
            if gates.x[track] > x + REACH:
                break
            gain = _gain(gates, track, x, y)
            if gain > best:
                tracks[row], best = track, gain


@kernel
def fill_gains(gates: Gates, positions: Floats2D, gains: Floats2D) -> None:
    for row in range(len(positions)):
        for track in range(len(gates.x)):
            gains[row, track] = _gain(gates, track, positions[row, 0], positions[row, 1])
