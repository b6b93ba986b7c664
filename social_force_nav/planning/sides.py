"""On which side to pass people who come the other way."""

import cmath

import numpy as np

from social_force_nav.core.geometry import Segment
from social_force_nav.core.planner.proximity import is_clear
from social_force_nav.datatypes.people import People
from social_force_nav.world.world import World

RIGHT, LEFT = 1, -1
ONCOMING = 0.3  # m/s
AHEAD, ASIDE = 14.0, 3.0  # m within which people count
CRAMPED, AMPLE = 0.8, 1.2  # m beside a person, over and above the robot's width
NO_POINTS = np.empty((0, 2))


def side_to_keep(
    proper: int,
    people: People,
    place: tuple[float, float],
    bearing: float,
    width: float,
    world: World,
) -> int:
    """The proper side, unless that is cramped and the other has ample room."""
    way, places = cmath.exp(1j * bearing), people.positions @ (1, 1j)
    offsets, velocities = (places - complex(*place)) / way, people.velocities @ (1, 1j) / way
    is_ahead = (offsets.real > 0) & (offsets.real < AHEAD) & (abs(offsets.imag) < ASIDE)
    rows = np.flatnonzero(is_ahead & (velocities.real < -ONCOMING))

    def has_room(side: int, spare: float) -> bool:
        outermost = rows[np.argmin(side * offsets.imag[rows])]
        start = places[outermost]
        end = start - 1j * side * way * (people.radii[outermost] + width + spare)
        return is_clear(
            Segment(start.real, start.imag, end.real, end.imag), world.tree, NO_POINTS, 0.01
        )

    is_swapped = len(rows) and not has_room(proper, CRAMPED) and has_room(-proper, AMPLE)
    return -proper if is_swapped else proper
