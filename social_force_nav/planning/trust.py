"""Will people walk round the robot? It assumes not, until they show it or leave it no choice."""

import math

from social_force_nav.core.unicycle import Limits

# A collision that no plan avoids, and that does not happen, shows that people make way. Wariness
# falls after the first (s) of such escapes, by 1/e for each of the second.
LUCKY_ESCAPES, CONVINCING_ESCAPES = 0.8, 0.3
MOST_ESCAPES, MEMORY = 3.0, 15.0  # s
OUTCOME_TIME = 0.7  # s; a threat counts as an escape only as it passes
# An overlap (m) that is no error of tracking. Someone did not make way, or the track is false.
COLLISION = 0.05
# Wariness also falls after being held up (s), and sooner by walls, which leave it no way round.
LONG_WAIT, LONG_WAIT_BY_WALLS, CONVINCING_WAIT = 14.0, 6.5, 2.5
# In a throng between walls it counts for far more, and has a head start (s), since dodging at
# full speed would end in somebody.
HEAD_START = 0.5
# Where it counts on people to make way, it drives no faster (m/s), and can stop in this time (s).
TRUSTING_SPEED, TRUSTING_STOP = 0.7, 1.3


def trusting_speed(limits: Limits) -> float:
    return min(TRUSTING_SPEED, TRUSTING_STOP * limits.deceleration, limits.speed)


class Trust:
    def __init__(self, period: float) -> None:
        self._period = period
        self._time = math.inf
        self._threats = self._escapes = 0.0

    def pass_time(self, time: float) -> None:
        """To be called whether or not the robot drives, so that trust fades while it is parked."""
        elapsed, self._time = max(time - self._time, 0.0), time
        passed = self._threats * -math.expm1(-elapsed / OUTCOME_TIME)
        self._threats -= passed
        self._escapes = min(self._escapes + passed, MOST_ESCAPES) * math.exp(-elapsed / MEMORY)

    def learn(self, gap_now: float, gap_foreseen: float) -> None:
        """From the gaps to the nearest person: at present, and the best that can be foreseen."""
        if gap_now < -COLLISION:
            self._threats = self._escapes = 0.0
        elif gap_foreseen < 0 <= gap_now:
            self._threats += self._period

    def wariness(self, held_up: float, crowding: float, by_walls: bool) -> float:
        """From 1, where it must keep out of everybody's way, down to 0."""
        by_escapes = (self._escapes - LUCKY_ESCAPES) / CONVINCING_ESCAPES
        if by_walls:
            overdue = held_up + (held_up + HEAD_START) * crowding**4 - LONG_WAIT_BY_WALLS
        else:
            overdue = held_up - LONG_WAIT
        return math.exp(-max(by_escapes, overdue / CONVINCING_WAIT, 0.0))
