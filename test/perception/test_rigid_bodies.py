"""Whatever moves is tracked at its size and speed, and whatever only seems to move is not."""

import math
from itertools import pairwise

import numpy as np
import pytest

from social_force_nav import LegTracker, People, World
from social_force_nav.core.geometry import Pose, drive
from social_force_nav.core.poses import ORIGIN
from social_force_nav.crowd.vehicles.kinds import parse_footprint
from social_force_nav.datatypes.outline import disc_outline
from social_force_nav.sim.hardware.laser import Laser

CORNERS = [(-8, -8), (10, -8), (10, 8), (-8, 8), (-8, -8)]
HALL = World(walls=list(pairwise(CORNERS)))
OUTLINES = {name: parse_footprint(name) for name in ("forklift", "bed", "cart", "wheelchair")}
OUTLINES |= {"robot": disc_outline(0.3), "sweeper": disc_outline(0.9)}
CROSSING, MEETING, LEAVING = Pose(4, -4, math.pi / 2), Pose(8, 1.5, math.pi), Pose(2.5, 0.2, 0)


def watch(kind, start, speed, *, seconds, stops=math.inf, world=HALL, beams=720, period=0.1):
    """The time, the scan and the reports at each moment, from a robot that creeps along."""
    tracker, random = LegTracker(), np.random.default_rng(0)
    for time in np.arange(0, seconds, period):
        x, y, yaw = drive(start, speed, 0.0, min(time, stops))
        velocity = speed * (time < stops) * np.array([math.cos(yaw), math.sin(yaw)])
        body = People([(x, y)], velocities=[velocity], headings=[yaw], ids=[0])
        robot = drive(ORIGIN, 0.2, 0.05, time)
        scan = Laser(beams=beams).scan(robot, world, body, time, random, {0: OUTLINES[kind]})
        points = scan.points()
        yield body, points[world.clearance(points) > 0.2], tracker.step(time, scan)


def assert_tracks(body, points, people):
    assert len(set(people.groups)) == 1
    gaps = np.linalg.norm(points[:, None] - people.positions, axis=2) - people.radii
    assert gaps.min(axis=1).max() < 0.15
    assert abs(people.velocities - body.velocities).max() < 0.2
    assert np.isfinite(people.position_sigmas + people.velocity_sigmas).all()


@pytest.mark.parametrize("start", [CROSSING, MEETING, LEAVING], ids=["across", "towards", "away"])
@pytest.mark.parametrize("kind", OUTLINES)
def test_it_is_covered_by_discs_that_move_with_it(kind, start):
    moments = list(watch(kind, start, 1.0, seconds=4))[12:]
    for moment in moments:
        assert_tracks(*moment)
    assert len({people.groups[0] for *_, people in moments}) == 1
    assert moments[-1][-1].radii.max() < OUTLINES[kind].disc_radius + 0.15


@pytest.mark.parametrize("world", [HALL, World()], ids=["hall", "open ground"])
@pytest.mark.parametrize(("beams", "period"), [(360, 0.2), (720, 0.1), (1440, 0.025)])
@pytest.mark.parametrize("speed", [2.0, 4.0])
def test_a_fast_forklift_is_found_within_a_second(speed, beams, period, world):
    options = {"world": world, "beams": beams, "period": period}
    for moment in list(watch("forklift", CROSSING, speed, seconds=2, **options))[
        round(1 / period) :
    ]:
        assert_tracks(*moment)


def test_a_slow_bed_is_found():
    assert_tracks(*list(watch("bed", CROSSING, 0.3, seconds=4))[-1])


def test_one_that_stops_is_kept_for_a_while_and_then_left_to_the_obstacles():
    moments = list(watch("cart", CROSSING, 1.0, seconds=16, stops=3))
    assert_tracks(*moments[60])
    assert not len(moments[-1][-1])


@pytest.mark.parametrize("kind", OUTLINES)
def test_a_parked_one_is_not_reported(kind):
    assert not any(len(people) for *_, people in watch(kind, Pose(2, 2, 0.3), 0.0, seconds=5))


@pytest.mark.parametrize(
    "laser", [Laser(masks=[{"sector": (70, 100)}, {"sector": (130, 150)}]), Laser(range=2)]
)
def test_a_wall_does_not_come_along_where_the_view_of_it_ends(laser):
    tracker, random = LegTracker(), np.random.default_rng(0)
    wall = World(walls=[((-20, 1.5), (20, 1.5))])
    for time in np.arange(50) / 10:
        scan = laser.scan(Pose(time, 0, 0), wall, People([]), time, random)
        assert not len(tracker.step(time, scan))


def test_a_door_that_has_swung_open_leaves_its_doorway_free():
    tracker, random = LegTracker(), np.random.default_rng(0)
    for time in np.arange(50) / 10:
        angle = np.clip(time - 1, 0, 1.6)
        leaf = (3, 0.5), (3 + 0.9 * math.sin(angle), 0.5 - 0.9 * math.cos(angle))
        world = World(walls=[*HALL.walls, ((3, 0.7), (3, 8)), ((3, -0.6), (3, -8)), leaf])
        people = tracker.step(time, Laser().scan(ORIGIN, world, People([]), time, random))
    assert not len(people)
