"""The likeliest pairing of sightings with tracks, by auction (Bertsekas 1988).

Only near pairs are ever looked at, so the cost does not grow with the square of the crowd.
"""

import math
from typing import NamedTuple

from social_force_nav.core.jit import Floats, Floats2D, Ints, inline, kernel
from social_force_nav.core.perception.imm import NOBODY

REACH = 2.5  # m; no sighting is paired with a track expected farther away
NEWCOMER_DENSITY = 0.001  # 1/m²; a sighting less likely than this under every track starts its own
LEAST_BID = 0.02  # the pairing's log-likelihood is within this of the best, for each sighting
# Degrees of freedom of Student's t: some sightings stray further than a Gaussian allows.
FREEDOM = 8.0


class Lots(NamedTuple):
    """Where the tracks are expected, in order of x."""

    x: Floats
    y: Floats
    variances: Floats  # on each axis, with the sighting's own noise
    prices: Floats  # start as handicaps
    owners: Ints  # start as NOBODY; end as the sighting paired with each


@inline
def _worth(distance_squared: float, variance: float) -> float:
    """The log-likelihood that a sighting is of this track, against its being a newcomer."""
    tail = (0.5 * FREEDOM + 1.0) * math.log(1.0 + distance_squared / (FREEDOM * variance))
    return -math.log(math.tau * variance * NEWCOMER_DENSITY) - tail


@inline
def _bid(lots: Lots, first: int, x: float, y: float) -> tuple[int, float]:
    """The best lot from `first` on, and by how much it beats the next best choice."""
    chosen, best, second = NOBODY, 0.0, 0.0
    for lot in range(first, len(lots.x)):
        dx, dy = lots.x[lot] - x, lots.y[lot] - y
        if dx > REACH:
            break
        distance_squared = dx * dx + dy * dy
        if distance_squared < min(REACH * REACH, 100.0 * lots.variances[lot]):
            profit = _worth(distance_squared, lots.variances[lot]) - lots.prices[lot]
            if profit > best:
                chosen, best, second = lot, profit, best
            else:
                second = max(second, profit)
    return chosen, best - second


@kernel
def hold_auction(lots: Lots, positions: Floats2D, firsts: Ints) -> None:
    """`firsts` is the first lot within REACH along x of each position."""
    for newcomer in range(len(positions)):
        bidder, least = newcomer, LEAST_BID
        while bidder != NOBODY:
            lot, margin = _bid(lots, firsts[bidder], positions[bidder, 0], positions[bidder, 1])
            if lot == NOBODY:
                break
            lots.prices[lot] += margin + least
            least *= 1.1  # ends a price war among people on one spot
            bidder, lots.owners[lot] = lots.owners[lot], bidder
