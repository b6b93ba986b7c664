"""Vehicles, large bodies and unmapped furniture, as the robot meets them."""

import math

import numpy as np
import pytest

from social_force_nav import People, World
from social_force_nav.core.geometry import Pose
from social_force_nav.crowd.vehicles.kinds import parse_footprint
from social_force_nav.sim.hardware.laser import Laser
from social_force_nav.sim.scenario.episode_builder import build_episode
from social_force_nav.sim.scenario.loading import load_scenario
from social_force_nav.sim.simulation import Simulation

BED_ACROSS = "people: [{start: [4, 0, 1.5708], footprint: bed}]"


@pytest.fixture
def simulate(tmp_path):
    def simulate(line, start="[0, 0, 0]", more=""):
        robot = f"robot: {{start: {start}, goal: null, laser: {{noise: 0}}, {more}}}"
        (path := tmp_path / "scene.yaml").write_text(f"version: 1\n{line}\n{robot}")
        return Simulation(build_episode(load_scenario(path)))

    return simulate


def drive_on(simulation, seconds):
    while simulation.time < seconds:
        simulation.robots[0].command(1.0, 0.0)
        simulation.step()
    return simulation.metrics


def test_the_laser_sees_a_vehicles_side(simulate):
    x, y = simulate(BED_ACROSS).robots[0].scans()[0].points().T
    assert x == pytest.approx(3.5, abs=1e-3)
    assert (y.min(), y.max()) == pytest.approx((-1.1, 1.1), abs=0.04)


def test_the_laser_sees_a_large_body_at_its_size(simulate):
    points = simulate("people: [{start: [4, 0], radius: 0.9}]").robots[0].scans()[0].points()
    assert np.hypot(*(points - (4, 0)).T) == pytest.approx(0.9)
    assert np.ptp(points[:, 1]) > 1.6


def test_a_sweep_sees_each_part_of_a_moving_body_at_its_own_time():
    bed = People([(-4, 0)], velocities=(2, 0), ids=[7], headings=math.pi / 2, radii=0.5)
    random, outlines = np.random.default_rng(0), {7: parse_footprint("bed")}
    laser = Laser(noise=0, sweep=0.2)
    ranges = laser.swept_scan(
        lambda times: np.zeros((len(times), 3)), World(), bed, 1.0, random, outlines
    ).ranges
    assert (ranges[0], ranges[-1]) == pytest.approx((3.7, 3.3), abs=0.01)
    still = laser.scan(Pose(0, 0, 0), World(), bed, 1.0, random, outlines).ranges
    assert still[0] == pytest.approx(3.5)


def test_exact_perception_gives_discs_that_cover_the_vehicle(simulate):
    discs = simulate(BED_ACROSS).robots[0].detect()
    floor = np.mgrid[3.5:4.5:11j, -1.1:1.1:23j].reshape(2, -1).T
    gaps = np.linalg.norm(floor[:, None] - discs.positions, axis=2) - discs.radii
    assert gaps.min(axis=1).max() < 1e-4
    assert discs.radii.max() < 0.65
    assert len(set(discs.ids)) == len(discs) == 3


@pytest.mark.parametrize(
    "shape", ["radius: 0.3", "footprint: [[0.4, 0.3], [-0.4, 0.3], [-0.4, -0.3], [0.4, -0.3]]"]
)
@pytest.mark.parametrize(("y", "contacts"), [(1.35, 1), (1.45, 0)])
def test_contact_is_with_the_outline(simulate, shape, y, contacts):
    metrics = drive_on(simulate(BED_ACROSS, f"[0, {y}, 0]", shape), 7)
    assert (metrics.contacts, metrics.contacts_by_robot) == (contacts, contacts)
    if not contacts:
        assert metrics.nearest_approach == pytest.approx(0.05, abs=1e-3)


def test_unmapped_furniture_is_seen_and_hit_but_not_on_the_map(simulate):
    simulation = simulate("world: {obstacles: [[0, 20, 1, 21]], unmapped: [[3, -1, 4, 1]]}")
    assert simulation.robots[0].scans()[0].points()[:, 0] == pytest.approx(3)
    assert simulation.episode.known_world.clearance([(3.5, 0)]) > 15
    assert drive_on(simulation, 3.5).wall_contacts == 1


def test_people_walk_round_unmapped_furniture(simulate):
    scene = "world: {unmapped: [[3, 4, 4, 6]]}\npeople: [{start: [1, 5], goal: [6, 5]}]"
    simulation = simulate(scene)
    for _ in range(160):
        simulation.step()
        assert simulation.episode.world.clearance(simulation.people.positions) > 0.1
    assert simulation.people.positions[0] == pytest.approx((6, 5), abs=0.3)
