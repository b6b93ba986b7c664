"""Where a robot touches things. It is the tests' own, so it shares no mistake with the planner's.

Points are complex numbers, x + iy.
"""

from typing import NamedTuple

import numpy as np

SPACING = 0.01  # m, between the points that stand for a fixed thing's outline


class Contact(NamedTuple):
    time: float
    place: complex
    thing: str
    speed: float  # m/s, of the touching part of the robot, towards the thing
    blamed: bool = False
    why: str = ""

    def __str__(self):
        where = f"({self.place.real:.2f}, {self.place.imag:.2f})"
        return f"{self.thing} at {where}, {self.time:.2f} s, {self.speed:.2f} m/s: {self.why}"


def as_complex(points):
    return np.asarray(points, float) @ (1, 1j)


def outline_of(polygon):
    corners = as_complex(polygon)
    sides = zip(corners, np.roll(corners, -1), strict=True)
    return np.concatenate([np.linspace(a, b, 2 + int(abs(b - a) / SPACING)) for a, b in sides])


def gaps_to(robot, pose, points):
    """From the footprint at a pose to each point; negative inside."""
    return offsets_from(robot, (points - complex(*pose[:2])) * np.exp(-1j * pose[2]))[0]


def offsets_from(robot, points):
    """Gaps to points in the robot's frame, and the outward normals. Footprints are convex."""
    if robot.footprint is None:
        return abs(points) - robot.radius, np.exp(1j * np.angle(points))
    corners = as_complex(robot.footprint)
    sides = np.roll(corners, -1) - corners
    along = (points[:, None] - corners) / sides
    offsets = (along - np.clip(along.real, 0, 1)) * sides
    nearest = offsets[np.arange(len(points)), abs(offsets).argmin(axis=1)]
    signs = np.where((along.imag > 0).all(axis=1) | (along.imag < 0).all(axis=1), -1, 1)
    return signs * abs(nearest), signs * np.exp(1j * np.angle(nearest))


def approach(robot, states, points):
    """For one point in each state: the gap, and the velocity of the robot's nearest part.

    The velocity's real part is towards the point.
    """
    _, x, y, yaw, speeds, turn_rates = np.transpose(states)
    local = (points - (x + 1j * y)) * np.exp(-1j * yaw)
    gaps, normals = offsets_from(robot, local)
    turn_rates = turn_rates * (robot.footprint is not None)  # a disc that spins sweeps no floor
    return gaps, (speeds + 1j * turn_rates * (local - gaps * normals)) / normals


def touches(robot, states, outline):
    """Whether it does in any of the states."""
    for state in states[np.any(states[:, 4:], axis=1)][::-1]:
        near = outline[abs(outline - complex(*state[1:3])) <= robot.radius]
        if len(near) and gaps_to(robot, state[1:4], near).min() <= 0:
            return True
    return False
