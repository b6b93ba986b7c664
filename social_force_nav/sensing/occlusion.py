"""The edges in a scan from behind which a walker could step out."""

import math

from social_force_nav.core.geometry import Pose
from social_force_nav.core.jit import Floats2D, inline, kernel
from social_force_nav.core.wall_tree import NO_WALL, Walls, cast_ray, nearest_wall
from social_force_nav.sensing.free_space import View, depth_of

FARTHEST_EDGE = 5.0  # m
OPENING = 0.6  # m of range, by which the laser must see farther beside the edge
SCREEN = 0.6  # m; whatever is narrower hides nobody for long
BEYOND = 0.6, 1.1  # m past the edge, at which a walker could stand unseen
GRAZE = 0.1  # m beside the edge, where the map is open even if it is a little off
INTO_SHADOW = 0.35  # m from there
WALKER_ROOM = 0.18  # m that they need from the map's walls


@inline
def _is_edge(view: View, beam: int, shadow: int) -> bool:
    """`shadow` is 1 if the higher beams are the ones that are blocked, and else -1."""
    depth = depth_of(view, beam)
    # A wall that is seen at a slant also makes the range leap, but by steps that grow evenly.
    step = max(OPENING, 3.0 * (depth - depth_of(view, beam + shadow)))
    for offset in range(1, 4):
        if not depth_of(view, beam - shadow * offset) > depth + step:
            return False
    beams = min(math.atan(SCREEN / depth) / abs(view.increment), len(view.depths))
    blocked = 0
    for part in range(1, 6):
        blocked += depth_of(view, beam + shadow * round(0.2 * part * beams)) < depth + OPENING
    return blocked == 5


@inline
def _has_room(walls: Walls, edge: Pose, side: float) -> bool:
    """Beside the beam that passes the edge. `side` is 1 if the shadow is on its left."""
    cos, sin = math.cos(edge.yaw), math.sin(edge.yaw)
    x, y = edge.x + side * GRAZE * sin, edge.y - side * GRAZE * cos
    open_for = cast_ray(walls, x, y, cos, sin, BEYOND[-1])
    for beyond in BEYOND:
        at_x, at_y = x + beyond * cos, y + beyond * sin
        across = cast_ray(walls, at_x, at_y, -side * sin, side * cos, INTO_SHADOW)
        at_x, at_y = at_x - side * sin * INTO_SHADOW, at_y + side * cos * INTO_SHADOW
        is_open = beyond <= open_for and across >= INTO_SHADOW
        if is_open and nearest_wall(walls, at_x, at_y, WALKER_ROOM)[0] == NO_WALL:
            return True
    return False


@kernel
def find_edges(view: View, walls: Walls, edges: Floats2D) -> int:
    """Fill `edges` with points, as far as it has room; returns how many."""
    count = 0
    for beam in range(len(view.depths)):
        depth = view.depths[beam]
        for shadow in (-1, 1):
            if depth < min(FARTHEST_EDGE, view.reach) and _is_edge(view, beam, shadow):
                angle = view.middle.yaw + (beam - 0.5 * (len(view.depths) - 1)) * view.increment
                x = view.middle.x + depth * math.cos(angle)
                y = view.middle.y + depth * math.sin(angle)
                side = math.copysign(1.0, shadow * view.increment)
                if _has_room(walls, Pose(x, y, angle), side) and count < len(edges):
                    edges[count, 0], edges[count, 1] = x, y
                    count += 1
    return count
