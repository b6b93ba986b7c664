"""Silence is open floor only from a sector that has shown that it works."""

import math
from dataclasses import replace

import numpy as np
import pytest
from blame import contacts_of
from closed_loop import Fault, Run, Trial, Walker, box, corridor, doorway, rectangle, square
from contact_geometry import approach

from social_force_nav import Planner, Robot, World
from social_force_nav.sim.hardware.laser import Laser

CART = Robot(footprint=rectangle(0.5, 0.3, 0.6))
TURTLEBOT = Robot(
    footprint=rectangle(0.04, 0.105, 0.18), max_speed=0.22, max_acceleration=0.5, max_turn_rate=1.0
)
ROOM = [*corridor(-1.1, 9.1, 6), box(-1.1, -3, -1, 3), box(9, -3, 9.1, 3)]
CRAWL = 0.15


def trip(robot=None, goal=(8, 0), duration=12, laser=None, **layout):
    lasers = {"front": Laser(**laser or {})}
    return Trial(robot or Robot(), goal, lasers=lasers, duration=duration, **layout)


def top_speed(run):
    return abs(run.track.states[:, 4]).max()


@pytest.mark.parametrize("robot", [Robot(), CART], ids=["disc", "cart"])
@pytest.mark.parametrize("has_map", [False, True])
@pytest.mark.parametrize(
    ("half", "start", "driver"), [(30, 1.0, None), (30, 0.6, "rplidar"), (90, 0.0, None)]
)
def test_a_cover_ahead_stops_it(robot, has_map, half, start, driver):
    laser = {"driver": driver, "covers": [{"sector": (-half, half), "start": start}]}
    run = Run(trip(robot, laser=laser, walls=ROOM, has_map=has_map, obstacles=[square(5, 0, 0.5)]))
    assert not contacts_of(run)
    assert (run.last.status, run.track.base.twist) == ("bad_input", (0, 0))
    assert "covered" in run.last.reason


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("trimmed", [False, True])
def test_a_cover_is_found_though_the_beams_are_sparse_and_wander(trimmed, seed):
    laser = {"driver": "lds02", "trimmed": trimmed, "covers": [{"sector": (-45, 45), "start": 3}]}
    run = Run(trip(laser=laser, walls=ROOM, duration=9, seed=seed))
    assert run.last.status == "bad_input"
    assert run.track.base.pose.x < run.track.poses_at([3.0])[0, 0] + 1


def test_it_looks_again_whether_the_cover_is_still_on():
    laser = {"range": 4, "covers": [{"sector": (-180, 180), "start": 0.2, "duration": 2}]}
    laser["covers"].append({"sector": (-60, 60), "start": 0.2, "duration": 12})
    run = Run(trip(goal=(2, 0), laser=laser, walls=[square(-2, 0, 0.8)], duration=45, period=0.1))
    assert run.complaints
    assert run.arrived


@pytest.mark.parametrize("half", [30, 180])
def test_it_goes_on_once_the_cover_is_off(half):
    laser = {"covers": [{"sector": (-half, half), "start": 1.0, "duration": 8.0}]}
    run = Run(trip(laser=laser, walls=ROOM, obstacles=[square(5, 0, 0.5)], duration=25))
    assert run.complaints
    assert run.arrived
    assert not contacts_of(run)


def test_a_cancel_clears_no_alarm():
    def start_again(run):
        if run.track.time == 4.0:
            run.planner.cancel()
            run.planner.set_goal((8, 0))

    covered = Fault("covered", "front", 1.0, size=0.0)
    run = Run(trip(walls=ROOM, faults=[covered], duration=8), before_tick=start_again)
    assert run.last.status == "bad_input"
    assert not run.track.states[run.track.states[:, 0] > 2.5, 4].any()


@pytest.mark.parametrize(
    "layout",
    [
        {"walls": ROOM, "faults": [Fault("covered", "front", 0.0, size=0.0)]},
        {"gone": [box(-9, 1, 9, 1.1)], "has_map": True},
        {"gone": corridor(-20, 20, 2.4), "has_map": True},
        {
            "walls": [box(-1.1, -2, -1, 2)],
            "has_map": True,
            "laser": {"masks": [{"sector": (100, 260)}]},
        },
    ],
    ids=["covered", "wall gone", "glazed corridor", "wall behind a mask"],
)
def test_a_laser_that_has_never_answered_allows_a_crawl(layout):
    run = Run(trip(goal=(1, 0), **layout))
    assert run.arrived
    assert not run.complaints
    assert top_speed(run) <= CRAWL
    assert any("crawling" in command.reason for command in run.commands.values())


def test_a_proven_laser_is_trusted_across_an_empty_hall():
    layout = {"walls": corridor(-3, 1, 2), "gone": [box(4, 1.5, 14, 1.6)], "has_map": True}
    run = Run(trip(goal=(12, 0), laser={"range": 3.5}, duration=22, **layout))
    assert run.arrived
    x, speeds = run.track.states[:, [1, 4]].T
    assert speeds[(x > 5) & (x < 10)].min() > 0.8


