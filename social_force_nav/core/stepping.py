"""The crowd's sub-steps: semi-implicit Euler, as long as the contacts allow."""

import math

import numpy as np

from social_force_nav.core.geometry import length
from social_force_nav.core.jit import Floats, Floats2D, inline, kernel
from social_force_nav.core.models import Scene, accelerate
from social_force_nav.core.neighbours import Nearby
from social_force_nav.core.walker import Bodies, Walkers
from social_force_nav.core.wall_sense import feel_walls, move

MAX_RATE = 2000.0  # sub-steps per second


@kernel
def place(
    others: Walkers, positions: Floats2D, velocities: Floats2D, radii: Floats, usual_radius: float
) -> tuple[float, float]:
    """Update the first rows; returns their top speed, and how far any has left its lists behind."""
    fastest = moved = 0.0
    for row in range(len(positions)):
        other, radius = others[row], usual_radius if math.isnan(radii[row]) else radii[row]
        other.x, other.y = positions[row, 0], positions[row, 1]
        known = not math.isnan(velocities[row, 0] + velocities[row, 1])
        other.vx, other.vy = (velocities[row, 0], velocities[row, 1]) if known else (0.0, 0.0)
        other.intent_x, other.intent_y = other.vx, other.vy
        drift = length(other.x - other.listed_x, other.y - other.listed_y)
        moved = max(moved, drift if radius == other.radius else math.inf)
        other.radius, fastest = radius, max(fastest, length(other.vx, other.vy))
    return fastest, moved


@kernel
def show(first: int, end: int, walkers: Walkers, bodies: Bodies) -> None:
    _show(first, end, walkers, bodies)


@inline
def _show(first: int, end: int, walkers: Walkers, bodies: Bodies) -> None:
    for row in range(first, end):
        walker, body = walkers[row], bodies[row]
        body.x, body.y, body.radius = walker.x, walker.y, walker.radius
        body.vx, body.vy = walker.vx, walker.vy
        body.intent_x, body.intent_y = walker.intent_x, walker.intent_y
        body.claim = walker.claim


@kernel
def advance(
    first: int, end: int, scene: Scene, nearby: Nearby, until: float, left: float, rate: float
) -> tuple[float, float, bool]:
    """Spend the time `left` before `until` on these rows, starting at `rate` sub-steps a second.

    Returns the time still left, the rate now needed, and whether the lists are out of date.
    Given only a part of the crowd, it takes one sub-step, and `show` must come first.
    """
    law, alone = scene.laws[0], end - first == len(scene.walkers)
    while True:
        if alone:
            _show(first, end, scene.walkers, scene.bodies)
        steps = max(math.ceil(left * rate - 1e-4), 1)
        duration, rate, drift = left / steps, 1.0 / law.max_step, 0.0
        for row in range(first, end):
            walker = scene.walkers[row]
            if row < len(scene.lists):
                if not walker.leash:
                    feel_walls(walker, scene.walls, np.float64(law.wall_range))
                rate = max(rate, accelerate(scene, nearby, row, until - left, duration))
                move(walker, scene.walls, np.float64(law.wall_range), duration)
            else:
                walker.x += walker.vx * duration
                walker.y += walker.vy * duration
            drift = max(
                drift, (walker.x - walker.listed_x) ** 2 + (walker.y - walker.listed_y) ** 2
            )
        left, stale = left - duration if steps > 1 else 0.0, drift > scene.leeway**2
        rate = min(rate, MAX_RATE)
        if stale or not alone or not left:
            return left, rate, stale
