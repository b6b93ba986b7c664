"""The crowd's sub-steps: semi-implicit Euler, as long as the contacts allow."""

import math
from typing import NamedTuple

import numpy as np

from social_force_nav.core.forces import cohesion
from social_force_nav.core.geometry import length, rotate
from social_force_nav.core.interactions import (
    Contact,
    attractions_pull,
    circular_push,
    elliptical_push,
    to_group_centre,
    touch_people,
    wall_push,
)
from social_force_nav.core.jit import Ints2D, inline, kernel
from social_force_nav.core.locomotion import (
    FASTEST_SHOVE,
    Wish,
    cap_speed,
    face_while_standing,
    fluctuate,
    make_wish,
    walk_freely,
    walk_headed,
)
from social_force_nav.core.neighbours import Nearby, gather_motions, gather_places
from social_force_nav.core.walker import (
    ELLIPTICAL,
    HEADED,
    Attractions,
    Bodies,
    Laws,
    Record,
    Walkers,
)
from social_force_nav.core.wall_sense import feel_walls, move
from social_force_nav.core.walls import Walls

MAX_RATE = 2000.0  # sub-steps per second
BRISK = 2.5  # m/s; faster people take shorter sub-steps
PATIENCE = 0.3  # s exactly head-on, before stepping aside
NUDGE = 0.3  # m/s²


class Scene(NamedTuple):
    walkers: Walkers  # the crowd's own people, then the others
    bodies: Bodies
    lists: Ints2D  # of neighbours, for the crowd's own people
    laws: Laws  # one
    attractions: Attractions
    walls: Walls
    leeway: float  # how far anybody may move before the lists are out of date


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
                rate = max(rate, _accelerate(scene, nearby, row, until - left, duration))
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


@inline
def _accelerate(scene: Scene, nearby: Nearby, row: int, time: float, duration: float) -> float:
    """Change one walker's velocity and heading; returns the rate of sub-steps that they need."""
    walker, law = scene.walkers[row], scene.laws[0]
    count = gather_places(walker, row, scene.lists, scene.bodies, len(scene.lists), nearby)
    wish = make_wish(walker, law)
    walker.intent_x, walker.intent_y = wish.speed * wish.x, wish.speed * wish.y
    wall_x, wall_y, contact = wall_push(walker, scene.walls, law)

    if law.kind == ELLIPTICAL:
        gather_motions(walker, row, scene.lists, scene.bodies, nearby)
        push_x, push_y = elliptical_push(nearby, count, wish.x, wish.y, law)
        lightness, speed_limit = 1.0, law.speed_cap * walker.speed
    else:
        push_x, push_y, touched = circular_push(nearby, count, law)
        if touched:
            gather_motions(walker, row, scene.lists, scene.bodies, nearby)
            contact = touch_people(walker, nearby, contact, law)
        lightness, speed_limit = 1.0 / walker.mass, max(2.0 * walker.speed, FASTEST_SHOVE)
    push_x, push_y, rate = (push_x + wall_x) * lightness, (push_y + wall_y) * lightness, 0.0
    if contact.count:
        contact_x, contact_y, rate = _stable_contact(contact, lightness, law, duration)
        push_x, push_y = push_x + contact_x, push_y + contact_y

    aside = _break_tie(walker, wish, push_x, push_y, law, duration)
    if law.fluctuation and wish.speed:
        aside += fluctuate(walker, law, duration)
    pull_x, pull_y = attractions_pull(walker, wish.x, wish.y, scene.attractions, time, law)
    push_x, push_y = push_x + pull_x - aside * wish.y, push_y + pull_y + aside * wish.x
    if walker.mate != row:
        pull_x, pull_y = _group_pull(scene, row, law)
        push_x, push_y = push_x + pull_x, push_y + pull_y

    if law.kind == HEADED:
        walk_headed(walker, wish, push_x, push_y, law, duration)
    else:
        walk_freely(walker, wish, push_x, push_y, law, duration)
    if not wish.speed:
        face_while_standing(walker, duration)
    cap_speed(walker, speed_limit)
    if walker.vx**2 + walker.vy**2 > BRISK**2:
        rate = max(rate, length(walker.vx, walker.vy) / (BRISK * law.max_step))
    return rate


@inline
def _stable_contact(
    contact: Contact, lightness: float, law: Record, duration: float
) -> tuple[float, float, float]:
    """The acceleration, and the rate of sub-steps at which it is stable (Gershgorin's bound)."""
    damping = law.friction * contact.depth * lightness
    spring = (law.stiffness + law.strength / law.reach) * contact.count * lightness
    # A contact that is new may be too stiff for this one sub-step.
    grip = 1.0 / max(damping * duration, 1.0)
    return (
        (contact.push_x + grip * contact.friction_x) * lightness,
        (contact.push_y + grip * contact.friction_y) * lightness,
        max(1.1 * damping, math.sqrt(spring)),
    )


@inline
def _break_tie(
    walker: Record, wish: Wish, push_x: float, push_y: float, law: Record, duration: float
) -> float:
    """A sideways acceleration for someone who is pushed exactly backwards, as when head-on."""
    forward, sideways = rotate(push_x, push_y, wish.x, -wish.y)
    tied = (forward < -0.1) & (abs(sideways) < -0.03 * forward) & (wish.speed > 0.0)
    walker.blocked = walker.blocked + duration if tied else 0.0
    return NUDGE * law.passing_side if walker.blocked > PATIENCE else 0.0


@inline
def _group_pull(scene: Scene, row: int, law: Record) -> tuple[float, float]:
    walker = scene.walkers[row]
    dx, dy = to_group_centre(scene.walkers, scene.bodies, row)
    ahead, left = rotate(dx, dy, walker.heading_x, -walker.heading_y)
    forward = cohesion(ahead, length(dx, dy), law.group_length, law) / walker.mass
    sideways = cohesion(left, length(dx, dy), law.group_width, law) / walker.mass
    return rotate(forward, sideways, walker.heading_x, walker.heading_y)
