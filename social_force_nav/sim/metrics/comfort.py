"""Published measures of how a robot's motion bears on the people round it."""

import math
from typing import NamedTuple

from social_force_nav.core.footprint import Footprint, gap_to_point, gap_to_segment, gap_to_walls
from social_force_nav.core.geometry import TINY, Pose, Segment, length, ray_hit, rotate
from social_force_nav.core.jit import Floats, Floats2D, Longs, inline, kernel, subroutine
from social_force_nav.core.wall_tree import Walls, segment_at

# The forces of social work, with HuNavSim's values. They are a yardstick, and so do not follow
# the crowd's own model.
STRENGTH = 2.1  # m/s², between two people
VELOCITY_WEIGHT = 2.0  # s/m; lambda
REACH = 0.35  # m; gamma
TURNING_SPREAD = 2.0  # n
BRAKING_SPREAD = 3.0  # n'
WALL_STRENGTH = 10.0  # m/s²
WALL_REACH = 0.2  # m
WALL_RANGE = 2.0  # m; beyond it a wall's force is under 0.0005 m/s²
GROUP_RANGE = 3.0  # m from the robot's outline; members who are farther off have parted


class Bystanders(NamedTuple):
    positions: Floats2D
    velocities: Floats2D
    radii: Floats
    groups: Longs


@inline
def social_force(x: float, y: float, vx: float, vy: float) -> tuple[float, float]:
    """From someone at (x, y) who moves at (vx, vy) relative to oneself; Moussaïd et al. 2009."""
    distance = max(length(x, y), TINY)
    along_x, along_y = x / distance - VELOCITY_WEIGHT * vx, y / distance - VELOCITY_WEIGHT * vy
    size = max(length(along_x, along_y), TINY)
    along_x, along_y, reach = along_x / size, along_y / size, REACH * size
    angle = math.atan2(along_x * y - along_y * x, along_x * x + along_y * y)
    braking = math.exp(-distance / reach - (BRAKING_SPREAD * reach * angle) ** 2)
    turning = math.exp(-distance / reach - (TURNING_SPREAD * reach * angle) ** 2)
    side = math.copysign(1.0, angle) if angle else 0.0
    return rotate(-STRENGTH * braking, -STRENGTH * side * turning, along_x, along_y)


@inline
def _time_to_disc(x: float, y: float, vx: float, vy: float, radius: float) -> float:
    """Until a point outside a disc about the origin enters it; inf if it never does."""
    closing, outside = -(x * vx + y * vy), x * x + y * y - radius * radius
    discriminant = closing * closing - (vx * vx + vy * vy) * outside
    if closing <= 0.0 or discriminant < 0.0:
        return math.inf
    return outside / (closing + math.sqrt(discriminant))


@subroutine
def time_to_collision(
    footprint: Footprint, x: float, y: float, vx: float, vy: float, radius: float
) -> float:
    """Until a disc that keeps its velocity in the robot's frame meets the outline."""
    if gap_to_point(footprint, x, y) <= radius:
        return 0.0
    time, margin = math.inf, radius + footprint.rounding
    for index in range(len(footprint.edges)):
        x0, y0, x1, y1 = segment_at(footprint.edges, index)
        time = min(time, _time_to_disc(x - x0, y - y0, vx, vy, margin))
        scale = margin / max(length(x1 - x0, y1 - y0), TINY)
        for side in (-scale, scale):
            dx, dy = side * (y1 - y0), side * (x0 - x1)
            time = min(time, ray_hit(Segment(x0 + dx, y0 + dy, x1 + dx, y1 + dy), x, y, vx, vy))
    return time


@subroutine
def _is_within_a_group(footprint: Footprint, members: Floats2D) -> bool:
    """Whether the outline overlaps a group's convex hull. Rows are x, y and the group."""
    for one in range(len(members)):
        # The hull encloses the origin unless, for some member, all the others are to its right.
        x, y, encloses = members[one, 0], members[one, 1], True
        for other in range(len(members)):
            if members[other, 2] == members[one, 2]:
                link = Segment(x, y, members[other, 0], members[other, 1])
                if other > one and gap_to_segment(footprint, link) <= 0.0:
                    return True
                encloses &= _has_mate_on_left(members, other)
        if encloses:
            return True
    return False


@inline
def _has_mate_on_left(members: Floats2D, one: int) -> bool:
    found = False
    for other in range(len(members)):
        side = members[one, 0] * members[other, 1] - members[one, 1] * members[other, 0]
        found |= other != one and members[other, 2] == members[one, 2] and side > 0.0
    return found


@kernel
def measure_comfort(
    footprint: Footprint,
    pose: Pose,
    speed: float,
    people: Bystanders,
    walls: Walls,
    members: Floats2D,
) -> tuple[float, float, bool]:
    """The least time to collision, the rate of social work, and whether it is within a group.

    `members` is room to work in, with three columns and a row for each person.
    """
    cos, sin = math.cos(pose.yaw), -math.sin(pose.yaw)
    soonest, felt_x, felt_y, caused, count = math.inf, 0.0, 0.0, 0.0, 0
    for row in range(len(people.radii)):
        x, y = rotate(
            people.positions[row, 0] - pose.x, people.positions[row, 1] - pose.y, cos, sin
        )
        vx, vy = rotate(people.velocities[row, 0], people.velocities[row, 1], cos, sin)
        if math.isnan(vx):
            vx = vy = 0.0
        vx -= speed
        soonest = min(soonest, time_to_collision(footprint, x, y, vx, vy, people.radii[row]))
        force_x, force_y = social_force(x, y, vx, vy)
        felt_x, felt_y = felt_x + force_x, felt_y + force_y
        caused += length(force_x, force_y)  # the person feels the opposite force
        if people.groups[row] >= 0 and gap_to_point(footprint, x, y) < GROUP_RANGE:
            members[count, 0], members[count, 1], members[count, 2] = x, y, people.groups[row]
            count += 1
    work = length(felt_x, felt_y) + caused
    gap = gap_to_walls(footprint, pose, walls, WALL_RANGE)
    if gap < WALL_RANGE:
        work += WALL_STRENGTH * math.exp(-gap / WALL_REACH)
    return soonest, work, _is_within_a_group(footprint, members[:count])
