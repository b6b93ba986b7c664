"""Where the robot is beside a path, in the words of Nav2's TrackingFeedback."""

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.geometry import Pose, wrap


def tracking_errors(path: NDArray[np.float64], pose: Pose) -> dict[str, float]:
    """Positive where the robot is to the left of the path, and where it heads to the right."""
    points = path @ (1, 1j)
    (starts,) = np.nonzero(np.diff(points))
    if not len(starts):
        return {}
    steps = points[starts + 1] - points[starts]
    local = (complex(pose.x, pose.y) - points[starts]) / steps  # each segment runs from 0 to 1
    distances = abs((local - np.clip(local.real, 0, 1)) * steps)
    nearest = int(distances.argmin())
    return {
        "position_tracking_error": float(np.copysign(distances[nearest], local[nearest].imag)),
        "heading_tracking_error": wrap(float(np.angle(steps[nearest])) - pose.yaw),
        "current_path_index": int(starts[nearest]),
    }
