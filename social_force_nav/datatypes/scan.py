"""One sweep of a planar laser."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from social_force_nav.core.geometry import Pose
from social_force_nav.core.poses import ORIGIN
from social_force_nav.datatypes import checks


class Scan:
    """-inf is too close to measure. Any other value outside the limits, and NaN, is no return.

    `sensor_pose` is the laser's (x, y, yaw) in the world's frame. Without one, the planner puts the
    laser at the robot's pose and the leg tracker at the origin. A missing stamp means now.
    `time_increment` is the time between beams (s); the stamp and `sensor_pose` are as the driver
    gives them.
    """

    def __init__(
        self,
        ranges: ArrayLike,
        angle_min: float,
        angle_increment: float,
        range_min: float,
        range_max: float,
        *,
        sensor_pose: ArrayLike | None = None,
        stamp: float | None = None,
        time_increment: float = 0.0,
    ) -> None:
        self.ranges = checks.numbers("ranges", ranges)
        self.angle_min = float(checks.finite("angle_min", angle_min, ()))
        self.angle_increment = float(checks.finite("angle_increment", angle_increment, ()))
        self.range_min = float(checks.finite("range_min", range_min, ()))
        farthest = checks.numbers("range_max", range_max)
        if farthest.ndim:
            raise ValueError(f"range_max has the shape {farthest.shape}, but must be one number")
        self.range_max = float(farthest)
        self.sensor_pose = (
            None if sensor_pose is None else checks.finite("sensor_pose", sensor_pose, (3,))
        )
        self.stamp = None if stamp is None else checks.seconds("stamp", stamp)
        self.time_increment = float(checks.finite("time_increment", time_increment, ()))
        if self.ranges.ndim != 1:
            raise ValueError(f"ranges has the shape {self.ranges.shape}, but must have (n,)")
        if self.angle_increment == 0 and len(self.ranges) > 1:
            raise ValueError("angle_increment is 0, so all beams would point the same way")
        if not 0 <= self.range_min < self.range_max:
            raise ValueError(
                f"range_min is {range_min} and range_max {range_max}, "
                "but they must satisfy 0 <= range_min < range_max"
            )

    @property
    def angles(self) -> NDArray[np.float64]:
        """Each beam's direction in the laser's frame."""
        return self.angle_min + self.angle_increment * np.arange(len(self.ranges))

    @property
    def hits(self) -> NDArray[np.bool_]:
        """The beams that measured something. Old drivers report a miss as 0 or `range_max`."""
        return (self.ranges >= self.range_min) & (self.ranges > 0) & (self.ranges < self.range_max)

    def points(self) -> NDArray[np.float64]:
        """The hits, in beam order and in the world's frame."""
        x, y, yaw = (0.0, 0.0, 0.0) if self.sensor_pose is None else self.sensor_pose
        hits = self.hits
        ranges, angles = self.ranges[hits], yaw + self.angles[hits]
        return np.column_stack([x + ranges * np.cos(angles), y + ranges * np.sin(angles)])


def sensor_of(scan: Scan) -> Pose:
    return ORIGIN if scan.sensor_pose is None else Pose(*scan.sensor_pose.tolist())
