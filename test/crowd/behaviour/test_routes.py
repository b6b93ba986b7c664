import numpy as np
import pytest
from scipy.spatial.distance import pdist

ROOM = "world: {walls: [[[0, 0], [12, 0], [12, 10], [0, 10], [0, 0]]], obstacles: [[5, 0, 6, 7]]}"


def visits(path, points, within=0.7):
    """The indices of the points, in the order in which the path comes by them."""
    distances = np.linalg.norm(path[:, None] - points, axis=2)
    near = distances.argmin(axis=1)[distances.min(axis=1) < within]
    return near[np.diff(near, prepend=-1) != 0].tolist()


def test_a_route_is_walked_in_order_and_ends_facing_the_last_heading(populate, film):
    people = populate(ROOM, "people: [{start: [1, 1], route: [[2, 8], [10, 8], [9, 2, 3.14]]}]")
    path = film(people, 35)[:, 0]
    assert visits(path, [(2, 8), (10, 8), (9, 2)]) == [0, 1, 2]
    assert path[-1] == pytest.approx((9, 2), abs=0.3)
    assert np.cos(people.people.headings[0]) < -0.95
    assert people.finished


def test_a_loop_goes_on(populate, film):
    people = populate("people: [{start: [2, 2], route: [[0, 0], [4, 0]], loop: true, speed: 1.3}]")
    assert visits(film(people, 25)[:, 0], [(0, 0), (4, 0)])[:5] == [0, 1, 0, 1, 0]
    assert not people.finished


def test_a_wanderer_picks_every_stop_but_never_the_present_one(populate, film):
    stops = [(0, 0), (3, 0), (0, 3)]
    people = populate("people: [{start: [1, 1], wander: [[0, 0], [3, 0], [0, 3]], wait: 1}]")
    path = film(people, 80)[:, 0]
    order = visits(path, stops)
    assert set(order) == {0, 1, 2}
    assert len(order) > 14
    assert order[:12] not in (order[:3] * 4, order[:2] * 6)


def test_each_starts_after_their_own_delay(populate, film):
    people = populate(
        "people:",
        "- {start: [0, 0], goal: [20, 0], delay: 2}",
        "- {start: [0, 9], goal: [20, 9], delay: 5}",
    )
    moved = film(people, 7)[:, :, 0] > 0.02
    assert moved.argmax(axis=0) / 10 == pytest.approx([2.1, 5.1], abs=0.25)


@pytest.mark.parametrize(
    ("place", "stop", "seconds"),
    [
        ("[4, 0]", "a", 3),
        ("{at: [4, 0], wait: 6}", "a", 6),
        ("{at: [4, 0], wait: 6}", "{at: a, wait: 9}", 9),
    ],
)
def test_the_most_specific_wait_holds(populate, film, place, stop, seconds):
    people = populate(
        f"places: {{a: {place}}}",
        f"people: [{{start: [0, 0], route: [{stop}, [20, 0]], wait: 3, speed: 1.3}}]",
    )
    there = abs(film(people, 18)[:, 0, 0] - 4) < 0.5
    assert seconds < there.sum() / 10 < seconds + 1.5


def test_a_wall_keeps_a_wide_tolerance_from_counting(populate, film):
    people = populate(ROOM, "people: [{start: [4, 1], goal: {at: [7, 1], tolerance: 4}}]")
    assert film(people, 25)[-1, 0, 0] > 6


def test_many_who_share_a_goal_all_come_to_rest_round_it(populate, film):
    people = populate("people: [{count: 30, start: [0, 0, 8, 8], goal: [14, 4]}]")
    positions = film(people, 45)[-1]
    assert people.finished
    assert np.linalg.norm(positions - (14, 4), axis=1).max() < 6
    assert np.linalg.norm(people.people.velocities, axis=1).max() < 0.1


def test_a_group_walks_and_stands_together(populate, film):
    people = populate(ROOM, "people: [{group: 3, start: [2, 2], goal: [9, 3]}]")
    assert max(pdist(frame).max() for frame in film(people, 40)) < 3
    group = people.people
    inwards = group.positions.mean(axis=0) - group.positions
    assert np.linalg.norm(inwards, axis=1).max() < 1.1
    assert np.cos(np.arctan2(*inwards.T[::-1]) - group.headings).min() > 0.7
    assert group.groups.tolist() == [0, 0, 0]


def test_a_queue_forms_a_line_and_serves_one_at_a_time(populate, film):
    people = populate(
        "places: {desk: {at: [10, 0], queue: [9, 0], wait: 4}}",
        "people: [{count: 6, start: [0, -3, 3, 3], route: [desk, [12, 6, 22, 12]]}]",
    )
    frames = film(people, 55)
    waiting = frames[130][frames[130, :, 1] < 0.6]
    assert len(waiting) >= 4
    assert abs(waiting[:, 1]).max() < 0.4
    assert np.diff(np.sort(waiting[:, 0])) == pytest.approx(0.75, abs=0.35)
    gone = ((frames[:, :, 1] > 1) & (frames[:, :, 0] > 9)).argmax(axis=0) / 10
    assert np.diff(np.sort(gone)).min() > 3.5
    assert people.finished


def test_a_queue_that_a_wall_cuts_short_still_serves_everybody(populate):
    people = populate(
        ROOM,
        "places: {till: {at: [8.5, 3], queue: [7.5, 3], wait: 1, exit: true}}",
        "people: [{count: 8, start: [7, 5, 12, 10], goal: till, group: [1, 2]}]",
    )
    people.step(80)
    assert people.exits.departures == {"till": 8}


def test_the_seed_and_not_the_length_of_the_steps_decides(populate):
    lines = (ROOM, "people: [{count: 8, wander: anywhere, wait: [0, 2], group: [1, 2]}]")
    whole, stepped, other = populate(*lines), populate(*lines), populate(*lines, seed=1)
    whole.step(6)
    other.step(6)
    for _ in range(60):
        stepped.step(0.1)
    assert whole.people.positions == pytest.approx(stepped.people.positions, abs=1e-6)
    assert abs(whole.people.positions - other.people.positions).max() > 1
