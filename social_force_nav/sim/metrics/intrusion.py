"""Whether people now stand where the robot lately stood."""

import math

from social_force_nav.core.geometry import length
from social_force_nav.core.jit import Floats2D, kernel


@kernel
def strike_off_reached(places: Floats2D, people: Floats2D, reach: float) -> int:
    """Count the places that have someone within reach, and move them to infinity."""
    count = 0
    for row in range(len(places)):
        for person in range(len(people)):
            x, y = people[person, 0] - places[row, 0], people[person, 1] - places[row, 1]
            if length(x, y) < reach:
                places[row, 0] = math.inf
                count += 1
                break
    return count
