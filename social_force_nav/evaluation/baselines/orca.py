"""Optimal reciprocal collision avoidance (van den Berg et al. 2011)."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from social_force_nav.core.unicycle import Twist
from social_force_nav.datatypes.people import People
from social_force_nav.evaluation.baselines.baseline import Baseline, SteeringInput
from social_force_nav.evaluation.rvo import new_simulator
from social_force_nav.evaluation.suites.circles import HORIZON, CircleCrowd
from social_force_nav.evaluation.suites.trial import STANDARD_ROBOT
from social_force_nav.sim.episode import Episode
from social_force_nav.sim.metrics.robot_metrics import Metrics
from social_force_nav.sim.simulation import Simulation


class Orca(Baseline):
    """A unicycle that pursues ORCA's velocity."""

    horizon = 5.59  # s
    padding = 0.3  # m, added to each person
    wall_padding = 0.05  # m
    turn_time = 0.25  # s

    def steer(self, given: SteeringInput) -> Twist:
        pose, twist, preferred, people, walls = given
        rvo = _with_people(self.period, self.horizon, people, self.padding)
        for x, y in walls.tolist():
            rvo.add_obstacle([(x, y), (x + 0.001, y)])
        rvo.process_obstacles()
        velocity = (twist.linear * math.cos(pose.yaw), twist.linear * math.sin(pose.yaw))
        radius = self.robot.radius + self.wall_padding
        chosen = _choose(rvo, pose[:2], velocity, preferred.tolist(), radius, self.robot.max_speed)
        return self.pursue(pose, chosen, self.turn_time)


def run_holonomic_orca(episode: Episode) -> Metrics:
    """The published baseline, which takes any velocity at once. It checks the harness."""
    if not isinstance(episode.pedestrians, CircleCrowd):
        raise ValueError("holonomic-orca runs in the circle suites alone; use orca elsewhere")
    if not episode.world.is_open:
        raise ValueError("holonomic-orca does not heed pillars; use orca among them")
    simulation, velocity = Simulation(episode), (0.0, 0.0)
    robot, padding = simulation.robots[0], episode.pedestrians.circle.padding
    radius, top_speed = STANDARD_ROBOT.radius + padding, STANDARD_ROBOT.max_speed
    while not simulation.is_over:
        position = robot.pose[:2]
        ahead = np.array(robot.assignment.goal) - position
        preferred = (ahead / max(math.hypot(*ahead), 1.0)).tolist()
        rvo = _with_people(episode.period, HORIZON, robot.detect(), padding)
        velocity = _choose(rvo, position, velocity, preferred, radius, top_speed)
        x, y = np.multiply(velocity, episode.period) + position
        robot.follow((x, y, math.atan2(velocity[1], velocity[0])), (math.hypot(*velocity), 0))
        simulation.step()
    return simulation.finish()


def _with_people(period: float, horizon: float, people: People, padding: float) -> Any:
    rvo = new_simulator(period, horizon)
    rows = zip(people.positions.tolist(), people.velocities.tolist(), people.radii, strict=True)
    for position, velocity, radius in rows:
        agent = rvo.add_agent(position)
        rvo.set_agent_velocity(agent, velocity)
        rvo.set_agent_radius(agent, radius + padding)
        rvo.set_agent_max_neighbors(agent, 0)  # their own choices are not needed
    return rvo


def _choose(
    rvo: Any,
    position: Sequence[float],
    velocity: Sequence[float],
    preferred: Sequence[float],
    radius: float,
    top_speed: float,
) -> tuple[float, float]:
    robot = rvo.add_agent(position)
    rvo.set_agent_velocity(robot, velocity)
    rvo.set_agent_pref_velocity(robot, preferred)
    rvo.set_agent_radius(robot, radius)
    rvo.set_agent_max_speed(robot, top_speed)
    rvo.do_step()
    return rvo.get_agent_velocity(robot).to_tuple()
