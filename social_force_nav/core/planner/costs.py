"""The robot among predicted people: the force that they exert, and what passing them costs."""

import math
from typing import NamedTuple

import numpy as np

from social_force_nav.core.forces import HALF, ONE, ZERO, decay, repulsion
from social_force_nav.core.jit import Singles, inline
from social_force_nav.core.planner.forecast import Forecast

F = np.float32
SMALL = F(1e-6)
# Repulsion comes from the nearest approach within the first (s). Taking people to be the second
# (s) farther along their way makes the robot pass behind them rather than in front.
ANTICIPATION, HEAD_START = F(3.5), F(0.35)
# The strip of floor that a walker is about to use: half its width (m), length (s) and blur (m).
LANE, LANE_TIME, LANE_BLUR = F(0.26), F(1.15), F(0.06)
DILUTION = F(5.0)  # 1/m; the wider a person's position is spread, the less likely is each place
EXPOSED_WITHIN = F(1.2)  # m


class Hull(NamedTuple):
    """A rounded rectangle round the footprint."""

    x: np.float32
    y: np.float32
    half_length: np.float32
    half_width: np.float32
    rounding: np.float32


class Manners(NamedTuple):
    """Costs are in seconds of delay for each second of the behaviour."""

    contact: Singles  # for each step; what lies farther ahead is less certain, and counts less
    blame: Singles  # for each step: more, for contact while driving towards the person
    intrusion: Singles  # for each step: for standing where someone is about to walk
    exposure: Singles  # for each step: for facing someone so near that they could cut in
    counterflow: Singles  # for each step: for being in a stream of people who come the other way
    discomfort: Singles  # for each step: for being within the comfort distance
    comfort: np.float32
    wrong_side: Singles  # for each step
    side: np.float32  # 1 keeps right, -1 keeps left


class Stance(NamedTuple):
    """The robot at the start of a step, and its mean velocity during it."""

    x: np.float32
    y: np.float32
    cos: np.float32
    sin: np.float32
    vx: np.float32
    vy: np.float32


@inline
def _ramp(value: np.float32) -> np.float32:
    return min(max(value, ZERO), ONE)


@inline
def _walks(velocity: tuple[np.float32, np.float32]) -> np.float32:
    """0 for someone who stands, and 1 from a third of a metre a second."""
    return _ramp(F(8.0) * (velocity[0] * velocity[0] + velocity[1] * velocity[1]))


@inline
def _gap(hull: Hull, robot: Stance, dx: np.float32, dy: np.float32) -> np.float32:
    """From the hull to a point at (dx, dy) from the robot."""
    ahead = max(abs(robot.cos * dx + robot.sin * dy - hull.x) - hull.half_length, ZERO)
    aside = max(abs(robot.cos * dy - robot.sin * dx - hull.y) - hull.half_width, ZERO)
    return np.sqrt(ahead * ahead + aside * aside) - hull.rounding


@inline
def _nearest_gap(
    hull: Hull,
    robot: Stance,
    offset: tuple[np.float32, np.float32],
    velocity: tuple[np.float32, np.float32],
    duration: np.float32,
) -> tuple[np.float32, np.float32]:
    """The gap to a moving point at its nearest approach within `duration`, and when that is."""
    (dx, dy), (vx, vy) = offset, velocity
    when = min(max(-(dx * vx + dy * vy) / (vx * vx + vy * vy + SMALL), ZERO), duration)
    return _gap(hull, robot, dx + when * vx, dy + when * vy), when


@inline
def social_force(
    people: Forecast, step: int, hull: Hull, robot: Stance, strength: float, reach: float
) -> tuple[float, float]:
    """The sum of everybody's repulsion, from where they will pass a robot at this velocity."""
    force_x = force_y = ZERO
    for j in range(people.counts[step]):
        vx, vy = people.vx[step, j], people.vy[step, j]
        dx = people.x[step, j] + HEAD_START * vx - robot.x
        dy = people.y[step, j] + HEAD_START * vy - robot.y
        walking = F(0.25) + F(0.75) * _walks((vx, vy))
        vx, vy = vx - robot.vx, vy - robot.vy
        gap, when = _nearest_gap(hull, robot, (dx, dy), (vx, vy), ANTICIPATION)
        dx, dy = dx + when * vx, dy + when * vy
        push = repulsion(max(gap - people.radius[step, j], ZERO), F(strength), F(reach))
        # Routes go round those who stand, and full repulsion would shut a gap beside them.
        push *= (
            people.substance[step, j]
            * walking
            / ((ONE + when) * np.sqrt(dx * dx + dy * dy + F(0.01)))
        )
        force_x -= push * dx
        force_y -= push * dy
    return float(force_x), float(force_y)


