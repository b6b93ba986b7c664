"""What a real laser measures besides walls and legs. Each function shortens `ranges` in place."""

import math

import numpy as np
from numpy.typing import NDArray

GLASS_ANGLE = math.radians(4)  # from a pane's normal; other beams are mirrored away or pass
STRAY_RANGES = (0.3, 2.0)  # m; dust and sunlight answer only from near by
VEILED_STEPS = (0.1, 1.6)  # m of depth at an edge; from farther behind, the echoes are told apart


def cast_on_glass(
    beams: NDArray[np.float64], panes: NDArray[np.float64], ranges: NDArray[np.float64]
) -> None:
    """`beams` are x, y and direction, and `panes` (n, 2, 2) segments."""
    starts, ends = (panes @ (1, 1j)).T
    # In each pane's own frame, in which it lies along x from 0 to its width.
    widths, axes = abs(ends - starts), np.exp(-1j * np.angle(ends - starts))
    directions = np.exp(1j * beams[:, 2:]) * axes
    beam, pane = np.nonzero(abs(directions.real) <= math.sin(GLASS_ANGLE))
    origins = (beams[beam, :2] @ (1, 1j) - starts[pane]) * axes[pane]
    distances = -origins.imag / directions[beam, pane].imag
    along = origins.real + distances * directions[beam, pane].real
    meets = (distances > 0) & (along >= 0) & (along <= widths[pane])
    np.minimum.at(ranges, beam[meets], distances[meets])


def cast_on_floor(
    angles: NDArray[np.float64], tilt: float, height: float, ranges: NDArray[np.float64]
) -> None:
    """The laser looks down by `tilt` (rad) at the angle 0, and up by as much behind."""
    slopes = math.tan(tilt) * np.cos(angles)
    down = slopes > 0
    ranges[down] = np.minimum(ranges[down], height / slopes[down])


def veil_edges(
    ranges: NDArray[np.float64], reach: float, share: float, random: np.random.Generator
) -> None:
    """Mixed pixels: the beam that just misses an edge ends between it and what lies behind."""
    steps = np.diff(ranges)
    is_edge = (abs(steps) > VEILED_STEPS[0]) & (abs(steps) < VEILED_STEPS[1])
    edges = np.flatnonzero(is_edge & (np.maximum(ranges[1:], ranges[:-1]) < reach))
    edges = edges[random.random(len(edges)) < share]
    ranges[edges + (steps[edges] > 0)] -= random.random(len(edges)) * abs(steps[edges])


def add_strays(ranges: NDArray[np.float64], mean: float, random: np.random.Generator) -> None:
    """Lone returns from empty space; one that would lie behind something is lost."""
    beams = random.integers(len(ranges), size=int(mean + random.random()))
    ranges[beams] = np.minimum(ranges[beams], random.uniform(*STRAY_RANGES, len(beams)))
