"""The floors and crowds that the checks are built from. All flow is along x."""

import json
import math
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from social_force_nav.crowd.crowd import Crowd
from social_force_nav.datatypes.people import People
from social_force_nav.sim.scenario.loading import Scenario, load_scenario
from social_force_nav.world.world import World

FAR_AHEAD = 1000.0  # m; a goal that gives a direction, and is never reached
Point = tuple[float, float]


def polyline(*corners: Point) -> list[tuple[Point, Point]]:
    return list(pairwise(corners))


def corridor(length: float, width: float) -> World:
    """Centred on the origin, and open at both ends."""
    x, y = length / 2, width / 2
    return World(walls=[((-x, y), (x, y)), ((-x, -y), (x, -y))])


def doorway(width: float, corridor_width: float, length: float) -> World:
    """A corridor with a thin wall across it at x = 0, and a door in the middle of that."""
    jambs = [((0, side * width / 2), (0, side * corridor_width / 2)) for side in (1, -1)]
    return World(walls=np.concatenate([corridor(length, corridor_width).walls, jambs]))


def bottleneck(width: float, length: float, hall_width: float, hall_length: float) -> World:
    """A closed hall at x < 0, whose way out runs from x = 0 to `length`."""
    gap, side = width / 2, hall_width / 2
    upper = [(-hall_length, side), (0.0, side), (0.0, gap), (length, gap)]
    lower = [(x, -y) for x, y in upper]
    return World(walls=np.array(polyline(*reversed(lower), *upper)))


def scenario_of(entries: dict[str, Any]) -> Scenario:
    """As loaded from a file with these entries."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "check.yaml")
        path.write_text(json.dumps({"version": 1} | entries))
        return load_scenario(path)


def fill(
    box: tuple[float, float, float, float],
    count: int,
    random: np.random.Generator,
    spacing: float = 0.5,
) -> NDArray[np.float64]:
    """Places in (left, bottom, right, top) on a jittered, staggered grid, in random order.

    The jitter keeps them `spacing` apart where the grid allows.
    """
    left, bottom, right, top = box
    width, height = right - left, top - bottom
    rows = max(round(height / math.sqrt(width * height / count)), 1)
    columns = math.ceil(count / rows)
    row, column = np.divmod(random.permutation(rows * columns)[:count], columns)
    cell = np.array([width / (columns + 0.5), height / rows])
    centres = np.column_stack([column + 0.5 + row % 2 / 2, row + 0.5]) * cell + (left, bottom)
    return centres + random.uniform(-0.5, 0.5, (count, 2)) * np.clip(cell - spacing, 0.02, None)


def straight_on(starts: NDArray[np.float64], directions: ArrayLike) -> NDArray[np.float64]:
    """Goals far along x, for directions of +1 or -1."""
    return starts + FAR_AHEAD * np.outer(np.broadcast_to(directions, len(starts)), (1, 0))


def watch(
    crowd: Crowd, duration: float, period: float, *, exit_at: float = math.inf
) -> Iterator[People]:
    """A snapshot after each period, until all have left by passing x = `exit_at`."""
    for _ in range(round(duration / period)):
        crowd.step(period)
        people = crowd.people
        yield people
        if (gone := people.positions[:, 0] > exit_at).any():
            crowd.remove(gone)
        if not len(crowd):
            return


def passing_times(
    crowd: Crowd, x: float, duration: float, *, exit_at: float
) -> NDArray[np.float64]:
    """By id: when each first got past `x`, or inf."""
    times = np.full(len(crowd), np.inf)
    for people in watch(crowd, duration, 0.1, exit_at=exit_at):
        past = people.ids[people.positions[:, 0] > x]
        times[past] = np.minimum(times[past], crowd.time)
    return times


def flow_of(times: NDArray[np.float64], trim: float = 0.0) -> float:
    """People a second, without this share of them at either end; 0 if any of the rest is stuck."""
    skip = int(trim * len(times))
    steady = np.sort(times)[skip : len(times) - skip]
    return float((len(steady) - 1) / np.ptp(steady)) if np.isfinite(steady[-1]) else 0.0
