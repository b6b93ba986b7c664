"""Find where a laser is by laying its scan on earlier ones: point-to-line ICP (Censi 2008)."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.geometry import Pose, length, rotate
from social_force_nav.core.jit import Flags, Floats2D, inline, kernel, subroutine

SPACING = 0.15  # m between the samples of a surface
SEARCH = 0.65  # m; samples farther apart are not of the same wall
# Misfits beyond a reach count for little. It shrinks round by round, down to the last (m).
SHRINKAGE, LAST_REACH = 0.6, 0.035
MOST_SAMPLES = 60


class Guess(NamedTuple):
    """It weighs as much as so many samples, and stands where the walls say nothing."""

    pose: Pose
    place_weight: float
    yaw_weight: float
    reach: float  # m; about how far it may misplace the samples


@kernel
def sample_surfaces(points: Floats2D, large: Flags, samples: Floats2D) -> int:
    """Fill in x, y and the unit normal along unbroken runs of `large` points; returns how many."""
    count = anchor = 0
    for point in range(1, len(points)):
        dx, dy = points[point, 0] - points[anchor, 0], points[point, 1] - points[anchor, 1]
        span = length(dx, dy)
        if span < SPACING and large[anchor]:
            continue
        if span < 2.0 * SPACING and large[anchor] and large[point]:
            samples[count, 0] = points[anchor, 0] + 0.5 * dx
            samples[count, 1] = points[anchor, 1] + 0.5 * dy
            samples[count, 2], samples[count, 3] = -dy / span, dx / span
            count += 1
        anchor = point
    return count


def surfaces_of(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """Rows of x, y and the normal, along the points of one scan."""
    samples = np.empty((len(points), 4))
    return samples[: sample_surfaces(points, np.ones(len(points), np.bool_), samples)]


@subroutine
def _misfit(known: Floats2D, x: float, y: float, nx: float, ny: float) -> float:
    """From the nearest known sample along the normal; infinite if it is far or faces elsewhere."""
    nearest, least = -1, SEARCH**2
    for index in range(len(known)):
        squared = (x - known[index, 0]) ** 2 + (y - known[index, 1]) ** 2
        if squared < least and abs(nx * known[index, 2] + ny * known[index, 3]) > 0.8:
            nearest, least = index, squared
    if nearest < 0:
        return math.inf
    return nx * (x - known[nearest, 0]) + ny * (y - known[nearest, 1])


@inline
def _solve(
    xx: float, xy: float, xa: float, yy: float, ya: float, aa: float, x: float, y: float, a: float
) -> tuple[float, float, float]:
    """A symmetric 3 x 3 system, by elimination."""
    yy, ya, y = yy - xy * xy / xx, ya - xy * xa / xx, y - xy * x / xx
    turn = (a - xa * x / xx - ya * y / yy) / (aa - xa * xa / xx - ya * ya / yy)
    dy = (y - ya * turn) / yy
    return (x - xy * dy - xa * turn) / xx, dy, turn


@kernel
def align(samples: Floats2D, known: Floats2D, guess: Guess) -> tuple[Pose, float]:
    """The pose that lays the samples best on the known ones, and the share of them that fit."""
    first, reach = guess.pose, guess.reach
    pose, fitting, chosen = first, 0.0, range(0, len(samples), 1 + len(samples) // MOST_SAMPLES)
    while reach > LAST_REACH:
        cos, sin = math.cos(pose.yaw), math.sin(pose.yaw)
        xx, yy, aa = guess.place_weight, guess.place_weight, guess.yaw_weight
        xy = xa = ya = fitting = 0.0
        x, y, a = xx * (first.x - pose.x), yy * (first.y - pose.y), aa * (first.yaw - pose.yaw)
        for sample in chosen:
            px, py = rotate(samples[sample, 0], samples[sample, 1], cos, sin)
            nx, ny = rotate(samples[sample, 2], samples[sample, 3], cos, sin)
            misfit = _misfit(known, pose.x + px, pose.y + py, nx, ny)
            if misfit == math.inf:
                continue
            weight, lever = 1.0 / (1.0 + (misfit / reach) ** 2) ** 2, px * ny - py * nx
            fitting += weight
            xx, xy, xa = xx + weight * nx * nx, xy + weight * nx * ny, xa + weight * nx * lever
            yy, ya, aa = yy + weight * ny * ny, ya + weight * ny * lever, aa + weight * lever**2
            x, y, a = (
                x - weight * misfit * nx,
                y - weight * misfit * ny,
                a - weight * misfit * lever,
            )
        dx, dy, turn = _solve(xx, xy, xa, yy, ya, aa, x, y, a)
        pose = Pose(pose.x + dx, pose.y + dy, pose.yaw + turn)
        reach *= SHRINKAGE
    return pose, fitting / max(len(chosen), 1)
