"""Which way the goal lies from any point, and how far: straight, or down a field of costs."""

import math
from typing import NamedTuple

from social_force_nav.core.geometry import TINY, length
from social_force_nav.core.grid import Grid, locate
from social_force_nav.core.jit import Floats2D, Singles2D, inline, kernel, subroutine


class NavigationFunction(NamedTuple):
    x: float  # the point to make for
    y: float
    tolerance: float
    direct: bool  # nothing is in the way, and `costs` is not used
    costs: Grid
    search: int  # how many nodes from the route's edge a robot may be and still find it


class Descent(NamedTuple):
    cost: float  # metres to go, with the costmap's costs; inf where there is no route
    x: float  # a unit vector
    y: float


@inline
def _descent(before: float, here: float, after: float) -> float:
    """A central difference, or one-sided and never towards the closed side."""
    if before == math.inf:
        return 0.0 if after == math.inf else max(here - after, 0.0)
    return min(before - here, 0.0) if after == math.inf else 0.5 * (before - after)


@inline
def _downhill(costs: Singles2D, row: int, column: int) -> tuple[float, float]:
    here = costs[row, column]
    return (
        _descent(costs[row, column - 1], here, costs[row, column + 1]),
        _descent(costs[row - 1, column], here, costs[row + 1, column]),
    )


@subroutine
def _way_back(guide: NavigationFunction, x: float, y: float) -> Descent:
    """To the nearest node that has a route."""
    field = guide.costs
    rows, columns = field.values.shape
    row, column, _, _ = locate(field, x, y)
    way, nearest = Descent(math.inf, 0.0, 0.0), (guide.search + 0.5) * field.step
    for r in range(max(row - guide.search, 0), min(row + guide.search + 2, rows)):
        for c in range(max(column - guide.search, 0), min(column + guide.search + 2, columns)):
            if field.values[r, c] < math.inf:
                dx, dy = field.x + c * field.step - x, field.y + r * field.step - y
                distance = length(dx, dy) + TINY
                if distance < nearest:
                    nearest = distance
                    way = Descent(field.values[r, c] + 4.0 * distance, dx / distance, dy / distance)
    return way


@subroutine
def way_from(guide: NavigationFunction, x: float, y: float) -> Descent:
    distance = length(guide.x - x, guide.y - y) + TINY
    if guide.direct or distance < guide.search * guide.costs.step:
        return Descent(distance, (guide.x - x) / distance, (guide.y - y) / distance)

    costs = guide.costs.values
    row, column, up, right = locate(guide.costs, x, y)
    total = cost = flow_x = flow_y = 0.0
    for r in range(2):
        for c in range(2):
            if costs[row + r, column + c] < math.inf:
                weight = (up if r else 1.0 - up) * (right if c else 1.0 - right) + TINY
                dx, dy = _downhill(costs, row + r, column + c)
                total += weight
                cost += weight * costs[row + r, column + c]
                flow_x += weight * dx
                flow_y += weight * dy
    if total == 0.0:
        return _way_back(guide, x, y)
    flow = length(flow_x, flow_y)
    if flow < TINY:  # on a ridge between two routes of equal cost
        return Descent(cost / total, 0.8, 0.6)
    return Descent(cost / total, flow_x / flow, flow_y / flow)


@kernel
def trace_route(
    guide: NavigationFunction, x: float, y: float, stride: float, route: Floats2D
) -> tuple[int, float]:
    """Fill `route` with points down to the goal; returns their number and the cost from (x, y)."""
    cost, count = way_from(guide, x, y).cost, 0
    while count < len(route) - 1:
        route[count, 0], route[count, 1] = x, y
        count += 1
        way = way_from(guide, x, y)
        if not stride < way.cost < math.inf:
            break
        x, y = x + stride * way.x, y + stride * way.y
    route[count, 0], route[count, 1] = guide.x, guide.y
    return count + 1, cost
