"""What each step of a route costs: more near walls and people, and infinitely much in walls."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.distances import Berth, add_tolls, draw_distances
from social_force_nav.core.fields import Field, locate
from social_force_nav.datatypes.people import TYPICAL_RADIUS
from social_force_nav.planning.outline import Outline
from social_force_nav.planning.settings import PlannerSettings
from social_force_nav.planning.vicinity import as_segments
from social_force_nav.world.lattice import WALL_SHADOW

# Per metre through people who stand; the robot takes a detour of some 25 m rather than ask them.
THROUGH_PEOPLE = 25.0
LANE_LEEWAY = 0.15  # m beyond its open nodes from which a route along a path is still found


class Hindrances(NamedTuple):
    """Points in the way that the map does not have."""

    obstacles: NDArray[np.float64]
    bystanders: NDArray[np.float64]


class Berths(NamedTuple):
    """How much room a route leaves, measured from the robot's axle."""

    walls: Berth
    squeeze: Berth  # where it barely fits, or cannot turn
    people: Berth
    swing: float  # enough to turn on the spot

    @classmethod
    def of(cls, outline: Outline, settings: PlannerSettings) -> "Berths":
        least = outline.half_width + settings.safety_margin + 0.01
        # A long body needs room to turn, and a straight run up to a door.
        turning = least + 0.07 + 2.5 * outline.overhang
        touching = least + TYPICAL_RADIUS
        return cls(
            walls=Berth(least, turning + 0.32, 1.0, np.inf),
            squeeze=Berth(least, turning, 8.0 / (1.0 + 6.0 * outline.overhang), np.inf),
            people=Berth(touching, touching + settings.comfort_distance + 0.1, 3.0, THROUGH_PEOPLE),
            swing=least + 0.07 + outline.overhang,
        )

    @property
    def least(self) -> float:
        return self.walls.near


def wall_tolls(clearance: Field, berths: Berths) -> Field:
    tolls = _filled(clearance, clearance.step)
    # On a coarse lattice, nodes on the two sides of a thin wall must not both be open.
    add_tolls(
        tolls,
        clearance.values,
        berths.walls._replace(near=max(berths.least, WALL_SHADOW * tolls.step)),
    )
    add_tolls(tolls, clearance.values, berths.squeeze)
    return tolls


def with_hindrances(tolls: Field, hindrances: Hindrances, berths: Berths) -> Field:
    tolls = tolls._replace(values=tolls.values.copy())
    _add_points(tolls, hindrances.obstacles, berths.walls, berths.squeeze)
    _add_points(tolls, hindrances.bystanders, berths.people)
    return tolls


def confine(tolls: Field, lane: NDArray[np.float64], max_deviation: float) -> None:
    """Draw routes towards a line, and close all that is too far from it."""
    distances = _filled(tolls, np.inf)
    draw_distances(distances, np.hstack([lane[:-1], lane[1:]]), max_deviation)
    edge = max(max_deviation - LANE_LEEWAY - tolls.step, tolls.step)
    add_tolls(tolls, -distances.values, Berth(-edge, 0.0, 3.0, np.inf))


def _add_points(tolls: Field, points: NDArray[np.float64], *berths: Berth) -> None:
    """Works on the patch round the points alone, since a map can be vast."""
    if not len(points):
        return
    reach = berths[0].far
    bottom, left, _, _ = locate(tolls, *points.min(axis=0) - reach)
    top, right, _, _ = locate(tolls, *points.max(axis=0) + reach)
    values = tolls.values[bottom : top + 2, left : right + 2]
    corner = tolls.x + left * tolls.step, tolls.y + bottom * tolls.step
    patch = Field(values.copy(), *corner, tolls.step)
    distances = _filled(patch, np.inf)
    draw_distances(distances, as_segments(points), reach)
    for berth in berths:
        add_tolls(patch, distances.values, berth)
    values[:] = patch.values


def _filled(field: Field, value: float) -> Field:
    return field._replace(values=np.full_like(field.values, value))
