"""What the robot trades against time. Tuned on all the benchmark suites at once."""

from functools import lru_cache

import numpy as np

from social_force_nav.core.encounters import Manners
from social_force_nav.core.rollouts import Prices
from social_force_nav.planning.progress import TRUSTING_BELOW
from social_force_nav.planning.settings import PlannerSettings

# In seconds of delay for each second. A conflict far ahead costs little: it can still be avoided.
CONTACT, CONTACT_FADE = 180.0, 0.58
FAR_CONTACT, FAR_CONTACT_FADE = 5.2, 2.5
BLAME, BLAME_FADE = 40.0, 0.6
INTRUSION, INTRUSION_FADE, FAR_INTRUSION = 9.0, 0.9, 1.4
CROWDING, CROWDING_IN_A_CROWD = 1.0, 0.3
WRONG_SIDE, WRONG_SIDE_BY_WALLS = 0.4, 2.5
TURNING, EFFORT, DETOUR = 0.035, 0.08, 0.18
# The strip of floor that a walker is about to use: half its width (m), its length (s), its blur.
LANE, LANE_TIME, LANE_SPREAD = 0.29, 1.2, 1.0


def driving_prices() -> Prices:
    return Prices(
        crash=600.0, wall_closeness=1.0, turning=TURNING, effort=EFFORT, detour=DETOUR, lost=10.0
    )


@lru_cache(maxsize=4)
def manners(
    step_times: tuple[float, ...],
    settings: PlannerSettings,
    respect: float,
    by_walls: bool,
    in_a_crowd: bool,
) -> Manners:
    """`respect` falls from 1 to 0 while the robot is held up.

    Only after a long wait does it count on people to walk round it.
    """
    times = np.array(step_times)
    courtesy = settings.courtesy * respect
    wariness = min(0.3 + 0.7 * respect / TRUSTING_BELOW, 1.0)
    contact = CONTACT * wariness * np.exp(-times / (CONTACT_FADE * wariness))
    contact += respect * FAR_CONTACT * np.exp(-times / FAR_CONTACT_FADE)
    intrusion = courtesy * (INTRUSION * np.exp(-times / INTRUSION_FADE) + FAR_INTRUSION)
    # Nothing at the horizon, or it would pay to dawdle and keep a meeting there.
    tact = (courtesy * np.minimum(2.0 - 2.0 * times / times[-1], 1.0)).astype(np.float32)
    return Manners(
        contact=contact.astype(np.float32),
        blame=(BLAME * np.exp(-times / (BLAME_FADE * wariness))).astype(np.float32),
        intrusion=intrusion.astype(np.float32),
        lane=np.float32(LANE),
        lane_time=np.float32(LANE_TIME),
        lane_spread=np.float32(LANE_SPREAD),
        crowding=(CROWDING_IN_A_CROWD if in_a_crowd else CROWDING) * tact,
        comfort=np.float32(settings.comfort_distance),
        wrong_side=(WRONG_SIDE_BY_WALLS if by_walls else WRONG_SIDE) * tact,
        side=np.float32(1 if settings.passing_side == "right" else -1),
    )
