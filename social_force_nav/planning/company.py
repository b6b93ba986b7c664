"""The people round the robot: who matters, how predictable each is, and who belongs together."""

import copy

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.planner.forecast import Cast
from social_force_nav.datatypes.people import People
from social_force_nav.perception.prediction import predict
from social_force_nav.planning.habits import Habits
from social_force_nav.world.world import World

MOST_PEOPLE, MOST_BONDS = 32, 8
CROWD_SIZE, CROWD_WITHIN = 8, 4.6  # so many people within so many metres are a crowd
STANDING_TIME = 0.8  # s after which routes go round them
# People belong together within these distances (m): when they move alike, or share a group.
ALIKE_WITHIN, GROUP_WITHIN = 1.7, 3.0
ROOM_BETWEEN = 0.85  # m; nearer than this, no robot would try to pass between two
ALIKE_SPEED = 0.3  # m/s
BOND_SUBSTANCE = 0.2
BONDED_BELOW = 0.77  # crowding, above which the robot cannot go round every pair


class Company:
    def __init__(self) -> None:
        self._habits = Habits()

    def observe(self, time: float, everyone: People, position: tuple[float, float]) -> None:
        """Keep those who could reach the robot soonest, and learn from how they have moved."""
        self.people = everyone
        if len(everyone) > MOST_PEOPLE:
            offsets = everyone.positions - position
            later = np.hypot(*(offsets + 2.0 * everyone.velocities).T)
            nearness = np.minimum(np.hypot(*offsets.T), later + 0.5)
            self.people = everyone[np.sort(np.argpartition(nearness, MOST_PEOPLE)[:MOST_PEOPLE])]
        near = np.hypot(*(self.people.positions - position).T) < CROWD_WITHIN
        self._habits.learn(time, self.people)
        self.crowding = int(near.sum()) / CROWD_SIZE
        self._bonds = self._find_bonds(np.array(position))

    @property
    def fickleness(self) -> float:
        return self._habits.fickleness

    @property
    def bystanders(self) -> NDArray[np.float64]:
        """Where people have been standing for a while, alone or together."""
        stands = self._habits.standing_for >= STANDING_TIME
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
        onward, blur, drift = self._habits.outlook(people)
        walkers = copy.copy(people)
        walkers.velocities = onward
        # Falling in with companions is right on average, but hides the one who leaves the group.
        paths = predict(walkers, times, world=world, companions=False) - origin
        bond = respect * BOND_SUBSTANCE / (1.0 + (self.crowding / BONDED_BELOW) ** 4)
        spans = np.hypot(*(people.positions[one] - people.positions[other]).T)
        return Cast(
            paths=np.ascontiguousarray(np.hstack([paths, (paths[:, one] + paths[:, other]) / 2])),
            radii=np.concatenate([people.radii, np.maximum(spans / 2 - 0.5, 0.15)]),
            blur=np.concatenate([blur, blur[one]]),
            drift=np.concatenate([drift, drift[one]]),
            substance=np.repeat([1.0, bond], [len(people), len(one)]),
        )

    def _find_bonds(self, position: NDArray[np.float64]) -> NDArray[np.intp]:
        """(n, 2): the nearest pairs who belong together and have room for a robot between them."""
        places, groups = self.people.positions @ (1, 1j), self.people.groups
        velocities = self._habits.usual_velocities
        apart = abs(places[:, None] - places)
        alike = (apart < ALIKE_WITHIN) & (abs(velocities[:, None] - velocities) < ALIKE_SPEED)
        grouped = (apart < GROUP_WITHIN) & (groups[:, None] == groups) & (groups >= 0)
        bonds = np.transpose(np.nonzero((alike | grouped) & (apart > ROOM_BETWEEN)))
        bonds = bonds[bonds[:, 0] < bonds[:, 1]]
        if len(bonds) <= MOST_BONDS:
            return bonds
        return bonds[np.argsort(abs(places[bonds].mean(axis=1) - complex(*position)))[:MOST_BONDS]]
