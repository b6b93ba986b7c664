"""Flow, density and speed, measured from snapshots of people whose ids rise along the rows."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from social_force_nav.crowd.behaviour.area import Area
from social_force_nav.datatypes import checks
from social_force_nav.datatypes.people import People

WAVERING = 3.0  # s within which stepping back over a line undoes the crossing
SMOOTHING = 0.6  # m; the standard deviation of the Gaussian that each person is spread over
CELL = 0.2  # m
MARGIN = 2.0  # m
MAX_CELLS = 250_000


class LineFlow:
    """Crossings of a segment. Forward is from its left to its right, seen from its first point."""

    def __init__(self, ends: ArrayLike) -> None:
        self._start, end = checks.finite("ends", ends, (2, 2))
        self._along = end - self._start
        self._before: People | None = None
        self._crossings: dict[int, list[tuple[float, bool]]] = {}  # by person: time and forward

    def add(self, time: float, people: People) -> None:
        before, self._before = self._before, people
        if before is None or not len(before):
            return
        rows = np.minimum(np.searchsorted(before.ids, people.ids), len(before) - 1)
        old, new = before.positions[rows] - self._start, people.positions - self._start
        left = np.array([-self._along[1], self._along[0]])
        was, is_now = old @ left, new @ left
        for row in np.flatnonzero(((was > 0) != (is_now > 0)) & (before.ids[rows] == people.ids)):
            point = old[row] + (new[row] - old[row]) * was[row] / (was[row] - is_now[row])
            if 0 <= point @ self._along <= self._along @ self._along:
                own, forward = self._crossings.setdefault(people.ids[row], []), bool(was[row] > 0)
                if own and own[-1][1] != forward and time - own[-1][0] < WAVERING:
                    own.pop()
                else:
                    own.append((time, forward))

    def result(self) -> dict[str, Any]:
        """The flow (1/s) counts both ways, from the first crossing to the last."""
        crossings = sorted(crossing for own in self._crossings.values() for crossing in own)
        forward = sum(forward for _, forward in crossings)
        span = crossings[-1][0] - crossings[0][0] if crossings else 0.0
        return {
            "forward": forward,
            "backward": len(crossings) - forward,
            "flow": (len(crossings) - 1) / span if span else None,
        }


class AreaDensity:
    def __init__(self, area: Area) -> None:
        self._area = area
        self._samples = self._people = self._most = 0
        self._speeds = 0.0

    def add(self, time: float, people: People) -> None:
        velocities = people.velocities[self._area.contains(people.positions)]
        self._samples += 1
        self._people += len(velocities)
        self._most = max(self._most, len(velocities))
        self._speeds += float(np.hypot(*velocities.T).sum())

    def result(self) -> dict[str, Any]:
        """Densities (1/m²) over the whole run, and the speed (m/s) of those inside."""
        return {
            "mean_density": self._people / max(self._samples, 1) / self._area.size,
            "peak_density": self._most / self._area.size,
            "mean_speed": self._speeds / self._people if self._people else None,
        }


class PeakDensity:
    """The highest density (1/m²) that each cell has seen; row 0 is the lowest."""

    def __init__(self, bounds: NDArray[np.float64]) -> None:
        self._low, size = bounds[0] - MARGIN, bounds[1] - bounds[0] + 2 * MARGIN
        self._cell = max(CELL, math.sqrt(size.prod() / MAX_CELLS), size.sum() / MAX_CELLS)
        self.peaks = np.zeros(np.ceil(size / self._cell).astype(int)[::-1], np.float32)

    @property
    def bounds(self) -> NDArray[np.float64]:
        return self._low + self._cell * np.array([(0, 0), self.peaks.shape[::-1]])

    def add(self, time: float, people: People) -> None:
        from scipy.ndimage import gaussian_filter

        cells = np.floor((people.positions - self._low) / self._cell).astype(int)[:, ::-1]
        cells = cells[((cells >= 0) & (cells < self.peaks.shape)).all(axis=1)]
        density = np.zeros_like(self.peaks)
        np.add.at(density, tuple(cells.T), np.float32(self._cell**-2))
        smooth = gaussian_filter(density, SMOOTHING / self._cell, mode="constant", truncate=3)
        np.maximum(self.peaks, smooth, out=self.peaks)

    def result(self) -> dict[str, Any]:
        """The worst crush, and where it was."""
        row, column = np.unravel_index(self.peaks.argmax(), self.peaks.shape)
        where = self._low + self._cell * (np.array([column, row]) + 0.5)
        return {"density": float(self.peaks.max()), "at": where.round(2).tolist()}
