"""A way for an outline that cannot move sideways: hybrid A* (Dolgov et al. 2008)."""

import heapq
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.footprint import measure_point_gaps
from social_force_nav.core.geometry import Pose, clamp, drive, wrap
from social_force_nav.core.outline_gaps import measure_pose_gaps, try_arcs
from social_force_nav.datatypes.outline import Outline
from social_force_nav.routing.shortest_route import ShortestRoutes
from social_force_nav.world.world import World

STEP = 0.4  # m
TURN = math.tau / 24  # rad
CELL = 0.2  # m; of poses in one cell and at one heading, only the first is followed up
MARGIN = 0.05  # m that the outline keeps from everything
COMFORT = 0.5  # m that it keeps where it can
ARRIVED = 0.1  # m
MAX_EXPANSIONS = 3000
EXPANSIONS_PER_STEP = 200  # a whole search at once would stall a simulation that runs in real time
GREED = 1.6  # the factor on the estimate, which gives up the shortest way for a quick search
LATTICE_EXCESS = 1.09  # the most by which a lattice overstates a length
# Costs, in metres of driving ahead.
REVERSE_COST, TURN_COST, SPIN_COST, STOP_COST, SQUEEZE_COST = 2.5, 0.3, 1.5, 0.8, 0.5
OFF_ROUTE_COST = 1e4  # where the lattice knows no route
NO_DISCS = np.empty((0, 3))

_Cell = tuple[int, int, int]


class Move(NamedTuple):
    """An arc from a pose; of no distance, it is a turn on the spot."""

    start: Pose
    distance: float  # m; negative in reverse
    turn: float  # rad

    def at(self, share: float) -> Pose:
        return drive(self.start, self.distance, self.turn, share)

    @property
    def gear(self) -> float:
        """The vehicle must stop between two moves that differ in this."""
        return math.copysign(1.0, self.distance) if self.distance else math.copysign(2.0, self.turn)


class _Node(NamedTuple):
    estimate: float
    order: int  # settles ties
    cost: float
    remaining: float
    gap: float
    pose: Pose
    move: Move | None
    parent: "_Node | None"

    def __deepcopy__(self, _: object) -> "_Node":
        """It cannot change, and a long chain of parents would overflow the stack."""
        return self


_ARCS = [(STEP, share * TURN) for share in (0.0, 0.3, -0.3, 1.0, -1.0)]
_SHUNTS = [(0.0, TURN), (0.0, -TURN), *((-STEP, share * TURN) for share in (0.0, 1.0, -1.0))]


def gaps_at(
    outline: Outline, poses: list[Pose], world: World, discs: NDArray[np.float64] = NO_DISCS
) -> NDArray[np.float64]:
    """From the outline at each pose to the nearest wall or disc, at most COMFORT."""
    gaps = np.full(len(poses), COMFORT)
    measure_pose_gaps(outline.footprint, np.array(poses), world.tree, discs, gaps)
    return gaps


def cleared(
    outline: Outline, pose: Pose, discs: NDArray[np.float64], gap: float
) -> NDArray[np.float64]:
    """The discs, shrunk to leave at least this gap, so that it can leave one that is too near."""
    centres, distances = discs[:, :2].copy(), np.empty(len(discs))
    measure_point_gaps(outline.footprint, pose, centres, distances)
    return np.column_stack([centres, np.minimum(discs[:, 2], distances - gap)])


class Heuristic:
    """How far an outline has to go to a goal, and how near to that it can get."""

    def __init__(self, world: World, outline: Outline, goal: tuple[float, float]) -> None:
        self.goal = goal
        self._routes: ShortestRoutes | None = None
        if not world.is_open:
            routes = ShortestRoutes(world, goal, outline.inner_radius)
            self._routes = routes if routes.exist else None
        # Where it has no room to turn, it may not be able to get to the very spot.
        lacking = outline.reach + MARGIN - float(world.clearance(goal)[0])
        self._tolerance = ARRIVED + max(lacking, 0.0)

    def is_reached(self, pose: Pose) -> bool:
        return math.dist(pose[:2], self.goal) <= self._tolerance

    def remaining(self, poses: NDArray[np.float64]) -> list[float]:
        lengths = np.hypot(poses[:, 0] - self.goal[0], poses[:, 1] - self.goal[1])
        if self._routes is not None:
            round_walls = self._routes.rough_lengths(poses[:, :2]) / LATTICE_EXCESS
            lengths = np.maximum(lengths, np.minimum(round_walls, lengths + OFF_ROUTE_COST))
        return list(lengths.tolist())


