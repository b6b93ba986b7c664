"""The routes of one crowd: a table with a row for each goal and body size in use."""

import numpy as np
from numpy.typing import NDArray

from social_force_nav.crowd.models.steering import NO_ROUTE, ROUTE_WANTED, steer
from social_force_nav.crowd.workers import Workers
from social_force_nav.routing.roadmap import roadmap_of
from social_force_nav.world.world import World

SIZE_STEP = 0.05  # m; radii are rounded up to this, so that people share routes
SPARE_BYTES = 16_000_000  # of routes that nobody follows, kept in case somebody will


class RouteTable:
    def __init__(self, world: World, workers: Workers) -> None:
        self._roadmap, self._workers = roadmap_of(world), workers
        self._walls = world.tree
        self._table = np.empty((16, len(self._roadmap)), np.uint8)
        self._rows: dict[tuple[int, int], int] = {}  # by size and goal disc

    def restart(self, walkers: NDArray[np.void], rows: NDArray[np.int32]) -> None:
        """These walkers have new goals."""
        walkers["route"][rows], walkers["keeps_aim"][rows] = NO_ROUTE, False
        self.steer(walkers, rows)

    def steer(self, walkers: NDArray[np.void], rows: NDArray[np.int32]) -> None:
        ways = (self._walls, self._roadmap.discs, self._table)
        self._workers.share(steer, len(rows), walkers, rows, *ways)
        if len(lost := rows[walkers["route"][rows] == ROUTE_WANTED]):
            self._assign(walkers, lost)
            self.steer(walkers, lost)

    def _assign(self, walkers: NDArray[np.void], rows: NDArray[np.int32]) -> None:
        goals = np.column_stack([walkers["goal_x"][rows], walkers["goal_y"][rows]])
        sizes = np.ceil(walkers["radius"][rows] / SIZE_STEP - 1e-6).astype(int)
        keys = list(zip(sizes.tolist(), self._roadmap.discs_at(goals).tolist(), strict=True))
        if not self._rows.keys() >= set(keys):
            if (len(self._rows) - len(walkers)) * len(self._roadmap) > SPARE_BYTES:
                self._forget_unused(walkers)
            self._plan(sorted(set(keys) - self._rows.keys()))
        walkers["route"][rows] = [self._rows[key] for key in keys]

    def _plan(self, keys: list[tuple[int, int]]) -> None:
        first, end = len(self._rows), len(self._rows) + len(keys)
        if end > len(self._table):
            self._table = np.pad(self._table[:first], ((0, end - first // 2), (0, 0)))
        sizes, discs = np.transpose(keys)
        for size in np.unique(sizes):
            gates = self._roadmap.gates_towards(discs[sizes == size], size * SIZE_STEP)
            self._table[first:end][sizes == size] = gates
        self._rows.update(zip(keys, range(first, end), strict=True))

    def _forget_unused(self, walkers: NDArray[np.void]) -> None:
        routed = walkers["route"] >= 0
        used, walkers["route"][routed] = np.unique(walkers["route"][routed], return_inverse=True)
        keys = list(self._rows)
        self._table = self._table[used]
        self._rows = {keys[old]: new for new, old in enumerate(used)}
