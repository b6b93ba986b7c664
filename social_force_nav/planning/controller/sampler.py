"""Find the cheapest manoeuvre: try fresh ones at random, then vary the best."""

import math
from typing import NamedTuple

from social_force_nav.core.geometry import clamp, wrap
from social_force_nav.core.jit import Floats, Floats2D, Floats3D, inline, kernel
from social_force_nav.core.unicycle import Limits
from social_force_nav.planning.controller.control_law import Phase, RolloutState, edge_speed_limit
from social_force_nav.planning.controller.costs import attention
from social_force_nav.planning.controller.rollout import (
    CRUISE,
    OVER,
    Manoeuvre,
    Situation,
    Trace,
    first_state,
    roll_out,
)
from social_force_nav.planning.safety.stop_check import (
    OBSTACLE,
    PERSON,
    StopCheck,
    verdict_on,
)

DRAWS_PER_MANOEUVRE = 10
FASTEST = 2.2  # times the top speed: asking for more keeps the speed up through turns
MOST_GAIN = 4.0
CREEP_SPEED = 0.15  # of the top speed
CREEP_STOP = 0.8  # s in which a robot that creeps can stop
SLIGHT_REFUSAL = 0.2  # s
# A rollout errs by a few tenths of a second, so a manoeuvre must gain more than that.
NEW_PACE = 0.15  # s, for any manoeuvre
DEPARTURE = 0.25  # s more, for one that leaves the route
VARIED_SHARE = 0.45  # of a batch, that varies the best manoeuvre so far
KEPT_BONUS = 0.8  # of the bonus for keeping to a manoeuvre, that goes to one very like it
STAND = Phase(0.0, math.nan, 0.0, math.inf)
# Tried in every cycle, after the last choice: to follow the route, and to stand.
STANDARD = (
    Manoeuvre(OVER, OVER, 1.0),
    Manoeuvre(OVER, OVER, 2.0),
    Manoeuvre(STAND, OVER, 1.0),
    Manoeuvre(STAND, OVER, MOST_GAIN),
)


class Choice(NamedTuple):
    manoeuvre: Manoeuvre
    steps: int  # that the trace holds
    edge_speed: float  # the limit that blind corners set now


@inline
def _fresh_phase(draws: Floats, start: float, yaw: float, limits: Limits) -> Phase:
    """Mostly at full speed and roughly along the route; sometimes anything."""
    kind, turn, pace = draws[0], 2.0 * draws[1] - 1.0, draws[2]
    offset = turn * (0.25 + 0.9 * abs(turn) + 2.0 * turn**8) * (kind > 0.2)
    bearing = yaw if kind > 0.75 else math.nan
    speed = limits.speed * (FASTEST if pace > 0.88 else clamp(2.2 * pace - 0.3, 0.0, 1.2))
    until = start + 0.3 + 5.0 * draws[3] ** 2
    if pace < 0.1 and limits.reverse_speed > 0.0:
        backwards = math.pi * (kind > 0.75)
        return Phase(0.3 * offset + backwards, bearing, -limits.reverse_speed, 2.0 * until)
    return Phase(offset, bearing, speed, until)


@inline
def _varied_phase(phase: Phase, draws: Floats, turn: float, pace: float, limits: Limits) -> Phase:
    """`turn` and `pace` are from 0 to 1: how much the direction changes, and how much the rest."""
    if phase.until <= 0.0:
        phase = Phase(0.0, math.nan, limits.speed, 2.0)
    speed = phase.speed + pace * limits.speed * (draws[2] - 0.5)
    is_reverse = phase.speed < 0.0
    least, most = (-limits.reverse_speed, 0.0) if is_reverse else (0.0, FASTEST * limits.speed)
    return Phase(
        wrap(phase.offset + turn * 1.2 * (draws[1] - 0.5)),
        phase.bearing,
        clamp(speed, least, most),
        min(phase.until, 10.0) + (pace + turn) * 2.0 * (draws[3] - 0.5),
    )


@inline
def _mirrored(phase: Phase) -> Phase:
    return Phase(-phase.offset, phase.bearing, phase.speed, phase.until)


