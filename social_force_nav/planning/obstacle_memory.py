"""Obstacles that the map lacks, remembered from scans until a laser sees through them."""

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.laser.free_space import Views, find_seen_through
from social_force_nav.core.planner.proximity import find_near, find_on_walls
from social_force_nav.datatypes.people import People
from social_force_nav.world.world import World

CELL = 0.06  # m; one point is kept in each
ON_THE_MAP = 0.045  # m; a point this near a wall is that wall
STRIDE = 0.2  # m by which legs reach beyond a person's radius
SEEN_THROUGH = 0.1  # m
SETTLING_TIME = 0.4  # s; younger points may be someone whom the tracker has yet to find
MAX_POINTS = 30_000


def cells_of(points: NDArray[np.float64], size: float) -> NDArray[np.int64]:
    """One number for each square of this size."""
    columns, rows = np.floor(points / size).astype(np.int64).T
    return (columns << 32) + rows


def near_people(points: NDArray[np.float64], people: People) -> NDArray[np.bool_]:
    near = np.zeros(len(points), bool)
    find_near(points, people.positions, people.radii + STRIDE, near)
    return near


class ObstacleMemory:
    def __init__(self) -> None:
        self.points = np.empty((0, 2))
        self._first_seen = np.empty(0)
        self._last_seen = np.empty(0)

    def settled(self, time: float) -> NDArray[np.float64]:
        return self.points[time - self._first_seen >= SETTLING_TIME]

    def update(
        self,
        time: float,
        hits: NDArray[np.float64],
        views: Views,
        people: People,
        world: World,
        memory: float,
    ) -> None:
        gone = time - self._last_seen > (memory if len(views.free) else -1.0)
        find_seen_through(views, self.points, SEEN_THROUGH, gone)
        on_the_map = np.empty(len(hits), bool)
        find_on_walls(hits, world.tree, ON_THE_MAP, on_the_map)
        hits = hits[~(on_the_map | near_people(hits, people))]
        if not len(hits) and not len(gone):
            return
        points = np.concatenate([self.points[~gone], hits])
        first_seen = np.concatenate([self._first_seen[~gone], np.full(len(hits), time)])
        last_seen = np.concatenate([self._last_seen[~gone], np.full(len(hits), time)])

        # Each cell keeps the age of its oldest point and the place of its newest.
        cells = cells_of(points, CELL)
        order = np.argsort(cells, kind="stable")
        ends = np.flatnonzero(np.diff(cells[order], append=np.iinfo(np.int64).max))
        oldest, newest = order[ends - np.diff(ends, prepend=-1) + 1], order[ends]
        kept = np.flatnonzero(~near_people(points[newest], people))
        if len(kept) > MAX_POINTS:
            kept = kept[np.argsort(last_seen[newest[kept]])[-MAX_POINTS:]]
        self.points = points[newest[kept]]
        self._first_seen, self._last_seen = first_seen[oldest[kept]], last_seen[newest[kept]]
