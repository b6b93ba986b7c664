"""The force laws, one equation each. The simulator, the predictor and the planner share them."""

import math

import numpy as np

from social_force_nav.core.jit import inline
from social_force_nav.core.walkers import Record

# Pair loops vectorise only in float32, and if no branch reads from memory.
ZERO, HALF, ONE = np.float32(0.0), np.float32(0.5), np.float32(1.0)
HAIR = np.float32(1e-3)  # m; the floor under lengths that divide


@inline
def decay(exponent: np.float32) -> np.float32:
    """exp(exponent) within 1e-5 of its value, in operations that vectorise; 0 below about -60."""
    x = max(exponent, np.float32(-64.0)) * np.float32(1 / 32)
    square = x * x  # the series in pairs of terms, which can be worked out side by side
    high = np.float32(1 / 24) + x * np.float32(1 / 120) + square * np.float32(1 / 720)
    y = (ONE + x) + square * ((HALF + x * np.float32(1 / 6)) + square * high)
    for _ in range(5):
        y *= y
    return y


@inline
def repulsion(gap: np.float32, strength: np.float32, reach: np.float32) -> np.float32:
    """A exp(-gap / B) between two bodies, or a body and a wall; Helbing et al. 2000, eq. 2."""
    return strength * decay(gap * (-ONE / reach))


@inline
def driving(desired: float, actual: float, law: Record) -> float:
    """The acceleration towards the desired velocity, along one axis."""
    return (desired - actual) * law.relaxation_rate


@inline
def body_contact(overlap: float, slip: float, law: Record) -> tuple[float, float]:
    """Push and friction between two bodies, or a body and a wall; Helbing et al. 2000, eq. 2."""
    depth = max(overlap, ZERO)
    return law.stiffness * depth, law.friction * depth * slip


@inline
def elliptical_repulsion(
    x: np.float32, y: np.float32, stride_x: np.float32, stride_y: np.float32, law: Record
) -> tuple[np.float32, np.float32]:
    """-∇ V0 exp(-b / sigma) at (x, y) from someone about to stride; Helbing and Molnár 1995."""
    stride = np.sqrt(stride_x * stride_x + stride_y * stride_y)
    # On the stride itself the gradient is 0/0, so take it from just beside, on the passing side.
    on_stride = (abs(x * stride_y - y * stride_x) < HALF * HAIR * stride) & (
        x * (x - stride_x) + y * (y - stride_y) <= ZERO
    )
    shift = law.passing_side * (HAIR if on_stride else ZERO) / max(stride, HAIR)
    x, y = x + shift * stride_y, y - shift * stride_x
    next_x, next_y = x - stride_x, y - stride_y
    now = max(np.sqrt(x * x + y * y), HALF * HAIR)
    then = max(np.sqrt(next_x * next_x + next_y * next_y), HALF * HAIR)
    dot, cross = x * next_x + y * next_y, x * stride_y - y * stride_x
    # 2 b², in whichever form does not cancel.
    spread = now * then + dot if dot >= ZERO else cross * cross / (now * then - dot)
    minor_axis = max(np.sqrt(HALF * spread), HAIR * HAIR)
    size = repulsion(minor_axis, law.strength, law.reach) * (now + then) * HALF * HALF / minor_axis
    return size * (x / now + next_x / then), size * (y / now + next_y / then)


@inline
def sight_weight(ahead: np.float32, size: np.float32, law: Record) -> np.float32:
    """1 for a cause in the field of view; `ahead` is the forward part of a vector towards it."""
    return max(ONE if ahead >= size * law.sight_cosine else ZERO, law.unseen_weight)


@inline
def attraction(distance: float, age: float, source: Record) -> float:
    """The pull of a place, which fades with distance and with time; Helbing and Molnár 1995."""
    return source.strength * decay(np.float32(-distance / source.reach - age / source.fade))


@inline
def cohesion(offset: float, distance: float, limit: float, law: Record) -> float:
    """The pull along one body axis to a group's centre beyond `limit`; Farina et al. 2017."""
    switch = 2.0 / (1.0 + decay(np.float32(6.0 - 10.0 * (abs(offset) - limit))))  # 1 + tanh(5y - 3)
    return law.cohesion * switch * offset / max(distance, HAIR)


@inline
def turning(error: float, turn_rate: float, drive: float, law: Record) -> float:
    """The angular acceleration that removes a heading error; Farina et al. 2017."""
    return law.turn_gain * drive * error - law.turn_damping * math.sqrt(drive) * turn_rate