@inline
def _candidate(
    now: Situation, best: Manoeuvre, draws: Floats2D, index: int
) -> tuple[Manoeuvre, float]:
    """A manoeuvre, and from 0 to 1 how like the best so far it is."""
    one, other, size, brisk = draws[index, :4], draws[index, 4:8], draws[index, 8], draws[index, 9]
    yaw, limits = now.scene.origin.yaw, now.scene.limits
    if index < (1.0 - VARIED_SHARE) * len(draws):
        first = _fresh_phase(one, 0.0, yaw, limits)
        second = _fresh_phase(other, first.until, yaw, limits)
        if index % 8 == 1:
            second = STAND
        elif index % 8 == 3:  # change lanes
            bearing = math.atan2(now.etiquette.way_y, now.etiquette.way_x)
            second = Phase(0.0, bearing, CRUISE * limits.speed, second.until + 3.0)
        gain = MOST_GAIN ** clamp(2.0 * brisk - attention(now.etiquette, now.weights), 0.0, 1.0)
        return Manoeuvre(first, second if index % 2 else OVER, gain), 0.0
    # One aspect at a time, or a swerve that gains nothing would come along with a better pace.
    turn, pace = size * size * (index % 2), size * size * (1 - index % 2)
    first, second = _varied_phase(best.first, one, turn, pace, limits), best.second
    gain = clamp(best.gain * MOST_GAIN ** (pace * (2.0 * brisk - 1.0)), 1.0, MOST_GAIN)
    if index % 12 == 7:  # the other side of whatever it passes
        first, second = _mirrored(first), _mirrored(second)
        return Manoeuvre(first, second, gain), 0.0
    if index % 6 == 0:
        return Manoeuvre(best.first, _fresh_phase(other, best.first.until, yaw, limits), gain), 0.0
    if second.until > 0.0:
        second = _varied_phase(second, other, turn, pace, limits)
    return Manoeuvre(first, second, gain), 1.0 - size * size


@inline
def _held(phase: Phase, now: Situation) -> Phase:
    """A robot that creeps holds its course."""
    if now.most_offset >= math.pi:
        return phase
    if abs(phase.speed) < CREEP_SPEED * now.scene.limits.speed and phase.until > 0.0:
        return STAND  # or it would put off going for ever, since a crowd always seems to thin out
    offset = clamp(phase.offset, -now.most_offset, now.most_offset)
    speed = min(phase.speed, CREEP_STOP * now.scene.limits.deceleration)
    return Phase(offset, math.nan, speed, phase.until)


@inline
def _departs(phase: Phase) -> bool:
    return phase.until > 0.0 and (phase.offset != 0.0 or not math.isnan(phase.bearing))


@inline
def _refusal_cost(now: Situation, verdict: int) -> float:
    if verdict == OBSTACLE and abs(now.motion.twist.linear) < CREEP_SPEED:
        return SLIGHT_REFUSAL  # a tamer command may pass, and waiting will not help
    # People may yet make way, but nothing else will.
    return (
        0.0 if verdict < PERSON else now.weights.refusal if verdict == PERSON else now.weights.crash
    )


@inline
def _search(
    now: Situation,
    start: RolloutState,
    last: Manoeuvre,
    draws: Floats3D,
    check: StopCheck,
    trace: Trace,
) -> Manoeuvre:
    best, least, best_bonus = last, math.inf, 0.0
    for batch in range(len(draws)):
        if least < now.weights.good_enough * batch:
            break
        for index in range(0 if batch else -1 - len(STANDARD), draws.shape[1]):
            if index < -len(STANDARD):
                manoeuvre, bonus = last, now.weights.commitment
            elif index < 0:
                manoeuvre = STANDARD[index + len(STANDARD)]
                bonus = KEPT_BONUS * now.weights.commitment * (manoeuvre.first.until == 0.0)
            else:
                manoeuvre, likeness = _candidate(now, best, draws[batch], index)
                bonus = KEPT_BONUS * likeness * best_bonus
            manoeuvre = Manoeuvre(
                _held(manoeuvre.first, now), _held(manoeuvre.second, now), manoeuvre.gain
            )
            cost, steps = roll_out(now, start, manoeuvre, least + bonus, trace)
            cost += NEW_PACE * (manoeuvre.first.until > 0.0)
            cost += DEPARTURE * (_departs(manoeuvre.first) or _departs(manoeuvre.second))
            # So the robot does not steer for a gap that the safety check will then refuse.
            if cost - bonus < least:
                cost += _refusal_cost(now, verdict_on(check, trace.plan[:steps]))
            if cost - bonus < least:
                best, least, best_bonus = manoeuvre, cost - bonus, bonus
    return best


@kernel
def best_manoeuvre(
    now: Situation, last: Manoeuvre, draws: Floats3D, check: StopCheck, trace: Trace
) -> Choice:
    """`draws` holds batches of rows, each for one candidate. With none, `last` is followed.

    The dearer the best manoeuvre so far is, the more batches are tried.
    """
    start = first_state(now)
    best = _search(now, start, last, draws, check, trace) if draws.size else last
    trace.forces[:] = 0.0
    steps = roll_out(now, start, best, math.inf, trace)[1]
    return Choice(best, steps, edge_speed_limit(now.scene, start, best.gain))