@inline
def least_gap(people: Forecast, step: int, seconds: float, hull: Hull, robot: Stance) -> float:
    """To anybody, during this step."""
    least = math.inf
    for j in range(people.counts[step]):
        if people.substance[step, j] == ONE:
            offset = people.x[step, j] - robot.x, people.y[step, j] - robot.y
            relative = people.vx[step, j] - robot.vx, people.vy[step, j] - robot.vy
            gap = _nearest_gap(hull, robot, offset, relative, F(seconds))[0]
            least = min(least, float(gap - people.radius[step, j]))
    return least


@inline
def squeeze(people: Forecast, hull: Hull, robot: Stance, lead: float, is_hemmed_in: bool) -> float:
    """From 0 to 1: is it about to brush past someone who stands, or past anyone by a wall?"""
    total, tight = ZERO, F(0.6) if is_hemmed_in else F(0.4)
    for j in range(people.counts[0]):
        offset = people.x[0, j] - robot.x, people.y[0, j] - robot.y
        velocity = people.vx[0, j], people.vy[0, j]
        relative = velocity[0] - robot.vx, velocity[1] - robot.vy
        gap = _nearest_gap(hull, robot, offset, relative, F(lead))[0] - people.radius[0, j]
        matters = ONE if is_hemmed_in else ONE - _ramp(F(4.0) * _walks(velocity))
        total += people.substance[0, j] * matters * _ramp(F(8.0) * (tight - gap))
    return float(min(total, ONE))


@inline
def _wrong_side(
    offset: tuple[np.float32, np.float32],
    velocity: tuple[np.float32, np.float32],
    way: tuple[np.float32, np.float32],
    side: np.float32,
) -> np.float32:
    """From 0 to 1: how far someone oncoming is from passing on the proper side."""
    (dx, dy), (vx, vy), (way_x, way_y) = offset, velocity, way
    speed = np.sqrt(vx * vx + vy * vy + SMALL)
    back_x, back_y = -vx / speed, -vy / speed
    ahead, across = dx * back_x + dy * back_y, side * (back_x * dy - back_y * dx)
    oncoming = _walks(velocity) * _ramp(F(8.0) * (back_x * way_x + back_y * way_y - F(0.8)))
    near = _ramp(ahead) * _ramp(F(4.0) - HALF * ahead)
    misplaced = _ramp(min(F(0.95) - across, F(2.0) * (across + F(1.8))))
    return oncoming * near * misplaced


@inline
def _exposure(robot: Stance, offset: tuple[np.float32, np.float32], gap: np.float32) -> np.float32:
    """How hard it would be to escape if they turned on the robot, which can only drive ahead."""
    dx, dy = offset
    facing = max(robot.cos * dx + robot.sin * dy, ZERO)
    in_front = facing * facing / (dx * dx + dy * dy + SMALL)
    return _ramp(ONE - gap / EXPOSED_WITHIN) ** 2 * (F(0.1) + in_front)


@inline
def encounter_cost(
    people: Forecast,
    step: int,
    seconds: float,
    hull: Hull,
    robot: Stance,
    way: tuple[np.float32, np.float32],
    manners: Manners,
) -> float:
    """For each second of this step: the risk of contact, and the nuisance caused to people."""
    cost, discomfort, misplaced, duration = ZERO, ZERO, ZERO, F(seconds)
    contact, blame, intrusion = manners.contact[step], manners.blame[step], manners.intrusion[step]
    exposure, counterflow = manners.exposure[step], manners.counterflow[step]
    for j in range(people.counts[step]):
        offset = people.x[step, j] - robot.x, people.y[step, j] - robot.y
        velocity = people.vx[step, j], people.vy[step, j]
        relative = velocity[0] - robot.vx, velocity[1] - robot.vy
        blur = people.blur[step, j]

        gap = _nearest_gap(hull, robot, offset, relative, duration)[0] - people.radius[step, j]
        risk = (decay(-max(gap, ZERO) / blur) - F(4.0) * min(gap, ZERO)) / (ONE + DILUTION * blur)
        approaching = _ramp(F(4.0) * (offset[0] * robot.vx + offset[1] * robot.vy))

        later = offset[0] + duration * relative[0], offset[1] + duration * relative[1]
        off_line, when = _nearest_gap(hull, robot, later, velocity, LANE_TIME)
        spread = LANE_BLUR + blur + people.drift[step, j] * when
        in_lane = _walks(velocity) * decay(min(LANE - off_line, ZERO) / spread)

        substance = people.substance[step, j]
        cost += substance * ((contact + blame * approaching) * risk + intrusion * in_lane)
        cost += substance * exposure * _exposure(robot, offset, gap)
        against = _ramp(-(velocity[0] * way[0] + velocity[1] * way[1]))
        cost += substance * counterflow * against * _ramp(ONE - gap)
        discomfort += substance * _ramp(F(2.2) * (manners.comfort - gap)) ** 2
        misplaced += substance * _wrong_side(offset, velocity, way, manners.side)
    # In a crowd these two cannot be helped, so they do not add up without end.
    cost += manners.discomfort[step] * min(discomfort, ONE)
    cost += manners.wrong_side[step] * min(misplaced, ONE)
    return float(cost)
