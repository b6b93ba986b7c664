"""How walkers get out of a stand-off, and when they give up on a goal that is taken.

Whoever has been held up longest goes first. Those in their way step back and aside, and pass
that claim on to the people behind them, so a doorway clears from both sides' point of view.
"""

import numpy as np

from social_force_nav.core.geometry import TINY, length
from social_force_nav.core.jit import Ints2D, inline, kernel
from social_force_nav.core.locomotion import Wish, rest
from social_force_nav.core.neighbours import Nearby
from social_force_nav.core.walker import Bodies, Record, Walkers

CLOSE = 0.3  # m between bodies
HELD_UP = 0.2  # m/s, or this share of a slower desired speed
PATIENCE = 0.7  # s held up, before others make way
FORGETTING_TIME = 2.0  # s
YIELDING_TIME = 0.6  # s
YIELDING_SPEED = 0.6  # m/s
HAND_DOWN = 0.05  # s that a claim loses at each person, so that none circles for ever


@inline
def is_held_up(walker: Record, way_x: float, way_y: float) -> bool:
    return walker.vx * way_x + walker.vy * way_y < HELD_UP * min(walker.speed, 1.0)


@inline
def negotiate(
    walker: Record,
    row: int,
    wish: Wish,
    lists: Ints2D,
    bodies: Bodies,
    nearby: Nearby,
    duration: float,
) -> None:
    """Count the time held up by people who go another way, and yield to any stronger claim."""
    walker.yielding = max(walker.yielding - duration, 0.0)
    if not walker.yielding:
        walker.claim = walker.blocked
    if wish.speed and not walker.yielding and not is_held_up(walker, wish.x, wish.y):
        walker.blocked *= 1.0 - duration / FORGETTING_TIME
        return
    queues, opposed, strongest = False, False, max(bodies[row].claim, PATIENCE)
    for place in range(walker.neighbour_count):
        dx, dy, touch = nearby.dx[place], nearby.dy[place], nearby.touch[place]
        if dx * dx + dy * dy > (touch + CLOSE) ** 2:
            continue
        other = lists[row, place]
        body = bodies[other]
        intent = length(body.intent_x, body.intent_y) + TINY
        their_x, their_y = body.intent_x / intent, body.intent_y / intent
        agreement = their_x * wish.x + their_y * wish.y if wish.speed else -1.0
        if dx * wish.x + dy * wish.y < 0.0:
            queues |= agreement > 0.3
            opposed |= agreement <= 0.3
        left = dy * their_x - dx * their_y
        in_their_way = dx * their_x + dy * their_y > 0.0 and abs(left) < touch + 0.05
        stronger = body.claim > strongest or (body.claim == strongest and other < row)
        if in_their_way and agreement < 0.3 and stronger:
            strongest, aside = body.claim, 0.8 if left > 0.0 else -0.8
            walker.yield_x = YIELDING_SPEED * (0.6 * their_x - aside * their_y)
            walker.yield_y = YIELDING_SPEED * (0.6 * their_y + aside * their_x)
            walker.yielding, walker.claim, walker.blocked = (
                YIELDING_TIME,
                strongest - HAND_DOWN,
                0.0,
            )
    if not wish.speed:
        walker.blocked = 0.0
    elif not walker.yielding and (opposed or not queues):
        walker.blocked += duration


@kernel
def settle(walkers: Walkers, lists: Ints2D) -> None:
    """Those who are held up by people resting on their goal, or round it, have arrived too."""
    for row in range(len(lists)):
        walker = walkers[row]
        dx, dy = walker.goal_x - walker.x, walker.goal_y - walker.y
        distance = length(dx, dy) + TINY
        in_sight = walker.aim_x == walker.goal_x and walker.aim_y == walker.goal_y
        if walker.resting or not in_sight or not is_held_up(walker, dx / distance, dy / distance):
            continue
        for place in range(walker.neighbour_count):
            other = walkers[np.uint32(lists[row, place])]
            touch = walker.radius + other.radius
            if (
                other.resting
                and length(other.goal_x - walker.goal_x, other.goal_y - walker.goal_y) < touch
                and length(other.x - walker.x, other.y - walker.y) < touch + CLOSE
                and length(other.x - walker.goal_x, other.y - walker.goal_y) < distance
            ):
                rest(walker, distance)
