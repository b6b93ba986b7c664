"""Fit the leg tracker's classifier: python benchmarks/fit_legs.py DATA/laser

With --hold-out, it saves nothing, and scores each kind of recording with a fit that never saw it.
"""

import argparse
import math
from collections.abc import Callable, Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from leg_scenes import drive_through, furnished_room, open_yard, populate
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.special import expit

from social_force_nav import LegTracker, Scan, World
from social_force_nav.evaluation.tracking import LabelledScan, read_recording, score
from social_force_nav.perception.candidates import Candidates
from social_force_nav.perception.leg_classifier import WEIGHTS, Classifier
from social_force_nav.perception.poses import sensor_of
from social_force_nav.perception.segmented_scan import SegmentedScan

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
# Given a stamp and places in the laser's frame: at which of them nobody is left unlabelled.
Coverage = Callable[[float, Floats], Flags]

NEAR, FAR = 0.35, 0.7  # m from a label: a candidate is that person, or surely is not
ROOMS, SCANS_PER_ROOM = 325, 120
UNITS, STEPS, BATCH = 48, 12_000, 512
DECAY, JITTER = 3e-4, 0.15  # against overfitting: on the weights, and on the evidence
SMALLEST_SHARE = 3000  # examples; a rarer kind counts as if it had this many


class Examples(NamedTuple):
    source: str
    evidence: Floats
    is_person: Flags


def gather(
    source: str, moments: Iterable[LabelledScan], covered: Coverage, world: World | None = None
) -> Examples:
    candidates, evidence, answers = Candidates(), [], []
    for scan, labels in moments:
        sensor = sensor_of(scan)
        sighted = candidates.observe(scan.stamp, SegmentedScan(scan, world, sensor), sensor)
        apart = np.linalg.norm(sighted.positions[:, None] - labels.positions, axis=2)
        nearest = apart.min(axis=1, initial=np.inf)
        known = (nearest < NEAR) | ((nearest > FAR) & covered(abs(scan.stamp), sighted.positions))
        evidence.append(sighted.evidence[known])
        answers.append(nearest[known] < NEAR)
    return Examples(source, np.concatenate(evidence), np.concatenate(answers))


def everywhere(_: float, places: Floats) -> Flags:
    return np.ones(len(places), np.bool_)


def coverage(name: str, moments: list[LabelledScan]) -> Coverage:
    labelled = np.array([scan.stamp for scan, labels in moments if len(labels)])
    first, usual = moments[0].scan, np.median([scan.ranges for scan, _ in moments], axis=0)
    fixed = Scan(usual, first.angle_min, first.angle_increment, 0.05, first.range_max).points()

    def background(_: float, places: Floats) -> Flags:
        """What a laser at rest usually sees is nobody."""
        return np.linalg.norm(places[:, None] - fixed, axis=2).min(axis=1) < 0.15

    def right_or_ahead(stamp: float, places: Floats) -> Flags:
        """People come from ahead and pass on the left, where they have no labels."""
        bearings, quiet = np.arctan2(places[:, 1], places[:, 0]), abs(labelled - stamp).min() > 1
        return bearings < math.radians(20 if quiet else -57)

    return {"positive": background, "general": right_or_ahead}.get(name.split("_")[0], everywhere)


def variants(moments: list[LabelledScan], scales: Iterable[float]) -> Iterator[list[LabelledScan]]:
    """As recorded, and as coarser scanners would have seen it, backwards and forwards."""
    for scale, (stride, direction) in product(scales, [(1, 1), (1, -1), (2, 1), (3, -1)]):
        yield [
            LabelledScan(
                Scan(
                    scale * scan.ranges[::stride],
                    scan.angle_min,
                    scan.angle_increment * stride,
                    scale * scan.range_min,
                    scale * scan.range_max,
                    sensor_pose=scan.sensor_pose,
                    stamp=direction * scan.stamp,
                ),
                labels,
            )
            for scan, labels in moments[::direction]
        ]


