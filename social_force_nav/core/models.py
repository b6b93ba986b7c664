"""The pedestrian models: which forces act on a walker, and how they answer them."""

import math
from typing import NamedTuple

from social_force_nav.core.anticipation import (
    BRAKING_TIME,
    STOPPING_TIME,
    keep_clear,
    keep_pace,
    look_around,
    safe_speed,
    walk_anticipating,
)
from social_force_nav.core.courtesy import Spot, make_way, negotiate
from social_force_nav.core.forces import cohesion
from social_force_nav.core.geometry import clamp, length, rotate
from social_force_nav.core.interactions import (
    Contact,
    attractions_pull,
    circular_push,
    elliptical_push,
    to_group_centre,
    touch_people,
    wall_push,
)
from social_force_nav.core.jit import Ints2D, inline
from social_force_nav.core.locomotion import (
    FASTEST_SHOVE,
    Wish,
    cap_speed,
    face_while_standing,
    fluctuate,
    walk_freely,
    walk_headed,
    wish_of,
)
from social_force_nav.core.neighbours import Nearby, gather_motions, gather_places
from social_force_nav.core.walker import (
    ANTICIPATING,
    ELLIPTICAL,
    HEADED,
    Attractions,
    Bodies,
    Laws,
    Record,
    Walkers,
)
from social_force_nav.core.walls import Walls

TIE_TIME = 0.3  # s exactly head-on, before stepping aside
NUDGE = 0.3  # m/s²
HARDEST_PUSH = 6.0  # m/s², with which calibrated people who overlap part
CORNERING = 0.15  # the share of a wall's full push, against the way, that means a corner
TIGHT = 1.0  # m of room between walls
RESTLESS_AFTER = 2.0  # s held up, after which people cast about for another way


class Scene(NamedTuple):
    walkers: Walkers  # the crowd's own people, then bystanders, then robots
    bodies: Bodies
    lists: Ints2D  # of neighbours, for the crowd's own people
    laws: Laws  # one
    attractions: Attractions
    walls: Walls
    robots: int  # their first row
    leeway: float  # how far anybody may move before the lists are out of date


class Surroundings(NamedTuple):
    """What acts on a walker in the same way in every model."""

    wall_x: float
    wall_y: float
    contact: Contact  # with walls
    pull_x: float  # of attractions
    pull_y: float
    centre_x: float  # from the walker to the centre of their group
    centre_y: float
    sway: float  # to the left
    neighbours: int  # places of `nearby` in use


@inline
def feel(scene: Scene, nearby: Nearby, row: int, time: float, duration: float) -> float:
    """Take in a walker's surroundings; returns the rate of sub-steps that they need."""
    walker, law = scene.walkers[row], scene.laws[0]
    count = gather_places(walker, row, scene.lists, scene.bodies, scene.robots, nearby)
    if law.kind == ELLIPTICAL or law.kind == ANTICIPATING:
        gather_motions(walker, row, scene.lists, scene.bodies, nearby)
    wish = wish_of(walker)
    wall_x, wall_y, contact = wall_push(walker, scene.walls, law)
    pull_x, pull_y = attractions_pull(walker, wish.x, wish.y, scene.attractions, time, law)
    centre_x, centre_y = to_group_centre(scene.walkers, scene.bodies, row)
    sway = fluctuate(walker, law, duration) if law.fluctuation and wish.speed else 0.0
    around = Surroundings(wall_x, wall_y, contact, pull_x, pull_y, centre_x, centre_y, sway, count)

    if law.kind == ANTICIPATING:
        return _calibrated(scene, nearby, row, wish, around, duration)
    return _published(scene, nearby, row, wish, around, duration)


@inline
def respond(walker: Record, law: Record, duration: float) -> None:
    """Change the velocity and heading, which calibrated walkers have done while they looked."""
    if law.kind == HEADED:
        walk_headed(walker, law, duration)
    elif law.kind != ANTICIPATING:
        walk_freely(walker, law, duration)
    if not walker.wished_speed:
        face_while_standing(walker, duration)
    if law.kind == ELLIPTICAL:
        cap_speed(walker, law.speed_cap * walker.speed)
    else:
        cap_speed(walker, max(2.0 * walker.speed, FASTEST_SHOVE))


