"""Group links: who belongs together, so that the robot does not pass between them."""

from social_force_nav.core.geometry import length
from social_force_nav.core.jit import Floats, Floats2D, Ints2D, kernel

ALIKE_WITHIN = 1.7  # m, for two who move alike
GROUP_WITHIN = 3.0  # m, for two whom their source puts in one group
ALIKE_SPEED = 0.3  # m/s between their velocities
ROOM_BETWEEN = 0.85  # m; nearer than this, no robot would try to pass between two


@kernel
def find_links(places: Floats2D, velocities: Floats2D, groups: Floats, links: Ints2D) -> int:
    """List the pairs in `links`; returns how many."""
    count = 0
    for one in range(len(places)):
        for other in range(one + 1, len(places)):
            apart = length(places[one, 0] - places[other, 0], places[one, 1] - places[other, 1])
            unlike = length(
                velocities[one, 0] - velocities[other, 0], velocities[one, 1] - velocities[other, 1]
            )
            reach = ALIKE_WITHIN * (unlike < ALIKE_SPEED)
            if (
                ROOM_BETWEEN
                < apart
                < (GROUP_WITHIN if 0 <= groups[one] == groups[other] else reach)
            ):
                links[count, 0], links[count, 1] = one, other
                count += 1
    return count
