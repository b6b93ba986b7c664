"""Slow down where someone could step out from behind an edge."""

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.geometry import Pose
from social_force_nav.core.planner.steering import stopping_speed
from social_force_nav.datatypes.people import TYPICAL_RADIUS
from social_force_nav.perception.poses import turn
from social_force_nav.planning.footprint import Outline

BRISK_WALK = 1.5  # m/s
NOTICING_TIME = 0.2  # s from stepping into view to being reported
CREEP = 0.3  # m/s; at this speed a corner can always be passed
SUDDEN_WITHIN = 1.2  # m to the side; from farther out, people are seen in time to be planned for


def occlusion_speed(
    edges: NDArray[np.float64], pose: Pose, outline: Outline, deceleration: float, delay: float
) -> float:
    """The speed that lets the robot stop short of whoever steps out, or before they reach it."""
    ahead, left = turn(-pose.yaw, edges - pose[:2]).T
    aside = abs(left) - outline.half_width
    matters = (ahead > 0) & (ahead < 6.0) & (aside < SUDDEN_WITHIN)
    delay += NOTICING_TIME
    return min(
        (
            max(
                stopping_speed(along - outline.nose - TYPICAL_RADIUS, deceleration, delay),
                deceleration * (across / BRISK_WALK - delay),
                CREEP,
            )
            for along, across in zip(ahead[matters].tolist(), aside[matters].tolist(), strict=True)
        ),
        default=1e3,
    )
