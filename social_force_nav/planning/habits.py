"""What people's recent motion says about how far to trust their predicted paths."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.geometry import clamp
from social_force_nav.datatypes.people import People

RECENT_TIME, USUAL_TIME = 0.3, 1.0  # s over which a person's velocity is averaged
PACE_TIME = 8.0  # s for which someone's highest speed is remembered
STANDING_SPEED = 0.15  # m/s
# A smaller change of velocity (m/s) is a curve, which tends to go on. A larger is a change of
# mind, after which the new velocity holds.
CURVE = 0.2
TREND = 0.3  # the share of a recent curve that is expected to follow it
# A position is uncertain by BLUR (m), and by what the person's unrest covers in UNREST_TIME (s).
BLUR, UNREST_TIME = 0.02, 0.16
# That grows (m/s) by DRIFT, and by shares of their speed, their unrest, their latest curve and the
# speed that they have lost and may take up again.
DRIFT, SPEED_SHARE, UNREST_SHARE, CURVE_SHARE, LOST_SPEED_SHARE = 0.008, 0.009, 0.13, 0.48, 0.033
# Someone just seen, who seems to stand, may be walking anywhere: so fast (m/s), for so long (s).
STRANGER_DRIFT, STRANGER_TIME = 0.08, 0.3
# A whim is a sudden change of velocity: from the first (m/s), and a whole one from the second.
WHIM = 0.35, 0.75
SETTLING_TIME = 1.5  # s for which a new track's changes are not counted
USUAL_WHIMS = 0.033  # for each walker and second
# What is assumed of a place weighs as much as the first, and what is seen there at most as much
# as the second (seconds of watching one walker).
PRESUMPTION, MEMORY = 30.0, 300.0
FORGETTING_TIME = 120.0  # s
LEAST_FICKLENESS, MOST_FICKLENESS = 0.3, 1.4


class Outlook(NamedTuple):
    velocities: NDArray[np.float64]  # at which they are expected to walk on
    blur: NDArray[np.float64]  # uncertainty of the position (m)
    drift: NDArray[np.float64]  # its growth (m/s)


class Records(NamedTuple):
    """A row for each person. Velocities are complex numbers."""

    ids: NDArray[np.int64]
    recent: NDArray[np.complex128]
    usual: NDArray[np.complex128]
    unrest: NDArray[np.float64]  # how far the velocity strays from the usual (m/s)
    paces: NDArray[np.float64]  # the highest recent speed
    known_for: NDArray[np.float64]
    standing_for: NDArray[np.float64]


class Habits:
    def __init__(self) -> None:
        self._time = math.inf
        self._records = _first_records(People([]))
        self._whims = self._watched = 0.0

    @property
    def usual_velocities(self) -> NDArray[np.complex128]:
        return self._records.usual

    @property
    def standing_for(self) -> NDArray[np.float64]:
        return self._records.standing_for

    @property
    def fickleness(self) -> float:
        """1 where people change their minds as often as is usual."""
        rate = (self._whims / USUAL_WHIMS + PRESUMPTION) / (self._watched + PRESUMPTION)
        return clamp(rate, LEAST_FICKLENESS, MOST_FICKLENESS)

    def learn(self, time: float, people: People) -> None:
        elapsed, self._time = max(time - self._time, 1e-6), time
        old, velocities = self._records_of(people), _as_complex(people)
        known_for = old.known_for + elapsed
        # Averages of all that there is, until there is enough.
        share = elapsed / (known_for + elapsed)
        recent, usual = (
            mean + np.maximum(share, -math.expm1(-elapsed / span)) * (velocities - mean)
            for mean, span in ((old.recent, RECENT_TIME), (old.usual, USUAL_TIME))
        )
        surprise = np.minimum(abs(velocities - old.usual), CURVE)
        self._records = Records(
            people.ids,
            recent,
            usual,
            unrest=surprise + math.exp(-elapsed / USUAL_TIME) * (old.unrest - surprise),
            paces=np.maximum(abs(velocities), old.paces * math.exp(-elapsed / PACE_TIME)),
            known_for=known_for,
            standing_for=(old.standing_for + elapsed) * (abs(usual) < STANDING_SPEED),
        )
        walks = np.maximum(abs(velocities), abs(old.usual)) > STANDING_SPEED
        is_telling = walks & (old.known_for > SETTLING_TIME)
        self._count_whims((velocities - old.recent)[is_telling], elapsed)

    def outlook(self, people: People) -> Outlook:
        """For those last learnt from."""
        records, velocities = self._records, _as_complex(people)
        speeds = abs(velocities)
        is_stranger = np.exp(-records.known_for / STRANGER_TIME) * np.maximum(1 - 2 * speeds, 0)
        drift = (
            DRIFT
            + SPEED_SHARE * speeds
            + UNREST_SHARE * records.unrest
            + CURVE_SHARE * abs(_curve(velocities - records.recent))
            + LOST_SPEED_SHARE * (records.paces - speeds)
            + STRANGER_DRIFT * is_stranger
        )
        onward = velocities + TREND * _curve(velocities - records.usual)
        return Outlook(
            onward.view(np.float64).reshape(-1, 2), BLUR + UNREST_TIME * records.unrest, drift
        )

    def _records_of(self, people: People) -> Records:
        known = self._records
        if np.array_equal(people.ids, known.ids):
            return known
        records = _first_records(people)
        _, now, then = np.intersect1d(people.ids, known.ids, True, return_indices=True)
        for column, known_column in zip(records, known, strict=True):
            column[now] = known_column[then]
        return records

    def _count_whims(self, changes: NDArray[np.complex128], elapsed: float) -> None:
        """A change shows against the recent velocity for about RECENT_TIME."""
        span = min(elapsed, RECENT_TIME)
        watched = self._watched + span * len(changes)
        showing = float(np.interp(abs(changes), WHIM, (0, 1)).sum())
        whims = self._whims + showing * span / RECENT_TIME
        kept = MEMORY / max(watched, MEMORY) * math.exp(-elapsed / FORGETTING_TIME)
        self._whims, self._watched = kept * whims, kept * watched


def _as_complex(people: People) -> NDArray[np.complex128]:
    return people.velocities.view(np.complex128).flatten()


def _first_records(people: People) -> Records:
    velocities = _as_complex(people)
    unrest, paces, known_for, standing_for = np.zeros((4, len(people)))
    return Records(
        people.ids.copy(), velocities, velocities.copy(), unrest, paces, known_for, standing_for
    )


def _curve(changes: NDArray[np.complex128]) -> NDArray[np.complex128]:
    """The part of each change of velocity that is a curve."""
    return changes / (1.0 + (abs(changes) / CURVE) ** 2)
