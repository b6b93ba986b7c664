"""Follow people with interacting Kalman filters, one for each gait (Blom and Bar-Shalom 1988).

Both axes share one covariance, since neither the noise nor a walker prefers a direction.
"""

import math
from typing import NamedTuple

from social_force_nav.core.geometry import length
from social_force_nav.core.jit import Floats, Floats2D, Floats3D, Ints, inline, kernel, subroutine

NOBODY = -1
FREE_SPEED_VARIANCE = 0.8  # (m/s)² on each axis, of someone seen for the first time
TOLD_SPEED_VARIANCE = 0.05  # (m/s)², of a velocity that came with the position
LEAST_VARIANCE = 1e-6  # m²; a position that is called exact would leave nothing to divide by
PACE_TIME = 0.6  # s over which a velocity is averaged
MOST_SCATTER = 0.06  # (m/s)²; a greater change is a decision, after which the new velocity holds
STANDING_SPEED = 0.15  # m/s


class MotionModels(NamedTuple):
    """The ways in which a person may be moving."""

    agility: Floats  # spectral density of the acceleration (m²/s³)
    damping: Floats  # rate at which the velocity dies away (1/s)
    shares: Floats  # of all time, spent in each
    change_rate: float  # how often a gait is chosen anew (1/s)


class Belief(NamedTuple):
    """A Gaussian over position and velocity, and its weight among the gaits."""

    weight: float
    x: float
    y: float
    vx: float
    vy: float
    position_variance: float
    covariance: float
    velocity_variance: float


BELIEF_SIZE = len(Belief._fields)


class Sightings(NamedTuple):
    positions: Floats2D
    velocities: Floats2D  # NaN where unknown
    variances: Floats  # of each position, on each axis (m²)
    position_sigmas: Floats  # these two are a tracking source's own, and else NaN
    velocity_sigmas: Floats


@inline
def belief_at(beliefs: Floats2D, row: int) -> Belief:
    b = beliefs[row]
    return Belief(b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7])


@subroutine
def _store(beliefs: Floats2D, row: int, belief: Belief) -> None:
    for column in range(len(belief)):
        beliefs[row, column] = belief[column]


@subroutine
def _merge(beliefs: Floats2D, share: float, favourite: int, bonus: float) -> Belief:
    """The Gaussian nearest to a mixture, with weights scaled by `share` and one by `bonus` more."""
    origin = belief_at(beliefs, 0)
    total = x = y = vx = vy = xx = xv = vv = 0.0
    for gait in range(len(beliefs)):
        part = belief_at(beliefs, gait)
        weight = part.weight * (share + bonus * (gait == favourite))
        dx, dy = part.x - origin.x, part.y - origin.y
        total += weight
        x, y = x + weight * dx, y + weight * dy
        vx, vy = vx + weight * part.vx, vy + weight * part.vy
        xx += weight * (part.position_variance + 0.5 * (dx * dx + dy * dy))
        xv += weight * (part.covariance + 0.5 * (dx * part.vx + dy * part.vy))
        vv += weight * (part.velocity_variance + 0.5 * (part.vx * part.vx + part.vy * part.vy))
    x, y, vx, vy = x / total, y / total, vx / total, vy / total
    return Belief(
        total,
        origin.x + x,
        origin.y + y,
        vx,
        vy,
        xx / total - 0.5 * (x * x + y * y),
        xv / total - 0.5 * (x * vx + y * vy),
        vv / total - 0.5 * (vx * vx + vy * vy),
    )


@inline
def _advance(belief: Belief, duration: float, agility: float, damping: float) -> Belief:
    kept = 1.0 / (1.0 + damping * duration)
    lever, spread = duration * kept, agility * duration
    return Belief(
        belief.weight,
        belief.x + lever * belief.vx,
        belief.y + lever * belief.vy,
        kept * belief.vx,
        kept * belief.vy,
        belief.position_variance
        + lever * (2.0 * belief.covariance + lever * belief.velocity_variance)
        + spread * duration * duration / 3.0,
        kept * (belief.covariance + lever * belief.velocity_variance + 0.5 * spread * duration),
        kept * kept * (belief.velocity_variance + spread),
    )