def test_a_door_that_opens_on_nothing_is_no_cover(drive):
    run, jambs = drive(Planner(Robot())), doorway(1.2, 0, 1.8)
    shut, opened = World(polygons=[*jambs, box(1.2, -1, 1.3, 1)]), World(polygons=jambs)
    run.run(1, scans=lambda run: run.scan(shut, range=3.5))
    run.planner.set_goal((4, 0))
    last = run.run(12, until="arrived", scans=lambda run: run.scan(opened, range=3.5))
    assert last.status == "arrived"
    assert "bad_input" not in {command.status for command in run.commands}


@pytest.mark.parametrize("walls", [[], [box(-9, 3, 9, 3.1)]], ids=["nothing", "one wall"])
def test_a_cart_turns_in_a_hall_that_is_wider_than_its_laser_reaches(walls):
    run = Run(trip(CART, (0, 0), 25, {"range": 3.5}, goal_yaw=3.0, walls=walls))
    assert run.arrived


@pytest.mark.parametrize("width", [1.2, 2.4])
def test_a_turtlebot_drives_down_a_corridor_with_an_lds02(width):
    run = Run(trip(TURTLEBOT, (2, 0), 16, {"driver": "lds02"}, walls=corridor(-30, 30, width)))
    assert run.arrived
    assert not run.complaints


@pytest.mark.parametrize("side", [1, -1])
def test_it_does_not_drive_onto_floor_that_a_laser_on_one_corner_cannot_see(side):
    laser = {"field_of_view": 180, "mount": (0.48, side * 0.28, side * math.pi / 4)}
    crate = square(0.68, -side * 0.2, 0.2)
    assert not contacts_of(Run(trip(CART, laser=laser, walls=ROOM, obstacles=[crate], duration=6)))


@pytest.mark.parametrize("view", [90, 180])
def test_a_round_robot_looks_at_the_floor_beside_its_nose(view):
    clear = trip(goal=(3, 0), laser={"field_of_view": view, "mount": (0.28, 0, 0)}, walls=ROOM)
    assert Run(replace(clear, duration=16)).arrived
    assert not contacts_of(Run(replace(clear, obstacles=[square(0.25, 0.27, 0.02)])))


@pytest.mark.parametrize("side", [0.03, 0.06])
@pytest.mark.parametrize(("x", "width"), [(0.6, 0.3), (0.2, 1.0)])
def test_what_comes_within_an_undeclared_blind_range_is_still_there(side, x, width):
    walls = [*corridor(-1, 3, width), box(3, -1, 3.1, 1)]
    laser = {"driver": "lds01", "range_min": 0, "blind_range": 0.16, "mount": (0.03, 0, 0)}
    run = Run(trip(TURTLEBOT, (1.5, 0), 16, laser, walls=walls, obstacles=[square(x, 0, side)]))
    assert not contacts_of(run)


@pytest.mark.parametrize("robot", [Robot(), CART], ids=["disc", "cart"])
@pytest.mark.parametrize("slant", [20, 45, 70])
def test_it_does_not_touch_glass_that_it_comes_to_at_a_slant(robot, slant):
    along = 4 * np.array([math.sin(math.radians(slant)), math.cos(math.radians(slant))])
    pane = np.add((4, 0), [-along, along])
    run = Run(trip(robot, walls=[*corridor(-4, 11, 9), box(11, -5, 11.1, 5)], glass=[pane]))
    assert not contacts_of(run)
    assert run.track.states[:, 1].max() > 1


@pytest.mark.parametrize("tracker", [None, "legs"])
@pytest.mark.parametrize(("x", "y"), [(2.2, 0.85), (1.9, 1.05), (2.6, 1.25), (2.4, 1.3)])
def test_its_tail_keeps_clear_of_the_body_of_someone_whom_it_has_passed(tracker, x, y):
    robot, laser = Robot(footprint=rectangle(0.3, 1.15, 0.7)), {"field_of_view": 200}
    layout = {"walls": ROOM, "has_map": True, "walkers": [Walker((x, -y))], "tracker": tracker}
    run = Run(trip(robot, (3, 0), 10, laser | {"mount": (0.28, 0, 0)}, goal_yaw=1.6, **layout))
    assert run.track.states[:, 1].max() > 2.5
    assert approach(robot, run.track.states, complex(x, -y))[0].min() > 0.25


def test_it_crawls_past_what_may_be_a_leg_where_there_is_no_room():
    layout = {"walls": corridor(-3, 9, 1.2), "has_map": True, "obstacles": [square(3, -0.38, 0.12)]}
    run = Run(trip(goal=(5, 0), duration=20, **layout))
    x, y, _, speeds = run.track.states[:, 1:5].T
    is_near = (x < 3) & (np.hypot(x - 3, y + 0.38) < 0.3 + 0.06 + 0.18)
    assert run.arrived
    assert speeds[is_near].max(initial=0) <= CRAWL


@pytest.mark.parametrize("heading", [0.0, 0.8, 1.6])
def test_someone_who_leans_on_a_wall_gets_room_for_their_feet(heading):
    walls = [*corridor(-3, 9, 1.2), box(-3, -1, -2.9, 1)]
    leaning = Walker((3, -0.6 + 0.1 + 0.1 * math.cos(heading)), heading=heading)
    layout = {"walls": walls, "has_map": True, "walkers": [leaning]}
    run = Run(trip(Robot(radius=0.25), (5, 0), 16, **layout))
    assert run.arrived
    assert not contacts_of(run)
