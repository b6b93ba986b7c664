"""Changes of frame in the plane."""

import math

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.geometry import Pose, rotate, wrap

ORIGIN = Pose(0.0, 0.0, 0.0)


def turn(angle: float, vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    cos, sin = math.cos(angle), math.sin(angle)
    return vectors @ np.array([[cos, sin], [-sin, cos]])


def place(frame: Pose, points: NDArray[np.float64]) -> NDArray[np.float64]:
    """Points given in a frame, in the frame's parent."""
    return points if frame == ORIGIN else turn(frame.yaw, points) + frame[:2]


def compose(frame: Pose, pose: Pose) -> Pose:
    """A pose given in a frame, in the frame's parent."""
    x, y = rotate(pose.x, pose.y, math.cos(frame.yaw), math.sin(frame.yaw))
    return Pose(frame.x + x, frame.y + y, wrap(frame.yaw + pose.yaw))


def invert(frame: Pose) -> Pose:
    x, y = rotate(-frame.x, -frame.y, math.cos(frame.yaw), -math.sin(frame.yaw))
    return Pose(x, y, -frame.yaw)
