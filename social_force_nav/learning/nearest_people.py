"""The people nearest to the robot, as a table of fixed size in its frame."""

import math

from social_force_nav.core.geometry import Pose, length, rotate
from social_force_nav.core.jit import Floats, Floats2D, Singles2D, kernel


@kernel
def list_nearest_people(
    pose: Pose,
    positions: Floats2D,
    velocities: Floats2D,
    radii: Floats,
    usual_radius: float,
    table: Singles2D,
) -> None:
    """Fill rows of zeros with x, y, vx, vy, the radius and a 1, the nearest centre first."""
    cos, sin, filled = math.cos(pose.yaw), -math.sin(pose.yaw), 0
    for person in range(len(positions)):
        x, y = rotate(positions[person, 0] - pose.x, positions[person, 1] - pose.y, cos, sin)
        row = filled
        while row > 0 and length(x, y) < length(table[row - 1, 0], table[row - 1, 1]):
            if row < len(table):
                for column in range(table.shape[1]):
                    table[row, column] = table[row - 1, column]
            row -= 1
        if row < len(table):
            vx, vy = rotate(velocities[person, 0], velocities[person, 1], cos, sin)
            radius = usual_radius if math.isnan(radii[person]) else radii[person]
            for column, value in enumerate((x, y, vx, vy, radius, 1.0)):
                table[row, column] = value
            filled = min(filled + 1, len(table))
