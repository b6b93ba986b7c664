"""Distance fields drawn from segments, and what routes pay for coming near them."""

from typing import NamedTuple

import numpy as np

from social_force_nav.core.geometry import TINY, clamp
from social_force_nav.core.grid import Grid
from social_force_nav.core.jit import Floats2D, Singles2D, inline, kernel
from social_force_nav.core.wall_tree import segment_at


class Inflation(NamedTuple):
    """A cost that rises from 0 at distance `far` to `peak` at `near`, and is `inside` within."""

    near: float
    far: float
    peak: float
    inside: float


@inline
def _span(low: float, high: float, reach: float, count: int) -> tuple[int, int]:
    return int(clamp(low - reach + 1.0, 0.0, count)), int(clamp(high + reach + 1.0, 0.0, count))


@kernel
def draw_distances(field: Grid, segments: Floats2D, reach: float) -> None:
    """Lower the field to its distance from each segment, out to `reach`."""
    rows, columns = field.values.shape
    step, zero, one = np.float32(field.step), np.float32(0.0), np.float32(1.0)
    for index in range(len(segments)):
        segment = segment_at(segments, index)
        x0, y0 = (segment.x0 - field.x) / field.step, (segment.y0 - field.y) / field.step
        x1, y1 = (segment.x1 - field.x) / field.step, (segment.y1 - field.y) / field.step
        left, right = _span(min(x0, x1), max(x0, x1), reach / field.step, columns)
        bottom, top = _span(min(y0, y1), max(y0, y1), reach / field.step, rows)
        # As `offset_from`, in float32 and in nodes, so that a row vectorises four wide.
        along_x, along_y = np.float32(x1 - x0), np.float32(y1 - y0)
        scale = one / (along_x * along_x + along_y * along_y + np.float32(TINY))
        for row in range(bottom, top):
            line, first, dy = (
                field.values[row, left:right],
                np.float32(left - x0),
                np.float32(row - y0),
            )
            for column in range(len(line)):
                dx = first + np.float32(np.int32(column))
                share = min(max((dx * along_x + dy * along_y) * scale, zero), one)
                off_x, off_y = dx - share * along_x, dy - share * along_y
                line[column] = min(line[column], step * np.sqrt(off_x * off_x + off_y * off_y))


@kernel
def inflate(costmap: Grid, distances: Singles2D, inflation: Inflation) -> None:
    near, far = np.float32(inflation.near), np.float32(inflation.far)
    rise = np.float32(costmap.step * inflation.peak / (inflation.far - inflation.near) ** 2)
    inside = np.float32(costmap.step * inflation.inside)
    for row in range(len(distances)):
        line, line_costmap = distances[row], costmap.values[row]
        for column in range(len(line)):
            depth = max(far - line[column], np.float32(0.0))
            line_costmap[column] += inside if line[column] < near else rise * depth * depth
