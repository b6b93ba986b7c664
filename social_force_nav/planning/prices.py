"""What the robot trades against time. Tuned on all the benchmark suites at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.encounters import Manners
from social_force_nav.core.rollouts import Prices
from social_force_nav.planning.settings import PlannerSettings

DRIVING = Prices(
    crash=600.0, wall_closeness=1.0, turning=0.035, effort=0.08, detour=0.15, lost=10.0
)

# In seconds of delay for each second, with the time (s) over which each fades.
# Contact costs in full while it is too near to be avoided later, and little beyond.
CONTACT, UNAVOIDABLE = 230.0, 1.4
FAR_CONTACT, FAR_CONTACT_FADE = 5.0, 5.5
BLAME, BLAME_FADE = 10.0, 0.6
INTRUSION, INTRUSION_FADE = 16.0, 0.56
FAR_INTRUSION, FAR_INTRUSION_FADE = 4.7, 6.0
EXPOSURE, EXPOSURE_FADE = 7.0, 2.3
COUNTERFLOW = 1.0
CROWDING = 1.6
WRONG_SIDE, WRONG_SIDE_BY_WALLS = 0.4, 3.0
MOST_CROWDING = 1.75  # exposure costs more the less room there is to escape into, up to this
ROOMY_BELOW = 0.45  # crowding, above which comfort cannot be helped
IA = 0.7


class Mood(NamedTuple):
    """What the prices depend on from one cycle to the next."""

    crowding: float  # 1 in a crowd
    fickleness: float  # 1 where people change their minds as often as is usual
    respect: float  # from 1 down to 0, as the robot is held up
    wariness: float  # from 1 down to 0, as it comes to count on people to walk round it
    by_walls: bool


def manners(
    times: NDArray[np.float64], settings: PlannerSettings, mood: Mood, side: int
) -> Manners:
    times = times.astype(np.float32)

    def fading(price: float, span: float) -> NDArray[np.float32]:
        return price * np.exp(times / -span, dtype=np.float32)

    crowding, fickleness, respect, wariness, by_walls = mood
    contact = CONTACT / (1 + (times / UNAVOIDABLE) ** 4) + fading(FAR_CONTACT, FAR_CONTACT_FADE)
    intrusion = fading(INTRUSION, INTRUSION_FADE) + fading(FAR_INTRUSION, FAR_INTRUSION_FADE)
    exposure = wariness * fickleness * min(crowding, MOST_CROWDING) * EXPOSURE
    # Nothing at the horizon, or it would pay to dawdle and keep a meeting there.
    imminence = np.minimum(2 - 2 * times / times[-1], 1)
    tact = settings.courtesy * min(respect, wariness) * imminence
    roominess = 1 / (1 + (crowding / ROOMY_BELOW) ** 4)
    return Manners(
        contact=wariness * contact,
        blame=fading(BLAME, BLAME_FADE),
        intrusion=settings.courtesy * wariness * fickleness**IA * intrusion,
        exposure=fading(exposure, EXPOSURE_FADE),
        counterflow=COUNTERFLOW * (1 - wariness) * imminence,
        crowding=CROWDING * roominess * tact,
        comfort=np.float32(settings.comfort_distance),
        wrong_side=(WRONG_SIDE_BY_WALLS if by_walls else WRONG_SIDE * roominess) * tact,
        side=np.float32(side),
    )
