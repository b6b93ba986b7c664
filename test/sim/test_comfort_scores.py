import math

import numpy as np
import pytest
from scipy.spatial import Delaunay

from social_force_nav import People, Robot, World
from social_force_nav.core.footprint import gap_to_point
from social_force_nav.core.geometry import Pose
from social_force_nav.evaluation.suites.trial import Nobody
from social_force_nav.sim.episode import Episode
from social_force_nav.sim.metrics.comfort import time_to_collision
from social_force_nav.sim.metrics.comfort_scores import Comfort

CART = Robot(footprint=((0.9, 0.3), (-0.3, 0.3), (-0.3, -0.3), (0.9, -0.3)))
NORTH = Pose(0.0, 0.0, math.pi / 2)


def one_second(people, speed=0.0, robot=None, world=None):
    episode = Episode("", world or World(), Nobody(), period=1.0)
    comfort = Comfort(episode, (robot or Robot(radius=0.3)).body)
    comfort.update(NORTH, speed, people)
    return comfort


@pytest.mark.parametrize(
    ("place", "velocity", "robot", "expected"),
    [
        ((0, 4.5), (0, -1), None, 2.0),
        ((0, 4.5), (0, -1), CART, 1.7),
        ((0, 4.5), (math.nan, math.nan), None, 4.0),
        ((0.51, 4.5), (0, -1), None, 10.0),
        ((0, 4.5), (0, 1), None, 10.0),
        ((0, 0.4), (0, 5), None, 0.0),
    ],
)
def test_time_to_collision_on_paper(place, velocity, robot, expected):
    person = People(place, velocities=velocity, radii=0.2)
    assert one_second(person, 1.0, robot).time_to_collision == pytest.approx(expected)


def test_time_to_collision_is_when_the_gap_closes():
    random, body, times = np.random.default_rng(0), CART.body, np.arange(0, 4, 0.01)
    for place, aim in zip(*random.uniform(-1, 1, (2, 30, 2)), strict=True):
        place, velocity = 3 * place, (aim - 3 * place) / 2
        touching = (t for t in times if gap_to_point(body, *(place + t * velocity)) <= 0.2)
        found = time_to_collision(body, *place, *velocity, 0.2)
        assert found == pytest.approx(next(touching, math.inf), abs=0.011)


def test_social_work_on_paper():
    """All but head-on at 1 m/s, the interaction vector is 3 long; both feel the force."""
    person = People((1e-6, 2), velocities=(0, 0), radii=0.2)
    braking = turning = 2.1 * math.exp(-2 / (0.35 * 3))
    work = one_second(person, 1.0).social_work
    assert work == pytest.approx(2 * math.hypot(braking, turning))
    assert one_second(person, 0.0).social_work < work / 10


def test_alone_beside_a_wall_there_is_only_the_walls_work():
    comfort = one_second(People([]), world=World(walls=[[(0.5, -5), (0.5, 5)]]))
    assert comfort.social_work == pytest.approx(10 / math.e)
    assert comfort.time_to_collision is None


@pytest.mark.parametrize(
    ("places", "groups", "expected"),
    [
        ([(-1, 0.2), (1, 0.2)], [4, 4], 1),
        ([(-1, 0.4), (1, 0.4)], [4, 4], 0),
        ([(-1, 0), (1, 0)], [4, 5], 0),
        ([(-1, 0), (1, 0)], [-1, -1], 0),
        ([(-1, 0), (8, 0)], [4, 4], 0),
        ([(-2, -1), (2, -1), (0, 2)], [4, 4, 4], 1),
    ],
)
def test_group_intrusion_on_paper(places, groups, expected):
    assert one_second(People(places, radii=0.2, groups=groups)).group_intrusion == expected


def test_a_tiny_robot_intrudes_only_within_the_convex_hull():
    for places in np.random.default_rng(1).uniform(-2, 2, (40, 4, 2)):
        comfort = one_second(People(places, radii=0.2, groups=0), robot=Robot(radius=0.02))
        probes = 0.02 * np.array([(math.cos(a), math.sin(a)) for a in range(44)])
        assert comfort.group_intrusion == (Delaunay(places).find_simplex(probes) >= 0).any()
