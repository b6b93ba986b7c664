import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from social_force_nav import People, Planner, Robot, Scan, World

HALL = World(walls=[((-5, side), (25, side)) for side in (-1.2, 1.2)])
GOOD = {
    "people": People([]),
    "scans": lambda run: {"front": run.scan(HALL), "rear": run.scan(HALL)},
    "obstacle_points": [],
}
BLANK = Scan(np.full(360, np.nan), -math.pi, math.tau / 360, 0.05, 10)


def spoilt_people():
    people = People([(5, 5)])
    people.positions[0, 0] = np.nan
    return people


@pytest.mark.parametrize(
    ("fault", "status", "cause"),
    [
        ({"people": None}, "stale_input", "nothing from people"),
        ({"people": People([], stamp=0.5)}, "stale_input", "nothing from people"),
        ({"obstacle_points": None}, "stale_input", "nothing from obstacle_points"),
        ({"scans": lambda run: {"front": run.scan(HALL)}}, "stale_input", "nothing from rear"),
        ({"pose": None, "twist": None}, "stale_input", "nothing from odometry"),
        ({"odometry_stamp": 0.9}, "stale_input", "nothing from odometry"),
        ({"pose": (0, math.nan, 0)}, "bad_input", "pose[1] is nan"),
        ({"twist": (math.inf, 0)}, "bad_input", "twist[0] is inf"),
        ({"twist": None}, "bad_input", "twist"),
        ({"people": spoilt_people()}, "bad_input", "positions[0] is nan"),
        ({"people": People([], stamp=99)}, "bad_input", "in the future"),
        ({"obstacle_points": [(1, math.nan)]}, "bad_input", "obstacle_points[0] is nan"),
        ({"scans": {"front": BLANK, "rear": BLANK}}, "bad_input", "is it covered?"),
    ],
)
def test_a_fault_stops_the_robot_until_it_is_over(drive, fault, status, cause):
    run = drive(Planner(Robot()))
    run.planner.set_goal((20, 0))
    assert run.run(2.5, **GOOD).linear == pytest.approx(1, abs=0.01)
    command = run.run(1.1, **GOOD | fault)
    assert (command.status, command.linear, command.angular) == (status, 0, 0)
    assert cause in command.reason
    assert run.run(1, **GOOD).linear > 0.5
    assert abs(np.diff(run.twists[:, 0])).max() <= 0.1 + 1e-9


def test_it_waits_for_the_sources_that_it_is_told_of(drive):
    run = drive(Planner(Robot(), sources=["people"]))
    run.planner.set_goal((5, 0))
    assert run.run(0.2).reason == "nothing from people yet"
    assert run.run(0.2, people=People([])).status == "moving"


def test_after_the_clock_jumps_back_every_source_must_speak_again(drive):
    run = drive(Planner(Robot()))
    run.planner.set_goal((9, 0))
    run.run(2, people=People([]))
    run.time = 0.0
    assert "clock jumped back" in run.run(0.05, people=People([])).reason
    assert run.run(0.1).reason == "nothing from people yet"
    assert run.run(0.1, people=People([])).status == "moving"


def test_a_scan_alone_and_in_a_list_are_the_same_laser(drive):
    run = drive(Planner(Robot()))
    run.planner.set_goal((9, 0))
    assert run.run(0.1, scans=Scan([], 0, 1, 0, 1)).status == "bad_input"
    assert run.run(0.1, scans=lambda run: [run.scan()]).status == "moving"


numbers = st.floats(-3, 3) | st.sampled_from([math.nan, math.inf, -math.inf, 1e300, -1e9, 40.0])
places = st.lists(st.tuples(st.floats(-2, 2), st.floats(-2, 2)), max_size=5)
steps = st.fixed_dictionaries(
    {"pose": st.tuples(numbers, numbers, numbers), "twist": st.tuples(numbers, numbers)},
    optional={
        "people": st.builds(People, places, velocities=st.tuples(*[st.floats(-120, 120)] * 2)),
        "scans": st.builds(
            Scan, st.lists(numbers, max_size=20), st.floats(-7, 7),
            st.sampled_from([-0.3, 1e-9, 9]), st.just(0), st.sampled_from([2, math.inf]),
        ),
        "obstacle_points": places | st.lists(st.tuples(numbers, numbers), max_size=3),
        "odometry_stamp": numbers,
    },
)  # fmt: skip


@given(st.lists(steps, min_size=1, max_size=6), st.booleans())
def test_whatever_the_input_the_command_is_within_the_limits(inputs, has_walls):
    world = World(walls=[((1, -1), (1, 1))] * has_walls)
    planner = Planner(Robot(max_reverse_speed=0.2), world=world)
    planner.set_goal((2, 0))
    for index, given_now in enumerate(inputs):
        command = planner.step(0.05 * index, **given_now)
        assert -0.2 <= command.linear <= 1.0
        assert abs(command.angular) <= 2.0
        assert command.reason


def test_a_speed_limit_of_zero_stops_the_robot(drive):
    run = drive(Planner(Robot()))
    run.planner.set_goal((9, 0))
    run.run(1)
    run.planner.speed_limit = 0
    command = run.run(1)
    assert (command.status, command.linear) == ("waiting", 0)


def test_a_goal_that_is_sent_every_cycle_still_gets_its_route(drive):
    walls = [((2, -3), (2, 3)), ((-40, -40), (40, -40)), ((-40, 40), (40, 40))]
    run = drive(Planner(Robot(), world=World(walls=walls)))
    for _ in range(20):
        run.planner.set_goal((38, 0))
        command = run.run(0.05)
    assert command.status == "moving"


@pytest.mark.parametrize("between", [[(4, 0)], [(4, 0), (4, 4), (0, 4)]])
def test_a_round_trip_that_is_sent_every_second_ends(drive, between):
    run = drive(Planner(Robot()))
    for _ in range(25):
        run.planner.follow([(0, 0), *between, (0, 0)])
        if (status := run.run(1, until="arrived").status) == "arrived":
            break
    assert status == "arrived"
    assert run.places[:, 0].max() > 2.5


def test_a_pause_between_steps_is_not_being_stuck(drive):
    run = drive(Planner(Robot()))
    run.planner.set_goal((0.8, 0))
    run.run(0.1)
    run.time += 30
    run.run(5, until="arrived")
    assert {command.status for command in run.commands} == {"moving", "arrived"}


def test_a_message_from_long_ago_makes_nobody_vanish(drive):
    run = drive(Planner(Robot()))
    run.planner.set_goal((9, 0))
    run.run(4, people=People([(8, 1)]))
    command = run.run(0.05, people=People([], stamp=0))
    assert command.plan.predictions.shape[1] == 1
