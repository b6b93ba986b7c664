"""The shortest way to a goal: a yardstick for every planner, and a guide for the baselines."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from social_force_nav.datatypes import checks
from social_force_nav.world.lattice import indices_at, points_at
from social_force_nav.world.march import March
from social_force_nav.world.world import World

# Lengths are exact this near the goal (m), which spares the march its largest error.
SOURCE_REACH = 0.35


class ShortestRoutes:
    """From everywhere in a world with walls, for a centre that stays `clearance` from them."""

    def __init__(self, world: World, goal: ArrayLike, clearance: float) -> None:
        field = world.clearance_field
        free = field.values > clearance
        tolls = field._replace(values=np.where(free, field.step, np.inf).astype(np.float32))
        nodes = np.flatnonzero(free)
        distances = np.hypot(*(points_at(field, nodes) - checks.points("goal", goal)).T)
        near = distances < SOURCE_REACH
        self._lengths = March(tolls, nodes[near], distances[near]).finish()

    def lengths_from(self, points: ArrayLike) -> NDArray[np.float32]:
        """Inf where there is no route."""
        return self._lengths.values.take(indices_at(self._lengths, checks.points("points", points)))