@inline
def _published(
    scene: Scene, nearby: Nearby, row: int, wish: Wish, around: Surroundings, duration: float
) -> float:
    walker, law, contact = scene.walkers[row], scene.laws[0], around.contact
    if law.kind == ELLIPTICAL:
        push_x, push_y = elliptical_push(nearby, around.neighbours, wish.x, wish.y, law)
        lightness = 1.0
    else:
        push_x, push_y, touched = circular_push(nearby, around.neighbours, law)
        if touched:
            gather_motions(walker, row, scene.lists, scene.bodies, nearby)
            contact = touch_people(walker, nearby, contact, law)
        lightness = 1.0 / walker.mass
    contact_x, contact_y, rate = _stable_contact(contact, lightness, law, duration)
    push_x = (push_x + around.wall_x) * lightness + contact_x
    push_y = (push_y + around.wall_y) * lightness + contact_y

    aside = around.sway + _break_tie(walker, wish, push_x, push_y, law, duration)
    push_x, push_y = (
        push_x + around.pull_x - aside * wish.y,
        push_y + around.pull_y + aside * wish.x,
    )
    if walker.mate != row:
        pull_x, pull_y = _group_pull(walker, around.centre_x, around.centre_y, law)
        push_x, push_y = push_x + pull_x, push_y + pull_y
    walker.push_x, walker.push_y = push_x, push_y
    return rate


@inline
def _calibrated(
    scene: Scene, nearby: Nearby, row: int, wish: Wish, around: Surroundings, duration: float
) -> float:
    walker, law, contact = scene.walkers[row], scene.laws[0], around.contact
    wish, swerve = keep_pace(wish, around.centre_x, around.centre_y, law)
    outlook = look_around(walker, wish, nearby, around.neighbours, scene.walls, law)
    wall_ahead, wall_left = rotate(around.wall_x, around.wall_y, wish.x, -wish.y)
    cornered = wall_ahead < -CORNERING * law.wall_strength
    spot = Spot(cornered, cornered or outlook.room < TIGHT)
    negotiate(walker, row, spot, scene.lists, scene.bodies, nearby, duration)

    if wish.speed and not walker.yielding:
        walker.intent_x, walker.intent_y = wish.speed * wish.x, wish.speed * wish.y
        swerve += outlook.swerve + clamp(walker.blocked - RESTLESS_AFTER, 0.0, 2.0) * walker.sway
        # Walls only steer. If they held people back, slow walkers would stop at a narrow door.
        pull_ahead, pull_left = rotate(around.pull_x, around.pull_y, wish.x, -wish.y)
        push_ahead = outlook.push_ahead + pull_ahead
        push_left = outlook.push_left + pull_left + wall_left + around.sway
        speed = max(safe_speed(wish, outlook, law) + law.relaxation_time * push_ahead, 0.0)
        walk_anticipating(walker, Wish(wish.x, wish.y, speed), swerve, push_left, law, duration)
    else:  # they stand, whoever is near, or shuffle out of the way without turning
        vx, vy, braking = 0.0, 0.0, duration * law.relaxation_rate
        if walker.yielding:
            (vx, vy), braking = make_way(walker), duration / BRAKING_TIME
        walker.vx += (vx - walker.vx) * braking
        walker.vy += (vy - walker.vy) * braking
        walker.turn_rate = 0.0

    if outlook.gap <= 0.0:
        contact = touch_people(walker, nearby, contact, law)
    contact_x, contact_y, rate = _stable_contact(contact, 1.0, law, duration)
    gentle = HARDEST_PUSH / max(length(contact_x, contact_y), HARDEST_PUSH)
    walker.vx += gentle * contact_x * duration
    walker.vy += gentle * contact_y * duration
    if outlook.gap < STOPPING_TIME * length(walker.vx, walker.vy):
        keep_clear(walker, nearby, scene.walls, law, duration)
    return rate


@inline
def _stable_contact(
    contact: Contact, lightness: float, law: Record, duration: float
) -> tuple[float, float, float]:
    """The acceleration, and the rate of sub-steps at which it is stable (Gershgorin's bound)."""
    if not contact.touches:
        return 0.0, 0.0, 0.0
    damping = law.friction * contact.depth * lightness
    spring = (law.stiffness + law.strength / law.reach) * contact.touches * lightness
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
    nudge = NUDGE * law.passing_side if walker.blocked > TIE_TIME else 0.0
    walker.blocked = walker.blocked + duration if tied else 0.0
    return nudge


@inline
def _group_pull(walker: Record, dx: float, dy: float, law: Record) -> tuple[float, float]:
    ahead, left = rotate(dx, dy, walker.heading_x, -walker.heading_y)
    forward = cohesion(ahead, length(dx, dy), law.group_length, law) / walker.mass
    sideways = cohesion(left, length(dx, dy), law.group_width, law) / walker.mass
    return rotate(forward, sideways, walker.heading_x, walker.heading_y)
