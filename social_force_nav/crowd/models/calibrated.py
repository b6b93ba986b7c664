"""The calibrated model: people choose a pace and a swerve, and never walk into a body."""

import math

from social_force_nav.core.forces import driving
from social_force_nav.core.geometry import TINY, clamp, length, offset_from, rotate
from social_force_nav.core.jit import inline
from social_force_nav.core.walkers import CrowdState, Record
from social_force_nav.core.wall_tree import NO_WALL, Walls, segment_at
from social_force_nav.crowd.models.avoidance import GIVE, Avoidance, allow_for_robots, look_around
from social_force_nav.crowd.models.deadlock import make_way, negotiate
from social_force_nav.crowd.models.interactions import (
    BodyContact,
    SharedForces,
    shared_forces,
    touch_people,
)
from social_force_nav.crowd.models.locomotion import angle_to, turn
from social_force_nav.crowd.models.neighbours import (
    Nearby,
    gather_motions,
    gather_places,
    rows_noticed,
)
from social_force_nav.crowd.models.walls import slide

CORNERING = 0.15  # the share of a wall's full push, against the way, that means a corner
TIGHT = 1.0  # m of room between walls
RESTLESS_AFTER = 2.0  # s held up, after which people cast about for another way
HARDEST_PUSH = 6.0  # m/s², with which people who overlap part
WIDEST_SWERVE = 1.5  # the tangent of the angle
BRAKING_TIME = 0.25  # s
TURNING_TIME = 0.25  # s
FASTEST_TURN = 4.0  # rad/s
SHARPEST_CURVE = 3.0  # m/s²
STOPPING_TIME = 0.2  # s; nobody closes a gap faster, so two who meet can stop within a sub-step
ON_ONE_SPOT = 0.05  # m between centres; such people have no side to keep clear on, and just part
COMPANY_DENSITY = 0.3  # 1/m² ahead, from which people walk at their pace in company
GROUP_PACE = 0.6  # the share of their speed that members add per metre behind the centre
GROUP_SWERVE = 0.4  # at most
SLOWEST_PACE = 0.35  # of their desired speed, for members who wait for their group
FASTEST_PACE = 1.15  # of it, for those who catch up


@inline
def accelerate_calibrated(
    first: int, end: int, state: CrowdState, nearby: Nearby, time: float, duration: float
) -> float:
    """Change these walkers' velocities and headings. They need no shorter sub-steps, so 0."""
    law = state.laws[0]
    for row in range(first, end):
        walker, around = state.walkers[row], shared_forces(state, row, time, duration)
        count = rows_noticed(state, row, nearby)
        padded = gather_places(state, row, nearby.rows, count, nearby)
        gather_motions(state.bodies, nearby.rows, count, nearby)
        if walker.wished_speed and state.robots < len(state.walkers):
            allow_for_robots(state, walker, nearby, count)
        to_group = _keep_pace(walker, around, law)
        outlook = look_around(walker, nearby, padded, state.walls, law)
        walker.density = outlook.density
        tight = _cornering(walker, around, law) == 1.0 or outlook.room < TIGHT
        negotiate(state, row, tight, nearby, count, duration)
        if walker.wished_speed and not walker.yielding:
            _walk(walker, around, outlook, to_group, state.walls, law, duration)
        else:
            _stand_or_make_way(walker, law, duration)

        contact = around.contact
        if outlook.gap <= 0.0:
            contact = touch_people(walker, nearby, count, contact, law)
        if contact.touches:
            _part(walker, contact, law, duration)
        if outlook.gap < STOPPING_TIME * length(walker.vx, walker.vy):
            _keep_clear(walker, nearby, count, state.walls, law, duration)
    return 0.0


@inline
def _part(walker: Record, contact: BodyContact, law: Record, duration: float) -> None:
    """Push overlapping bodies apart, gently, and no more stiffly than this sub-step can follow."""
    softening = max(law.stiffness * contact.touches * duration * duration, 1.0)
    share = 1.0 / max(length(contact.push_x, contact.push_y) / HARDEST_PUSH, softening)
    walker.vx += share * contact.push_x * duration
    walker.vy += share * contact.push_y * duration


@inline
def _cornering(walker: Record, around: SharedForces, law: Record) -> float:
    """From 0, with no wall across the way, to 1 with one just ahead, such as a door's jamb."""
    against = -(around.wall_x * walker.way_x + around.wall_y * walker.way_y)
    return clamp(against / (CORNERING * law.wall_strength + TINY), 0.0, 1.0)


@inline
def _keep_pace(walker: Record, around: SharedForces, law: Record) -> float:
    """Wish to be abreast of the group's centre; returns the swerve towards it."""
    ahead, left = rotate(around.centre_x, around.centre_y, walker.way_x, -walker.way_y)
    pace = clamp(1.0 + GROUP_PACE * ahead, SLOWEST_PACE, FASTEST_PACE)
    walker.wished_speed *= pace
    walker.intent_x *= pace
    walker.intent_y *= pace
    astray = left - clamp(left, -law.group_width, law.group_width)
    return clamp(0.5 * astray, -GROUP_SWERVE, GROUP_SWERVE)


