"""The robot among predicted people: the force that they exert, and what passing them costs."""

from typing import NamedTuple

import numpy as np

from social_force_nav.core.footprint import Footprint
from social_force_nav.core.forces import HALF, ONE, ZERO, repulsion
from social_force_nav.core.jit import inline
from social_force_nav.planning.controller.forecast import Forecast
from social_force_nav.planning.controller.weights import Weights

F = np.float32
SMALL = F(1e-6)
ANTICIPATION = F(3.5)  # s within which the nearest approach repels
HEAD_START = F(0.35)  # s that people are taken to be ahead, so that the robot passes behind them
RISK_SIGMAS = F(4.0)  # the gap at which the risk of contact ends
DILUTION = F(5.0)  # 1/m; the wider a position is spread, the less likely is each place in it
DEPTH_RISK = F(4.0)  # 1/m of overlap
HEADWAY_GAP = F(0.2)  # m
EXPOSED_WITHIN = F(1.2)  # m
LANE_EDGE = F(0.35)  # m beside a walker's body, at which their lane ends
PROPER_SIDE = F(1.2)  # m from the line of someone who comes the other way
IN_THE_WAY = F(1.3)  # m beside the route; whoever is farther off may be passed on either side
SIDE_SIGHT = F(8.0)  # m ahead of them, from which that begins to count
BRISK = 0.4  # m/s; from this speed, a contact ahead of the robot is wholly its doing
AT_REST_SHARE = 0.05  # of the discomfort at 1 m/s
BEHIND_SHARE = F(0.05)  # of the personal space of someone whom the robot is leaving behind


class Stance(NamedTuple):
    """The robot at the start of a step, and its mean velocity during it."""

    x: np.float32
    y: np.float32
    cos: np.float32
    sin: np.float32
    vx: np.float32
    vy: np.float32


class Etiquette(NamedTuple):
    """How the robot is to behave among people."""

    people_yield: float
    courtesy: float
    comfort: float  # m
    side: float  # 1 keeps right, -1 keeps left
    way_x: float  # the direction of the route, over the next few metres
    way_y: float
    delay: float  # s before the robot brakes, as the safety check has it
    deceleration: float


class EncounterCosts(NamedTuple):
    """What people cost, for each second."""

    risk: float  # of contact
    in_the_way: float
    discomfort: float
    wrong_side: float


@inline
def _ramp(value: np.float32) -> np.float32:
    return min(max(value, ZERO), ONE)


@inline
def _gap(body: Footprint, robot: Stance, dx: np.float32, dy: np.float32) -> np.float32:
    """From the rounded rectangle round the footprint to a point at (dx, dy) from the robot."""
    ahead, left, rounding = (
        robot.cos * dx + robot.sin * dy,
        robot.cos * dy - robot.sin * dx,
        body.rounding,
    )
    along = max(max(ahead - F(body.front - rounding), F(body.back + rounding) - ahead), ZERO)
    across = max(max(left - F(body.left - rounding), F(body.right + rounding) - left), ZERO)
    return np.sqrt(along * along + across * across) - F(rounding)


@inline
def _nearest_gap(
    body: Footprint,
    robot: Stance,
    offset: tuple[np.float32, np.float32],
    velocity: tuple[np.float32, np.float32],
    duration: np.float32,
) -> tuple[np.float32, np.float32]:
    """The gap to a moving point at its nearest approach within `duration`, and when that is."""
    (dx, dy), (vx, vy) = offset, velocity
    when = min(max(-(dx * vx + dy * vy) / (vx * vx + vy * vy + SMALL), ZERO), duration)
    return _gap(body, robot, dx + when * vx, dy + when * vy), when


@inline
def social_force(
    people: Forecast, step: int, body: Footprint, robot: Stance, strength: float, reach: float
) -> tuple[float, float]:
    """The sum of everybody's repulsion, from where they will pass a robot at this velocity."""
    force_x = force_y = ZERO
    for j in range(people.counts[step]):
        vx, vy = people.vx[step, j], people.vy[step, j]
        dx = people.x[step, j] + HEAD_START * vx - robot.x
        dy = people.y[step, j] + HEAD_START * vy - robot.y
        vx, vy = vx - robot.vx, vy - robot.vy
        gap, when = _nearest_gap(body, robot, (dx, dy), (vx, vy), ANTICIPATION)
        dx, dy = dx + when * vx, dy + when * vy
        push = repulsion(max(gap - people.radius[step, j], ZERO), F(strength), F(reach))
        # Routes go round those who stand, and full repulsion would shut a gap beside them.
        push *= people.solid[step, j] * (F(0.25) + F(0.75) * people.walks[step, j])
        push /= (ONE + when) * np.sqrt(dx * dx + dy * dy + F(0.01))
        force_x -= push * dx
        force_y -= push * dy
    return float(force_x), float(force_y)


@inline
def _risk(gap: np.float32, per_sigma: np.float32) -> np.float32:
    """1 at a touch, more in an overlap, and falling off about as exp(-gap / sigma)."""
    nearness = _ramp(ONE - gap * per_sigma / RISK_SIGMAS)
    return nearness * nearness * nearness - DEPTH_RISK * min(gap, ZERO)