@inline
def _correct(belief: Belief, x: float, y: float, variance: float) -> Belief:
    """The belief after a sighting, weighted by how well it foresaw it."""
    dx, dy, spread = x - belief.x, y - belief.y, belief.position_variance + variance
    gain, velocity_gain = belief.position_variance / spread, belief.covariance / spread
    return Belief(
        belief.weight * math.exp(-0.5 * (dx * dx + dy * dy) / spread) / spread + 1e-30,
        belief.x + gain * dx,
        belief.y + gain * dy,
        belief.vx + velocity_gain * dx,
        belief.vy + velocity_gain * dy,
        gain * variance,
        velocity_gain * variance,
        belief.velocity_variance - velocity_gain * belief.covariance,
    )


@inline
def _variance_of(sigma: float) -> float:
    return 0.0 if math.isnan(sigma) else sigma * sigma


@kernel
def foresee(beliefs: Floats3D, elapsed: Floats, gaits: MotionModels, ahead: Floats3D) -> None:
    """Each track's beliefs after its own time has passed; `ahead` has one more, their mixture."""
    count = len(gaits.shares)
    for track in range(len(beliefs)):
        duration = max(elapsed[track], 0.0)
        changed = 1.0 - 1.0 / (1.0 + gaits.change_rate * duration)
        for gait in range(count):
            mixed = _merge(beliefs[track], changed * gaits.shares[gait], gait, 1.0 - changed)
            advanced = _advance(mixed, duration, gaits.agility[gait], gaits.damping[gait])
            _store(ahead[track], gait, advanced)
        _store(ahead[track], count, _merge(ahead[track, :count], 1.0, 0, 0.0))


@kernel
def absorb(
    sightings: Sightings,
    tracks: Ints,
    ahead: Floats3D,
    gaits: MotionModels,
    beliefs: Floats3D,
    states: Floats2D,
) -> None:
    """Correct each sighting's track, or start it if `ahead` has no such row.

    `states` gets the best guess, as a Belief: the sighting itself if it has a velocity.
    """
    for index, track in enumerate(tracks):
        if track == NOBODY:
            continue
        x, y = sightings.positions[index, 0], sightings.positions[index, 1]
        vx, vy = sightings.velocities[index, 0], sightings.velocities[index, 1]
        told, variance, total = not math.isnan(vx + vy), sightings.variances[index], 0.0
        given_place, given_pace = sightings.position_sigmas[index], sightings.velocity_sigmas[index]
        if not math.isnan(given_place):
            variance = max(given_place**2, LEAST_VARIANCE)
        for gait, share in enumerate(gaits.shares):
            if told:
                belief = Belief(share, x, y, vx, vy, variance, 0.0, TOLD_SPEED_VARIANCE)
            elif track >= len(ahead):
                belief = Belief(share, x, y, 0.0, 0.0, variance, 0.0, FREE_SPEED_VARIANCE)
            else:
                belief = _correct(belief_at(ahead[track], gait), x, y, variance)
            _store(beliefs[track], gait, belief)
            total += belief.weight
        for gait in range(len(gaits.shares)):
            beliefs[track, gait, 0] /= total
        best = (
            Belief(1.0, x, y, vx, vy, _variance_of(given_place), 0.0, _variance_of(given_pace))
            if told
            else _merge(beliefs[track], 1.0, 0, 0.0)
        )
        _store(states, track, best)


class Pace(NamedTuple):
    """How each track has been moving."""

    usual: Floats2D  # its mean velocity of late
    scatter: Floats  # the variance of its velocity about that, on each axis
    standing_for: Floats


@kernel
def follow_pace(tracks: Ints, states: Floats2D, elapsed: Floats, pace: Pace) -> None:
    """After `absorb`. A track that `elapsed` has no row for is new."""
    for track in tracks:
        if track == NOBODY:
            continue
        state, duration = belief_at(states, track), 0.0
        if track < len(elapsed):
            duration = max(elapsed[track], 0.0)
        else:
            pace.usual[track, 0], pace.usual[track, 1] = state.vx, state.vy
        share = duration / (duration + PACE_TIME)
        dx, dy = state.vx - pace.usual[track, 0], state.vy - pace.usual[track, 1]
        pace.usual[track, 0] += share * dx
        pace.usual[track, 1] += share * dy
        surprise = min(0.5 * (dx * dx + dy * dy), MOST_SCATTER)
        pace.scatter[track] += share * (surprise - pace.scatter[track])
        stands = (
            max(length(state.vx, state.vy) / 3, length(pace.usual[track, 0], pace.usual[track, 1]))
            < STANDING_SPEED
        )
        pace.standing_for[track] = pace.standing_for[track] + duration if stands else 0.0
