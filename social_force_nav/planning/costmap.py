"""What each step of a route costs: more near walls and people, and infinitely much in walls."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.grid import Grid, locate
from social_force_nav.core.planner.costmap import Inflation, draw_distances, inflate
from social_force_nav.datatypes.people import TYPICAL_RADIUS
from social_force_nav.planning.distance_field import as_segments
from social_force_nav.planning.footprint import Outline
from social_force_nav.planning.settings import PlannerSettings
from social_force_nav.world.lattice import WALL_SHADOW

# Per metre through people who stand; the robot takes a detour of some 25 m rather than ask them.
THROUGH_PEOPLE = 25.0
LANE_LEEWAY = 0.15  # m beyond its open nodes from which a route along a path is still found


class Unmapped(NamedTuple):
    """Points in the way that the map does not have."""

    obstacles: NDArray[np.float64]
    bystanders: NDArray[np.float64]


class Inflations(NamedTuple):
    """How much room a route leaves, measured from the robot's axle."""

    walls: Inflation
    squeeze: Inflation  # where it barely fits, or cannot turn
    people: Inflation
    swing: float  # enough to turn on the spot

    @classmethod
    def of(cls, outline: Outline, settings: PlannerSettings) -> "Inflations":
        least = outline.half_width + settings.safety_margin + 0.01
        # A long body needs room to turn, and a straight run up to a door.
        turning = least + 0.07 + 2.5 * outline.overhang
        touching = least + TYPICAL_RADIUS
        return cls(
            walls=Inflation(least, turning + 0.32, 1.0, np.inf),
            squeeze=Inflation(least, turning, 8.0 / (1.0 + 6.0 * outline.overhang), np.inf),
            people=Inflation(
                touching, touching + settings.comfort_distance + 0.1, 3.0, THROUGH_PEOPLE
            ),
            swing=least + 0.07 + outline.overhang,
        )

    @property
    def least(self) -> float:
        return self.walls.near


def static_costmap(clearance: Grid, inflations: Inflations) -> Grid:
    costmap = _filled(clearance, clearance.step)
    # On a coarse lattice, nodes on the two sides of a thin wall must not both be open.
    inflate(
        costmap,
        clearance.values,
        inflations.walls._replace(near=max(inflations.least, WALL_SHADOW * costmap.step)),
    )
    inflate(costmap, clearance.values, inflations.squeeze)
    return costmap


def with_unmapped(costmap: Grid, unmapped: Unmapped, inflations: Inflations) -> Grid:
    costmap = costmap._replace(values=costmap.values.copy())
    _add_points(costmap, unmapped.obstacles, inflations.walls, inflations.squeeze)
    _add_points(costmap, unmapped.bystanders, inflations.people)
    return costmap


def confine(costmap: Grid, lane: NDArray[np.float64], max_deviation: float) -> None:
    """Draw routes towards a line, and close all that is too far from it."""
    distances = _filled(costmap, np.inf)
    draw_distances(distances, np.hstack([lane[:-1], lane[1:]]), max_deviation)
    edge = max(max_deviation - LANE_LEEWAY - costmap.step, costmap.step)
    inflate(costmap, -distances.values, Inflation(-edge, 0.0, 3.0, np.inf))


def _add_points(costmap: Grid, points: NDArray[np.float64], *inflations: Inflation) -> None:
    """Works on the patch round the points alone, since a map can be vast."""
    if not len(points):
        return
    reach = inflations[0].far
    bottom, left, _, _ = locate(costmap, *points.min(axis=0) - reach)
    top, right, _, _ = locate(costmap, *points.max(axis=0) + reach)
    values = costmap.values[bottom : top + 2, left : right + 2]
    corner = costmap.x + left * costmap.step, costmap.y + bottom * costmap.step
    patch = Grid(values.copy(), *corner, costmap.step)
    distances = _filled(patch, np.inf)
    draw_distances(distances, as_segments(points), reach)
    for inflation in inflations:
        inflate(patch, distances.values, inflation)
    values[:] = patch.values


def _filled(field: Grid, value: float) -> Grid:
    return field._replace(values=np.full_like(field.values, value))