@inline
def _wrong_side(people: Forecast, step: int, j: int, robot: Stance, rule: Etiquette) -> np.float32:
    """From 0 to 1: how far the robot is from the proper side of someone who comes towards it."""
    x, y, way_x, way_y = people.x[step, j], people.y[step, j], F(rule.way_x), F(rule.way_y)
    dx, dy, back_x, back_y = (
        x - robot.x,
        y - robot.y,
        -people.along_x[step, j],
        -people.along_y[step, j],
    )
    ahead, across = dx * back_x + dy * back_y, F(rule.side) * (back_x * dy - back_y * dx)
    oncoming = _ramp(F(8.0) * (back_x * way_x + back_y * way_y - F(0.8)))
    near = _ramp(ahead) * _ramp(HALF * (SIDE_SIGHT - ahead))
    in_the_way = _ramp(F(2.0) * (IN_THE_WAY + F(rule.side) * (way_x * y - way_y * x)))
    return oncoming * near * in_the_way * _ramp(F(0.6) * (PROPER_SIDE - across))


@inline
def _saturated(total: np.float32) -> float:
    return float(total / (ONE + HALF * total))


@inline
def attention(rule: Etiquette, weights: Weights) -> float:
    """How much comfort and smoothness count. They are for people who notice the robot."""
    return weights.unnoticed + (1.0 - weights.unnoticed) * rule.people_yield


@inline
def encounter_costs(
    people: Forecast,
    step: int,
    span: tuple[float, float],
    body: Footprint,
    robot: Stance,
    rule: Etiquette,
    weights: Weights,
) -> EncounterCosts:
    """During a span of time."""
    duration, yields = F(span[1] - span[0]), F(rule.people_yield)
    give, lane_time = F(min(weights.give_rate * span[0], weights.give_most)), F(weights.lane_time)
    speed = np.sqrt(robot.vx * robot.vx + robot.vy * robot.vy) + SMALL
    briskness, per_comfort = _ramp(speed / F(BRISK)), ONE / F(rule.comfort + 0.01)
    contact, blamed = (ONE - yields) * F(weights.contact), yields * F(weights.blame)
    stopping = F(rule.delay) + speed * F(0.5 / rule.deceleration)
    risk = exposure = discomfort = intrusion = misplaced = ZERO
    for j in range(people.counts[step]):
        dx, dy = people.x[step, j] - robot.x, people.y[step, j] - robot.y
        vx, vy, walks = people.vx[step, j], people.vy[step, j], people.walks[step, j]
        radius, sigma, solid = people.radius[step, j], people.sigma[step, j], people.solid[step, j]
        relative, nearness = (
            (vx - robot.vx, vy - robot.vy),
            ONE / np.sqrt(dx * dx + dy * dy + SMALL),
        )
        gap = _nearest_gap(body, robot, (dx, dy), relative, duration)[0] - radius
        # Whoever yields leaves alone a robot that stands, or that drives away from them.
        is_ahead = _ramp(F(0.7) + F(1.5) * (dx * robot.vx + dy * robot.vy) * nearness / speed)
        blame = briskness * is_ahead
        ignored, yielded = _risk(gap, ONE / sigma), _risk(gap + give * walks, ONE / sigma)
        risk += solid * (contact * ignored + blamed * blame * yielded) / (ONE + DILUTION * sigma)
        # The safety check will brake for whoever could stop within the robot's braking distance.
        if_stopped = (
            _nearest_gap(body, robot, (dx, dy), (-robot.vx, -robot.vy), stopping)[0] - radius
        )
        # Routes go round those who stand, and waiting does not make passing them any cheaper.
        heed = F(weights.standing_share) + F(1.0 - weights.standing_share) * walks
        risk += solid * heed * blame * F(weights.headway) * _ramp(ONE - if_stopped / HEADWAY_GAP)
        facing = max(robot.cos * dx + robot.sin * dy, ZERO) * nearness
        exposure += solid * walks * _ramp(ONE - gap / EXPOSED_WITHIN) ** 2 * (F(0.1) + facing**2)

        space, later = (
            people.space[step, j],
            (dx + duration * relative[0], dy + duration * relative[1]),
        )
        closeness = _ramp(ONE - gap * per_comfort) ** 3
        discomfort += space * heed * max(is_ahead, BEHIND_SHARE) * closeness
        off_lane = _nearest_gap(body, robot, later, (vx, vy), lane_time)[0] - radius
        intrusion += (
            space
            * (ONE - yields + yields * blame * F(weights.cutting_in))
            * walks
            * _ramp(ONE - off_lane / LANE_EDGE) ** 2
        )
        misplaced += solid * walks * _wrong_side(people, step, j, robot, rule)
    # Personal space saturates, or a crowd would freeze the robot.
    comfort = weights.discomfort * (AT_REST_SHARE + float(speed * speed)) * _saturated(discomfort)
    return EncounterCosts(
        float(risk),
        weights.exposure * (1.0 - rule.people_yield) * float(exposure)
        + rule.courtesy * weights.intrusion * _saturated(intrusion),
        rule.courtesy * attention(rule, weights) * comfort,
        rule.courtesy * rule.people_yield * weights.wrong_side * _saturated(misplaced),
    )
