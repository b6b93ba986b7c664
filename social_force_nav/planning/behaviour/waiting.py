"""Someone who stands may shut the route. Where is the robot to wait for them?"""

import cmath
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.footprint import Footprint
from social_force_nav.core.geometry import Pose
from social_force_nav.core.raycast import Fan, cast_beams
from social_force_nav.planning.routes.costmap import person_gap
from social_force_nav.planning.settings import PlannerSettings
from social_force_nav.world.lattice import STEP
from social_force_nav.world.world import World

SIGHT = 5.0  # m along the route
LATTICE_SLACK = 0.03  # m by which a route may cut into the gap that it was planned with
SAME_PLACE = 0.3  # m
HYSTERESIS = 0.08  # m more that a route needs, to pass someone who has blocked it
POLITE_GAP = 0.9  # m
WALL_GAP = 0.22  # m, where it waits
FARTHEST_ASIDE = 1.2  # m; in a wider place it is in nobody's way where it is


class Blocker(NamedTuple):
    person: NDArray[np.float64]  # x, y, radius and seconds stood
    place: tuple[float, float]  # at which to wait
    distance: float  # to there, along the route; 0 or less if the robot is as near already


def own_side(settings: PlannerSettings) -> complex:
    """The factor that turns a heading to the side that the robot keeps to."""
    return -1j if settings.passing_side == "right" else 1j


def stations_on(route: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.complex128]]:
    """Evenly spaced over the first metres of a route: how far along each is, and where."""
    along = np.append(0.0, np.hypot(*np.diff(route, axis=0).T).cumsum())
    stations = np.arange(0.0, min(along[-1], SIGHT) + STEP, STEP)
    return stations, np.interp(stations, along, route @ (1, 1j))


def free_length(world: World, place: complex, direction: complex) -> float:
    free, start = np.empty(1), Pose(place.real, place.imag, cmath.phase(direction))
    cast_beams(Fan(start, 1.0, SIGHT), world.tree, np.empty((0, 2)), 0.0, free)
    return min(float(free[0]), SIGHT)


def _room_at(place: complex, world: World, obstacles: NDArray[np.float64]) -> float:
    to_walls = world.clearance([(place.real, place.imag)])[0]
    return float(abs(obstacles @ (1, 1j) - place).min(initial=to_walls))


def find_blocker(
    route: NDArray[np.float64],
    standing: NDArray[np.float64],
    obstacles: NDArray[np.float64],
    footprint: Footprint,
    world: World,
    settings: PlannerSettings,
    last: Blocker | None,
) -> Blocker | None:
    """The first person whom the route cannot get past."""
    if not len(standing):
        return None
    stations, places = stations_on(route)
    distances = abs(places[:, None] - standing[:, :2] @ (1, 1j))
    needed = standing[:, 2] + footprint.half_width + person_gap(footprint, settings) - LATTICE_SLACK
    is_known = np.zeros(len(standing), bool)
    if last is not None:
        is_known = np.hypot(*(standing[:, :2] - last.person[:2]).T) < SAME_PLACE
    needed += HYSTERESIS * is_known
    # Someone who is as near already does not block a route that leads away from them.
    blocks = (distances < needed) & (distances < distances[0] - LATTICE_SLACK)
    centres, least_room = (
        standing[:, :2] @ (1, 1j),
        footprint.half_width + 2 * settings.safety_margin,
    )
    for row in np.flatnonzero(blocks.any(axis=0)):
        # The lattice cannot show a way that is only just wide enough, so a route may graze there.
        offset = places[distances[:, row].argmin()] - centres[row]
        if abs(offset) > needed[row] - STEP and distances[-1, row] > needed[row]:
            beside = centres[row] + offset / abs(offset) * (needed[row] + LATTICE_SLACK)
            is_taken = (abs(beside - centres) < needed).any()
            blocks[:, row] &= is_taken or _room_at(beside, world, obstacles) < least_room
    if not blocks.any():
        return None
    first, row = np.argwhere(blocks)[0]
    polite = standing[row, 2] + footprint.front + POLITE_GAP
    outside = np.flatnonzero(distances[:first, row] > polite)
    if not len(outside):
        return Blocker(standing[row], (route[0, 0], route[0, 1]), 0.0)
    station = outside[-1]
    if last is not None and is_known[row]:
        return Blocker(standing[row], last.place, float(stations[station]))
    way = places[station + 1] - places[max(station - 5, 0)]
    aside = own_side(settings) * way / abs(way)
    shift = free_length(world, places[station], aside) - footprint.half_width - WALL_GAP
    place = places[station] + aside * shift * (0 < shift < FARTHEST_ASIDE)
    return Blocker(standing[row], (place.real, place.imag), float(stations[station]))
