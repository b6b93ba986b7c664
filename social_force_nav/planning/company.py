"""The people round the robot: who matters, how predictable each is, and who belongs together."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.encounters import Cast
from social_force_nav.datatypes.people import People
from social_force_nav.perception.prediction import predict
from social_force_nav.world.world import World

MOST_PEOPLE, MOST_BONDS = 48, 16
CROWD_SIZE, CROWD_WITHIN = 5, 6.0  # so many people within so many metres are a crowd
HABIT_TIME = 1.0  # s over which a person's velocity and restlessness are averaged
STANDING_SPEED = 0.15  # m/s
STANDING_TIME = 0.8  # s after which routes go round them
# People belong together within these distances (m): when they move alike, or share a group.
ALIKE_WITHIN, GROUP_WITHIN = 1.7, 3.0
ROOM_BETWEEN = 0.85  # m; nearer than this, no robot would try to pass between two
ALIKE_SPEED = 0.3  # m/s
BOND_SUBSTANCE = 0.1
PACE_TIME = 8.0  # s for which someone's highest speed is remembered
FIRST_UNREST = 0.4  # m/s, of someone not seen before
# Someone just seen, who seems to stand, may be walking anywhere: so fast (m/s), for so long (s).
STRANGER_DRIFT, STRANGER_TIME = 0.25, 0.3
TREND = 0.12  # the share of a recent change of velocity that is expected to follow it
# A position is uncertain by BLUR (m), and that grows (m/s) by DRIFT and by shares of the person's
# speed, their unrest and the speed that they have lost and may take up again.
BLUR, DRIFT, SPEED_SHARE, UNREST_SHARE, LOST_SPEED_SHARE = 0.05, 0.014, 0.009, 0.09, 0.06


class Habits(NamedTuple):
    ids: NDArray[np.int64]
    velocities: NDArray[np.float64]
    unrest: NDArray[np.float64]  # how far the velocity strays from its average (m/s)
    paces: NDArray[np.float64]  # the highest recent speed
    moved_at: NDArray[np.float64]
    met_at: NDArray[np.float64]


class Company:
    def __init__(self) -> None:
        self._time = -math.inf
        self._habits = Habits(np.empty(0, np.int64), np.empty((0, 2)), *np.empty((4, 0)))

    def observe(self, time: float, everyone: People, position: tuple[float, float]) -> None:
        """Keep those who could reach the robot soonest, and learn from how they have moved."""
        self.people = everyone
        if len(everyone) > MOST_PEOPLE:
            offsets = everyone.positions - position
            later = np.hypot(*(offsets + 2.0 * everyone.velocities).T)
            nearness = np.minimum(np.hypot(*offsets.T), later + 0.5)
            self.people = everyone[np.sort(np.argpartition(nearness, MOST_PEOPLE)[:MOST_PEOPLE])]
        near = np.hypot(*(self.people.positions - position).T) < CROWD_WITHIN
        self.is_crowd = bool(np.count_nonzero(near) >= CROWD_SIZE)
        self._learn(time)
        self._bonds = self._find_bonds(np.array(position))

    @property
    def bystanders(self) -> NDArray[np.float64]:
        """Where people have been standing for a while, alone or together."""
        stands = self._time - self._habits.moved_at >= STANDING_TIME
        if not stands.any():
            return np.empty((0, 2))
        bonds = self._bonds[stands[self._bonds].all(axis=1)]
        positions = self.people.positions
        return np.vstack([positions[stands], positions[bonds].mean(axis=1)])

    def cast(
        self, times: NDArray[np.float64], world: World, origin: tuple[float, float], respect: float
    ) -> Cast:
        """The people's paths, and for each bond a faint figure midway between its two."""
        people, (one, other) = self.people, self._bonds.T
        habits, speeds = self._habits, np.hypot(*people.velocities.T)
        onward = people.velocities + TREND * (people.velocities - habits.velocities)
        paths = predict(People(people.positions, velocities=onward), times, world=world) - origin
        drift = DRIFT + SPEED_SHARE * speeds + UNREST_SHARE * habits.unrest
        drift += LOST_SPEED_SHARE * (habits.paces - speeds)
        is_new = np.exp((habits.met_at - self._time) / STRANGER_TIME)
        drift += STRANGER_DRIFT * is_new * np.maximum(1.0 - 2.0 * speeds, 0.0)
        spans = np.hypot(*(people.positions[one] - people.positions[other]).T)
        return Cast(
            paths=np.ascontiguousarray(np.hstack([paths, (paths[:, one] + paths[:, other]) / 2])),
            radii=np.concatenate([people.radii, np.maximum(spans / 2 - 0.5, 0.15)]),
            blur=np.full(len(people) + len(one), BLUR),
            drift=np.concatenate([drift, np.full(len(one), DRIFT)]),
            substance=np.repeat([1.0, respect * BOND_SUBSTANCE], [len(people), len(one)]),
        )

    def _learn(self, time: float) -> None:
        people, old, elapsed = self.people, self._habits, time - self._time
        speeds = np.hypot(*people.velocities.T)
        if not np.array_equal(people.ids, old.ids):
            count = len(people)
            fresh = Habits(
                people.ids,
                people.velocities.copy(),
                np.full(count, FIRST_UNREST),
                speeds.copy(),
                *np.full((2, count), time),
            )
            _, now, then = np.intersect1d(people.ids, old.ids, True, return_indices=True)
            for column, known in zip(fresh, old, strict=True):
                column[now] = known[then]
            old = fresh
        kept = math.exp(-elapsed / HABIT_TIME) if elapsed < math.inf else 1.0
        surprise = people.velocities - old.velocities
        velocities = people.velocities - kept * surprise
        self._time, self._habits = (
            time,
            Habits(
                ids=people.ids,
                velocities=velocities,
                unrest=kept * old.unrest + (1 - kept) * np.hypot(*surprise.T),
                paces=np.maximum(speeds, old.paces * math.exp(-elapsed / PACE_TIME)),
                met_at=old.met_at,
                moved_at=np.where(np.hypot(*velocities.T) < STANDING_SPEED, old.moved_at, time),
            ),
        )

    def _find_bonds(self, position: NDArray[np.float64]) -> NDArray[np.intp]:
        """(n, 2): the nearest pairs who belong together and have room for a robot between them."""
        places, groups = self.people.positions @ (1, 1j), self.people.groups
        velocities = self._habits.velocities @ (1, 1j)
        apart = abs(places[:, None] - places)
        alike = (apart < ALIKE_WITHIN) & (abs(velocities[:, None] - velocities) < ALIKE_SPEED)
        grouped = (apart < GROUP_WITHIN) & (groups[:, None] == groups) & (groups >= 0)
        bonds = np.transpose(np.nonzero((alike | grouped) & (apart > ROOM_BETWEEN)))
        bonds = bonds[bonds[:, 0] < bonds[:, 1]]
        if len(bonds) <= MOST_BONDS:
            return bonds
        return bonds[np.argsort(abs(places[bonds].mean(axis=1) - complex(*position)))[:MOST_BONDS]]
