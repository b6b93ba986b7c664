"""The last word on every command: the robot must still be able to stop."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.laser.free_space import Views
from social_force_nav.core.planner.stop_check import (
    CLEAR,
    OBSTACLE,
    PERSON,
    UNSEEN,
    UNWATCHED,
    Surroundings,
    braked,
    check_stop,
)
from social_force_nav.core.unicycle import Limits, Twist, reachable
from social_force_nav.datatypes.people import People
from social_force_nav.planning.distance_field import as_segments, walls_near
from social_force_nav.planning.footprint import Outline
from social_force_nav.planning.odometry import Odometry
from social_force_nav.world.world import World

OBJECTIONS = {
    OBSTACLE: "an obstacle is within braking distance",
    PERSON: "someone is within braking distance",
    UNSEEN: "the scan does not show the way ahead to be free",
    UNWATCHED: "no laser looks in the direction of travel",
}


class Hazards(NamedTuple):
    world: World
    points: NDArray[np.float64]
    people: People  # with velocities, radii and a stamp
    views: Views


class SafetyCheck:
    def __init__(self, outline: Outline, period: float) -> None:
        self._outline = outline
        self._period = period

    def allow(
        self, wanted: Twist, start: Odometry, limits: Limits, hazards: Hazards, margin: float
    ) -> tuple[Twist, str]:
        """The first safe command of `wanted` and its tamer versions, and why it had to be tamed.

        `start` is the robot's state when the command takes effect. If none is safe, it brakes.
        """
        body, people, points = self._outline.body, hazards.people, hazards.points
        speed = max(abs(wanted.linear), abs(start.twist.linear))
        time_to_rest = max(speed / limits.deceleration, limits.turn_rate / limits.turn_acceleration)
        reach = body.reach + margin + speed * (self._period + time_to_rest)
        points = points[np.hypot(*(points - start.pose[:2]).T) < reach]
        lead = start.stamp - (people.stamp or 0.0)
        near = Surroundings(
            segments=np.vstack([walls_near(hazards.world, start.pose, reach), as_segments(points)]),
            margin=margin,
            positions=people.positions + people.velocities * lead,
            lead=lead,
            velocities=people.velocities,
            radii=people.radii,
            views=hazards.views,
            rim=self._outline.rim,
        )
        objection = ""
        for command in self._tamer_versions(wanted, start.twist, limits):
            verdict = check_stop(body, start.pose, command, self._period, limits, near)
            if verdict == CLEAR:
                return command, objection
            objection = objection or OBJECTIONS[verdict]
        return braked(start.twist, limits, self._period), objection

    def _tamer_versions(self, wanted: Twist, twist: Twist, limits: Limits) -> Iterator[Twist]:
        yield wanted
        for linear, angular in ((0.8, 1), (0.4, 1), (0, 1), (0.8, 0), (0.4, 0.4)):
            tamer = Twist(linear * wanted.linear, angular * wanted.angular)
            yield reachable(twist, tamer, limits, self._period)
