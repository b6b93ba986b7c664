"""Places and people that passers-by stop for."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from social_force_nav.crowd.behaviour.attention import Attention
from social_force_nav.crowd.behaviour.itineraries import Itineraries
from social_force_nav.crowd.behaviour.vectors import lengths
from social_force_nav.crowd.behaviour.walkers import NO_FOCUS, Moment, Orders, Rows, Walkers

GLANCE_INTERVAL = 0.5  # s
# Onlookers stand this far off, and farther with the square root of their number.
VIEWING_DISTANCE = 1.2  # m
VIEWING_PER_ROOT = 0.15  # m


class Attractions:
    """An attraction has beacons: the spots of a place, or the first of a party. Who sees one,
    and is won over, goes to any one of them.

    Beacons have rising keys: those of places count from 0, and a party's follows from its number.
    """

    def __init__(self, itineraries: Itineraries, walkers: Walkers, attention: Attention) -> None:
        self._walkers, self._attention = walkers, attention
        self._of_roles = np.array([role.attracts for role in itineraries.script.people])
        self._of_places = np.array([place.attracts for place in itineraries.places])
        beacons = itineraries.beacons
        self._fixed = np.concatenate([np.empty((0, 2)), *beacons.values()])
        self._owners = np.repeat(np.array([*beacons], int), [*map(len, beacons.values())])
        can_draw = len(self._of_roles) and (beacons or self._of_roles.any())
        self._next_glance = 0.0 if can_draw else np.inf

    def steer(self, now: Moment, orders: Orders) -> None:
        if self._next_glance == np.inf:
            return
        walkers, fixed = self._walkers, len(self._fixed)
        stars = np.flatnonzero(walkers.leads & (self._of_roles[walkers.role] > 0))
        keys = np.concatenate([np.arange(fixed), fixed + walkers.party[stars]])
        points = np.concatenate([self._fixed, now.positions[stars]])
        if now.time >= self._next_glance and len(keys):
            self._next_glance = now.time + GLANCE_INTERVAL - now.elapsed / 2
            self._glance(now, keys, points, stars)

        rows = np.flatnonzero(walkers.focus >= 0)
        gone = ~np.isin(walkers.focus[rows], keys)
        walkers.focus[rows[gone]] = NO_FOCUS
        rows = rows[~gone]
        beacons = np.searchsorted(keys, walkers.focus[rows])
        orders.goals[rows] = orders.looks[rows] = points[beacons]
        near = VIEWING_DISTANCE + VIEWING_PER_ROOT * np.sqrt(np.bincount(beacons)[beacons])
        orders.speeds[rows[lengths(points[beacons] - now.positions[rows]) < near]] = 0.0

    def _glance(self, now: Moment, keys: Rows, points: NDArray[np.float64], stars: Rows) -> None:
        """Let passers-by make up their minds. `stars` are the rows of the people who attract."""
        walkers, fixed = self._walkers, len(self._fixed)
        owners = np.concatenate([self._owners, keys[fixed:] + len(self._of_places)])
        chances = np.append(self._of_places[self._owners], self._of_roles[walkers.role[stars]])
        rows, beacons = self._sightings(now, points, owners)
        walkers.considered[rows] = owners[beacons]
        won = walkers.chance(rows) < chances[beacons]
        rows, owners_won = rows[won], owners[beacons[won]]
        first, end = np.searchsorted(owners, [owners_won, owners_won + 1])
        chosen = first + (walkers.chance(rows) * (end - first)).astype(int)
        self._attention.hold(rows, keys[chosen], now.time)

    def _sightings(
        self, now: Moment, points: NDArray[np.float64], owners: Rows
    ) -> tuple[Rows, Rows]:
        """The members of parties that have just come upon an attraction, and its beacon."""
        walkers, attention = self._walkers, self._attention
        passing = walkers.leads & walkers.walking & (self._of_roles[walkers.role] == 0)
        rows = np.flatnonzero(passing & attention.idle())
        reach = attention.sights.max()
        distances, beacons = KDTree(points).query(now.positions[rows], distance_upper_bound=reach)
        walkers.considered[rows[distances >= reach]] = NO_FOCUS
        rows, beacons = rows[distances < reach], beacons[distances < reach]
        new = owners[beacons] != walkers.considered[rows]
        new[new] = attention.sees(rows[new], points[beacons[new]], now)
        sighted = np.full(len(walkers), NO_FOCUS)
        sighted[rows[new]] = beacons[new]
        members = np.flatnonzero(sighted[walkers.leader] != NO_FOCUS)
        return members, sighted[walkers.leader[members]]
