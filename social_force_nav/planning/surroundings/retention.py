"""Keep laser returns until a later scan sees through them."""

import math
from typing import NamedTuple

from social_force_nav.core.geometry import length
from social_force_nav.core.jit import Floats, Floats2D, Ints, inline, kernel
from social_force_nav.sensing.free_space import (
    EMPTY,
    FILLED,
    PROVEN_EMPTY,
    View,
    beam_towards,
    depth_of,
    inspect,
)

# What a point is: on the map, not on it, on floor that was empty a moment ago, or someone's leg.
MAPPED, UNMAPPED, ARRIVED, STANDING, WALKING = range(5)
NEAR_CELL = 0.02  # m; one point is kept in each
FAR_CELL = 0.08  # m
# How many silent scans erase a point. A thin thing may slip between two beams, or return none.
THICK_PROOF, THIN_PROOF = 8, 24
RETURN_WORTH = 4  # silent scans; for one whose beams came back from beyond the point
THIN_STEP = 0.1  # m of range, to the beams on both sides
WALKER_LIFE = 1.5  # s for which what was moving is kept
LAST_STEP = 0.25  # m that a leg may move between two scans
RESEEN_WITHIN = 0.05  # m of range
DEPTHS = 4  # at which to suppose something that is too close to be measured


class RememberedPoints(NamedTuple):
    places: Floats2D
    kinds: Ints
    stamps: Floats
    proofs: Ints  # that are still needed to erase each
    lasers: Ints  # that saw each


class Retention(NamedTuple):
    time: float
    life: float  # s for which a far point is kept; near ones may be what the robot's tail meets
    near: float  # m from the laser
    range_min: float  # nothing nearer is seen, or seen through
    laser: int
    may_be_covered: bool


@inline
def _store(points: RememberedPoints, row: int, x: float, y: float, kind: int, stamp: float) -> None:
    points.places[row, 0], points.places[row, 1] = x, y
    points.kinds[row], points.stamps[row] = kind, stamp


@inline
def _slot_of(table: Ints, points: RememberedPoints, x: float, y: float, is_near: bool) -> int:
    """In a hash table of rows: that of a point in the same cell, or else an empty one."""
    scale = 1.0 / (NEAR_CELL if is_near else FAR_CELL)
    column, row = math.floor(x * scale), math.floor(y * scale)
    slot = (column * 73856093 ^ row * 19349663) & (len(table) - 1)
    while table[slot] >= 0:
        other = points.places[table[slot]]
        if math.floor(other[0] * scale) == column and math.floor(other[1] * scale) == row:
            break
        slot = (slot + 1) & (len(table) - 1)
    return slot


@inline
def _evidence_against(view: View, x: float, y: float, distance: float) -> int:
    beam = math.floor(beam_towards(view, view.middle, x, y))
    one, other = depth_of(view, beam), depth_of(view, beam + 1)
    if abs(one - distance) < RESEEN_WITHIN and abs(other - distance) < RESEEN_WITHIN:
        return THIN_PROOF  # the new returns take its place
    if not (one > distance and other > distance):
        return 0
    found = inspect(view, view.middle, x, y)
    if found == FILLED and min(one, other) > distance + RESEEN_WITHIN:
        return int(max(one, other) < min(distance + 3 * RESEEN_WITHIN, view.reach))
    return RETURN_WORTH if found == PROVEN_EMPTY else int(found == EMPTY)


@inline
def _proof_for(view: View, x: float, y: float, kind: int) -> int:
    if kind == WALKING:
        return 1
    beam = round(beam_towards(view, view.middle, x, y))
    depth = length(x - view.middle.x, y - view.middle.y)
    one, other = depth_of(view, beam - 1), depth_of(view, beam + 1)
    is_thick = abs(one - depth) < THIN_STEP or abs(other - depth) < THIN_STEP
    return THICK_PROOF if is_thick else THIN_PROOF


@kernel
def remember(
    points: RememberedPoints,
    count: int,
    view: View,
    hits: Floats2D,
    kinds: Ints,
    rule: Retention,
    table: Ints,
) -> int:
    """Erase what the view disproves and add its hits; returns the new count.

    `table` is scratch space, a power of two long and longer than the points and hits together.
    """
    table[:] = -1
    kept = 0
    for row in range(count):
        x, y, kind = points.places[row, 0], points.places[row, 1], points.kinds[row]
        distance, age = length(x - view.middle.x, y - view.middle.y), rule.time - points.stamps[row]
        is_near, proof = distance < rule.near, points.proofs[row]
        # Whatever was this near may have come too close to be measured, and silenced the beams.
        may_be_too_close = distance < rule.range_min + min(rule.range_min, LAST_STEP)
        is_gone = kind in (ARRIVED, WALKING) and age > WALKER_LIFE and not may_be_too_close
        if is_gone or (not is_near and (kind == MAPPED or age > rule.life)):
            continue
        # Legs show at any height, but another laser may look over or under a thing.
        laser = points.lasers[row]
        can_tell = (laser == rule.laser and not rule.may_be_covered) or kind > UNMAPPED
        evidence = (
            _evidence_against(view, x, y, distance) if can_tell and distance < view.reach else 0
        )
        if may_be_too_close and evidence == 1:
            # It may have come on by any amount, so its points are spread up to the laser itself.
            if kind in (ARRIVED, WALKING) and distance > rule.range_min:
                share = max(RESEEN_WITHIN, rule.range_min * (row % DEPTHS) / DEPTHS) / distance
                x, y = (
                    (x - view.middle.x) * share + view.middle.x,
                    (y - view.middle.y) * share + view.middle.y,
                )
            evidence = 0
        proof -= evidence
        slot = _slot_of(table, points, x, y, is_near)
        if proof > 0 and table[slot] < 0:
            _store(points, kept, x, y, kind, points.stamps[row])
            points.proofs[kept], points.lasers[kept], table[slot] = proof, laser, kept
            kept += 1
    for hit in range(len(hits)):
        x, y, kind = hits[hit, 0], hits[hit, 1], kinds[hit]
        is_near = length(x - view.middle.x, y - view.middle.y) < rule.near
        if kind == MAPPED and not is_near:
            continue
        slot = _slot_of(table, points, x, y, is_near)
        if table[slot] < 0:
            table[slot] = kept
            kept += 1
        elif kind in (ARRIVED, WALKING) and points.kinds[table[slot]] == UNMAPPED:
            kind = UNMAPPED  # it slipped between an earlier scan's beams, or someone is passing
        _store(points, table[slot], x, y, kind, rule.time)
        points.lasers[table[slot]] = rule.laser
        points.proofs[table[slot]] = _proof_for(view, x, y, kind)
    return kept
