"""Distance fields drawn from segments, and the tolls that routes pay for coming near them."""

import math
from typing import NamedTuple

import numpy as np

from social_force_nav.core.fields import Field
from social_force_nav.core.geometry import TINY, Segment, clamp, distance_from, length
from social_force_nav.core.jit import Flags, Floats, Floats2D, Ints, Singles2D, inline, kernel
from social_force_nav.core.walls import NO_WALL, Walls, nearest_wall, segment_at, walls_within


class Berth(NamedTuple):
    """A toll that rises from 0 at distance `far` to `peak` at `near`, and is `inside` within."""

    near: float
    far: float
    peak: float
    inside: float


@inline
def _span(low: float, high: float, reach: float, count: int) -> tuple[int, int]:
    return int(clamp(low - reach + 1.0, 0.0, count)), int(clamp(high + reach + 1.0, 0.0, count))


@kernel
def draw_distances(field: Field, segments: Floats2D, reach: float) -> None:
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
def add_tolls(tolls: Field, distances: Singles2D, berth: Berth) -> None:
    near, far = np.float32(berth.near), np.float32(berth.far)
    rise = np.float32(tolls.step * berth.peak / (berth.far - berth.near) ** 2)
    inside = np.float32(tolls.step * berth.inside)
    for row in range(len(distances)):
        line, line_tolls = distances[row], tolls.values[row]
        for column in range(len(line)):
            depth = max(far - line[column], np.float32(0.0))
            line_tolls[column] += inside if line[column] < near else rise * depth * depth


@kernel
def find_walls(walls: Walls, x: float, y: float, reach: float, found: Ints) -> int:
    return walls_within(walls, x, y, reach, found)


@kernel
def is_clear(line: Segment, walls: Walls, points: Floats2D, room: float) -> bool:
    """Whether the line keeps `room` from every wall and point."""
    for index in range(len(points)):
        if distance_from(line, points[index, 0], points[index, 1]) < room:
            return False
    dx, dy = line.x1 - line.x0, line.y1 - line.y0
    total, covered = length(dx, dy) + TINY, 0.0
    while covered < total:
        x, y = line.x0 + dx * covered / total, line.y0 + dy * covered / total
        distance = nearest_wall(walls, x, y, math.inf)[1]
        if distance < room:
            return False
        covered += max(distance - room, 0.25 * room)
    return True


@kernel
def find_on_walls(points: Floats2D, walls: Walls, reach: float, on_wall: Flags) -> None:
    """Mark the points within `reach` of a wall; quickest when they come in order along it."""
    wall = NO_WALL
    for index in range(len(points)):
        x, y = points[index, 0], points[index, 1]
        if wall == NO_WALL or distance_from(segment_at(walls.segments, wall), x, y) >= reach:
            wall = nearest_wall(walls, x, y, reach)[0]
        on_wall[index] = wall != NO_WALL


@kernel
def find_near(points: Floats2D, centres: Floats2D, radii: Floats, near: Flags) -> None:
    """Mark the points that lie in any of the discs."""
    for disc in range(len(radii)):
        x, y, radius = centres[disc, 0], centres[disc, 1], radii[disc]
        for index in range(len(points)):
            near[index] |= (points[index, 0] - x) ** 2 + (points[index, 1] - y) ** 2 < radius**2
