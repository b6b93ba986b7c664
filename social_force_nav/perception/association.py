"""The likeliest pairing of sightings with tracks: global nearest neighbour."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from social_force_nav.datatypes.people import UNKNOWN, People
from social_force_nav.perception.imm import NOBODY
from social_force_nav.perception.likelihood import REACH, Gates, fill_gains, find_likeliest

FEW_PAIRS = 3000  # of a sighting and a track; up to so many, it is quickest to weigh them all


class Expectations(NamedTuple):
    """Where each track's next sighting should be."""

    positions: NDArray[np.float64]
    variances: NDArray[np.float64]


def pair_by_label(
    people: People, labels: NDArray[np.int64], expected: Expectations
) -> NDArray[np.int32]:
    """An id is not believed if it is repeated, or if it leaps, as when a source reuses it."""
    order = np.argsort(labels)
    rows = order.take(np.searchsorted(labels[order], people.ids), mode="clip")
    misses = np.square(people.positions - expected.positions[rows]).sum(axis=1)
    believed = (labels[rows] == people.ids) & (people.ids != UNKNOWN)
    believed &= misses < 0.25 + 16 * expected.variances[rows]
    believed &= np.bincount(rows, believed)[rows] == 1
    return np.where(believed, rows, NOBODY).astype(np.int32)


def pair_by_place(
    positions: NDArray[np.float64], expected: Expectations, handicaps: NDArray[np.float64]
) -> NDArray[np.int32]:
    """Each position's track, or NOBODY.

    In a crowd, the assignment is solved only among those who want the same track, and whomever
    they then displace. The result is the same as for all at once, but it stays cheap.
    """
    if len(positions) * len(handicaps) <= FEW_PAIRS:
        x, y = expected.positions.T.copy()
        return _assign(Gates(x, y, expected.variances, handicaps), positions).astype(np.int32)
    order = np.argsort(expected.positions[:, 0])
    x, y = expected.positions[order, 0], expected.positions[order, 1]
    gates = Gates(x, y, expected.variances[order], handicaps[order])
    tracks = np.empty(len(positions), np.int32)
    firsts = np.searchsorted(x, positions[:, 0] - REACH).astype(np.int32)
    find_likeliest(gates, positions, firsts, tracks)
    contested = np.zeros(len(positions), np.bool_)
    while (clashing := _clashing(tracks)).any():
        contested |= clashing
        tracks[contested] = _assign(gates, positions[contested])
    return np.append(order, NOBODY).astype(np.int32)[tracks]


def _clashing(tracks: NDArray[np.int32]) -> NDArray[np.bool_]:
    return (np.bincount(tracks - NOBODY)[tracks - NOBODY] > 1) & (tracks != NOBODY)


def _assign(gates: Gates, positions: NDArray[np.float64]) -> NDArray[np.intp]:
    gains = np.empty((len(positions), len(gates.x)))
    fill_gains(gates, positions, gains)
    rows, columns = linear_sum_assignment(gains, maximize=True)
    tracks = np.full(len(positions), NOBODY)
    tracks[rows] = np.where(gains[rows, columns] > 0, columns, NOBODY)
    return tracks
