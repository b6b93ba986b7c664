"""Choose the command: follow the control law, under the best of many intentions if asked to."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.encounters import LANES, Forecast, fill_forecast
from social_force_nav.core.law import Scene
from social_force_nav.core.rollouts import Intention, Situation, Trace
from social_force_nav.core.search import DRAWS_PER_INTENTION, OVER, best_intention
from social_force_nav.core.steering import Obstacles, Repulsion
from social_force_nav.core.unicycle import Limits, Twist
from social_force_nav.datatypes.command import Plan
from social_force_nav.planning.company import MOST_BONDS, MOST_PEOPLE, Company
from social_force_nav.planning.motion import Odometry
from social_force_nav.planning.outline import Outline
from social_force_nav.planning.prices import driving_prices, manners
from social_force_nav.planning.router import Route
from social_force_nav.planning.settings import PlannerSettings
from social_force_nav.world.world import World

# With no alternatives to choose from, the forces alone must do the avoiding.
REACTIVE_GAIN = 3.0
SEARCH_PERIOD = 0.1  # s; quicker cycles share the intentions, as each builds on the one before
NOTICED_WITHIN = 5.0  # m from where the robot can be
# Rollouts keep this much (m) more from walls than the safety check, so that it seldom objects.
WALL_ALLOWANCE = 0.015
TAIL_ROOM = 0.1  # times the overhang; hard by a wall, a long body could not turn away again
CORRIDOR_WITHIN = 2.2  # m from a wall, where keeping to one side matters most
BEARING_POINT = 30  # of the route, about 4.5 m along it


class Circumstances(NamedTuple):
    start: Odometry  # when the command takes effect
    lead: float  # s from now until then
    limits: Limits
    caution: float  # m/s
    world: World
    route: Route
    obstacles: Obstacles
    respect: float  # from 1 down to 0, as the robot is held up


class Pilot:
    def __init__(
        self, outline: Outline, period: float, is_predictive: bool, random: np.random.Generator
    ) -> None:
        self._outline = outline
        self._period = period
        self._is_predictive = is_predictive
        self._random = random
        self._times = np.zeros(1)
        self.reset()

    def reset(self) -> None:
        self._intention, self._chosen_at = Intention(OVER, OVER), 0.0

    def choose(
        self, now: Circumstances, company: Company, settings: PlannerSettings
    ) -> tuple[Twist, Plan]:
        self._lay_out(settings.horizon)
        origin, times = now.start.pose[:2], self._times
        cast = company.cast(times + now.lead, now.world, origin, now.respect * self._is_predictive)
        fill_forecast(cast, times, now.limits.speed, NOTICED_WITHIN, self._forecast)

        elapsed, self._chosen_at = now.start.stamp - self._chosen_at, now.start.stamp
        previous = Intention(*(leg._replace(until=leg.until - elapsed) for leg in self._intention))
        has_choices = self._is_predictive and (len(company.people) or not now.route.guide.direct)
        share = min(self._period / SEARCH_PERIOD, 1.0) if has_choices else 0.0
        candidates = math.ceil(share * settings.intentions)
        draws = self._random.random((candidates, DRAWS_PER_INTENTION))
        trace = Trace(np.empty((len(times), 2)), np.empty((3, 2)))
        situation = self._situation(now, settings, company.is_crowd)
        self._intention, command = best_intention(situation, previous, draws, trace)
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

    def _situation(
        self, now: Circumstances, settings: PlannerSettings, in_a_crowd: bool
    ) -> Situation:
        gain = 1.0 if self._is_predictive else REACTIVE_GAIN
        scene = Scene(
            origin=now.start.pose,
            limits=now.limits,
            hull=self._outline.hull,
            guide=now.route.guide,
            obstacles=now.obstacles,
            people=self._forecast,
            social=Repulsion(gain * settings.social_strength, settings.social_range),
            walls=Repulsion(gain * settings.wall_strength, settings.wall_range),
        )
        by_walls = bool(now.world.clearance(now.start.pose[:2])[0] < CORRIDOR_WITHIN)
        route = now.route.points
        dx, dy = route[min(BEARING_POINT, len(route) - 1)] - route[0]
        return Situation(
            scene=scene,
            twist=now.start.twist,
            caution=now.caution,
            bearing=math.atan2(dy, dx),
            wall_margin=settings.safety_margin
            + WALL_ALLOWANCE
            + TAIL_ROOM * self._outline.overhang,
            period=self._period,
            times=self._times,
            manners=manners(
                tuple(self._times.tolist()), settings, now.respect, by_walls, in_a_crowd
            ),
            prices=driving_prices(),
        )


def _step_times(horizon: float, period: float) -> NDArray[np.float64]:
    """Short steps first, where they decide the command, and longer ones where all is uncertain."""
    times = [0.0]
    while times[-1] + 0.3 < horizon:
        times.append(times[-1] + max(period, min(0.15 + 0.17 * times[-1], 0.45)))
    return np.array([*(time for time in times if time < horizon - 0.05), horizon])
