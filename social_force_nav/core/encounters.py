"""The robot among predicted people: the force that they exert, and what passing them costs.

Positions are float32 and relative to where the robot starts, so that the loops vectorise.
"""

from typing import NamedTuple

import numpy as np

from social_force_nav.core.forces import HALF, ONE, ZERO, decay, repulsion
from social_force_nav.core.jit import Floats, Floats3D, Ints, Singles, Singles2D, inline, kernel

LANES = 8  # rows are padded to a multiple of this, which leaves the vector loops no remainder
SPREAD_TIME = 3.0  # s; later uncertainty adds little, since the robot will have replanned by then
F = np.float32
SMALL = F(1e-6)


class Forecast(NamedTuple):
    """For each step of a rollout, a row of the people who can matter during it."""

    counts: Ints
    x: Singles2D  # at the step's start
    y: Singles2D
    vx: Singles2D
    vy: Singles2D
    radius: Singles2D
    blur: Singles2D  # uncertainty of the position (m)
    drift: Singles2D  # how fast it grows (m/s)
    substance: Singles2D  # 1 for a person; less for the space between the members of a group


class Cast(NamedTuple):
    """The people to forecast."""

    paths: Floats3D  # (steps + 1, people, 2), relative to the robot
    radii: Floats
    blur: Floats  # uncertainty of position now (m)
    drift: Floats  # its growth (m/s)
    substance: Floats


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
    lane: np.float32  # half the width of that strip of floor (m)
    lane_time: np.float32  # its length (s)
    lane_spread: np.float32
    crowding: Singles  # for each step: for being within the comfort distance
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


@kernel
def fill_forecast(
    cast: Cast, times: Floats, speed: float, reach: float, forecast: Forecast
) -> None:
    """Keep, for each step, those who may come within `reach` of a robot with this top speed."""
    for step in range(len(times) - 1):
        count, duration = 0, times[step + 1] - times[step]
        for person in range(len(cast.radii)):
            x, y = cast.paths[step, person, 0], cast.paths[step, person, 1]
            if x * x + y * y > (reach + speed * times[step + 1] + cast.radii[person]) ** 2:
                continue
            forecast.x[step, count], forecast.y[step, count] = x, y
            forecast.vx[step, count] = (cast.paths[step + 1, person, 0] - x) / duration
            forecast.vy[step, count] = (cast.paths[step + 1, person, 1] - y) / duration
            forecast.radius[step, count] = cast.radii[person]
            lead = SPREAD_TIME * (1.0 - np.exp(-times[step + 1] / SPREAD_TIME))
            forecast.blur[step, count] = cast.blur[person] + cast.drift[person] * lead
            forecast.drift[step, count] = cast.drift[person]
            forecast.substance[step, count] = cast.substance[person]
            count += 1
        while count % LANES:
            forecast.x[step, count], forecast.substance[step, count] = 1e3, 0.0
            count += 1
        forecast.counts[step] = count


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
    """The sum of everybody's repulsion, at half weight from behind."""
    force_x = force_y = ZERO
    for j in range(people.counts[step]):
        dx, dy = people.x[step, j] - robot.x, people.y[step, j] - robot.y
        inverse = ONE / np.sqrt(dx * dx + dy * dy + SMALL)
        gap = max(_gap(hull, robot, dx, dy) - people.radius[step, j], ZERO)
        in_view = F(0.75) + F(0.25) * (robot.cos * dx + robot.sin * dy) * inverse
        push = repulsion(gap, F(strength), F(reach)) * in_view * people.substance[step, j] * inverse
        force_x -= push * dx
        force_y -= push * dy
    return float(force_x), float(force_y)


@inline
def squeeze(
    people: Forecast, step: int, hull: Hull, robot: Stance, lead: float, is_hemmed_in: bool
) -> float:
    """From 0 to 1: is it about to brush past someone who stands, or past anyone by a wall?"""
    total, tight = ZERO, F(0.6) if is_hemmed_in else F(0.4)
    for j in range(people.counts[step]):
        offset = people.x[step, j] - robot.x, people.y[step, j] - robot.y
        velocity = people.vx[step, j], people.vy[step, j]
        relative = velocity[0] - robot.vx, velocity[1] - robot.vy
        gap = _nearest_gap(hull, robot, offset, relative, F(lead))[0] - people.radius[step, j]
        matters = ONE if is_hemmed_in else ONE - _ramp(F(4.0) * _walks(velocity))
        total += people.substance[step, j] * matters * _ramp(F(8.0) * (tight - gap))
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
    misplaced = _ramp(min(F(0.8) - across, F(2.0) * (across + F(1.8))))
    return oncoming * near * misplaced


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
    cost, crowding, misplaced, duration = ZERO, ZERO, ZERO, F(seconds)
    contact, blame, intrusion = manners.contact[step], manners.blame[step], manners.intrusion[step]
    for j in range(people.counts[step]):
        offset = people.x[step, j] - robot.x, people.y[step, j] - robot.y
        velocity = people.vx[step, j], people.vy[step, j]
        relative = velocity[0] - robot.vx, velocity[1] - robot.vy
        blur = people.blur[step, j]

        gap = _nearest_gap(hull, robot, offset, relative, duration)[0] - people.radius[step, j]
        risk = decay(-max(gap, ZERO) / blur) - F(4.0) * min(gap, ZERO)
        approaching = _ramp(F(4.0) * (offset[0] * robot.vx + offset[1] * robot.vy))

        later = offset[0] + duration * relative[0], offset[1] + duration * relative[1]
        off_line, when = _nearest_gap(hull, robot, later, velocity, manners.lane_time)
        spread = manners.lane_spread * (blur + people.drift[step, j] * when)
        in_lane = _walks(velocity) * decay(min(manners.lane - off_line, ZERO) / spread)

        substance = people.substance[step, j]
        cost += substance * ((contact + blame * approaching) * risk + intrusion * in_lane)
        crowding += substance * _ramp(F(2.2) * (manners.comfort - gap)) ** 2
        misplaced += substance * _wrong_side(offset, velocity, way, manners.side)
    # In a crowd these two cannot be helped, so they do not add up without end.
    cost += manners.crowding[step] * min(crowding, ONE)
    cost += manners.wrong_side[step] * min(misplaced, ONE)
    return float(cost)
