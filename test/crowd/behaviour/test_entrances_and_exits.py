import numpy as np
import pytest
from scipy.spatial.distance import pdist

from social_force_nav import People

# The west door is the nearer as the crow flies, but a wall makes it the longer walk.
HALL = (
    "world: {walls: [[[0, 0], [20, 0], [20, 12], [0, 12], [0, 0]], [[4, 0], [4, 10]]]}",
    "places: {west: {at: [0, 0, 1, 2], exit: true}, east: {at: [19, 0, 20, 2], exit: true}}",
)


@pytest.mark.parametrize(
    "start", ["[0, 0, 20, 12]", "[5, 5]", "anywhere", "[[0, 0], [20, 0], [0, 12]]"]
)
def test_people_start_clear_of_walls_and_each_other(populate, start):
    people = populate(*HALL, f"people: [{{count: 150, start: {start}, radius: 0.25}}]")
    positions = people.people.positions
    assert len(positions) == 150
    assert pdist(positions).min() >= 0.5
    assert people.crowd.world.clearance(positions).min() > 0.25


def test_people_keep_the_order_sizes_and_speeds_of_the_file(populate):
    people = populate(
        "people:",
        "- {count: 40, start: [0, 0, 9, 9], speed: [0.5, 0.7], radius: [0.2, 0.22]}",
        "- {start: [4, 4, 1.5], speed: 2, radius: 0.3}",
    )
    speeds, radii = people.crowd.speeds, people.people.radii
    assert 0.5 <= speeds[:40].min() < 0.55 < 0.65 < speeds[:40].max() <= 0.7
    assert 0.2 <= radii[:40].min() < radii[:40].max() <= 0.22
    assert (speeds[40], radii[40], people.people.headings[40]) == pytest.approx((2, 0.3, 1.5))
    assert people.people.positions[40].tolist() == [4, 4]


def test_a_source_sends_its_count_at_its_rate_after_its_delay(populate):
    people = populate(
        "places: {out: {at: [8, 0, 10, 10], exit: true}}",
        "people: [{start: [0, 0, 2, 10], goal: out, rate: 2, count: 200, delay: 5, group: [1, 2]}]",
    )
    people.step(4.9)
    assert len(people.people) == 0
    people.step(60)
    assert len(people.people) + people.exits.departures["out"] == pytest.approx(120, abs=30)
    people.step(90)
    assert people.exits.departures == {"out": 200}
    assert people.finished


def test_nobody_appears_next_to_a_robot(populate):
    people = populate("people: [{start: [0, 0], goal: [9, 0], rate: 5}]")
    people.step(3, others=People([(0.3, 0)], radii=0.3))
    assert len(people.people) == 0
    people.step(1)
    assert len(people.people) > 0
    assert pdist(people.people.positions).min() > 0.3


@pytest.mark.parametrize("rate", [0.5, 1.3])
def test_an_exit_lets_people_out_at_its_rate(populate, rate):
    people = populate(
        f"places: {{gate: {{at: [10, 0, 12, 8], exit: true, rate: {rate}}}}}",
        "people: [{count: 60, start: [0, 0, 9, 8], goal: gate}]",
    )
    people.step(10)
    before = people.exits.departures["gate"]
    people.step(20)
    assert people.exits.departures["gate"] - before == pytest.approx(20 * rate, abs=1)


def test_an_evacuation_goes_by_the_nearest_exit_on_foot_unless_one_is_assigned(populate):
    people = populate(
        *HALL,
        "people:",
        "- {count: 6, start: [5, 0, 8, 4], speed: 1}",
        "- {count: 2, start: [1, 4, 3, 8], speed: 1}",
        "- {group: 3, start: [16, 6], speed: 1, exit: west}",
        "- {start: [10, 10], rate: 1, delay: 6}",
        "evacuation: {time: 5, haste: 1.8}",
    )
    people.step(4.9)
    assert np.linalg.norm(people.people.velocities, axis=1).max() < 0.2
    people.step(3)
    assert np.linalg.norm(people.people.velocities, axis=1).max() == pytest.approx(1.8, abs=0.25)
    people.step(40)
    assert people.exits.departures == {"east": 6, "west": 5}
    assert people.finished


def test_an_evacuation_empties_queues_and_waits_for_slow_reactions(populate):
    people = populate(
        "places: {desk: {at: [0, 0], queue: [1, 0], wait: 999}, out: {at: [0, 9], exit: true}}",
        "people: [{count: 5, start: [5, 0], route: [desk, out]}]",
        "evacuation: {time: 10, delay: 8}",
    )
    people.step(18)
    assert people.people.positions[:, 1].max() < 1
    people.step(15)
    assert people.finished
