"""Score a leg tracker on laser recordings."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from social_force_nav.core.poses import invert, place
from social_force_nav.datatypes.people import People
from social_force_nav.datatypes.scan import Scan, sensor_of
from social_force_nav.perception.legs.leg_tracker import LegTracker

MATCH = 0.75  # m from a label, within which a report counts (Leigh et al. 2015)
NEAR = 4.0  # m from the laser; recall within it is given apart
WALK_SCANS = 5  # with movement, that together are taken for someone walking
WALK_TIME = 1.0  # s from one of those scans, within which the others lie
WALK_MARGIN = 6.0  # s before and after a walk, in which the walker may be in view


class LabelledScan(NamedTuple):
    scan: Scan
    labels: People  # in the laser's frame; those without an id are single legs


@dataclass
class TrackingScore:
    scans: int = 0
    labels: int = 0
    found: int = 0  # labels with a report near them
    near_labels: int = 0  # these two count only those within NEAR of the laser
    near_found: int = 0
    reports: int = 0
    unmatched: int = 0  # reports that match no label, within the bearings that labels have
    switches: int = 0

    @property
    def recall(self) -> float:
        return self.found / self.labels

    @property
    def near_recall(self) -> float:
        return self.near_found / max(self.near_labels, 1)

    @property
    def precision(self) -> float:
        return self.found / max(self.found + self.unmatched, 1)

    def __str__(self) -> str:
        reports = f"{self.reports / self.scans:.3f} people a scan"
        if not self.labels:
            return reports
        recall = f"recall {self.recall:.3f} ({self.near_recall:.3f} within {NEAR:g} m)"
        quality = f"{recall}, precision {self.precision:.3f}"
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


def without_walks(path: Path) -> NDArray[np.bool_]:
    """The scans of a recording in which nobody seems to be about, going by its `moving` labels.

    A few such labels on their own are taken for errors of alignment. People who sit go unnoticed.
    """
    with np.load(path) as file:
        times = file["t"]
        moving = (
            times[np.unique(file["moving"][:, 0]).astype(int)] if "moving" in file else times[:0]
        )
    walks = moving[(abs(moving[:, None] - moving) < WALK_TIME).sum(axis=1) >= WALK_SCANS]
    return abs(times[:, None] - walks).min(axis=1, initial=np.inf) > WALK_MARGIN


def score(tracker: LegTracker, moments: Sequence[LabelledScan]) -> TrackingScore:
    """As the CLEAR MOT metrics count (Bernardin and Stiefelhagen 2008)."""
    total, partners = TrackingScore(), dict[int, int]()
    sector = _bearings(np.concatenate([labels.positions for _, labels in moments]))
    right, left = sector.min(initial=np.inf), sector.max(initial=-np.inf)
    for scan, labels in moments:
        people = tracker.step(scan.stamp or 0.0, scan)
        sensor = sensor_of(scan)
        positions = place(invert(sensor), people.positions)
        distances = np.linalg.norm(labels.positions[:, None] - positions, axis=2)
        unmatched = (right <= _bearings(positions)) & (_bearings(positions) <= left)
        is_near = np.hypot(*labels.positions.T) < NEAR
        for label, report in _matches(distances, labels.ids, people.ids, partners):
            total.near_found += int(is_near[label])
            total.found += 1
            unmatched[report] = False
            who, track = int(labels.ids[label]), int(people.ids[report])
            total.switches += who >= 0 and partners.get(who, track) != track
            partners[who] = track
        total.scans += 1
        total.labels += len(labels)
        total.near_labels += int(is_near.sum())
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
