"""The force laws, one equation each. The simulator, the predictor and the planner share them."""

import numpy as np

from social_force_nav.core.jit import inline


@inline
def decay(exponent: np.float32) -> np.float32:
    """exp(exponent) within 1e-5 of its value, in operations that vectorise; 0 below about -60."""
    x = max(exponent, np.float32(-64.0)) * np.float32(1 / 32)
    y = np.float32(1 / 120) + x * np.float32(1 / 720)
    y = np.float32(1 / 24) + x * y
    y = np.float32(1 / 6) + x * y
    y = np.float32(1 / 2) + x * y
    y = np.float32(1.0) + x * (np.float32(1.0) + x * y)
    for _ in range(5):
        y *= y
    return y


@inline
def repulsion(gap: np.float32, strength: np.float32, reach: np.float32) -> np.float32:
    """A exp(-gap / B) between two bodies, or a body and a wall; Helbing et al. 2000, eq. 2."""
    return strength * decay(-gap / reach)
