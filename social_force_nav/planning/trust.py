"""Will people walk round the robot? It assumes not, until they show it or leave it no choice."""

import math

# A collision that no plan avoids, and that does not happen, shows that people make way. Wariness
# falls after the first (s) of such escapes, by 1/e for each of the second.
LUCKY_ESCAPES, CONVINCING_ESCAPES = 0.8, 0.3
MOST_ESCAPES, MEMORY = 3.0, 15.0  # s
# The same for time held up, which counts for far more in a throng between walls.
LONG_WAIT, CONVINCING_WAIT = 9.0, 2.5


class Trust:
    def __init__(self, period: float) -> None:
        self._period = period
        self._escapes = 0.0

    def update(self, is_cornered: bool) -> None:
        kept = self._escapes * math.exp(-self._period / MEMORY)
        self._escapes = min(kept + self._period * is_cornered, MOST_ESCAPES)

    def wariness(self, held_up: float, throng: float) -> float:
        """From 1, where it must keep out of everybody's way, down to 0."""
        by_escapes = (self._escapes - LUCKY_ESCAPES) / CONVINCING_ESCAPES
        by_waiting = (held_up * (1.0 + throng**4) - LONG_WAIT) / CONVINCING_WAIT
        return math.exp(-max(by_escapes, by_waiting, 0.0))
