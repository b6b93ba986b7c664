"""Choose the command: follow the control law, under the best of many intentions if asked to."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.planner.control_law import Scene
from social_force_nav.core.planner.forecast import LANES, Forecast, fill_forecast
from social_force_nav.core.planner.rollout import Intention, Situation, Trace
from social_force_nav.core.planner.sampler import DRAWS_PER_INTENTION, OVER, best_intention
from social_force_nav.core.planner.steering import Obstacles, Repulsion
from social_force_nav.core.unicycle import Limits, Twist
from social_force_nav.datatypes.command import Plan
from social_force_nav.planning.company import MOST_BONDS, MOST_PEOPLE, Company
from social_force_nav.planning.footprint import Outline
from social_force_nav.planning.global_planner import Route
from social_force_nav.planning.odometry import Odometry
from social_force_nav.planning.prices import Mood, Tariff, driving_prices
from social_force_nav.planning.settings import PlannerSettings
from social_force_nav.planning.sides import LEFT, RIGHT, side_to_keep
from social_force_nav.world.world import World

REACTIVE_WALLS = 3.0  # times their strength; with no alternatives, forces must do the avoiding
SEARCH_PERIOD = 0.1  # s in which the intentions are tried; each cycle builds on the one before
LONGEST_SEARCH = 2.5  # times that many, in one slow cycle
# A plan is a dodge if someone would come within BRUSH (m) of a robot that stopped, in DODGE_TIME
# (s), and it leaves more room than that.
BRUSH, DODGE_TIME = 0.25, 1.8
# The least room (m) that a dodge leaves. On open ground it may overlap a path, which is not known
# so exactly. By walls the person may have only the same gap to swerve into.
LEAST_GAP, LEAST_GAP_BY_WALLS = -0.05, 0.05
DODGES_ABOVE = 0.7  # wariness; people who make way are better met standing
TRUSTING_SHARE, RESOLUTE_SHARE = 0.5, 0.3  # of the repulsion, that trust and resolve take away
# Rollouts keep this much (m) more from walls than the safety check, so that it seldom objects.
WALL_ALLOWANCE = 0.015
LONGEST_STEP = 0.8  # s, of a rollout
BEARING_POINT = 30  # of the route, about 4.5 m along it


class Circumstances(NamedTuple):
    start: Odometry  # when the command takes effect
    lead: float  # s from now until then
    limits: Limits
    caution: float  # m/s
    world: World
    route: Route
    obstacles: Obstacles
    mood: Mood


class Decision(NamedTuple):
    twist: Twist
    plan: Plan
    gap: float  # to anybody in the next moments, by the plan or by stopping, if they walk on
    is_dodge: bool  # it leaves more room than stopping would


class Pilot:
    def __init__(
        self, outline: Outline, period: float, is_predictive: bool, random: np.random.Generator
    ) -> None:
        self._outline = outline
        self._period = period
        self._is_predictive = is_predictive
        self._random = random
        self._laid_out_for: tuple[float, Limits] | None = None
        self.reset()

    def reset(self) -> None:
        self._intention, self._chosen_at = Intention(OVER, OVER), 0.0

    def choose(self, now: Circumstances, company: Company, settings: PlannerSettings) -> Decision:
        self._lay_out(settings.horizon, now.limits)
        origin, times = now.start.pose[:2], self._times
        # The law alone cannot weigh whether to part two people, so it is not told of their bond.
        respect = now.mood.respect * self._is_predictive
        cast = company.cast(times + now.lead, now.world, origin, respect)
        fill_forecast(cast, times + now.lead, now.limits.speed, self._forecast)

        elapsed, self._chosen_at = now.start.stamp - self._chosen_at, now.start.stamp
        previous = Intention(*(leg._replace(until=leg.until - elapsed) for leg in self._intention))
        has_choices = self._is_predictive and (len(company.people) or not now.route.guide.direct)
        share = min(self._period / SEARCH_PERIOD, LONGEST_SEARCH) if has_choices else 0.0
        candidates = math.ceil(share * settings.intentions)
        draws = self._random.random((candidates, DRAWS_PER_INTENTION))
        gaps = np.empty(np.searchsorted(times, DODGE_TIME))
        trace = Trace(np.empty((len(times), 2)), np.empty((3, 2)), gaps)
        choice = best_intention(self._situation(now, company, settings), previous, draws, trace)
        self._intention = choice.intention
        plan = Plan(
            route=now.route.points,
            trajectory=trace.points[~np.isnan(trace.points[:, 0])],
            predictions=cast.paths[:, : len(company.people)] + origin,
            forces=trace.forces,
        )
        # The law alone has not weighed stopping against driving on, so it never dodges.
        may_dodge = self._is_predictive and now.mood.wariness > DODGES_ABOVE
        least_gap = LEAST_GAP_BY_WALLS if now.mood.by_walls else LEAST_GAP
        is_better = choice.gap > max(choice.gap_if_halted, least_gap)
        is_dodge = may_dodge and is_better and choice.gap_if_halted < BRUSH
        return Decision(choice.command, plan, max(choice.gap, choice.gap_if_halted), is_dodge)

    def _lay_out(self, horizon: float, limits: Limits) -> None:
        if self._laid_out_for != (horizon, limits):
            self._laid_out_for = horizon, limits
            self._times = _step_times(horizon, self._period)
            self._tariff = Tariff(self._times, limits)
            shape = (len(self._times) - 1, MOST_PEOPLE + MOST_BONDS + LANES)
            columns = np.ones((len(Forecast._fields) - 1, *shape), np.float32)
            self._forecast = Forecast(np.zeros(shape[0], np.int32), *columns)

    def _situation(
        self, now: Circumstances, company: Company, settings: PlannerSettings
    ) -> Situation:
        gain = 1.0 if self._is_predictive else REACTIVE_WALLS
        share = 1 - TRUSTING_SHARE * (1 - now.mood.wariness) - RESOLUTE_SHARE * now.mood.resolve
        scene = Scene(
            origin=now.start.pose,
            limits=now.limits,
            hull=self._outline.hull,
            guide=now.route.guide,
            obstacles=now.obstacles,
            people=self._forecast,
            social=Repulsion(share * settings.social_strength, settings.social_range),
            walls=Repulsion(gain * settings.wall_strength, settings.wall_range),
        )
        route = now.route.points
        dx, dy = route[min(BEARING_POINT, len(route) - 1)] - route[0]
        bearing, side = math.atan2(dy, dx), RIGHT if settings.passing_side == "right" else LEFT
        if now.mood.by_walls and now.mood.crowding < 1:
            width = 2 * self._outline.half_width
            side = side_to_keep(side, company.people, now.start.pose[:2], bearing, width, now.world)
        return Situation(
            scene=scene,
            twist=now.start.twist,
            caution=now.caution,
            bearing=bearing,
            wall_margin=settings.safety_margin + WALL_ALLOWANCE,
            period=self._period,
            times=self._times,
            manners=self._tariff.manners(now.mood, side, settings),
            prices=driving_prices(now.mood),
        )


def _step_times(horizon: float, period: float) -> NDArray[np.float64]:
    """Short steps first, where they decide the command, and longer ones where all is uncertain."""
    times = [0.0]
    while times[-1] + 0.3 < horizon:
        times.append(times[-1] + max(period, min(0.15 + 0.17 * times[-1], LONGEST_STEP)))
    return np.array([*(time for time in times if time < horizon - 0.05), horizon])
