"""Routes between any two places, for many people at once: a graph of empty discs."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.sparse import csgraph, csr_matrix

from social_force_nav.core.grid import Grid
from social_force_nav.routing.discs import NO_DISC, NO_GATE, Discs, cover, find_discs
from social_force_nav.world.lattice import WALL_SHADOW, points_at
from social_force_nav.world.world import World

SMALLEST_DISC = 0.14  # m
LARGEST_DISC = 1.5  # m; larger ones would distort the lengths of routes
DISCS_ACROSS = 50  # on a large site they grow all the same, to keep their number down
# The detour (m) that is worth taking to avoid a gate, by the room (m) that it leaves a body.
SPARE_ROOM, DETOUR = (-0.1, -0.04, 0.0, 0.08, 0.2), (1e4, 300.0, 30.0, 2.0, 0.0)


class Roadmap:
    """The floor of a world with obstacles, as discs joined by gates."""

    def __init__(self, world: World) -> None:
        field = world.clearance_field
        owners, centres = _cover(field)
        inner, outer, room = _gates(field, owners)
        self._from, beyond = owners.ravel()[inner], owners.ravel()[outer]
        gates = np.column_stack([points_at(field, outer), room])
        self._lengths = np.linalg.norm(centres[self._from] - centres[beyond], axis=1)
        firsts = np.searchsorted(self._from, np.arange(len(centres) + 1)).astype(np.int32)
        if len(centres):
            nearest = ndimage.distance_transform_edt(owners == NO_DISC, None, False, True)
            owners = owners[tuple(nearest)]
        self.discs = Discs(field, np.maximum(owners, 0), firsts, beyond, gates)

    def __len__(self) -> int:
        return max(len(self.discs.firsts) - 1, 1)

    def discs_at(self, points: NDArray[np.float64]) -> NDArray[np.int32]:
        found = np.empty(len(points), np.int32)
        find_discs(self.discs, points, found)
        return found

    def gates_towards(self, goals: NDArray[np.intp], radius: float) -> NDArray[np.uint8]:
        """(goals, discs): which of its gates leads a body from each disc to each goal's disc.

        NO_GATE marks the goal's own disc, and those from which there is no way.
        """
        table = np.full((len(goals), len(self)), NO_GATE, np.uint8)
        _, _, firsts, beyond, gates = self.discs
        if len(gates):
            costs = self._lengths + np.interp(gates[:, 2] - radius, SPARE_ROOM, DETOUR)
            graph = csr_matrix((costs, beyond, firsts), shape=(len(self), len(self)))
            for row, goal in zip(table, goals, strict=True):
                following = csgraph.dijkstra(graph, indices=goal, return_predecessors=True)[1]
                taken = np.flatnonzero(following[self._from] == beyond)
                row[self._from[taken]] = taken - firsts[self._from[taken]]
        return table


@lru_cache(maxsize=2)
def roadmap_of(world: World) -> Roadmap:
    """Crowds in one world share its roadmap."""
    return Roadmap(world)


def _cover(field: Grid) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
    """Each node's disc, and the discs' centres; the roomiest places are covered first."""
    values = field.values
    free = np.flatnonzero(values > max(SMALLEST_DISC, WALL_SHADOW * field.step))
    order = free[np.argsort(-values.ravel()[free], kind="stable")].astype(np.int32)
    largest = max(LARGEST_DISC, field.step * len(free) ** 0.5 / DISCS_ACROSS)
    owners, seeds = np.full(values.shape, NO_DISC, np.int32), np.empty_like(order)
    count = cover(field, order, largest, owners, np.zeros_like(values), seeds)
    return owners, points_at(field, seeds[:count].astype(np.intp))


def _gates(
    field: Grid, owners: NDArray[np.int32]
) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.float32]]:
    """The roomiest step from each disc into each neighbour: its two nodes and its clearance."""
    values, discs = field.values.ravel(), owners.ravel()
    free = (discs != NO_DISC) & (values > WALL_SHADOW * field.step)
    steps = []
    for shift in (1, owners.shape[1]):
        low = np.flatnonzero(free[:-shift] & free[shift:] & (discs[:-shift] != discs[shift:]))
        low = low[(low + shift) % owners.shape[1] >= low % owners.shape[1]]  # not round the edge
        steps += [(low, low + shift), (low + shift, low)]
    inner, outer = np.concatenate(steps, axis=1)
    room = np.minimum(values[inner], values[outer])
    pairs = discs[inner].astype(np.int64) << 32 | discs[outer]
    order = np.lexsort((-room, pairs))
    best = order[np.unique(pairs[order], return_index=True)[1]]
    return inner[best], outer[best], room[best]
