"""People as a laser at shin height sees them."""

import math

import numpy as np
from numpy.typing import NDArray

from social_force_nav.datatypes.people import People

LEG_RADIUS = 0.06  # m
HALF_STANCE = 0.1  # m, from the middle of the body to each leg
STRIDE_RATE = math.tau * 0.9  # rad/s: 108 steps a minute
MAX_SWING = 0.3  # m
GOLDEN_ANGLE = 2.39996  # rad; keeps people with consecutive ids out of step


def legs_of(people: People, time: float) -> NDArray[np.float64]:
    """(2n, 2): all left legs, then all right ones. Each comes to rest once in a stride."""
    velocities = np.nan_to_num(people.velocities)
    courses = np.arctan2(velocities[:, 1], velocities[:, 0])
    headings = np.where(np.isnan(people.headings), courses, people.headings)
    swings = np.minimum(np.hypot(*velocities.T) / STRIDE_RATE, MAX_SWING)
    swings *= np.sin(STRIDE_RATE * time + GOLDEN_ANGLE * people.ids)
    offsets = np.column_stack(
        [
            swings * np.cos(courses) - HALF_STANCE * np.sin(headings),
            swings * np.sin(courses) + HALF_STANCE * np.cos(headings),
        ]
    )
    return np.concatenate([people.positions + offsets, people.positions - offsets])
