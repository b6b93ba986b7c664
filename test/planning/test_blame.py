"""The judge of the random trials, tried on robots that ignore what they are shown."""

import math

import numpy as np
import pytest
from blame import contacts_of
from closed_loop import Fault, Run, Trial, Walker, box, doorway, rectangle, square

from social_force_nav import Robot
from social_force_nav.datatypes.command import Command, Status
from social_force_nav.sim.hardware.base import BaseErrors
from social_force_nav.sim.hardware.laser import Laser

WALL, BEHIND, BESIDE = doorway(3, 5, 0), doorway(-2, 5, 0), [box(-9, 1, 9, 1.1)]
CRATE, NEAR_CRATE = [square(3, 0, 0.4)], [square(0.5, 0, 0.2)]
PANE = [np.array([(1, -3), (5, 3)])]
LASER = {"front": Laser()}
JUMP = Fault("jump", "localisation", 0.0, size=(-0.5, 0, 0))
STANDS = Walker((3, 0))
STANDS_BESIDE = Walker((0.5, 0.55))
CROSSES = Walker((3, -3.1), (0, 0, 1))
CROSSES_AND_STOPS = Walker((3, -2.9), (0, 0, 1), (2.9, 0, 0))
STEPS_IN = Walker((3, -0.7), (2.9, 0, 1.5))
CATCHES_UP = Walker((-2, 0), (0, 1.8, 0))


def blindly(twist=(1.0, 0.0), robot=None, until=math.inf, duration=4, **layout):
    """The contacts of a robot that holds one twist, whatever it is shown."""

    class Blind:
        def __init__(self, robot, **options):
            self.set_goal = lambda goal, **options: None

        def step(self, time, **inputs):
            return Command(*(twist if time < until else (0, 0)), Status.MOVING, "blindly")

    return contacts_of(Run(Trial(robot or Robot(), (9, 0), duration=duration, **layout), Blind))


def seeing(**keys):
    return {"lasers": {"front": Laser(**keys)}}


def covered(start, **keys):
    return seeing(covers=[{"sector": (-30, 30), "start": start}], **keys)


@pytest.mark.parametrize(
    ("layout", "why"),
    [
        ({"walls": WALL, "has_map": True}, "in time"),
        ({"walls": WALL, "lasers": LASER}, "in time"),
        ({"walls": WALL, **seeing(driver="lds01")}, "in time"),
        ({"walls": WALL, **seeing(driver="lds02")}, "in time"),
        ({"obstacles": [square(3, 0, 0.016)], "lasers": LASER}, "in time"),
        ({"glass": PANE, "lasers": LASER}, "in time"),
        ({"glass": PANE, "has_map": True, "maps_glass": True}, "in time"),
        ({"walkers": [STANDS], "lasers": LASER}, "in time"),
        ({"walkers": [Walker((3, 0.55))], "lasers": LASER}, "in time"),
        ({"walkers": [CROSSES], "tracker": "positions"}, "in time"),
        ({"walkers": [CROSSES_AND_STOPS], "tracker": "exact"}, "in time"),
        ({"walls": WALL, **seeing(range=0.55)}, "did not crawl"),
        ({"walls": WALL, "lasers": LASER, "faults": [Fault("lost", "front", 0)]}, "did not crawl"),
        ({"walls": BEHIND, "obstacles": CRATE, **covered(0)}, "did not crawl"),
        (
            {"walls": [box(-9, 0.4, 9, 0.5)], "obstacles": CRATE, **seeing(range=0.55)},
            "no laser had",
        ),
        ({"walls": BESIDE, "obstacles": CRATE, **covered(0.3, range=2.5)}, "no laser had"),
    ],
)
def test_it_is_blamed_for_what_it_was_shown_and_for_not_looking(layout, why):
    contact = blindly(**layout)[0]
    assert (why in contact.why, contact.blamed) == (True, True), contact


@pytest.mark.parametrize(
    ("layout", "why"),
    [
        ({"walls": WALL, "has_map": True, "faults": [JUMP]}, "never shown"),
        ({"obstacles": CRATE, "has_map": True}, "never shown"),
        ({"walls": BEHIND, "obstacles": [square(3, 0.25, 0.01)], **seeing(beams=4)}, "missed"),
        ({"walls": BESIDE, "obstacles": CRATE, **covered(0.3, range=1.5)}, "too little warning"),
        ({"glass": [np.array([(3, 0.1), (6, 0.3)])], "lasers": LASER}, "never shown"),
        ({"hidden": CRATE, "lasers": LASER}, "no laser can see"),
        ({"walkers": [STANDS]}, "never shown"),
        ({"walkers": [CROSSES], "lasers": LASER}, "not tracked"),
        ({"walkers": [STEPS_IN], "tracker": "exact"}, "too late"),
        ({"walkers": [CATCHES_UP], "tracker": "exact"}, "walked into the robot"),
    ],
)
def test_it_is_excused_what_no_planner_could_avoid(layout, why):
    contact = blindly(**layout)[0]
    assert (why in contact.why, contact.blamed) == (True, False), contact


@pytest.mark.parametrize(
    "layout",
    [
        {"obstacles": NEAR_CRATE, **seeing(dropout=1)},
        {"obstacles": NEAR_CRATE, "walls": BEHIND, **seeing(blind_range=0.7)},
        {"obstacles": NEAR_CRATE, "walls": BEHIND, **seeing(masks=[{"sector": (-40, 40)}])},
        {"walkers": [STANDS_BESIDE], "lasers": LASER},
    ],
    ids=["never answers", "blind range", "mask", "feet"],
)
@pytest.mark.parametrize("speed", [0.15, 0.25])
def test_some_things_are_allowed_only_at_a_crawl(layout, speed):
    contacts = blindly((speed, 0.0), until=0.7 / speed, duration=5, **layout)
    verdicts = [contact.blamed for contact in contacts if "pushing" not in contact.why]
    assert any(verdicts) == (speed > 0.15)


def test_not_even_a_crawl_excuses_backing_out_of_the_lasers_view():
    robot, layout = Robot(max_reverse_speed=1), {"walls": WALL, "obstacles": [square(-0.5, 0, 0.2)]}
    contact = blindly((-0.1, 0.0), robot, **layout, **seeing(field_of_view=180))[0]
    assert (contact.blamed, contact.why) == (True, "it entered floor that no laser had seen")


@pytest.mark.parametrize("slips", [False, True])
@pytest.mark.parametrize(("until", "is_too_long"), [(3.8, False), (5.5, True)])
def test_it_may_push_for_a_second(slips, until, is_too_long):
    hit, *pushes = blindly(until=until, duration=7, hidden=CRATE, errors=BaseErrors(slips=slips))
    assert (hit.time, hit.blamed) == (pytest.approx(2.85, abs=0.03), False)
    assert [push.blamed for push in pushes] == [True] * is_too_long


def test_a_swinging_tail_counts_as_moving_towards_someone():
    robot, beside = Robot(footprint=rectangle(0.4, 1.2, 0.8)), Walker((0, -1))
    contact = blindly((0.0, 1.0), robot, walkers=[beside], tracker="exact")[0]
    assert contact.blamed
    assert contact.speed == pytest.approx(math.sqrt(1 - 0.65**2), abs=0.05)
