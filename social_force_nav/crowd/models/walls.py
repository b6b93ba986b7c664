"""Which walls a walker feels, and a move that never crosses one.

A map's outline is thousands of tiny segments, so a sum over all would count one wall many times.
A walker feels the nearest, and then only those that stand well in front of the ones already felt:
the other side of a corridor, or the other wall of a corner.
"""

from social_force_nav.core.geometry import TINY, length, offset_from
from social_force_nav.core.jit import inline, subroutine
from social_force_nav.core.walkers import WALLS_FELT, Record
from social_force_nav.core.wall_tree import (
    FINISHED,
    NO_WALL,
    ROOT,
    Walls,
    box_within,
    cast_ray,
    next_node,
    segment_at,
    segments_of,
)

REFRESH = 0.2  # walls are chosen anew after this share of the distance to the nearest
LOOK_BEYOND = 1.0  # m past the walls' range, so that open floor needs few searches

Vector = tuple[float, float]
NO_SCREEN = (0.0, 0.0)


@inline
def _in_front(dx: float, dy: float, screen: Vector) -> bool:
    """Both vectors run from a wall to the walker."""
    return dx * screen[0] + dy * screen[1] <= 0.5 * (screen[0] ** 2 + screen[1] ** 2)


@inline
def _box_in_front(walls: Walls, node: int, x: float, y: float, screen: Vector) -> bool:
    box = segment_at(walls.boxes, node)
    corner_x, corner_y = box.x1 if screen[0] > 0 else box.x0, box.y1 if screen[1] > 0 else box.y0
    return _in_front(x - corner_x, y - corner_y, screen)


@subroutine
def _nearest_in_front(
    walls: Walls, x: float, y: float, reach: float, first: Vector, second: Vector
) -> tuple[int, Vector]:
    nearest, offset, node = NO_WALL, (reach, 0.0), ROOT
    while node != FINISHED:
        enter = (
            box_within(walls, node, x, y, reach)
            and _box_in_front(walls, node, x, y, first)
            and _box_in_front(walls, node, x, y, second)
        )
        if enter:
            for index in segments_of(walls, node):
                dx, dy = offset_from(segment_at(walls.segments, index), x, y)
                nearer = dx * dx + dy * dy < reach * reach
                if nearer and _in_front(dx, dy, first) and _in_front(dx, dy, second):
                    nearest, offset, reach = index, (dx, dy), length(dx, dy)
        node = next_node(walls, node, enter)
    return nearest, offset


@inline
def opening_at(walls: Walls, x: float, y: float, widest: float) -> tuple[Vector, Vector]:
    """The point of the nearest wall, and the vector from there across to the wall opposite."""
    first = _nearest_in_front(walls, x, y, widest, NO_SCREEN, NO_SCREEN)[1]
    opposite, second = _nearest_in_front(walls, x, y, widest, first, NO_SCREEN)
    if opposite == NO_WALL:
        stretch = widest / (length(first[0], first[1]) + TINY)
        return (x - first[0], y - first[1]), (stretch * first[0], stretch * first[1])
    return (x - first[0], y - first[1]), (first[0] - second[0], first[1] - second[1])


@subroutine
def feel_walls(walker: Record, walls: Walls, law: Record) -> float:
    """Choose the walls to feel from here, and how far that holds; returns the clearance."""
    x, y, felt = walker.x, walker.y, walker.radius + law.wall_range
    first = second = NO_SCREEN
    clearance = reach = felt + LOOK_BEYOND
    index = 0
    for place in range(WALLS_FELT):
        if index != NO_WALL:
            # The wall that they felt last bounds the search, if it still counts.
            if walker.walls[place] != NO_WALL:
                dx, dy = offset_from(segment_at(walls.segments, walker.walls[place]), x, y)
                if _in_front(dx, dy, first) and _in_front(dx, dy, second):
                    reach = min(reach, length(dx, dy) + 1e-6)
            index, offset = _nearest_in_front(walls, x, y, reach, first, second)
            if place == 0:
                clearance = length(offset[0], offset[1])
            first, second, reach = offset, first, felt
        walker.walls[place] = index
        if clearance > felt:
            index = NO_WALL
    lasting = max(REFRESH * clearance, clearance - felt)
    walker.felt_x, walker.felt_y, walker.clearance = x, y, clearance
    walker.leash = max(min(lasting, clearance - law.core * walker.radius), 0.0)
    return clearance


@inline
def move(walker: Record, walls: Walls, law: Record, duration: float) -> None:
    """Advance at the walker's velocity, less any part of it that a wall stops."""
    x, y = walker.x + walker.vx * duration, walker.y + walker.vy * duration
    if (x - walker.felt_x) ** 2 + (y - walker.felt_y) ** 2 < walker.leash**2:
        walker.x, walker.y = x, y
    else:
        _move_near_walls(walker, walls, law, duration)


@subroutine
def _move_near_walls(walker: Record, walls: Walls, law: Record, duration: float) -> None:
    x, y, core = walker.x, walker.y, law.core * walker.radius
    room = walker.clearance - length(x - walker.felt_x, y - walker.felt_y)  # at least
    if length(walker.vx, walker.vy) * duration > room - core:
        room = feel_walls(walker, walls, law)
        slide(walker, walls, core, duration)
    travel = length(walker.vx, walker.vy) * duration
    along_x, along_y = walker.vx * duration, walker.vy * duration
    free = travel < room or (
        cast_ray(walls, x, y, along_x / (travel + TINY), along_y / (travel + TINY), 2.0 * travel)
        > travel
    )
    if free:
        walker.x, walker.y = x + along_x, y + along_y
    if not free or feel_walls(walker, walls, law) < min(room, 0.9 * core):
        walker.x, walker.y, walker.vx, walker.vy, walker.leash = x, y, 0.0, 0.0, 0.0


@inline
def slide(walker: Record, walls: Walls, core: float, duration: float) -> None:
    """Take from the velocity what would carry the walker's core into a felt wall."""
    for place in range(WALLS_FELT):
        if walker.walls[place] != NO_WALL:
            wall = segment_at(walls.segments, walker.walls[place])
            dx, dy = offset_from(wall, walker.x, walker.y)
            distance = length(dx, dy) + TINY
            approach = -(walker.vx * dx + walker.vy * dy) / distance
            excess = max(approach - max(distance - core, 0.0) / duration, 0.0)
            walker.vx += excess * dx / distance
            walker.vy += excess * dy / distance
