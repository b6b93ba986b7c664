"""The robot never moves into anything that its sensors showed it; `blame` says what that means."""

import math

import closed_loop
import pytest
from blame import contacts_of, violations_of
from closed_loop import Fault, Run, Trial, Walker, doorway, rectangle, square
from random_trials import random_trial

from social_force_nav import Robot
from social_force_nav.datatypes.command import Command, Status
from social_force_nav.sim.hardware.laser import Laser

WALL = doorway(3, 5, 0)
LASER = {"front": Laser()}
JUMP = Fault("jump", "localisation", 0.0, size=(-0.5, 0, 0))
STANDS = Walker((3, 0))
CROSSES = Walker((3, -3.1), (0, 0, 1))
CROSSES_AND_STOPS = Walker((3, -2.9), (0, 0, 1), (2.9, 0, 0))
STEPS_IN = Walker((3, -0.7), (2.9, 0, 1.5))
CATCHES_UP = Walker((-2, 0), (0, 1.8, 0))


HARD_SEEDS = {
    514: "fast, with late commands and weak brakes",
    591: "a crate's corner within the laser's least range",
    619: "odometry frozen from the start",
    1115: "a chair's leg at the least range of a noisy laser",
    2464: "creeping up to a noisy wall in a masked sector",
    2901: "odometry and laser both frozen",
    3304: "a chair's leg with one noisy beam",
    3880: "a chair's leg that only noise lifts above the least range",
    5275: "a late scan that is stamped at the end of its sweep",
    10121: "a frozen scan that has a single return",
    17263: "a laser that is covered on open ground, after it has shown a chair's leg",
    30256: "a dodge with slow brakes, of someone who comes head on",
}
HARD_LATER = {
    20607: "a long tail that swings towards a wall, with weak brakes",
    30203: "turning round a chair's leg that lies between two lasers' views",
    32517: "an S-bend, on a base whose latency is half way to the worst",
}


@pytest.mark.parametrize("seed", [*range(40), *HARD_SEEDS])
def test_it_never_moves_into_what_it_was_shown(seed):
    assert not violations_of(Run(random_trial(seed))), f"see run_trials.py --plot {seed} seed.png"


@pytest.mark.parametrize("seed", HARD_LATER)
def test_nor_does_it_later_in_a_trip(seed):
    assert not violations_of(Run(random_trial(seed, duration=15)))


def test_it_does_not_keep_that_promise_by_standing_still():
    trials = [trial for trial in map(random_trial, range(40, 70)) if not trial.faults]
    assert sum(Run(trial).arrived for trial in trials) >= len(trials) / 4


@pytest.fixture
def blindly(monkeypatch):
    """The first contact of a robot that holds one twist, whatever it is shown."""

    def first_contact(twist=(1.0, 0.0), robot=None, **layout):
        class Blind:
            def __init__(self, robot, **options):
                self.set_goal = lambda goal, **options: None

            def step(self, time, **inputs):
                return Command(*twist, Status.MOVING, "blindly")

        monkeypatch.setattr(closed_loop, "Planner", Blind)
        return contacts_of(Run(Trial(robot or Robot(), (9, 0), duration=4, **layout)))[0]

    return first_contact


@pytest.mark.parametrize(
    ("layout", "why"),
    [
        ({"walls": WALL, "has_map": True}, "in time"),
        ({"walls": WALL, "has_map": True, "faults": [JUMP]}, "never shown"),
        ({"walls": WALL, "lasers": LASER}, "in time"),
        ({"walls": WALL, "lasers": {"front": Laser(driver="lds01")}}, "in time"),
        ({"walls": WALL, "lasers": {"front": Laser(range=0.55)}}, "too late"),
        ({"walls": WALL, "lasers": LASER, "faults": [Fault("lost", "front", 0)]}, "never shown"),
        ({"obstacles": [square(3, 0, 0.016)], "lasers": LASER}, "in time"),
        ({"obstacles": [square(3, 0, 0.4)], "has_map": True}, "never shown"),
        ({"walkers": [STANDS], "lasers": LASER}, "in time"),
        ({"walkers": [STANDS]}, "never shown"),
        ({"walkers": [CROSSES], "lasers": LASER}, "not tracked"),
        ({"walkers": [CROSSES], "tracker": "positions"}, "in time"),
        ({"walkers": [CROSSES_AND_STOPS], "tracker": "exact"}, "in time"),
        ({"walkers": [STEPS_IN], "tracker": "exact"}, "too late"),
        ({"walkers": [CATCHES_UP], "tracker": "exact"}, "walked into the robot"),
    ],
)
def test_a_blind_robot_is_blamed_for_just_what_it_was_shown_in_time(blindly, layout, why):
    contact = blindly(**layout)
    assert why in contact.why
    assert contact.blamed == (why == "in time")


def test_a_swinging_tail_counts_as_moving_towards_someone(blindly):
    robot, beside = Robot(footprint=rectangle(0.4, 1.2, 0.8)), Walker((0, -1))
    contact = blindly((0.0, 1.0), robot, walkers=[beside], tracker="exact")
    assert contact.blamed
    assert contact.speed == pytest.approx(math.sqrt(1 - 0.65**2), abs=0.05)
