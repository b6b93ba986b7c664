"""Which way the goal lies, for planners that do not route for themselves."""

import math
from collections.abc import Sequence

from social_force_nav.routing.route_lengths import descend
from social_force_nav.routing.shortest_route import ShortestRoutes
from social_force_nav.world.world import World

MARGIN = 0.1  # m beside the robot
LOOK_AHEAD = 0.5  # m


class RouteGuide:
    """Along the shortest route on the map, or straight where the map has no walls or no route."""

    def __init__(self, world: World, goal: Sequence[float], radius: float) -> None:
        self._goal, clearance = goal, radius + MARGIN
        self._routes = None if world.is_open else ShortestRoutes(world, goal, clearance)
        # Any farther, and a small robot would look through a thin wall.
        self._look_ahead = min(LOOK_AHEAD, 1.5 * clearance)

    def way_from(self, x: float, y: float) -> tuple[float, float | None]:
        """The bearing to take, and the length that is left; None if no route starts here."""
        dx, dy = self._goal[0] - x, self._goal[1] - y
        bearing, distance = math.atan2(dy, dx), math.hypot(dx, dy)
        if self._routes is None or not self._routes.exist or distance <= self._look_ahead:
            return bearing, distance
        downhill, length = descend(self._routes.lengths, x, y, self._look_ahead)
        return (bearing, None) if length == math.inf else (downhill, length + self._look_ahead)
