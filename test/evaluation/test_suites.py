import math

import numpy as np
import pytest

from social_force_nav import People, World
from social_force_nav.evaluation.planners import find_planner
from social_force_nav.evaluation.runner import run_suite, run_trial
from social_force_nav.evaluation.suites.catalogue import find_suite
from social_force_nav.evaluation.summary import mean, rate, summarise
from social_force_nav.routing.shortest_route import ShortestRoutes
from social_force_nav.sim.recording import Recording
from social_force_nav.sim.simulation import Simulation


def test_holonomic_orca_scores_as_published():
    results = run_suite(find_suite("circle5"), find_planner("holonomic-orca"), range(500))
    summary = summarise(results)
    assert summary["success"].value == pytest.approx(0.43, abs=0.04)
    assert summary["time"].value == pytest.approx(10.9, abs=0.2)


@pytest.mark.parametrize("seed", range(3))
def test_the_varied_circle_follows_its_protocol(seed):
    episode = find_suite("circle20-varied").trial(seed).episode
    simulation = Simulation(episode)
    people = simulation.people
    assert math.dist(episode.robots[0].start[:2], episode.robots[0].goal) >= 8
    assert ((people.radii >= 0.3) & (people.radii <= 0.5)).all()
    gaps = np.linalg.norm(people.positions[:, None] - people.positions, axis=2)
    gaps -= people.radii[:, None] + people.radii
    assert gaps[np.triu_indices(20, 1)].min() >= 0.2
    for _ in range(160):
        simulation.step()
    assert len(set(simulation.people.ids)) == 20
    assert simulation.people.ids.max() > 20
    seen = simulation.robots[0].detect()
    assert (np.hypot(*(seen.positions - simulation.robots[0].pose[:2]).T) - seen.radii <= 5.3).all()


def test_people_on_the_circle_do_not_see_the_robot():
    alone, watched = (find_suite("circle5").trial(0).episode.pedestrians for _ in range(2))
    for _ in range(30):
        alone.step(0.25)
        watched.step(0.25, others=People([(0, 0)], radii=0.3))
    assert np.array_equal(alone.people.positions, watched.people.positions)


def test_pillars_stand_every_four_metres_in_the_crowd_of_circle20():
    plain, pillared = (
        find_suite(name).trial(0).episode for name in ("circle20", "circle20-pillars")
    )
    assert pillared.world.clearance([(2, 0), (4, 6)]) == pytest.approx([1.95, 1.95])
    for _ in range(40):
        plain.pedestrians.step(0.25)
        pillared.pedestrians.step(0.25)
    assert np.array_equal(plain.pedestrians.people.positions, pillared.pedestrians.people.positions)


def test_no_task_begins_or_ends_at_a_pillar():
    for trial in map(find_suite("circle20-pillars").trial, range(40)):
        episode = trial.episode
        assert (
            episode.world.clearance([episode.robots[0].start[:2], episode.robots[0].goal]).min()
            >= 0.5
        )


def write_street(folder, length):
    """Every second somebody sets off along one of four lanes, at 1 m/s."""
    rows = [
        f"{25 * (person + second)} {person} {second} {4 * (person % 4)}"
        for person in range(60)
        for second in range(length + 1)
    ]
    (folder / "trajectories").mkdir()
    (folder / "trajectories" / "street.txt").write_text("\n".join(rows))
    (folder / "trajectories" / "street.groups.txt").write_text("1 2\n")


@pytest.mark.parametrize("name", ["recorded", "recorded-noisy"])
def test_a_recorded_task_is_a_walk_moved_inwards(tmp_path, name):
    write_street(tmp_path, length=10)
    episode = find_suite(name, tmp_path).trial(1).episode
    assert (episode.robots[0].start[0], episode.robots[0].start[2], episode.robots[0].goal[0]) == (
        1.5,
        0,
        8.5,
    )
    assert episode.time_limit == 3 * 7 + 10
    simulation = Simulation(episode)
    assert np.hypot(*(simulation.people.positions - episode.robots[0].start[:2]).T).min() >= 1.5
    speeds = simulation.robots[0].detect().velocities[:, 0]
    assert np.isnan(speeds).all() if name == "recorded-noisy" else speeds.max() == pytest.approx(1)


def test_a_recording_without_a_long_walk_is_refused(tmp_path):
    write_street(tmp_path, length=7)
    with pytest.raises(ValueError, match=r"street\.txt: no task fits"):
        find_suite("recorded", tmp_path).trial(0)


def test_the_shortest_route_rounds_the_end_of_a_wall():
    routes = ShortestRoutes(World(walls=[((0, -9), (0, 2))]), (2, 0), 0.4)
    tangents = 2 * math.sqrt(8 - 0.4**2)
    arc = 0.4 * (1.5 * math.pi - 2 * math.acos(0.4 / math.sqrt(8)))
    assert routes.length_from((-2, 0)) == pytest.approx(tangents + arc, rel=0.01)


def test_people_fill_a_building_at_the_stated_density(data):
    suite = find_suite("buildings-people", data)
    episode = next(t.episode for t in map(suite.trial, range(6)) if t.scene == "depot")
    occupancy = episode.world.occupancy
    area = occupancy.walkable.sum() * occupancy.resolution**2
    assert len(episode.pedestrians.people) == pytest.approx(0.1 * area, rel=0.05)


@pytest.mark.parametrize("planner", ["orca", "dwa", "potential-field"])
@pytest.mark.parametrize(("suite", "seed"), [("circle5", 1), ("dead-end", 0)])
def test_baselines_cross_a_crowd_and_get_out_of_a_dead_end(planner, suite, seed):
    assert run_trial(find_suite(suite), find_planner(planner), seed).metrics.success


def test_a_run_repeats_exactly_whether_or_not_it_is_recorded():
    suite, planner = find_suite("circle20"), find_planner("predictive")
    assert run_trial(suite, planner, 3) == run_trial(suite, planner, 3, Recording())


def test_intervals_agree_with_the_textbook():
    assert rate(81, 263)[1:] == pytest.approx((0.2553, 0.3662), abs=1e-4)  # Newcombe 1998
    assert rate(0, 20)[1:] == pytest.approx((0, 0.1611), abs=1e-4)
    assert mean([1, 2, 3, 4, 5]) == pytest.approx((3, 1.037, 4.963), abs=1e-3)
