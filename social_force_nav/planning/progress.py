"""Is the robot getting anywhere?"""

import math

HEADWAY = 0.5  # m; having gained this much, the robot is not stuck
FAIR_PACE = 0.4  # of its top speed; progress slower than this makes it impatient
# Held up for longer than the first (s), it minds its manners less, by 1/e for each of the second.
POLITE_WAIT, FADING_TIME, MOST_HELD_UP = 3.0, 2.5, 15.0
TRUSTING_BELOW = 0.18  # respect at which it starts to count on people to walk round it


class Progress:
    def __init__(self) -> None:
        self.stuck_for = 0.0  # s since it last made headway
        self._held_up = 0.0  # s by which it lags behind a fair pace
        self._shortfall = 0.0  # m behind the place of that last headway
        self._last: tuple[float, float] | None = None

    @property
    def respect(self) -> float:
        return math.exp(-max(self._held_up - POLITE_WAIT, 0.0) / FADING_TIME)

    def pause(self) -> None:
        """Standing for want of input is not being held up."""
        self._last = None

    def update(self, time: float, remaining: float, top_speed: float) -> None:
        then, before = self._last or (time, remaining)
        self._last, elapsed = (time, remaining), time - then
        # A leap is a change of route, and no gain or loss.
        gain = (
            before - remaining if abs(before - remaining) < HEADWAY + top_speed * elapsed else 0.0
        )
        lag = elapsed - max(gain, -0.5 * FAIR_PACE * top_speed * elapsed) / (FAIR_PACE * top_speed)
        self._held_up = min(max(self._held_up + lag, 0.0), MOST_HELD_UP)
        self._shortfall -= gain
        self.stuck_for += elapsed
        if self._shortfall < -min(HEADWAY, 2.0 * top_speed):
            self._shortfall = self.stuck_for = 0.0
