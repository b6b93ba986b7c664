"""People at one moment."""

import copy

import numpy as np
from numpy.typing import ArrayLike, NDArray

from social_force_nav.datatypes import checks

UNKNOWN = -1
TYPICAL_RADIUS = 0.25  # m; for those whose source gives none
_COLUMNS = ("positions", "velocities", "radii", "headings", "ids", "groups")


class People:
    """One row for each person, in the world's frame. What is not known is NaN, or -1 for labels.

    People of one group share a number of 0 or more. A missing stamp means now.
    """

    def __init__(
        self,
        positions: ArrayLike,
        *,
        velocities: ArrayLike | None = None,
        radii: ArrayLike | None = None,
        ids: ArrayLike | None = None,
        headings: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        stamp: float | None = None,
    ) -> None:
        self.positions = checks.points("positions", positions)
        count = len(self.positions)
        self.velocities = _measured("velocities", velocities, (count, 2))
        self.radii = _measured("radii", radii, (count,))
        self.headings = _measured("headings", headings, (count,))
        self.ids = _labelled("ids", ids, count)
        self.groups = _labelled("groups", groups, count)
        self.stamp = None if stamp is None else checks.seconds("stamp", stamp)
        checks.require("radii", self.radii, ~(self.radii < 0), "0 or more")

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, rows: slice | NDArray[np.bool_] | NDArray[np.integer]) -> "People":
        some = copy.copy(self)  # already checked, which takes longer than choosing
        for name in _COLUMNS:
            setattr(some, name, np.array(getattr(self, name)[rows], order="C"))
        return some

    def checked(self) -> "People":
        """A copy that is checked anew, since the arrays can be written to."""
        return People(**{name: getattr(self, name) for name in _COLUMNS}, stamp=self.stamp)

    def __repr__(self) -> str:
        return f"<{len(self)} People, stamp {self.stamp}>"


def _measured(name: str, value: ArrayLike | None, shape: tuple[int, ...]) -> NDArray[np.float64]:
    if value is None:
        return np.full(shape, np.nan)
    values = checks.per_person(name, value, shape)
    checks.require(name, values, ~(abs(values) > checks.MAX_MAGNITUDE), "finite, or NaN if unknown")
    return values


def _labelled(name: str, value: ArrayLike | None, count: int) -> NDArray[np.int64]:
    return np.full(count, UNKNOWN) if value is None else checks.labels(name, value, count)
