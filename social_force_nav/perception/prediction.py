"""From tracks to the paths that people are expected to take."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from social_force_nav.datatypes import checks
from social_force_nav.datatypes.people import People
from social_force_nav.perception.extrapolation import walk_on
from social_force_nav.world.world import World, world_or_open


def predict(
    people: People, times: ArrayLike, *, world: World | None = None, companions: bool = True
) -> NDArray[np.float64]:
    """(times, people, 2): where each will be, that many seconds from when they were seen.

    Those whose velocity is unknown stand still. With `companions`, people who are near and walk
    alike fall in with each other.
    """
    checks.instance("people", people, People, "People, such as People(positions, velocities=...)")
    walls = world_or_open(world).tree
    ahead = checks.finite("times", np.atleast_1d(checks.numbers("times", times)), (-1,))
    checks.require("times", ahead, ahead >= 0, "0 or more: it counts from when people were seen")
    paths = np.empty((len(ahead), len(people), 2))
    if not paths.size:
        return paths
    order = np.argsort(ahead)
    velocities = np.where(np.isnan(people.velocities), 0.0, people.velocities)
    by_x = np.argsort(people.positions[:, 0]).astype(np.int32)
    walk_on(people.positions, velocities, by_x, bool(companions), ahead[order], walls, paths)
    return paths[np.argsort(order)]
