"""Any driver and any filter drives with no setting, and a laser that has gone blind does not."""

import math
from dataclasses import replace

import numpy as np
import pytest
from blame import contacts_of
from closed_loop import Fault, Run, Trial, box, corridor, doorway, rectangle, square

from social_force_nav import Planner, Robot, Scan, World
from social_force_nav.sim.hardware.laser import Laser
from social_force_nav.sim.hardware.laser_presets import PRESETS

PLACES = {
    "corridor": corridor(-30, 30, 2.4),
    "aisle": corridor(-30, 30, 1.1),
    "hall": [box(-30, 2.5, 30, 2.6)],
    "out of a corridor": corridor(-3, -0.5, 2),
}
ROOM = [*corridor(-2, 7, 3), box(-2.1, -1.6, -2, 1.6), box(7, -1.6, 7.1, 1.6)]
POSTS = [(40, 48), (130, 142), (220, 230), (310, 322)]
# Where the way is open, and where a wall stands square, in the laser's frame (degrees).
RECORDINGS = {
    "turtlebot3": (-50, -10),
    "neato": (-60, 190),
    "urg_node": (0, 50),
    "mir": (45, -48),
    "rplidar": (-40, 92),
}
AT_REST_FOR = 3.0  # s from the start of each recording


def trip(laser, walls, **others):
    return Trial(Robot(), (5, 0), walls=walls, lasers={"front": laser}, duration=14, **others)


def assert_drives_as_well_as(trial, laser, slack=1.25):
    run, usual = Run(trial), Run(replace(trial, lasers={"front": laser}, faults=[]))
    assert not run.complaints
    assert run.arrived, run.last
    assert not contacts_of(run)
    assert run.track.time <= slack * usual.track.time


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("spelling", ["zero", "nan", "under_min", "range_max", "over_max"])
def test_the_spelling_of_no_return_changes_nothing(place, spelling):
    laser = Laser(beams=360, range=3.5, rate=10)
    trial = trip(laser.model_copy(update={"no_return": (spelling,)}), PLACES[place], period=0.1)
    assert_drives_as_well_as(trial, laser, slack=1.05)


@pytest.mark.parametrize("driver", PRESETS)
def test_each_driver_takes_it_round_a_crate(driver):
    trial = trip(Laser(driver=driver), PLACES["corridor"], obstacles=[square(2.5, 0.3, 0.4)])
    assert_drives_as_well_as(trial, Laser(), slack=1.4)


@pytest.mark.parametrize("reads", ["nan", "zero", "over_max"])
@pytest.mark.parametrize("sectors", [[(120, 240)], POSTS], ids=["body", "posts"])
@pytest.mark.parametrize(
    "shape", [{}, {"footprint": rectangle(0.5, 0.3, 0.6)}], ids=["disc", "cart"]
)
def test_it_drives_with_its_own_body_masked(reads, sectors, shape):
    laser = Laser(masks=[{"sector": sector, "reads": reads} for sector in sectors])
    trial = trip(laser, ROOM, obstacles=[square(2.5, 0.3, 0.4)], period=0.1)
    assert_drives_as_well_as(replace(trial, robot=Robot(**shape)), Laser())


@pytest.mark.parametrize("reads", [0.0, math.nan, math.inf])
@pytest.mark.parametrize("driver", [None, "lds01"])
def test_a_laser_that_is_suddenly_covered_stops_it(reads, driver):
    covered = Fault("covered", "front", 3.0, size=reads)
    run = Run(replace(trip(Laser(driver=driver), ROOM, faults=[covered]), duration=7))
    assert run.track.states[:, 4].max() > 0.5
    assert (run.last.status, run.track.base.twist) == ("bad_input", (0, 0))
    assert run.track.base.pose.x < run.track.poses_at([3.0])[0, 0] + 1


@pytest.mark.parametrize("reads", [0.0, math.nan, math.inf])
@pytest.mark.parametrize("side", [0.016, 0.3])
def test_a_laser_that_is_covered_on_open_ground_does_not_make_it_forget_a_post(reads, side):
    covered = Fault("covered", "front", 0.3, size=reads)
    run = Run(trip(Laser(), [], obstacles=[square(3, 0, side)], faults=[covered]))
    assert not contacts_of(run)


def test_one_stray_return_on_open_ground_is_forgotten(drive):
    run, speck = drive(Planner(Robot())), World(polygons=[square(0.8, 0, 0.004)])
    run.planner.set_goal((0.8, 0))
    run.run(0.05, scans=lambda run: run.scan(speck))
    assert run.run(8, until="arrived", scans=lambda run: run.scan()).status == "arrived"


