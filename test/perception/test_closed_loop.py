"""The planner among vehicles, with nothing but its laser."""

import math
from itertools import pairwise

import pytest

from social_force_nav import Planner, Robot, World
from social_force_nav.evaluation.suites.trial import Nobody
from social_force_nav.sim.episode import Assignment, Episode, Waypoint
from social_force_nav.sim.hardware.laser import Laser
from social_force_nav.sim.loop import run_episode
from social_force_nav.sim.scenario.episode_builder import build_episode
from social_force_nav.sim.scenario.loading import load_scenario

CROSSING = """
version: 1
duration: 60
people: [{{start: [12, {start}], goal: [12, -8], {body}, speed: {speed}, attitude: ignores}}]
robot:
  start: [2, 1.4, 0]
  goal: [22, 1.4]
  footprint: [[0.4, 0.29], [-0.4, 0.29], [-0.4, -0.29], [0.4, -0.29]]
  max_speed: 1.2
  max_acceleration: 0.6
  max_deceleration: 1.0
  perception: laser
"""


@pytest.mark.parametrize("body", ["radius: 0.9", "footprint: forklift"])
@pytest.mark.parametrize(("speed", "start"), [(2.5, 22), (2.5, 24), (4, 35)])
def test_a_forklift_that_crosses_without_making_way_is_avoided(tmp_path, body, speed, start):
    (path := tmp_path / "scene.yaml").write_text(
        CROSSING.format(body=body, speed=speed, start=start)
    )
    metrics = run_episode(build_episode(load_scenario(path)), Planner)
    assert metrics.arrived
    assert metrics.nearest_approach > 0.1


@pytest.mark.parametrize("offset", [0.0, 0.2])
def test_two_robots_pass_in_an_aisle(offset):
    corners = [(-4, -0.8), (18, -0.8), (18, 0.8), (-4, 0.8), (-4, -0.8)]
    robots = [
        Assignment(Robot(), start, [Waypoint((x, 0.0))], lasers=[Laser()], perception="laser")
        for start, x in [((0.0, offset, 0.0), 10.5), ((14.0, offset, math.pi), 3.5)]
    ]
    aisle = Episode("aisle", World(walls=list(pairwise(corners))), Nobody(), robots, time_limit=40)
    assert run_episode(aisle, Planner).success