def recorded_examples(path: Path, random: Generator) -> Iterator[Examples]:
    """A room without people is also grown and shrunk, and has simulated ones drawn into it."""
    name, moments = path.stem, read_recording(path)
    if name.startswith("person_following"):
        moments = [moment for moment in moments if len(moment.labels)]
    empty, covered = name.startswith("negative"), coverage(name, moments)
    for variant in variants(moments, (0.6, 0.8, 1, 1.3) if empty else (1,)):
        yield gather(name, variant, covered)
        if empty:
            yield gather(name, populate(random, [scan for scan, _ in variant], 4, 0.004), covered)


def simulated_examples(random: Generator) -> Iterator[Examples]:
    for room in range(ROOMS):
        world = (furnished_room if room % 5 else open_yard)(random, random.uniform(4, 12, 2))
        count, noise = random.choice([2, 4, 8, 20]), random.choice([0.003, 0.01, 0.01, 0.025])
        count = count if room % 5 else 1
        moments = populate(random, drive_through(random, world, SCANS_PER_ROOM), count, noise)
        yield gather("simulated", moments, everywhere, None if room % 4 else world)


def fit(examples: list[Examples]) -> Classifier:
    """Minimise the cross-entropy by Adam (Kingma and Ba 2015)."""
    random = np.random.default_rng(0)
    evidence = np.concatenate([part.evidence for part in examples])
    answers = np.concatenate([part.is_person for part in examples])
    mean, spread = evidence.mean(axis=0), evidence.std(axis=0)
    evidence = (evidence - mean) / spread
    inner, outer = random.normal(0, 0.15, (len(mean), UNITS)), random.normal(0, 0.2, UNITS)
    net = Classifier(inner, np.zeros(UNITS), outer, np.zeros(1))
    momenta = [np.zeros((2, *weights.shape)) for weights in net]
    for step, rows in enumerate(random.choice(len(answers), (STEPS, BATCH), p=_chances(examples))):
        batch = evidence[rows] + random.normal(0, JITTER, (BATCH, len(mean)))
        slopes = _gradient(net, batch, answers[rows])
        for weights, slope, (first, second) in zip(net, slopes, momenta, strict=True):
            first += 0.1 * (slope - first)
            second += 0.01 * (slope**2 - second)
            weights -= 0.01 * (1 - step / STEPS) * first / (np.sqrt(second) + 1e-8)
    inner = net.inner / spread[:, None]
    return net._replace(inner=inner, biases=net.biases - mean @ inner)


def _chances(examples: list[Examples]) -> Floats:
    """Each source's people, and its other things, count by the root of their number."""
    sources = sorted({part.source for part in examples})
    kinds = np.concatenate([2 * sources.index(part.source) + part.is_person for part in examples])
    sizes = np.bincount(kinds)[kinds]
    chances = np.sqrt(np.maximum(sizes, SMALLEST_SHARE)) / sizes
    return chances / chances.sum()


def _gradient(net: Classifier, evidence: Floats, answers: Flags) -> Classifier:
    hidden = np.maximum(evidence @ net.inner + net.biases, 0.0)
    errors = (expit(hidden @ net.outer + net.offset) - answers) / len(answers)
    blame = np.outer(errors, net.outer) * (hidden > 0)
    return Classifier(
        evidence.T @ blame + DECAY * net.inner,
        blame.sum(axis=0),
        errors @ hidden + DECAY * net.outer,
        errors.sum(keepdims=True),
    )


def hold_out(examples: list[Examples], paths: list[Path]) -> None:
    for kind in ("general", "person", "negative_2_left", "negative"):
        classifier = fit([part for part in examples if not part.source.startswith(kind)])
        for path in (path for path in paths if path.stem.startswith(kind)):
            tracker = LegTracker()
            tracker.classifier = classifier
            print(f"{path.stem} without {kind}*: {score(tracker, read_recording(path))}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--hold-out", action="store_true")
    arguments, random = parser.parse_args(), np.random.default_rng(0)
    paths = [path for path in sorted(arguments.folder.glob("*.npz")) if "demo" not in path.stem]
    examples = [part for path in paths for part in recorded_examples(path, random)]
    examples += simulated_examples(random)
    if arguments.hold_out:
        hold_out(examples, paths)
    else:
        np.savez(WEIGHTS, **fit(examples)._asdict())


if __name__ == "__main__":
    main()
