"""How walkers get out of a stand-off, and when they give up on a goal that is taken.

Whoever has been held up longest goes first. Those in their way step back and aside, and pass
that claim on to the people behind them, so that even a crowded doorway clears.
"""

import math

import numpy as np

from social_force_nav.core.geometry import TINY, length, rotate
from social_force_nav.core.jit import Ints2D, inline, kernel
from social_force_nav.core.walkers import CrowdState, Record, WalkerArray
from social_force_nav.core.wall_tree import NO_WALL
from social_force_nav.crowd.models.locomotion import SLACK, rest
from social_force_nav.crowd.models.neighbours import Nearby

CLOSE, TOUCHING = 0.3, 0.04  # m between bodies
JOSTLING = 0.5  # m from a goal, within which the repulsion of rivals can hold everybody off
AGREEING = 0.3  # the cosine between two ways, from which they count as one
HELD_UP = 0.2  # m/s, or this share of a slower desired speed
PATIENCE = 0.7  # s held up, before others make way
ROBOT_PATIENCE = 3.0  # s
ROOMY_RATE = 0.1  # where there is room, streams sort themselves out, so time counts for less
FREE_PACE = 0.6  # the share of the desired speed at which a tight spot is behind them
FORGETTING_TIME = 2.0  # s
YIELDING_TIME, UNWEDGING_TIME, BACKING_OUT_TIME = 0.6, 0.4, 3.0  # s
STEP_BACK, STEP_ASIDE = 0.5, 0.4  # m/s
HAND_DOWN = 0.05  # s that a claim loses at each person, so that none circles for ever


@inline
def _is_held_up(walker: Record, speed: float) -> bool:
    return speed < HELD_UP * min(walker.speed, 1.0)


@inline
def _yield(walker: Record, claim: float, x: float, y: float, side: float, time: float) -> None:
    walker.claim, walker.yielding = claim - HAND_DOWN, time
    walker.yield_x, walker.yield_y, walker.yield_side = x, y, side


@inline
def negotiate(
    state: CrowdState, row: int, tight: bool, nearby: Nearby, count: int, duration: float
) -> None:
    """Count the time held up, other than in a queue, and yield to any stronger claim.

    A spot is `tight` if a wall is just ahead, or there are walls on both sides.
    """
    walker, bodies = state.walkers[row], state.bodies
    way_x, way_y, walking = walker.way_x, walker.way_y, walker.wished_speed > 0.0
    walker.yielding = max(walker.yielding - duration, 0.0)
    if not walker.yielding:
        walker.claim = walker.blocked
        if walking and not _is_held_up(walker, walker.vx * way_x + walker.vy * way_y):
            if not tight or length(walker.vx, walker.vy) > FREE_PACE * walker.wished_speed:
                walker.blocked *= 1.0 - duration / FORGETTING_TIME
            return
    queues, rate, strongest = False, 0.0, max(bodies[row].claim, PATIENCE)
    for place in range(count):
        dx, dy, touch = nearby.dx[place], nearby.dy[place], nearby.touch[place]
        if dx * dx + dy * dy > (touch + CLOSE) ** 2:
            continue
        other = nearby.rows[place]
        body = bodies[other]
        intent = length(body.intent_x, body.intent_y) + TINY
        their_x, their_y = body.intent_x / intent, body.intent_y / intent
        agrees = walking and their_x * way_x + their_y * way_y > AGREEING
        if dx * way_x + dy * way_y < 0.0:
            queues |= agrees
            if not agrees:
                rate = max(rate, 1.0 if tight or intent < HELD_UP else ROOMY_RATE)
                # A robot stakes no claim and cannot back out, so in the end the person does.
                if other >= len(state.lists) and tight and walker.blocked > ROBOT_PATIENCE:
                    side = math.copysign(1.0, dx * way_y - dy * way_x)
                    _yield(walker, walker.blocked, -way_x, -way_y, side, BACKING_OUT_TIME)
        ahead, left = rotate(dx, dy, their_x, -their_y)
        if ahead <= 0.0 or abs(left) > touch + TOUCHING:
            continue
        if agrees:
            # Two who merge can wedge in a door. The one who trails on their mean way steps back.
            trails = ahead + dx * way_x + dy * way_y < 0.0
            stuck = length(dx, dy) < touch + TOUCHING and length(body.vx, body.vy) < HELD_UP
            if walker.walls[0] != NO_WALL and trails and stuck and not walker.yielding:
                _yield(walker, PATIENCE + 4 * HAND_DOWN, -way_x, -way_y, 0.0, UNWEDGING_TIME)
        elif body.claim > strongest or (body.claim == strongest and other < row):
            strongest, walker.blocked = body.claim, 0.0
            _yield(walker, strongest, their_x, their_y, math.copysign(1.0, left), YIELDING_TIME)
    if not walking:
        walker.blocked = 0.0
    elif not walker.yielding:
        walker.blocked += duration * (rate if rate or queues else 1.0)


@inline
def make_way(walker: Record) -> tuple[float, float]:
    """Show the claim's direction to those behind; returns the velocity to yield at."""
    walker.intent_x, walker.intent_y = STEP_BACK * walker.yield_x, STEP_BACK * walker.yield_y
    return rotate(STEP_BACK, STEP_ASIDE * walker.yield_side, walker.yield_x, walker.yield_y)


@kernel
def settle(walkers: WalkerArray, lists: Ints2D) -> None:
    """People rest as near to a shared goal as they can get, and walk back to one of their own."""
    for row in range(len(lists)):
        walker = walkers[row]
        distance = length(walker.goal_x - walker.x, walker.goal_y - walker.y)
        in_sight = walker.aim_x == walker.goal_x and walker.aim_y == walker.goal_y
        if walker.resting:
            if distance > walker.slack:
                walker.slack = distance + SLACK
                walker.resting = _goal_is_taken(walkers, lists, row, distance, math.inf)
        elif (
            in_sight
            and _is_held_up(walker, length(walker.vx, walker.vy))
            and _goal_is_taken(walkers, lists, row, distance, JOSTLING)
        ):
            rest(walker, distance)


@inline
def _goal_is_taken(
    walkers: WalkerArray, lists: Ints2D, row: int, distance: float, gap: float
) -> bool:
    """By a neighbour within `gap`, who rests nearer to it or jostles for the very spot."""
    walker = walkers[row]
    for place in range(walker.neighbour_count):
        other = walkers[np.uint32(lists[row, place])]
        touch = walker.radius + other.radius
        theirs = length(other.x - walker.goal_x, other.y - walker.goal_y)
        if (
            lists[row, place] < len(lists)
            and (theirs < touch + JOSTLING or (other.resting and theirs < distance))
            and length(other.goal_x - walker.goal_x, other.goal_y - walker.goal_y) < touch
            and length(other.x - walker.x, other.y - walker.y) < touch + gap
        ):
            return True
    return False
