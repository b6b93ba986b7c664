"""The simulated laser and base, where they are told to be as imperfect as real ones."""

import math
from typing import get_args

import numpy as np
import pytest

from social_force_nav import People, Robot, World
from social_force_nav.core.geometry import Pose, drive
from social_force_nav.core.poses import ORIGIN
from social_force_nav.core.unicycle import Twist
from social_force_nav.datatypes.command import Command, Status
from social_force_nav.sim.hardware.base import Base, BaseErrors
from social_force_nav.sim.hardware.laser import Laser
from social_force_nav.sim.hardware.laser_presets import PRESETS, LaserDriver
from social_force_nav.sim.hardware.scanner import Scanner
from social_force_nav.sim.loop import run_episode
from social_force_nav.sim.scenario.episode_builder import build_episode
from social_force_nav.sim.scenario.loading import load_scenario

ROOM = World(walls=[((-2, -2), (3, -2)), ((3, -2), (3, 2)), ((3, 2), (-2, 2)), ((-2, 2), (-2, -2))])
NOBODY = People([])


def instant(world=ROOM, people=NOBODY, **laser):
    return Laser(**laser).scan(ORIGIN, world, people, 0.0, np.random.default_rng(0))


def scans_in_a_second(twist=(0, 0), people=NOBODY, **laser):
    """By the time of their delivery."""
    scanner = Scanner(Laser(**laser), np.random.default_rng(0))
    times = [round(0.05 * step, 2) for step in range(21)]
    read = {time: scanner.read(drive(ORIGIN, *twist, time), ROOM, people, time) for time in times}
    return {time: scan for time, scan in read.items() if scan is not None}


def run_blindly(tmp_path, robot, **changes):
    """The metrics, and the inputs of a planner that drives straight on."""
    given = []

    class Blind:
        def __init__(self, robot, **options):
            self.set_goal = lambda goal, **options: None

        def step(self, time, pose, twist, people, scans, odom_frame=None):
            given.append({"twist": twist, "people": people, "scans": scans, "frame": odom_frame})
            return Command(1.0, 0.0, Status.MOVING, "straight on")

    file = tmp_path / "ahead.yaml"
    file.write_text(f"version: 1\nduration: 2\nrobot: {{start: [0, 0, 0], goal: [9, 0], {robot}}}")
    return run_episode(build_episode(load_scenario(file)).with_robots(**changes), Blind), given


@pytest.mark.parametrize(
    ("spelling", "values"),
    [
        ("inf", [math.inf]),
        ("zero", [0]),
        ("nan", [math.nan]),
        ("under_min", [0.025]),
        ("range_max", [12]),
        (["over_max", "zero"], [0, 13]),
    ],
)
def test_no_return_is_spelt_as_told(spelling, values):
    np.testing.assert_equal(np.unique(instant(World(), no_return=spelling).ranges), values)


@pytest.mark.parametrize("sector", [(135, 225), (135, -135)])
def test_a_mask_has_its_own_spelling_and_may_cross_the_seam(sector):
    scan = instant(masks=[{"sector": sector, "reads": "over_max"}], beams=100)
    assert np.array_equal(scan.ranges == 13, abs(scan.angles) > math.radians(135))


def test_a_share_of_beams_drops_out():
    assert instant(dropout=0.4, beams=5000).hits.mean() == pytest.approx(0.6, abs=0.02)


def test_a_driver_sets_defaults_that_other_keys_override():
    assert set(PRESETS) == set(get_args(LaserDriver))
    assert all(Laser(driver=name).rate for name in PRESETS)
    laser = Laser(driver="lds01", range=5)
    assert (laser.no_return, laser.rate, laser.range) == (("zero",), 5, 5)
    assert Laser(**laser.model_dump()) == laser


def test_the_beam_count_varies_over_the_same_field_of_view():
    scans = scans_in_a_second(driver="ldlidar").values()
    assert len({len(scan.ranges) for scan in scans}) > 3
    assert all(math.isclose(len(scan.ranges) * scan.angle_increment, math.tau) for scan in scans)


@pytest.mark.parametrize(("stamp", "age"), [("start", 0.35), ("end", 0.15)])
def test_scans_arrive_at_their_rate_and_late(stamp, age):
    scans = scans_in_a_second((1, 0), rate=5, sweep=0.2, delay=0.15, stamp=stamp)
    assert list(scans) == [0, 0.2, 0.4, 0.6, 0.8, 1]
    assert (scans[1].stamp, scans[1].sensor_pose[0]) == pytest.approx((1 - age, 1 - age))


@pytest.mark.parametrize("backwards", [False, True])
def test_each_beam_is_cast_from_the_pose_at_its_time(backwards):
    keys = {"rate": 5, "sweep": 0.2, "noise": 0, "mount": (0.3, 0, 0), "backwards": backwards}
    scan = scans_in_a_second((0.5, 4), **keys)[1]
    times = scan.stamp + scan.time_increment * np.arange(720)[:: -1 if backwards else 1]
    x, y, yaw = np.transpose([drive(ORIGIN, 0.5, 4, time) for time in times])
    ends = x + 1j * y + np.exp(1j * yaw) * (0.3 + scan.ranges * np.exp(1j * scan.angles))
    assert ROOM.clearance(np.column_stack([ends.real, ends.imag])).max() < 0.005
    assert ROOM.clearance(scan.points()).max() > 0.4


def test_a_sweep_at_rest_sees_legs_as_an_instant_scan_does():
    standing = People([(1, 0.5), (-1, 0.1)], velocities=(0, 0), headings=0.0)
    swept = scans_in_a_second(people=standing, sweep=0.1, noise=0)[1]
    assert swept.ranges == pytest.approx(instant(people=standing, noise=0).ranges)


@pytest.mark.parametrize("perception", ["truth", "laser"])
def test_between_scans_the_planner_is_given_none(tmp_path, perception):
    _, given = run_blindly(tmp_path, f"perception: {perception}, laser: {{driver: lds01}}")
    scanned = [inputs["scans"] is not None for inputs in given]
    assert scanned == [True, False, False, False] * 10
    told = [inputs["people"] is not None for inputs in given]
    assert told == (scanned if perception == "laser" else [True] * 40)


@pytest.mark.parametrize(
    ("errors", "distance"),
    [({}, 0.35), ({"latency": 1.5}, 0.4), ({"braking": 0.5}, 0.6), ({"lag": 0.5}, 0.6)],
)
def test_a_worse_base_takes_farther_to_stop(errors, distance):
    base = Base(Pose(0.0, 0.0, 0.0), Robot().limits, 0.1, 100.0, BaseErrors(**errors))
    base.command(-1.0, Twist(1.0, 0.0))
    base.twist = Twist(1.0, 0.0)
    base.command(0.0, Twist(0.0, 0.0))
    for step in range(1000):
        base.advance(0.005 * step, 0.005 * (step + 1))
    assert base.pose.x == pytest.approx(distance, abs=0.005)
    assert base.twist == (0, 0)


def test_noisy_odometry_reaches_the_planner_but_not_the_score(tmp_path):
    exact, exact_inputs = run_blindly(tmp_path, "laser: null")
    noisy, given = run_blindly(tmp_path, "laser: null", base_errors=BaseErrors(odometry_noise=0.05))
    assert noisy.as_dict() == exact.as_dict()
    assert exact_inputs[-1]["frame"] is None
    speeds = [inputs["twist"].linear for inputs in given[15:]]
    assert np.std(speeds) == pytest.approx(0.05, rel=0.4)
    assert 0 < math.hypot(*given[-1]["frame"]) < 0.1
