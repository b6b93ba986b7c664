"""What makes a robot look restless: stops, swings and turning back."""

import math

import numpy as np

from social_force_nav.core.footprint import Footprint, gap_to_point
from social_force_nav.core.geometry import Pose
from social_force_nav.core.unicycle import Twist
from social_force_nav.sim.episode import Episode
from social_force_nav.world.shortest_route import ShortestRoutes

STILL = Twist(0.05, 0.1)  # slower than this, the robot stands
UNDER_WAY = 0.2  # m/s to regain before the next stop counts, so that creeping is one stop
SWING = 0.3  # rad/s
ROUTE_MARGIN = 0.05  # m beside the robot; a tighter gap is no route that it should have taken


class Calm:
    """Call `update` after each step on the way."""

    def __init__(self, episode: Episode, body: Footprint, pose: Pose) -> None:
        self.stops = self.swings = 0
        self.lost_ground = 0.0
        self._goal, self._tolerance = episode.goal, episode.tolerance
        self._routes = None
        if episode.goal is not None and not episode.world.is_open:
            half_width = -gap_to_point(body, 0.0, 0.0)
            routes = ShortestRoutes(episode.world, episode.goal, half_width + ROUTE_MARGIN)
            # A goal far outside the walls is off their lattice; the straight line serves there.
            self._routes = routes if routes.exist else None
        self._under_way = False
        self._turn_sign = 0.0
        self._least_remaining = math.inf
        self._watch_progress(pose)

    def update(self, pose: Pose, twist: Twist) -> None:
        self._watch_speed(pose, abs(twist.linear))
        self._watch_turn_rate(twist.angular)
        self._watch_progress(pose)

    def _watch_speed(self, pose: Pose, speed: float) -> None:
        if speed > UNDER_WAY:
            self._under_way = True
        elif speed < STILL.linear and self._under_way:
            self._under_way = False
            self.stops += self._goal is None or math.dist(pose[:2], self._goal) > self._tolerance

    def _watch_turn_rate(self, turn_rate: float) -> None:
        if abs(turn_rate) > SWING:
            self.swings += turn_rate * self._turn_sign < 0
            self._turn_sign = math.copysign(1.0, turn_rate)

    def _watch_progress(self, pose: Pose) -> None:
        if self._goal is None:
            return
        if self._routes is None:
            remaining = math.dist(pose[:2], self._goal)
        else:
            remaining = float(self._routes.rough_lengths(np.array([pose[:2]]))[0])
        if remaining < math.inf:  # it is not while the robot brushes past a wall
            self._least_remaining = min(self._least_remaining, remaining)
            self.lost_ground = max(self.lost_ground, remaining - self._least_remaining)
