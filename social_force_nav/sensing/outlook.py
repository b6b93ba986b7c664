"""Whether the lasers can be believed about the way ahead, and which turn would show it."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from social_force_nav.sensing.monitor import AHEAD, Sight
from social_force_nav.sensing.sectors import FAILED, NARROW, PROVEN, UNPROVEN
from social_force_nav.sensing.shapes import SMALL

FOREMOST = 0.1  # m; the way ahead of a laser that is farther back is through the robot
SLACK = 0.05  # rad, so that a gap which is let pass is surely narrow
LEAST_FAILED = 10  # sectors
OVERSHOOT = 0.1  # rad


class Outlook(NamedTuple):
    trust: int = PROVEN  # as of a sector
    laser: str = ""  # that is not believed
    width: float = 0.0  # rad of it
    turns: tuple[float, ...] = ()  # rad, left and right, that sweep it over what others see


def outlook_of(sights: Mapping[str, Sight]) -> Outlook:
    foremost = max((sight.reading.mount.x for sight in sights.values()), default=0.0)
    front = {name: one for name, one in sights.items() if one.reading.mount.x > foremost - FOREMOST}
    if all(one.ahead.max() == PROVEN for one in front.values()):
        return Outlook()
    trust = np.min([one.ahead for one in front.values()], axis=0)
    # Beyond every laser's field of view, it is for the safety check to keep off unseen floor.
    is_doubted = (trust == UNPROVEN) | (trust == FAILED)
    runs = np.flatnonzero(np.diff(is_doubted, prepend=False, append=False)).reshape(-1, 2)
    if not len(runs):
        return Outlook()
    start, end = runs[np.diff(runs).argmax()]
    right, left = AHEAD[start], AHEAD[end - 1]
    if left - right < NARROW - SLACK:
        return Outlook()
    has_failed = np.count_nonzero(trust[start:end] == FAILED) > LEAST_FAILED
    laser = next(name for name, one in front.items() if one.ahead[start] == trust[start])
    turns = _turns_to_prove(front[laser], right, left)
    return Outlook(FAILED if has_failed else UNPROVEN, laser, float(left - right), turns)


def _turns_to_prove(sight: Sight, right: float, left: float) -> tuple[float, ...]:
    fan, middle = sight.reading.fan, 0.5 * (right + left)
    angles = fan.first + fan.increment * np.flatnonzero(fan.shapes <= SMALL)
    if not len(angles):
        return ()
    to_the_left = (angles - fan.ahead - middle) % math.tau
    beyond = 0.5 * (left - right) + OVERSHOOT
    return float(to_the_left.min() + beyond), float(to_the_left.max() - math.tau - beyond)
