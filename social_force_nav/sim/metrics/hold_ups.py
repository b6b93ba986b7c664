"""Where on the map a robot stood or crawled, when it should have been on its way."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from social_force_nav.core.geometry import Pose
from social_force_nav.core.unicycle import Twist

CRAWL = 0.25  # of the top speed
TURNING = 0.3  # rad/s; one that turns so fast is not waiting
SHORTEST = 1.5  # s; starting and stopping take less
CELL = 2.0  # m; the hold-ups within one such square count as one place


@dataclass(frozen=True)
class HoldUp:
    """All that happened at one place. The point and the reason are those of the longest."""

    at: tuple[float, float]
    time: float
    count: int
    longest: float
    reason: str

    def __str__(self) -> str:
        place = f"{self.time:,.1f} s at ({self.at[0]:.1f}, {self.at[1]:.1f})"
        return f"{place}: {self.reason}" if self.reason else place


def by_place(hold_ups: Iterable[HoldUp]) -> tuple[HoldUp, ...]:
    """One for each place, the worst first."""
    places: dict[tuple[float, float], HoldUp] = {}
    for new in hold_ups:
        cell = (new.at[0] // CELL, new.at[1] // CELL)
        if (old := places.get(cell)) is not None:
            worse = max(old, new, key=lambda hold_up: hold_up.longest)
            new = replace(worse, time=round(old.time + new.time, 3), count=old.count + new.count)
        places[cell] = new
    return tuple(sorted(places.values(), key=lambda hold_up: -hold_up.time))


class HoldUps:
    """Call `update` after each step on the way, and `end` at the end of a trip."""

    def __init__(self, top_speed: float, period: float) -> None:
        self._crawl, self._period = CRAWL * top_speed, period
        self._past: tuple[HoldUp, ...] = ()
        self._at = (math.nan, math.nan)
        self._reasons: dict[str, int] = {}  # of the present one, with the steps spent on each

    @property
    def places(self) -> tuple[HoldUp, ...]:
        time = round(sum(self._reasons.values()) * self._period, 3)
        if time < SHORTEST:
            return self._past
        reason = max(self._reasons, key=self._reasons.__getitem__)
        return by_place([*self._past, HoldUp(self._at, time, 1, time, reason)])

    def update(self, pose: Pose, twist: Twist, reason: str) -> None:
        if abs(twist.linear) >= self._crawl:
            self.end()
        elif abs(twist.angular) < TURNING:
            if math.dist(pose[:2], self._at) > CELL:
                self.end()
            if not self._reasons:
                self._at = (round(pose.x, 2), round(pose.y, 2))
            self._reasons[reason] = self._reasons.get(reason, 0) + 1

    def end(self) -> None:
        if self._reasons:
            self._past, self._reasons = self.places, {}
