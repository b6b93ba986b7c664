"""One thing that is larger than a pair of legs: its rectangle or disc, and how that moves."""

import cmath
import math

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.geometry import Pose
from social_force_nav.datatypes.outline import covering_discs
from social_force_nav.perception.legs.segmentation import Hits
from social_force_nav.perception.tracker import SingleTrack
from social_force_nav.perception.vehicles.box_fit import BoxFit, Span, TurnedBox, fit_box, fit_disc

NOISE = 0.04  # m, of a side's place
ANCHOR_LIFE = 0.45  # s for which a side that was seen can show how far the body has moved since
AGREEMENT = 0.08  # m; opposite sides that moved more differently are not both to be believed
# Until its far side is seen, a body is taken to be half as deep as it is long, within these (m).
LEAST_DEPTH, MOST_DEPTH = 0.5, 1.2
NARROWEST = 0.3  # m; the width of the discs over anything thinner
PITCH = 0.8  # widths between the discs, so that they stand out from its sides only a little
ROUNDER = 0.55  # a circle's misfit over a rectangle's, below which the body looks round
ROUNDNESS_RATE = 0.25  # the weight of each scan's vote


class Extent:
    """A body's size along one of its axes."""

    def __init__(self) -> None:
        self.size = 0.0
        self.forget_sides()

    def forget_sides(self) -> None:
        self._low_seen = self._high_seen = -math.inf

    def shift(self, stamp: float, span: Span, middle: float) -> float | None:
        """How far the body is from the expected `middle`, by the sides that were seen before.

        The middle of the hits would not do: it moves as more of the body comes into view.
        """
        shifts = []
        if span.low_seen and stamp - self._low_seen < ANCHOR_LIFE:
            shifts.append(span.low - middle + self.size / 2)
        if span.high_seen and stamp - self._high_seen < ANCHOR_LIFE:
            shifts.append(span.high - middle - self.size / 2)
        if len(shifts) == 2 and abs(shifts[0] - shifts[1]) < AGREEMENT:
            return sum(shifts) / 2
        return min(shifts, key=abs, default=None)

    def resize(self, stamp: float, span: Span, middle: float, least: float) -> float:
        """Cover the span, and keep what is out of sight; returns the new middle."""
        low = span.low if span.low_seen else min(middle - self.size / 2, span.low)
        high = span.high if span.high_seen else max(middle + self.size / 2, span.high)
        lacking = max(least - (high - low), 0.0)
        if not span.high_seen and (span.low_seen or low > 0):
            high += lacking
        elif not span.low_seen:
            low -= lacking
        self._low_seen = stamp if span.low_seen else self._low_seen
        self._high_seen = stamp if span.high_seen else self._high_seen
        self.size = high - low
        return (low + high) / 2


class RigidBody:
    """Places are x + iy in the tracks' frame."""

    def __init__(self, stamp: float, hits: Hits, rows: NDArray[np.int32], laser: Pose) -> None:
        self._extents, self._heading, self._roundness = (Extent(), Extent()), laser.yaw, math.nan
        fit = self._fit(hits, rows, laser)
        middle = complex(fit.along.low + fit.along.high, fit.across.low + fit.across.high) / 2
        place = complex(*laser[:2]) + self._axis * self._resize(stamp, fit, middle)
        # The track follows a point of the body, so that a change of size is not taken for motion.
        self.track, self._to_middle = SingleTrack(stamp, place, NOISE), 0j

    @property
    def is_round(self) -> bool:
        return self._roundness > 0.5

    @property
    def longest(self) -> float:
        return max(extent.size for extent in self._extents)

    @property
    def _axis(self) -> complex:
        return cmath.rect(1.0, self._heading)

    def box_seen_from(self, laser: Pose, time: float) -> TurnedBox:
        middle = (self._middle_at(time) - complex(*laser[:2])) * cmath.rect(1.0, -laser.yaw)
        centre = Pose(middle.real, middle.imag, self._heading - laser.yaw)
        return TurnedBox(centre, *(extent.size / 2 for extent in self._extents))

    def discs(self, time: float) -> tuple[NDArray[np.complex128], float]:
        """The centres of those that cover it, and their radius."""
        length, width = (extent.size for extent in self._extents)
        if self.is_round:
            return np.array([self._middle_at(time)]), length / 2
        axis = self._axis if length > width else 1j * self._axis
        along, radius = covering_discs(self.longest, max(min(length, width), NARROWEST), PITCH)
        return self._middle_at(time) + axis * along, radius

    def update(self, stamp: float, hits: Hits, rows: NDArray[np.int32], laser: Pose) -> float:
        """Returns how far from its expected place it was; infinite if the hits do not show."""
        fit = self._fit(hits, rows, laser)
        if fit.misfit == math.inf:
            return math.inf
        expected = (self._middle_at(stamp) - complex(*laser[:2])) / self._axis
        along = self._extents[0].shift(stamp, fit.along, expected.real)
        across = self._extents[1].shift(stamp, fit.across, expected.imag)
        shift = complex(along or 0.0, across or 0.0)
        self._to_middle += self._axis * (
            self._resize(stamp, fit, expected + shift) - expected - shift
        )
        if along is None and across is None:
            return math.inf
        self.track.update(stamp, self.track.place_at(stamp) + self._axis * shift, NOISE)
        return abs(shift)

    def _middle_at(self, time: float) -> complex:
        return self.track.place_at(time) + self._to_middle

    def _fit(self, hits: Hits, rows: NDArray[np.int32], laser: Pose) -> BoxFit:
        guess, was_round = self._heading - laser.yaw, self.is_round
        box, disc = fit_box(hits, rows, guess), fit_disc(hits, rows, guess)
        vote = float(disc.misfit < ROUNDER * box.misfit)
        before = vote if math.isnan(self._roundness) else self._roundness
        self._roundness = before + ROUNDNESS_RATE * (vote - before)
        if self.is_round != was_round:
            for extent in self._extents:
                extent.forget_sides()
        fit = disc if self.is_round else box
        self._heading, self.misfit = fit.heading + laser.yaw, fit.misfit
        return fit

    def _resize(self, stamp: float, fit: BoxFit, middle: complex) -> complex:
        widest = max(span.high - span.low for span in (fit.along, fit.across))
        least = min(max(widest / 2, LEAST_DEPTH), MOST_DEPTH)
        return complex(
            self._extents[0].resize(stamp, fit.along, middle.real, least),
            self._extents[1].resize(stamp, fit.across, middle.imag, least),
        )
