"""Where, straight ahead or behind, could a long robot turn on the spot?"""

import math

from social_force_nav.core.jit import inline, kernel
from social_force_nav.planning.safety.stop_check import PERSON, STRIDE, StopCheck, verdict_on_fixed

SPACING = 0.15  # m between the places that are tried


@inline
def _lay_way(check: StopCheck, distance: float, turn: float) -> int:
    (x, y, yaw), way = check.nominal.pose, check.way
    straight = math.ceil(abs(distance) / STRIDE)
    count = min(straight + 1 + math.ceil(abs(turn) * check.footprint.reach / STRIDE), len(way))
    for row in range(count):
        driven = distance * min(row / max(straight, 1), 1.0)
        way[row, 0], way[row, 1] = x + driven * math.cos(yaw), y + driven * math.sin(yaw)
        way[row, 3] = row
        way[row, 2] = yaw + turn * max(row - straight, 0) / max(count - 1 - straight, 1)
    return count


@kernel
def find_turning_place(check: StopCheck, turn: float, may_reverse: bool, places: int) -> float:
    """The least distance to drive, over floor that has been seen; NaN if there is no such place."""
    for place in range(places):
        distance = SPACING * ((place + 1) // 2) * (1 if place % 2 else -1)
        if distance >= 0.0 or may_reverse:
            way = check.way[: _lay_way(check, distance, turn)]
            if verdict_on_fixed(check, way) < PERSON:
                return distance
    return math.nan
