"""Whoever came the other way and now stands, waits for the robot. One of the two must back off.

Places are complex numbers, x + iy, in the world's frame.
"""

import cmath
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.footprint import Footprint
from social_force_nav.core.geometry import Pose
from social_force_nav.datatypes.people import People
from social_force_nav.planning.behaviour.passing_place import FreeFloor, Meeting, find_passing_place
from social_force_nav.planning.behaviour.states import State, StateMachine
from social_force_nav.planning.behaviour.waiting import SIGHT, stations_on
from social_force_nav.planning.routes.goal import Target
from social_force_nav.planning.surroundings.nearby_people import standing_of
from social_force_nav.planning.surroundings.snapshot import Snapshot

NOTING_PERIOD = 0.14  # s between looks at who moves
LEAST_SPEED = 0.15  # m/s, of someone who moves
MEMORY = 45.0  # s for which it is remembered where someone moved
SAME_PERSON = 1.2  # m between where someone was last seen moving and where they stand
IN_THE_WAY = 0.25  # m beside the robot on its route
IN_LANE = 1.0  # m from the way back
TOLERANCE = 0.3  # m from the passing place
SEARCH_AHEAD = 2.0  # m farther than it would go yet, in case a better place is just beyond
LONGEST_WAY_BACK = 25.0  # m
MOST_TRIES = 2  # for someone who stays where they are; they are not waiting for the robot

# Two robots cannot talk, so each waits for a time that makes it unlikely that both back off.
LEAST_WAIT = 3.0  # s
CHANCE_WAIT = 2.0  # s at most, which parts two robots that are alike in all else
WAIT_PER_METRE = 0.4  # s, so that the one with the shorter way back goes
PRIORITY_WAIT = 6.0  # s more, for the one that has priority
DOUBT_WAIT = 8.0  # s more, for someone who may not want to come this way at all
PRIORITY_HEADING = cmath.rect(1.0, 0.5)  # whoever heads within 90° of it; few aisles lie across it

# How long it stays at the passing place while it sees nobody in the lane.
AFTER_PASSING = 0.5  # s, once someone has come by
SHORT_STAY = 6.0  # s, with priority; if both have backed off, it is the first to try again
LONG_STAY = 14.0  # s, without
LONGEST_STAY = 25.0  # s, whoever is in the lane
LONGEST_STALL = 8.0  # s without headway, on its way to the passing place


class Counterpart(NamedTuple):
    """Someone who has moved, and now stands in the robot's way."""

    place: complex
    radius: float
    is_meeting: bool  # they came towards the robot, and have not merely stopped on its goal


