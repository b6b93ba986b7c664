"""Check what is said about new people, and draw the rest from their model's population."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from social_force_nav.core.walkers import WALKER
from social_force_nav.core.wall_tree import NO_WALL
from social_force_nav.datatypes import checks
from social_force_nav.datatypes.laws import Law
from social_force_nav.datatypes.people import UNKNOWN
from social_force_nav.world.world import World

MAX_SPEED = 20.0  # m/s
TOLERANCE = 0.2  # m from a goal, within which it is reached


def within(name: str, value: ArrayLike, count: int, low: float, high: float) -> NDArray[np.float64]:
    """A number in this range for each person, or one for all."""
    values = checks.per_person(name, value, (count,))
    checks.require(name, values, (values >= low) & (values <= high), f"from {low:g} to {high:g}")
    return values


def places(name: str, value: ArrayLike, count: int) -> NDArray[np.float64]:
    """A point for each person, or one for all."""
    points = checks.points(name, value)
    return checks.per_person(name, points[0] if len(points) == 1 else points, (count, 2))


def newcomers(
    law: Law,
    world: World,
    random: np.random.Generator,
    positions: ArrayLike,
    *,
    speeds: ArrayLike | None,
    radii: ArrayLike | None,
    masses: ArrayLike | None,
    velocities: ArrayLike | None,
    headings: ArrayLike | None,
    groups: ArrayLike | None,
) -> NDArray[np.void]:
    """Their records, without goals. Headings that are neither given nor implied are NaN."""
    starts = checks.points("positions", positions)
    count = len(starts)
    for row in np.flatnonzero(world.clearance(starts) < 1e-6)[:1]:
        x, y = starts[row]
        raise ValueError(f"positions[{row}] ({x:g}, {y:g}) is inside a wall; move it to free floor")

    def given(
        name: str, value: ArrayLike | None, drawn: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        values = drawn if value is None else checks.per_person(name, value, drawn.shape)
        return np.where(np.isnan(values), drawn, values)

    mean, deviation = law.speeds
    speeds = given("speeds", speeds, mean + deviation * random.normal(size=count).clip(-3, 3))
    radii = given("radii", radii, random.uniform(*law.radii, count))
    masses = given("masses", masses, random.uniform(*law.masses, count))
    motion = given("velocities", velocities, np.zeros((count, 2)))
    checks.require("velocities", motion, abs(motion) <= MAX_SPEED, f"within ±{MAX_SPEED:g} m/s")
    course = np.where(motion.any(axis=1), np.arctan2(motion[:, 1], motion[:, 0]), np.nan)
    angles = given("headings", headings, course)
    checks.require("headings", angles, ~np.isinf(angles), "finite")

    walkers = np.zeros(count, WALKER)
    walkers["x"], walkers["y"] = starts.T
    walkers["vx"], walkers["vy"] = motion.T
    walkers["heading_x"], walkers["heading_y"] = np.cos(angles), np.sin(angles)
    walkers["speed"] = within("speeds", speeds, count, 0.0, MAX_SPEED)
    walkers["radius"] = within("radii", radii, count, 0.05, 2.0)
    walkers["mass"] = within("masses", masses, count, 5.0, 1000.0)
    walkers["group"] = UNKNOWN if groups is None else checks.labels("groups", groups, count)
    walkers["random"] = random.integers(2**63, size=count)
    walkers["face_x"] = walkers["face_y"] = np.nan
    walkers["heed"], walkers["walls"] = 1.0, NO_WALL
    walkers["leash"] = np.inf if world.is_open else 0.0
    return walkers
