"""Is the robot getting anywhere?"""

import math

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.unicycle import Limits
from social_force_nav.planning.trust import trusting_speed

HEADWAY = 0.5  # m; having gained this much, the robot is not stuck
AHEAD = 7  # the point of the route, about a metre on, towards which gains are measured
# Slower progress than the lesser of these shares, of its top speed and of the speed to which
# impatience limits it, makes it impatient. Without the second, impatience could feed itself.
FAIR_PACE = 0.4, 0.6
# Held up for longer than the first (s), it minds its manners less, by 1/e for each of the second.
POLITE_WAIT, FADING_TIME, MOST_HELD_UP = 3.0, 2.5, 17.0
LONGEST_CYCLE = 2.0  # s; after a longer gap, the robot was not trying meanwhile


class Progress:
    def __init__(self) -> None:
        self.stuck_for = 0.0  # s since it last made headway
        self.held_up = 0.0  # s by which people have made it lag behind a fair pace
        self._shortfall = 0.0  # m behind the place of that last headway
        self._last: tuple[float, NDArray[np.float64]] | None = None

    @property
    def respect(self) -> float:
        return math.exp(-max(self.held_up - POLITE_WAIT, 0.0) / FADING_TIME)

    def pause(self) -> None:
        """Standing for want of input is not being held up."""
        self._last = None

    def update(
        self, time: float, route: NDArray[np.float64], limits: Limits, has_company: bool
    ) -> None:
        """`route` starts at the robot. Its length would not do: that leaps when it is renewed."""
        place, ahead = route[0], route[min(AHEAD, len(route) - 1)]
        if self._last and time - self._last[0] > LONGEST_CYCLE:
            self.pause()
        then, before = self._last or (time, place)
        self._last, elapsed = (time, place), time - then
        gain = math.dist(before, ahead) - math.dist(place, ahead)
        pace = min(FAIR_PACE[0] * limits.speed, FAIR_PACE[1] * trusting_speed(limits))
        lag = min(elapsed - gain / pace, 1.5 * elapsed if has_company else -elapsed)
        self.held_up = min(max(self.held_up + lag, 0.0), MOST_HELD_UP)
        self._shortfall = min(self._shortfall - gain, 2 * HEADWAY)
        self.stuck_for += elapsed
        if self._shortfall < -min(HEADWAY, 2.0 * limits.speed):
            self._shortfall = self.stuck_for = 0.0
