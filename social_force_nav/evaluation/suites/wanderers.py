"""A simulated crowd with nowhere in particular to go."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from social_force_nav.crowd.crowd import Crowd
from social_force_nav.datatypes.people import People
from social_force_nav.world.world import World

PERSON_SPACING, ROBOT_SPACING = 0.6, 1.0  # m between centres, at the start


class Wanderers:
    """Each starts at one of the places and, on arriving at another, sets off for the next."""

    def __init__(
        self,
        world: World,
        places: NDArray[np.float64],
        count: int,
        robot: Sequence[float],
        random: np.random.Generator,
    ) -> None:
        self._places, self._random = places, random
        taken = np.array([robot])
        for row in random.permutation(len(places)):
            if len(taken) > count:
                break
            distances = np.hypot(*(taken - places[row]).T)
            if distances[0] >= ROBOT_SPACING and distances.min() >= PERSON_SPACING:
                taken = np.vstack([taken, places[row]])
        goals = random.choice(places, len(taken) - 1)
        self._crowd = Crowd(taken[1:], goals, world=world, seed=int(random.integers(2**31)))

    @property
    def people(self) -> People:
        return self._crowd.people

    def step(self, duration: float, *, others: People | None = None) -> None:
        self._crowd.step(duration, others=others)
        if len(rows := np.flatnonzero(self._crowd.arrived)):
            self._crowd.set_goals(rows, self._random.choice(self._places, len(rows)))
