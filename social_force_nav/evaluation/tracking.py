"""Score a leg tracker on the labelled recordings of Leigh et al. 2015."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from social_force_nav.datatypes.people import People
from social_force_nav.datatypes.scan import Scan
from social_force_nav.perception.leg_tracker import LegTracker
from social_force_nav.perception.poses import invert, place, sensor_of

MATCH = 0.75  # m


class LabelledScan(NamedTuple):
    scan: Scan
    labels: People  # in the laser's frame; those without an id are single legs


@dataclass
class Score:
    scans: int = 0
    labels: int = 0
    found: int = 0  # labels with a report near them
    reports: int = 0
    unmatched: int = 0  # reports that match no label, within the bearings that labels have
    switches: int = 0

    @property
    def recall(self) -> float:
        return self.found / self.labels

    @property
    def precision(self) -> float:
        return self.found / max(self.found + self.unmatched, 1)

    def __str__(self) -> str:
        reports = f"{self.reports / self.scans:.3f} people a scan"
        if not self.labels:
            return reports
        quality = f"recall {self.recall:.3f}, precision {self.precision:.3f}"
        return f"{reports}, {quality}, {self.switches} id switches"


def read_recording(path: Path) -> list[LabelledScan]:
    with np.load(path) as file:
        data = dict(file)
    legs = np.insert(data.get("legs", np.empty((0, 3))), 1, -1, axis=1)
    labels = data.get("people", legs)
    shape = [data[key] for key in ("angle_min", "angle_increment", "range_min", "range_max")]
    moments = []
    for index, (stamp, ranges) in enumerate(zip(data["t"], data["ranges"], strict=True)):
        pose = data["sensor_pose"][index] if "sensor_pose" in data else None
        now = labels[labels[:, 0] == index]
        scan = Scan(ranges, *shape, sensor_pose=pose, stamp=stamp)
        moments.append(LabelledScan(scan, People(now[:, 2:], ids=now[:, 1])))
    return moments


def score(tracker: LegTracker, moments: Sequence[LabelledScan]) -> Score:
    """As the CLEAR MOT metrics count (Bernardin and Stiefelhagen 2008)."""
    total, partners = Score(), dict[int, int]()
    sector = _bearings(np.concatenate([labels.positions for _, labels in moments]))
    right, left = sector.min(initial=np.inf), sector.max(initial=-np.inf)
    for scan, labels in moments:
        people = tracker.step(scan.stamp or 0.0, scan)
        sensor = sensor_of(scan)
        positions = place(invert(sensor), people.positions)
        distances = np.linalg.norm(labels.positions[:, None] - positions, axis=2)
        unmatched = (right <= _bearings(positions)) & (_bearings(positions) <= left)
        for label, report in _matches(distances, labels.ids, people.ids, partners):
            total.found += 1
            unmatched[report] = False
            who, track = int(labels.ids[label]), int(people.ids[report])
            total.switches += who >= 0 and partners.get(who, track) != track
            partners[who] = track
        total.scans += 1
        total.labels += len(labels)
        total.reports += len(people)
        total.unmatched += int(unmatched.sum())
    return total


def _bearings(positions: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.arctan2(positions[:, 1], positions[:, 0])


def _matches(
    distances: NDArray[np.float64],
    labels: NDArray[np.int64],
    tracks: NDArray[np.int64],
    partners: dict[int, int],
) -> list[tuple[int, int]]:
    """A person keeps their last track while it is near enough; two legs may share one."""
    near = distances < MATCH
    if (labels < 0).any():
        return [(leg, distances[leg].argmin()) for leg in np.flatnonzero(near.any(axis=1)).tolist()]
    last = np.array([partners.get(label, -1) for label in labels.tolist()])
    costs = np.where(near, distances * (last[:, None] != tracks), 100.0)
    return [pair for pair in zip(*linear_sum_assignment(costs), strict=True) if near[pair]]
