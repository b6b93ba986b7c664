"""What has been sensed, moved from the odometry's frame into the world's for planning."""

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.geometry import Pose
from social_force_nav.core.poses import compose, place
from social_force_nav.perception.tracker import Estimates
from social_force_nav.planning.behaviour.waiting import Blocker
from social_force_nav.planning.inputs import Inputs
from social_force_nav.planning.surroundings.nearby_people import NearbyPeople
from social_force_nav.planning.surroundings.obstacle_memory import STRIDE, near_people
from social_force_nav.planning.surroundings.retention import ARRIVED, STANDING, UNMAPPED
from social_force_nav.sensing.occlusion import find_edges
from social_force_nav.world.world import World

MOST_EDGES = 12  # of each scan
IN_SIGHT = 0.5  # s since a laser last hit a point, within which it counts as in sight
LEAST_POINTS = 3  # left of someone who is out of sight; fewer may be a wall's noise


class WorldView:
    def __init__(self, inputs: Inputs, people: Estimates, world: World, pose: Pose) -> None:
        frame, kinds = inputs.odom_frame, inputs.obstacles.kinds
        self._memory, self._frame = inputs.obstacles, frame
        self.people = NearbyPeople(people, frame, pose)
        rows = np.flatnonzero((kinds == UNMAPPED) | (kinds == ARRIVED))
        points = place(frame, inputs.obstacles.places[rows])
        is_free_standing = ~near_people(points, self.people.people)
        is_settled = is_free_standing & (kinds[rows] == UNMAPPED)
        self._given = given = place(frame, inputs.given_points)
        self._rows = rows[is_free_standing]
        self.obstacles = np.concatenate([points[is_free_standing], given])  # that the map lacks
        self.settled = np.concatenate([points[is_settled], given])  # those that routes go round
        found = [np.empty((0, 2))]
        # Someone who has only just come into view has yet to be tracked.
        for seen in (view for one in inputs.readings.values() for view in (one.view, one.before)):
            view = seen._replace(middle=compose(frame, seen.middle))
            edges = np.empty((MOST_EDGES, 2))
            found.append(edges[: find_edges(view, world.tree, edges)])
        self.edges = np.concatenate(found)  # from behind which someone could step out

    def in_sight(self) -> NDArray[np.float64]:
        """The obstacles that are not merely remembered."""
        stamps = self._memory.stamps
        rows = self._rows[stamps[self._rows] > stamps.max(initial=-np.inf) - IN_SIGHT]
        return np.concatenate([place(self._frame, self._memory.places[rows]), self._given])

    def with_hidden(
        self, standing: NDArray[np.float64], blocker: Blocker | None
    ) -> NDArray[np.float64]:
        """Someone whom the robot has turned its back on is there until a laser sees them gone."""
        if blocker is None:
            return standing
        centre, reach = blocker.person[:2], blocker.person[2] + STRIDE
        legs = place(self._frame, self._memory.places[self._memory.kinds == STANDING])
        is_tracked = (np.hypot(*(self.people.people.positions - centre).T) < 2 * reach).any()
        is_remembered = (np.hypot(*(legs - centre).T) < reach).sum() >= LEAST_POINTS
        return (
            np.vstack([standing, blocker.person]) if is_remembered and not is_tracked else standing
        )