@pytest.mark.parametrize("reads", [0.0, math.nan, math.inf])
def test_it_does_not_start_if_the_laser_misses_all_the_walls_of_the_map(reads):
    covered = Fault("covered", "front", 0.0, size=reads)
    run = Run(replace(trip(Laser(), ROOM, has_map=True, faults=[covered]), duration=4))
    assert abs(run.track.states[:, 1:3]).max() < 0.02
    assert run.last.status != "moving"


@pytest.mark.parametrize("has_map", [False, True])
@pytest.mark.parametrize("rate", [None, 5])
def test_a_noiseless_laser_may_repeat_itself_in_a_plain_corridor(has_map, rate):
    run = Run(trip(Laser(noise=0, range=6, rate=rate), PLACES["corridor"], has_map=has_map))
    assert not run.complaints
    assert run.arrived
    x, speeds = run.track.states[:, [1, 4]].T
    assert speeds[(x > 1) & (x < 4)].min() > 0.7


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize("stamp", ["start", "end"])
@pytest.mark.parametrize("side", [1, -1])
def test_a_slow_sweep_does_not_smear_a_door_shut_while_it_turns(stamp, side, backwards):
    trial = Trial(
        Robot(max_turn_rate=2.5),
        (-3.5, side * 0.5),
        walls=doorway(-2, side * 0.3, 0.9),
        lasers={"front": Laser(rate=5, sweep=0.2, stamp=stamp, backwards=backwards)},
        duration=14,
    )
    assert_drives_as_well_as(trial, Laser(rate=5), slack=1.15)


@pytest.mark.parametrize("driver", ["rplidar", "lds01", "ydlidar"])
def test_one_lost_scan_does_not_stop_it(driver):
    laser = Laser(driver=driver, delay=0.02)
    run = Run(trip(laser, ROOM, faults=[Fault("lost", "front", 2.07, 1 / laser.rate)]))
    assert (
        np.diff([one.time for one in run.shown if one.source == "front"]).max() > 1.6 / laser.rate
    )
    assert not run.complaints
    assert run.arrived


def recorded(data, name, bearing):
    """The scans of a laser at rest at the origin, turned so that the bearing lies along x."""
    file = np.load(data / "laser" / f"no_return_{name}.npz")
    layout = [file[key] for key in ("angle_min", "angle_increment", "range_min", "range_max")]
    return [
        Scan(ranges, *layout, sensor_pose=(0, 0, -math.radians(bearing)), stamp=time)
        for time, ranges in zip(file["t"] - file["t"][0], file["ranges"], strict=True)
        if time < AT_REST_FOR
    ]


def replay(scans, robot, goal):
    """The commands to a robot that stays where the recording has it, and gets its goal late."""
    planner, commands, waiting = Planner(robot, sources="scan"), [], list(scans)
    for time in np.arange(0, AT_REST_FOR, 0.05):
        scan = waiting.pop(0) if waiting and waiting[0].stamp <= time else None
        if time > AT_REST_FOR - 0.5:
            planner.set_goal(goal)
        commands.append(planner.step(time, (0, 0, 0), (0, 0), scans=scan))
    assert not [one.reason for one in commands if one.status in ("bad_input", "stale_input")]
    return [one for one in commands if one.status != "idle"]


@pytest.mark.parametrize("name", RECORDINGS)
def test_on_real_scans_it_starts_where_the_way_is_open(data, name):
    commands = replay(recorded(data, name, RECORDINGS[name][0]), Robot(radius=0.105), (1.5, 0))
    # Where nothing ahead has answered, it starts with a look round.
    assert {command.status for command in commands} == {"moving"}
    assert commands[-1].linear > 0.05 or abs(commands[-1].angular) > 0.2


@pytest.mark.parametrize("name", RECORDINGS)
def test_on_real_scans_it_stands_with_its_nose_at_a_wall(data, name):
    scans, width = recorded(data, name, RECORDINGS[name][1]), 0.16
    x, y = np.vstack([scan.points() for scan in scans]).T
    wall = np.median(x[(x > 0) & (abs(y) < width / 2)])
    robot = Robot(footprint=rectangle(wall - 0.01, 0.05, width))
    assert max(command.linear for command in replay(scans, robot, (wall + 2, 0))) < 0.05
