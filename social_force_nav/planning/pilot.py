"""Choose the command: follow the control law, under the best of many intentions if asked to."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.encounters import LANES, Forecast, Manners, fill_forecast
from social_force_nav.core.rollouts import Intention, Leg, Prices, Situation, Trace
from social_force_nav.core.search import DRAWS_PER_INTENTION, best_intention
from social_force_nav.core.steering import Obstacles, Repulsion
from social_force_nav.core.unicycle import Limits, Twist
from social_force_nav.datatypes.command import Plan
from social_force_nav.planning.company import MOST_BONDS, MOST_PEOPLE, Company
from social_force_nav.planning.motion import Odometry
from social_force_nav.planning.outline import Outline
from social_force_nav.planning.router import Route
from social_force_nav.planning.settings import PlannerSettings
from social_force_nav.world.world import World

ON_ROUTE = Intention(Leg(math.nan, 0.0, 0.0), Leg(math.nan, 0.0, 0.0))
# With no alternatives to choose from, the forces alone must do the avoiding.
REACTIVE_GAIN = 4.0
NOTICED_WITHIN = 6.0  # m from where the robot can be
CONTACT, CONTACT_TIME, FAR, FAR_TIME = 100.0, 0.6, 5.0, 4.0
INTRUSION, INTRUSION_TIME, INTRUSION_GAP, INTRUSION_WIDTH, NUISANCE_TIME = 8.0, 1.3, 0.55, 0.3, 1.5
CROWDING, HASTE, WRONG_SIDE = 0.3, 0.5, 0.8
CRASH, WALL_CLOSENESS, TURNING, LOST = 600.0, 1.0, 0.04, 10.0


class Circumstances(NamedTuple):
    start: Odometry  # when the command takes effect
    limits: Limits
    caution: float  # m/s
    route: Route
    obstacles: Obstacles
    respect: float  # from 1 down to 0, as the robot is kept waiting


class Pilot:
    def __init__(self, outline: Outline, period: float, is_predictive: bool, seed: int) -> None:
        self._outline = outline
        self._period = period
        self._is_predictive = is_predictive
        self._random = np.random.default_rng(seed)
        self._times = np.zeros(1)
        self.reset()

    def reset(self) -> None:
        self._intention, self._chosen_at = ON_ROUTE, 0.0

    def choose(
        self,
        now: Circumstances,
        company: Company,
        world: World,
        settings: PlannerSettings,
        lead: float,
    ) -> tuple[Twist, Plan]:
        """`lead` is the time from the people's positions to the command's effect."""
        self._lay_out(settings.horizon)
        origin = now.start.pose[:2]
        cast = company.cast(self._times + lead, world, origin, now.respect * self._is_predictive)
        fill_forecast(cast, self._times, now.limits.speed, NOTICED_WITHIN, self._forecast)
        draws = self._random.random(
            (settings.intentions * self._is_predictive, DRAWS_PER_INTENTION)
        )
        trace = Trace(np.empty((len(self._times), 2)), np.empty((3, 2)))
        elapsed = now.start.stamp - self._chosen_at
        previous = Intention(*(leg._replace(until=leg.until - elapsed) for leg in self._intention))
        self._intention, command, _ = best_intention(
            self._situation(now, settings), previous, draws, trace
        )
        self._chosen_at = now.start.stamp
        return command, Plan(
            route=now.route.points,
            trajectory=trace.points[~np.isnan(trace.points[:, 0])],
            predictions=cast.paths[:, : len(company.people)] + origin,
            forces=trace.forces,
        )

    def _lay_out(self, horizon: float) -> None:
        if self._times[-1] != horizon:
            self._times = _step_times(horizon, self._period)
            shape = (len(self._times) - 1, MOST_PEOPLE + MOST_BONDS + LANES)
            columns = np.ones((len(Forecast._fields) - 1, *shape), np.float32)
            self._forecast = Forecast(np.zeros(shape[0], np.int32), *columns)

    def _situation(self, now: Circumstances, settings: PlannerSettings) -> Situation:
        gain = 1.0 if self._is_predictive else REACTIVE_GAIN
        courtesy = settings.courtesy * now.respect
        manners = Manners(
            intrusion=np.float32(INTRUSION * courtesy),
            intrusion_time=np.float32(INTRUSION_TIME),
            intrusion_gap=np.float32(INTRUSION_GAP),
            intrusion_sharpness=np.float32(1 / INTRUSION_WIDTH),
            crowding=np.float32(CROWDING * courtesy),
            haste=np.float32(HASTE * settings.courtesy / now.limits.speed**2),
            comfort=np.float32(settings.comfort_distance),
            wrong_side=np.float32(WRONG_SIDE * courtesy),
            side=np.float32(1 if settings.passing_side == "right" else -1),
        )
        return Situation(
            pose=now.start.pose,
            twist=now.start.twist,
            limits=now.limits,
            caution=now.caution,
            period=self._period,
            times=self._times,
            guide=now.route.guide,
            obstacles=now.obstacles,
            people=self._forecast,
            hull=self._outline.hull,
            social=Repulsion(gain * settings.social_strength, settings.social_range),
            walls=Repulsion(gain * settings.wall_strength, settings.wall_range),
            manners=manners,
            prices=Prices(
                CONTACT * np.exp(-self._times / CONTACT_TIME)
                + FAR * np.exp(-self._times / FAR_TIME),
                np.exp(-self._times / NUISANCE_TIME),
                CRASH,
                settings.safety_margin + 0.015,
                WALL_CLOSENESS,
                TURNING,
                LOST,
            ),
        )


def _step_times(horizon: float, period: float) -> NDArray[np.float64]:
    """Short steps first, where they decide the command, and longer ones where all is uncertain."""
    times = [0.0]
    while times[-1] + 0.3 < horizon:
        times.append(times[-1] + max(period, min(0.1 + 0.15 * times[-1], 0.4)))
    return np.array([*(time for time in times if time < horizon - 0.05), horizon])
