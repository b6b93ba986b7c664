"""What each step of a route costs: more near walls and people, and infinitely much through walls."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.distances import Berth, add_tolls, draw_distances
from social_force_nav.core.fields import Field
from social_force_nav.datatypes.people import TYPICAL_RADIUS
from social_force_nav.planning.goal import Target
from social_force_nav.planning.outline import Outline
from social_force_nav.planning.vicinity import as_segments

# Per metre through people who stand; the robot takes a detour of some 25 m rather than ask them.
THROUGH_PEOPLE = 25.0


class Hindrances(NamedTuple):
    """Points in the way that the map does not have."""

    obstacles: NDArray[np.float64]
    bystanders: NDArray[np.float64]


class Berths:
    """How much room a route leaves, measured from the robot's axle."""

    def __init__(self, outline: Outline, safety_margin: float, comfort_distance: float) -> None:
        self.least = outline.half_width + safety_margin + 0.01
        self.walls = Berth(self.least, outline.body.reach + safety_margin + 0.4, 1.0, np.inf)
        self.squeeze = Berth(self.least, self.least + 0.07, 10.0, np.inf)
        touching = self.least + TYPICAL_RADIUS
        self.people = Berth(touching, touching + comfort_distance + 0.1, 3.0, THROUGH_PEOPLE)


def tolls_over(clearance: Field, target: Target, hindrances: Hindrances, berths: Berths) -> Field:
    tolls = _filled(clearance, clearance.step)
    obstacles = clearance._replace(values=clearance.values.copy())
    draw_distances(obstacles, as_segments(hindrances.obstacles), berths.walls.far)
    # On a coarse lattice, nodes on the two sides of a thin wall must not both be open.
    add_tolls(
        tolls, obstacles.values, berths.walls._replace(near=max(berths.least, 0.51 * tolls.step))
    )
    add_tolls(tolls, obstacles.values, berths.squeeze)
    if len(hindrances.bystanders):
        people = _filled(clearance, np.inf)
        draw_distances(people, as_segments(hindrances.bystanders), berths.people.far)
        add_tolls(tolls, people.values, berths.people)
    if target.lane is not None:
        lane = _filled(clearance, np.inf)
        draw_distances(lane, np.hstack([target.lane[:-1], target.lane[1:]]), target.max_deviation)
        edge = max(target.max_deviation - 2 * tolls.step, tolls.step)
        add_tolls(tolls, -lane.values, Berth(-edge, 0.0, 3.0, np.inf))
    return tolls


def _filled(field: Field, value: float) -> Field:
    return field._replace(values=np.full_like(field.values, value))
