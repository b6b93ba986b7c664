"""Who is near whom: lists that last for several sub-steps (Verlet 1967), made through cells."""

import math
from typing import NamedTuple

import numpy as np

from social_force_nav.core.jit import Floats2D, Ints, Ints2D, Singles, inline, kernel
from social_force_nav.core.walkers import BodyArray, CrowdState, WalkerArray

LANES = 8  # pair loops run over a multiple of this, so that no scalar remainder is left
FAR = np.float32(1e3)  # m; nobody is felt from here
FELT_BEHIND = 1.0  # m of gap, beyond which the repulsion of someone behind has faded
APART = 1e-3  # m; two people on one spot are taken to be this far apart


class Cells(NamedTuple):
    """People sorted by square cell. Cell numbers wrap round, so the ground has no bounds."""

    firsts: Ints  # per cell (a power of two of them), and the first three again: its first entry
    rows: Ints  # per entry
    discs: Floats2D  # per entry: x, y, radius
    homes: Ints  # per person: their cell


class Nearby(NamedTuple):
    """One person's neighbours, side by side in float32 for the vectorised loops."""

    rows: Ints
    dx: Singles  # from the neighbour to the person
    dy: Singles
    touch: Singles  # the sum of both radii
    weight: Singles
    vx: Singles
    vy: Singles
    intent_x: Singles
    intent_y: Singles


@kernel
def sort_into_cells(walkers: WalkerArray, cells: Cells, reach: float) -> int:
    """A counting sort into cells that span a gap of `reach`; returns the cells in one line."""
    left, right, radius = math.inf, -math.inf, 0.0
    for row in range(len(walkers)):
        walker = walkers[row]
        left, right, radius = min(left, walker.x), max(right, walker.x), max(radius, walker.radius)
    count, size = len(cells.firsts) - 3, reach + 2.0 * radius
    line = min(int((right - left) / size) + 3, count // 4 - 1)
    for cell in range(count + 1):
        cells.firsts[cell] = 0
    for row in range(len(walkers)):
        walker = walkers[row]
        cell = (math.floor(walker.y / size) * line + math.floor(walker.x / size)) & (count - 1)
        cells.homes[row] = cell
        cells.firsts[cell] += 1
    for cell in range(count):
        cells.firsts[cell + 1] += cells.firsts[cell]
    for row in range(len(walkers)):
        walker = walkers[row]
        cells.firsts[cells.homes[row]] -= 1
        entry = cells.firsts[cells.homes[row]]
        cells.rows[entry] = row
        cells.discs[entry, 0], cells.discs[entry, 1] = walker.x, walker.y
        cells.discs[entry, 2] = walker.radius
        walker.listed_x, walker.listed_y = walker.x, walker.y
    for cell in range(1, 3):
        cells.firsts[count + cell] = len(walkers) + cells.firsts[cell]
    return line


@kernel
def list_neighbours(
    first: int, end: int, walkers: WalkerArray, cells: Cells, line: int, reach: float, lists: Ints2D
) -> int:
    """List all within a gap of `reach`. Returns the longest list, which must leave a place free."""
    longest, last_place, mask = 0, lists.shape[1] - 1, len(cells.firsts) - 4
    for row in range(first, end):
        walker, count = walkers[row], 0
        x, y, limit = walker.x, walker.y, walker.radius + reach
        for shift in range(-1, 2):
            cell = (cells.homes[row] + shift * line - 1) & mask
            for turn in range(cells.firsts[cell], cells.firsts[cell + 3]):
                entry = np.uint32(turn if turn < len(walkers) else turn - len(walkers))
                dx, dy = x - cells.discs[entry, 0], y - cells.discs[entry, 1]
                near = dx * dx + dy * dy < (limit + cells.discs[entry, 2]) ** 2
                other = cells.rows[entry]
                lists[row, np.uint32(min(count, last_place))] = other
                count += near & (other != row)
        walker.neighbour_count = 0 if walker.carried else count
        longest = max(longest, count)
    return longest


@inline
def rows_noticed(state: CrowdState, row: int, nearby: Nearby) -> int:
    """Put those in sight ahead, or close behind, into `nearby.rows`; returns their count."""
    walker, law, count = state.walkers[row], state.laws[0], 0
    x, y, way_x, way_y = walker.x, walker.y, walker.way_x, walker.way_y
    ahead = walker.radius + law.sight
    behind = max(walker.radius + FELT_BEHIND, law.crowding_range)
    for place in range(walker.neighbour_count):
        other = state.lists[row, place]
        body = state.bodies[np.uint32(other)]
        dx, dy = body.x - x, body.y - y
        reach = body.radius + (ahead if dx * way_x + dy * way_y > 0.0 else behind)
        nearby.rows[np.uint32(count)] = other
        count += dx * dx + dy * dy < reach * reach
    return count


@inline
def gather_places(state: CrowdState, row: int, others: Ints, count: int, nearby: Nearby) -> int:
    """Fill in where the first `count` of these rows are, and pad them with people far away.

    Returns the padded count. Robots count as much as the walker heeds them.
    """
    walker, robots = state.walkers[row], state.robots
    x, y, radius = walker.x, walker.y, np.float32(walker.radius)
    for place in range(count):
        other = np.uint32(others[place])
        body = state.bodies[other]
        dx, dy, weight = x - body.x, y - body.y, np.float32(1.0)
        if dx * dx + dy * dy < 1e-12:
            apart = APART if row > other else -APART
            dx, dy = apart * math.cos(row + other), apart * math.sin(row + other)
        if other >= robots:
            weight = walker.heed
            dx = dx if weight else np.float64(FAR)
        nearby.dx[place], nearby.dy[place] = dx, dy
        nearby.touch[place], nearby.weight[place] = radius + body.radius, weight
    for place in range(LANES):
        nearby.dx[np.uint32(count + place)] = FAR
    return (count + LANES - 1) & -LANES


@inline
def gather_motions(bodies: BodyArray, others: Ints, count: int, nearby: Nearby) -> None:
    for place in range(count):
        body = bodies[np.uint32(others[place])]
        nearby.vx[place], nearby.vy[place] = body.vx, body.vy
        nearby.intent_x[place], nearby.intent_y[place] = body.intent_x, body.intent_y
