"""The last word on every command: the robot must still have a way to come to rest."""

import numpy as np
from numpy.typing import NDArray

from social_force_nav.core.footprint import Footprint
from social_force_nav.core.geometry import Pose
from social_force_nav.core.poses import compose, invert, place
from social_force_nav.core.unicycle import Limits, Twist, braked
from social_force_nav.perception.tracker import Estimates
from social_force_nav.planning.controller.distance_field import walls_near
from social_force_nav.planning.inputs import Inputs
from social_force_nav.planning.safety.stop_check import (
    CLEAR,
    DODGE_TIMES,
    OBSTACLE,
    PERIODS_TO_BRAKE,
    PERSON,
    UNSEEN,
    UNWATCHED,
    Response,
    StopCheck,
    Surroundings,
    check_stop,
)
from social_force_nav.sensing.odometry import CommandLog
from social_force_nav.world.world import World

# The reserve: every command is also checked for a base that is this much worse than configured.
WEAK_BRAKES = 0.7
LONG_LATENCY = 1.5
FAIR_BRAKES = 0.5 * (1.0 + WEAK_BRAKES)
TURN_TIMING = 0.04  # s by which a turn may come earlier or later than in any response
MOST_DRIFT = 0.05  # m
PERSON_ALLOWANCE = 0.02  # m more than walls get
TRACKING_SIGMAS = 4.0  # so many, because a filter lags far behind someone who turns abruptly
MOST_TRACKING_ERROR = 0.15  # m
LONGEST_INTERVAL = 0.5  # s between two steps, that is taken for a slow caller and not for a pause
MOST_POSES = 4000  # of a way to rest
OBJECTIONS = {
    CLEAR: "",
    OBSTACLE: "an obstacle is within braking distance",
    PERSON: "someone is within braking distance",
    UNSEEN: "no laser has seen the floor that the robot would enter",
    UNWATCHED: "no laser looks ahead",
}


class SafetyCheck:
    def __init__(self, footprint: Footprint, period: float, latency: float) -> None:
        self._footprint, self._period, self._latency = footprint, period, latency
        self.hold, self._last_interval = period, 0.0  # s for which a command holds
        self._sweep = 0.0
        self._way = np.empty((MOST_POSES, 4))

    def note_interval(self, interval: float) -> None:
        """On a busy machine each command holds for longer, and braking takes larger steps."""
        usual, self._last_interval = min(interval, self._last_interval, LONGEST_INTERVAL), interval
        self.hold = usual if usual > 1.2 * self._period else self._period

    def braking_distance(self, speed: float, limits: Limits) -> float:
        delay = PERIODS_TO_BRAKE * self.hold + self._longest_delay()
        return speed * (delay + 0.5 * speed / (WEAK_BRAKES * limits.deceleration))

    def _longest_delay(self) -> float:
        return LONG_LATENCY * self._latency + self._sweep

    def prepare(
        self,
        time: float,
        inputs: Inputs,
        people: Estimates,
        world: World,
        log: CommandLog,
        limits: Limits,
        margin: float,
    ) -> StopCheck:
        """All that this cycle's commands are checked against."""
        odometry, last_moved = inputs.odometry, inputs.history.last_moved
        assert odometry is not None
        assert last_moved is not None
        # A driver may stamp either end of its sweep, so a point may be a sweep older than it seems.
        self._sweep = max((reading.sweep for reading in inputs.readings.values()), default=0.0)
        longest = self._longest_delay()
        # Odometry that shows no motion may have frozen, while the base obeys.
        nominal, middling, worst = (
            Response(*log.foresee(known, time, delay, able, gradual)[1:], able, delay, gradual)
            for known, delay, able, gradual in (
                (odometry, self._latency, limits, False),
                (odometry, 0.5 * (self._latency + longest), limits.with_brakes(FAIR_BRAKES), True),
                (last_moved, longest, limits.with_brakes(WEAK_BRAKES), True),
            )
        )
        speed = max(limits.speed, limits.reverse_speed, abs(worst.twist.linear))
        driven = speed * DODGE_TIMES[-1] * bool(len(people.people))
        # A base that lies between two responses may end up beside the ways of both.
        drift = (
            abs(log.last.angular)
            * TURN_TIMING
            * self.braking_distance(abs(nominal.twist.linear), limits)
        )
        margins = margin + min(drift, MOST_DRIFT), margin + PERSON_ALLOWANCE
        reach = self._footprint.reach + margins[0] + driven + self.braking_distance(speed, limits)
        near = _surroundings(inputs, people, world, nominal.pose, reach)
        responses = nominal, middling, worst
        return StopCheck(self._footprint, near, *responses, self.hold, *margins, self._way)

    def allow(self, check: StopCheck, plan: NDArray[np.float64], last: Twist) -> tuple[Twist, str]:
        """The plan's first command if it is safe, or else a tamer one and the reason.

        If none is safe, the robot brakes from its `last` command, as it was then found that it can.
        """
        wanted, verdict = plan[0, 1:], check_stop(check, plan)
        if verdict == CLEAR:
            return Twist(*wanted.tolist()), ""
        brake = braked(last, check.nominal.limits, check.period)
        for shares in ((0.3, 0.0), (0.6, 0.0), (1.0, 0.0), (0.0, 1.0), (0.6, 1.0)):
            tamer = wanted + np.multiply(shares, brake - wanted)
            if check_stop(check, np.array([[0.0, *tamer]])) == CLEAR:
                return Twist(*tamer.tolist()), OBJECTIONS[verdict]
        return brake, OBJECTIONS[verdict]


def _surroundings(
    inputs: Inputs, estimates: Estimates, world: World, pose: Pose, reach: float
) -> Surroundings:
    walls = walls_near(world, compose(inputs.odom_frame, pose), reach)
    points = np.concatenate([inputs.obstacles.places, inputs.given_points])
    people, ages = estimates.people, estimates.ages
    return Surroundings(
        walls=place(invert(inputs.odom_frame), walls.reshape(-1, 2)).reshape(-1, 4),
        points=points[abs(points.view(np.complex128)[:, 0] - complex(pose.x, pose.y)) < reach],
        positions=people.positions - ages[:, None] * people.velocities,
        velocities=people.velocities,
        radii=people.radii,
        ages=ages,
        errors=np.minimum(TRACKING_SIGMAS * estimates.position_sigmas, MOST_TRACKING_ERROR),
        latest=inputs.views,
        earlier=inputs.floor.views,
        visited=inputs.floor.visited,
    )
