"""What the robot trades against time. Tuned on all the benchmark suites at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.geometry import clamp
from social_force_nav.core.planner.costs import Manners
from social_force_nav.core.planner.rollout import Prices
from social_force_nav.core.unicycle import Limits
from social_force_nav.planning.settings import PlannerSettings

# In seconds of delay for each second, with the time (s) over which each fades.
# Contact costs in full while it is too near to be avoided later, and little beyond.
CONTACT = 280.0
FAR_CONTACT, FAR_FADE = 2.0, 7.5
BLAME, BLAME_FADE = 12.0, 0.6
INTRUSION, INTRUSION_FADE = 38.0, 0.56
FAR_INTRUSION = 5.3
EXPOSURE, EXPOSURE_FADE = 13.0, 2.3
COUNTERFLOW = 2.0
DETOUR = 0.6
TURNING, RESOLUTE_TURNING = 0.07, 1.0
DISCOMFORT = 2.4
WRONG_SIDE, WRONG_SIDE_BY_WALLS = 0.6, 7.0
MOST_CROWDING = 1.75  # exposure costs more the less room there is to escape into, up to this
# Between walls people turn because the way does, and the only room to avoid them is far behind.
FICKLENESS_BY_WALLS = 0.35
THRONG = 2.0  # crowding, from which resolve is whole
ROOMY_BELOW = 0.45  # crowding, above which comfort cannot be helped


class Mood(NamedTuple):
    """What the prices depend on from one cycle to the next."""

    crowding: float  # 1 in a crowd
    fickleness: float  # 1 where people change their minds as often as is usual
    respect: float  # from 1 down to 0, as the robot is held up
    wariness: float  # from 1 down to 0, as it comes to count on people to walk round it
    by_walls: bool

    @property
    def resolve(self) -> float:
        """Up to 1 in a throng that makes way, which it can only do for a steady robot."""
        return (1 - self.wariness) * min(self.crowding / THRONG, 1.0) ** 3


def driving_prices(mood: Mood) -> Prices:
    turning = TURNING + mood.resolve * RESOLUTE_TURNING
    return Prices(
        crash=600.0, wall_closeness=1.0, turning=turning, effort=0.08, detour=DETOUR, lost=10.0
    )


def _time_to_evade(limits: Limits) -> float:
    """Roughly, to change speed and turn a right angle (s)."""
    return clamp(0.5 * limits.speed / limits.acceleration + 1.6 / limits.turn_rate, 1.0, 2.0)


class Tariff:
    """The prices of meeting people, at each of these times ahead."""

    def __init__(self, step_times: NDArray[np.float64], limits: Limits) -> None:
        times = step_times.astype(np.float32)

        def fading(price: float, span: float) -> NDArray[np.float32]:
            return price * np.exp(times / -span, dtype=np.float32)

        unavoidable = CONTACT / (1 + (times / _time_to_evade(limits)) ** 4)
        self._contact = unavoidable + fading(FAR_CONTACT, FAR_FADE)
        self._blame = fading(BLAME, BLAME_FADE)
        self._intrusion = fading(INTRUSION, INTRUSION_FADE) + fading(FAR_INTRUSION, FAR_FADE)
        self._exposure = fading(EXPOSURE, EXPOSURE_FADE)
        # Nothing at the horizon, or it would pay to dawdle and keep a meeting there.
        self._imminence = np.minimum(2 - 2 * times / times[-1], 1)

    def manners(self, mood: Mood, side: int, settings: PlannerSettings) -> Manners:
        crowding, fickleness, respect, wariness, by_walls = mood
        if by_walls:
            fickleness = min(fickleness, FICKLENESS_BY_WALLS)
        tact = settings.courtesy * min(respect, wariness)
        roominess = 1 / (1 + (crowding / ROOMY_BELOW) ** 4)
        wrong_side = WRONG_SIDE_BY_WALLS if by_walls else WRONG_SIDE * roominess
        return Manners(
            contact=wariness * self._contact,
            blame=self._blame,
            intrusion=settings.courtesy * wariness * fickleness * self._intrusion,
            exposure=wariness * fickleness * min(crowding, MOST_CROWDING) * self._exposure,
            counterflow=(1 - wariness) * COUNTERFLOW * self._imminence,
            discomfort=tact * roominess * DISCOMFORT * self._imminence,
            comfort=np.float32(settings.comfort_distance),
            wrong_side=tact * wrong_side * self._imminence,
            side=np.float32(side),
        )