class PathSearch:
    """Round the walls and the discs (x, y, radius). `last` is the move before, if it rolls."""

    def __init__(
        self,
        world: World,
        outline: Outline,
        heuristic: Heuristic,
        start: Pose,
        last: Move | None,
        discs: NDArray[np.float64],
    ) -> None:
        self._world, self._outline, self._heuristic = world, outline, heuristic
        self._discs = cleared(outline, start, discs, MARGIN)
        gap = float(gaps_at(outline, [start], world, self._discs)[0])
        remaining = heuristic.remaining(np.array([start]))[0]
        self._best = _Node(0.0, 0, 0.0, remaining, gap, start, last, None)
        self._frontier, self._done = [self._best], set[_Cell]()

    def advance(self) -> tuple[list[Move], bool] | None:
        """The moves and whether they lead to the goal, or None if the search needs more steps."""
        frontier, done, found = self._frontier, self._done, False
        pause = len(done) + EXPANSIONS_PER_STEP
        while frontier and len(done) < MAX_EXPANSIONS and not found:
            if len(done) == pause:
                return None
            node = heapq.heappop(frontier)
            found = self._heuristic.is_reached(node.pose)
            if found or node.remaining < self._best.remaining - CELL:
                self._best = node
            if (cell := _cell(*node.pose)) not in done:
                done.add(cell)
                for child in self._children(node):
                    heapq.heappush(frontier, child)
        moves, node = [], self._best
        while node.parent is not None and node.move is not None:
            moves.append(node.move)
            node = node.parent
        return moves[::-1], found

    def _children(self, node: _Node) -> Iterator[_Node]:
        heuristic, done = self._heuristic, self._done
        dx, dy = heuristic.goal[0] - node.pose.x, heuristic.goal[1] - node.pose.y
        bearing = wrap(math.atan2(dy, dx) - node.pose.yaw)
        arcs = [(min(STEP, math.hypot(dx, dy)), clamp(bearing, -TURN, TURN)), *_ARCS, *_SHUNTS]
        ends, gaps = np.empty((len(arcs), 3)), np.full(len(arcs), COMFORT)
        footprint, walls = self._outline.footprint, self._world.tree
        try_arcs(footprint, node.pose, np.array(arcs), walls, self._discs, ends, gaps)
        # What starts too near to a wall may leave it, but not close on it.
        least = max(min(MARGIN, node.gap) - 1e-6, 1e-6)
        for index, (arc, end, gap, remaining) in enumerate(
            zip(arcs, ends.tolist(), gaps.tolist(), heuristic.remaining(ends), strict=True)
        ):
            if gap >= least and (not index or _cell(*end) not in done):
                move = Move(node.pose, *arc)
                # Turning straight towards the goal is free, or open ground would be zigzagged.
                cost = node.cost + _cost(move if index else move._replace(turn=0.0), node.move, gap)
                estimate, order = cost + GREED * remaining, len(done) * len(arcs) + index
                yield _Node(estimate, order, cost, remaining, gap, Pose(*end), move, node)


def _cell(x: float, y: float, yaw: float) -> _Cell:
    return round(x / CELL), round(y / CELL), round(yaw / TURN)


def _cost(move: Move, last: Move | None, gap: float) -> float:
    driving = move.distance if move.distance > 0 else -REVERSE_COST * move.distance
    turning = (TURN_COST if move.distance else SPIN_COST) * abs(move.turn)
    stopping = STOP_COST * (last is not None and last.gear != move.gear)
    return driving + turning + stopping + SQUEEZE_COST * STEP * (1 - gap / COMFORT)
