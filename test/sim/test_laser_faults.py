"""What a simulated laser makes of glass and edges, and what it gets wrong."""

import math

import numpy as np
import pytest

from social_force_nav import People, World
from social_force_nav.core.poses import ORIGIN
from social_force_nav.sim.hardware.laser import Laser
from social_force_nav.sim.hardware.scanner import Scanner

BACK_WALL = [((3, -9), (3, 9))]
ROOM = World(walls=[((-2, -2), (3, -2)), ((3, -2), (3, 2)), ((3, 2), (-2, 2)), ((-2, 2), (-2, -2))])
AT_ONCE_AND_SWEPT = pytest.mark.parametrize("sweep", [0, 0.1])


def scan_of(world, time=0.0, **keys):
    scanner = Scanner(Laser(**{"noise": 0} | keys), np.random.default_rng(0))
    return scanner.read(ORIGIN, world, People([], stamp=time), time)


def degrees_of(scan):
    return (np.degrees(scan.angles) + 180) % 360 - 180


@AT_ONCE_AND_SWEPT
def test_glass_answers_only_near_its_normal(sweep):
    scan = scan_of(World(walls=BACK_WALL, glass=[((2, -4), (0, 4))]), sweep=sweep)
    on_glass = scan.ranges < 2
    assert np.array_equal(on_glass, abs(degrees_of(scan) - math.degrees(math.atan(0.25))) <= 4)
    assert scan.ranges.min() == pytest.approx(4 / math.sqrt(17), abs=1e-4)
    assert scan.points()[~on_glass[scan.hits], 0] == pytest.approx(3)


@pytest.mark.parametrize("pane", [((1, 0.2), (1, 4)), ((4, -1), (4, 1))])
def test_glass_is_unseen_where_its_normal_misses_it_or_a_wall_hides_it(pane):
    ranges = scan_of(World(walls=BACK_WALL, glass=[pane])).ranges
    assert np.array_equal(ranges, scan_of(World(walls=BACK_WALL)).ranges)


def test_strays_are_lone_returns_from_near_by():
    laser, random = Laser(strays=1.5, noise=0), np.random.default_rng(0)
    scans = [laser.scan(ORIGIN, World(), People([]), 0.0, random) for _ in range(200)]
    ranges = np.concatenate([scan.ranges[scan.hits] for scan in scans])
    assert len(ranges) == pytest.approx(300, abs=20)
    assert (ranges.min(), ranges.max()) == pytest.approx((0.3, 2), abs=0.05)


def test_veiling_puts_a_return_between_each_edge_and_the_wall_behind_it():
    world = World(walls=[*BACK_WALL, ((2, -0.3), (2, 0.3))])
    sharp, veiled = (scan_of(world, veiling=share, field_of_view=60).points() for share in (0, 1))
    mixed = np.flatnonzero(sharp[:, 0] != veiled[:, 0])
    on_board = np.flatnonzero(sharp[:, 0] < 2.5)
    assert mixed.tolist() == [on_board[0] - 1, on_board[-1] + 1]
    assert ((veiled[mixed, 0] > 2) & (veiled[mixed, 0] < 3)).all()


@AT_ONCE_AND_SWEPT
@pytest.mark.parametrize("tilt", [2, -2])
def test_a_tilted_laser_sees_the_floor_as_a_line(tilt, sweep):
    points = scan_of(World(), tilt=tilt, height=0.15, sweep=sweep).points()
    assert len(points) > 200
    assert points[:, 0] == pytest.approx(0.15 / math.tan(math.radians(tilt)))


def test_a_blind_range_reads_as_open_floor_and_is_not_declared():
    world = World(walls=[*BACK_WALL, ((0.1, -0.02), (0.1, 0.02))])
    scan = scan_of(world, blind_range=0.16, range_min=0)
    assert (scan.ranges[abs(degrees_of(scan)) < 10] == math.inf).all()
    assert scan.range_min == 0


@AT_ONCE_AND_SWEPT
@pytest.mark.parametrize(("reads", "value"), [(None, math.inf), ("zero", 0)])
def test_a_sector_is_covered_for_its_time(reads, value, sweep):
    covers = [{"sector": (-30.2, 30.2), "start": 2, "duration": 3, "reads": reads}]
    before, during, after = (scan_of(ROOM, time, covers=covers, sweep=sweep) for time in (1, 3, 6))
    assert before.hits.all()
    assert after.hits.all()
    assert np.array_equal(during.ranges == value, abs(degrees_of(during)) < 30.2)


def test_an_lds02_omits_the_open_front_of_a_corridor():
    corridor = World(walls=[((-30, y), (30, y)) for y in (-1, 1)])
    scan = scan_of(corridor, driver="lds02", dropout=0)
    unanswered = math.asin(1 / 8)
    assert scan.angles[[0, -1]] == pytest.approx((unanswered, math.tau - unanswered), abs=0.03)
    assert scan.hits[[0, -1]].all()
    assert np.isnan(scan.ranges[abs(scan.angles - math.pi) < unanswered]).all()
    assert abs(scan.points()[:, 1]) == pytest.approx(1)
    assert (scan.range_min, scan.range_max) == (0, 100)
    assert scan.time_increment * len(scan.ranges) == pytest.approx(0.1)
    assert Laser(driver="lds02").backwards


@pytest.mark.parametrize(("distance", "is_seen"), [(0.15, False), (0.17, True), (8.1, False)])
def test_an_lds02_sends_nothing_without_a_return_between_16_cm_and_8_m(distance, is_seen):
    board = World(walls=[((-distance, -0.2 * distance), (-distance, 0.2 * distance))])
    assert (scan_of(board, driver="lds02") is not None) == is_seen
