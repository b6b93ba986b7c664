"""The public names take arguments as callers write them, and name those that are wrong."""

import json

import numpy as np
import pytest

from social_force_nav import (
    Crowd,
    LegTracker,
    People,
    Planner,
    Robot,
    Scan,
    World,
    predict,
    run_scenario,
)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Planner(Robot(), world="depot.yaml"), "World.from_map"),
        (lambda: Planner(Robot()).set_world("depot.yaml"), "World.from_map"),
        (lambda: LegTracker(world="depot.yaml"), "World.from_map"),
        (lambda: predict(People([]), [1], world="depot.yaml"), "World.from_map"),
        (lambda: Planner(Robot(), seed=1.5), "seed is 1.5"),
        (lambda: Crowd([], [], seed=-1), "seed is -1"),
        (lambda: Crowd([], []).step(None), "duration is None"),
        (lambda: predict([(0, 0)], [1]), "must be People"),
        (lambda: LegTracker().step(0, [1.0, 2.0]), "must be a Scan"),
        (lambda: Scan([1, 2], 0, 1, 0, [5, 5]), "range_max"),
        (lambda: World(polygons=3), "polygons is 3"),
        (lambda: run_scenario("corridor", planner=Planner(Robot())), "must be a class"),
    ],
)
def test_an_argument_of_the_wrong_kind_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_none_stands_for_what_is_not_given():
    assert World(walls=None, polygons=None).is_open
    robot = Robot(radius=None, footprint=[(3, 4), (-1, 0), (3, -4)], max_deceleration=None)
    assert (robot.radius, robot.max_deceleration) == (5, robot.max_acceleration)


def test_one_source_needs_no_list():
    planner = Planner(Robot(), sources="people")
    planner.set_goal((5, 0))
    assert planner.step(0, (0, 0, 0), (0, 0)).reason == "nothing from people yet"


def test_settings_are_checked_when_they_are_replaced():
    planner = Planner(Robot())
    planner.settings = {"horizon": 4}
    with pytest.raises(ValueError, match="horizon"):
        planner.settings = {"horizon": -1}
    assert planner.settings.horizon == 4


def test_a_run_needs_no_seed_and_gives_plain_values():
    outcome = run_scenario("corridor", seed=None, duration=np.float32(0.25))
    assert json.loads(json.dumps(outcome.as_dict()))["timed_out"] is True