@inline
def _safe_speed(walker: Record, outlook: Avoidance, cornering: float, law: Record) -> float:
    """The speed that keeps a time gap, which a crowd ahead lengthens and one behind shortens."""
    crowding = max(outlook.crowding - law.urging * outlook.following, 0.0)
    time_gap = law.time_gap + law.crowded_time_gap * crowding * crowding
    time_gap /= 1.0 + law.rivalry * outlook.merging * outlook.following
    time_gap += law.corner_time_gap * cornering
    pace = 1.0 - law.company * min(outlook.crowding / COMPANY_DENSITY, 1.0)
    spaced = max((outlook.headway + law.headway_credit) / time_gap, law.creep)
    room = max(1.0 - (outlook.crowding / law.jam_density) ** 4, 0.0)
    return room * min(pace * walker.wished_speed, spaced)


@inline
def _nears_single_file(walker: Record, walls: Walls) -> bool:
    """Whether their nearest two walls leave a gap that is too narrow for two."""
    if walker.walls[1] == NO_WALL:
        return False
    first_x, first_y = offset_from(segment_at(walls.segments, walker.walls[0]), walker.x, walker.y)
    other_x, other_y = offset_from(segment_at(walls.segments, walker.walls[1]), walker.x, walker.y)
    return length(first_x - other_x, first_y - other_y) < 4.0 * walker.radius


@inline
def _walk(
    walker: Record,
    around: SharedForces,
    outlook: Avoidance,
    to_group: float,
    walls: Walls,
    law: Record,
    duration: float,
) -> None:
    way_x, way_y = walker.way_x, walker.way_y
    restless = clamp(walker.blocked - RESTLESS_AFTER, 0.0, 2.0) * walker.sway
    swerve = clamp(outlook.swerve + to_group + restless, -WIDEST_SWERVE, WIDEST_SWERVE)
    pull_ahead, pull_left = rotate(around.pull_x, around.pull_y, way_x, -way_y)
    # Walls only steer. If they held people back, slow walkers would stop at a narrow door.
    wall_left = around.wall_y * way_x - around.wall_x * way_y
    push_left = outlook.push_left + pull_left + wall_left + around.sway + law.shuffle * swerve
    speed = _safe_speed(
        walker, outlook, _cornering(walker, around, law), law
    ) + law.relaxation_time * (outlook.push_ahead + pull_ahead)
    # However fast people would like to go, a crowd carries only so many. In single file the time
    # gap sees to that.
    if not _nears_single_file(walker, walls):
        speed = min(speed, law.capacity / (outlook.density + TINY))

    cos = 1.0 / math.sqrt(1.0 + swerve * swerve)
    course_x, course_y = rotate(way_x, way_y, cos, swerve * cos)
    stride = max(speed, 0.0) * max(course_x * walker.heading_x + course_y * walker.heading_y, 0.0)
    shuffle = law.sideways_time * push_left
    desired_x = stride * walker.heading_x - shuffle * way_y
    desired_y = stride * walker.heading_y + shuffle * way_x
    _step_and_turn(
        walker, desired_x, desired_y, angle_to(walker, course_x, course_y), law, duration
    )


@inline
def _step_and_turn(
    walker: Record, desired_x: float, desired_y: float, error: float, law: Record, duration: float
) -> None:
    """Towards a velocity and a heading. As in the Headed model, velocity turns with the body."""
    cos, sin, ceiling = walker.heading_x, walker.heading_y, FASTEST_PACE * walker.speed
    scale = ceiling / max(length(desired_x, desired_y), ceiling)
    to_forward, to_sideways = rotate(scale * desired_x, scale * desired_y, cos, -sin)
    forward, sideways = rotate(walker.vx, walker.vy, cos, -sin)
    if to_forward > forward:
        forward += driving(to_forward, forward, law) * duration
    else:
        forward += (to_forward - forward) * duration / BRAKING_TIME
    sideways += (to_sideways - sideways) * duration / (law.sideways_time + duration)

    most = min(FASTEST_TURN, SHARPEST_CURVE / (abs(forward) + TINY))
    wanted = clamp(error / TURNING_TIME, -most, most)
    walker.turn_rate += (wanted - walker.turn_rate) * min(3.0 * duration / TURNING_TIME, 1.0)
    turn(walker, walker.turn_rate * duration)
    walker.vx, walker.vy = rotate(forward, sideways, walker.heading_x, walker.heading_y)


@inline
def _stand_or_make_way(walker: Record, law: Record, duration: float) -> None:
    """Those who stand feel no repulsion, so they do not fidget."""
    vx, vy, share = 0.0, 0.0, duration * law.relaxation_rate
    if walker.yielding:
        (vx, vy), share = make_way(walker), duration / BRAKING_TIME
    walker.vx += (vx - walker.vx) * share
    walker.vy += (vy - walker.vy) * share
    walker.turn_rate = 0.0


@inline
def _keep_clear(
    walker: Record, nearby: Nearby, count: int, walls: Walls, law: Record, duration: float
) -> None:
    """Slide along bodies and walls; then slow down, if that has aimed the walker at another."""
    reach = STOPPING_TIME * length(walker.vx, walker.vy)
    for sliding in (True, False):
        for place in range(count):
            dx, dy, touch = nearby.dx[place], nearby.dy[place], nearby.touch[place]
            if not ON_ONE_SPOT**2 < dx * dx + dy * dy <= (touch + reach) ** 2:
                continue
            distance = length(dx, dy)
            approach = -(walker.vx * dx + walker.vy * dy) / distance
            allowed = max(distance - touch + (0.0 if sliding else GIVE), 0.0) / STOPPING_TIME
            if approach > allowed and sliding:
                walker.vx += (approach - allowed) * dx / distance
                walker.vy += (approach - allowed) * dy / distance
            elif approach > allowed + 1e-3:
                walker.vx *= allowed / approach
                walker.vy *= allowed / approach
        slide(walker, walls, law.core * walker.radius, duration)