class GivingWay:
    """While there is a `target`, the robot makes for that."""

    def __init__(self, footprint: Footprint, random: np.random.Generator) -> None:
        self._footprint, self._random = footprint, random
        self._sightings = np.empty(0, [("time", float), ("place", complex), ("is_oncoming", bool)])
        self._noted_at = -math.inf
        self._tries: list[complex] = []  # where those stood for whom it has given way
        self._lane = np.empty(0, complex)
        self._has_priority = False
        self.finish()

    def finish(self) -> None:
        self.target: Target | None = None
        self.counterpart: Counterpart | None = None
        self._chance = self._random.uniform(0.0, CHANCE_WAIT)
        self._has_come, self._busy_until = False, 0.0

    def note(self, time: float, pose: Pose, people: People) -> None:
        """Who moves nearby, and whether towards the robot."""
        if time < self._noted_at + NOTING_PERIOD:
            return
        places, velocities = people.positions @ (1, 1j), people.velocities @ (1, 1j)
        offsets, self._noted_at = complex(pose.x, pose.y) - places, time
        counts = (abs(velocities) > LEAST_SPEED) & (abs(offsets) < 2 * SIGHT)
        new = np.empty(counts.sum(), self._sightings.dtype)
        new["time"], new["place"] = time, places[counts]
        new["is_oncoming"] = (velocities.conj() * offsets).real[counts] > 0
        first = np.searchsorted(self._sightings["time"], time - MEMORY)
        self._sightings = np.concatenate([self._sightings[first:], new])

    def consider(
        self,
        states: StateMachine,
        route: NDArray[np.float64],
        now: Snapshot,
        side: complex,
    ) -> bool:
        """Whether it starts to give way now. `side` turns its heading to its own side."""
        if (waited := states.stuck_for) < LEAST_WAIT or len(route) < 2:
            self.counterpart = None
            return False
        if not states.is_stalled:
            return False
        here, standing = complex(*route[0]), standing_of(now.people, now.links)[0]
        self.counterpart = self._find_counterpart(route, standing, now)
        if self.counterpart is None:
            return False
        other, radius, is_meeting = self.counterpart
        self._has_priority = ((other - here) / PRIORITY_HEADING).real > 0
        waited -= LEAST_WAIT + self._chance + PRIORITY_WAIT * self._has_priority
        waited -= DOUBT_WAIT * (not is_meeting)
        if waited < 0:
            return False
        points, standing = (
            rows[abs(rows[:, :2] @ (1, 1j) - other) > 2 * radius]
            for rows in (now.settled, standing)
        )
        # If the last place did not help, it may have been where the other was going.
        side *= (-1) ** len(self._tries)
        floor, meeting = FreeFloor(now.world, points, standing), Meeting(here, other, radius, side)
        farthest = min(SEARCH_AHEAD + waited / WAIT_PER_METRE, LONGEST_WAY_BACK)
        place = find_passing_place(floor, self._footprint, meeting, farthest)
        if place is None or waited < WAIT_PER_METRE * place.distance:
            return False
        self.target = Target((place.point.real, place.point.imag), TOLERANCE)
        self._lane, self.counterpart = place.lane, None
        self._tries.append(other)
        return True

    def is_there(self, pose: Pose) -> bool:
        return self.target is not None and math.dist(pose[:2], self.target.point) < TOLERANCE

    def is_over(self, states: StateMachine, people: People) -> bool:
        """Someone has come up the lane and gone, or it is time to try again."""
        waited, is_aside = states.stuck_for, states.state == State.YIELD_ASIDE
        is_near = abs((people.positions @ (1, 1j))[:, None] - self._lane) < IN_LANE
        self._has_come |= bool(is_near[:, -1].any()) and is_aside
        # Someone who stays in the lane, though it has been left to them, is not coming.
        counts = self._has_come | (np.hypot(*people.velocities.T) > LEAST_SPEED)
        self._busy_until = waited if is_near[counts].any() else min(self._busy_until, waited)
        if not is_aside:
            return waited > LONGEST_STALL
        stay = AFTER_PASSING if self._has_come else SHORT_STAY if self._has_priority else LONG_STAY
        return waited > min(self._busy_until + stay, LONGEST_STAY)

    def _find_counterpart(
        self, route: NDArray[np.float64], standing: NDArray[np.float64], now: Snapshot
    ) -> Counterpart | None:
        """A tracker forgets a robot that has stopped, so the laser's points are asked too."""
        half_width, points = self._footprint.half_width, now.in_sight
        places = np.concatenate([standing[:, :2], points]) @ (1, 1j)
        radii = np.append(standing[:, 2], np.zeros(len(points)))
        way = stations_on(route)[1]
        gaps = abs(way[:, None] - places) - radii - half_width
        # What the route leads away from is not in its way.
        is_in_way = (gaps < IN_THE_WAY) & (gaps < gaps[0])
        rows = np.flatnonzero(is_in_way.any(axis=0))
        if not len(rows):
            return None
        row = rows[gaps[:, rows].min(axis=0).argmin()]
        place, radius = places[row], radii[row] or half_width
        seen = self._sightings[abs(self._sightings["place"] - place) < SAME_PERSON]
        tries = sum(abs(tried - place) < radius for tried in self._tries)
        if not len(seen) or tries >= MOST_TRIES:
            return None
        is_on_goal = abs(place - complex(*route[-1])) < radius + half_width + IN_THE_WAY
        return Counterpart(place, radius, bool(seen["is_oncoming"].any()) and not is_on_goal)
