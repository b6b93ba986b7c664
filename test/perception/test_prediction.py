import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from social_force_nav import People, World, predict
from social_force_nav.world.occupancy import OccupancyMap

TIMES = np.linspace(0, 6, 25)
ROOM = World(
    walls=[((-4, -4), (4, -4)), ((4, -4), (4, 4)), ((4, 4), (-4, 4)), ((-4, 4), (-4, -4))],
    polygons=[[(1, 1), (2, 1), (2, 2), (1, 2)]],
)


def straight(people):
    return people.positions + TIMES[:, None, None] * people.velocities


@pytest.mark.parametrize(
    ("positions", "velocities"),
    [
        ([(0, 0)], [(0.1, 0)]),
        ([(0, 0), (0, 0.6)], [(1.2, 0), (1.2, 0)]),
        ([(0, 0), (2, 0.7)], [(1.2, 0), (-1.2, 0)]),
        ([(0, 0), (0, 0.7)], [(0.4, 0), (0, 0)]),
    ],
    ids=["alone", "side by side", "oncoming", "past someone who stands"],
)
def test_people_who_walk_straight_are_predicted_exactly(positions, velocities):
    people = People(positions, velocities=velocities)
    corridor = World(walls=[((-20, -0.3), (20, -0.3)), ((-20, 1), (20, 1))])
    assert predict(people, TIMES, world=corridor) == pytest.approx(straight(people))


def test_companions_keep_together():
    people = People([(0, 0), (0, 0.7)], velocities=[(1.2, -0.1), (1.2, 0.1)])
    ends = predict(people, TIMES)[-1]
    assert 0.7 < ends[1, 1] - ends[0, 1] < 1.3  # 1.9 m at constant velocity
    ends = predict(people, TIMES, companions=False)[-1]
    assert ends[1, 1] - ends[0, 1] == pytest.approx(1.9)


def test_a_walker_goes_round_a_pillar():
    pillar = World(polygons=[[(2, -0.1), (2.2, -0.1), (2.2, 0.1), (2, 0.1)]])
    path = predict(People([(0, 0)], velocities=(1, 0)), TIMES, world=pillar)[:, 0]
    assert pillar.clearance(path).min() > 0
    assert path[-1] == pytest.approx((6, 0), abs=0.4)


def test_a_walker_follows_a_maps_jagged_wall():
    rows, columns = np.indices((80, 240))
    cells = np.where(rows > 60 - columns // 5, 100, 0).astype(np.int8)
    world = World(occupancy=OccupancyMap(cells, 0.05, (0.0, 0.0, 0.0)))
    path = predict(People([(0.5, 2.5)], velocities=(1, 0)), TIMES, world=world)[:, 0]
    assert world.clearance(path).min() > 0
    assert path[-1, 0] > 5.5


def test_someone_seen_inside_an_obstacle_walks_out():
    people = People([(1.5, 1.5)], velocities=(-0.5, 0))
    assert predict(people, TIMES, world=ROOM) == pytest.approx(straight(people))


def test_times_may_come_in_any_order_and_unknown_velocities_stand():
    people = People([(0, 0), (9, 9)], velocities=[(1, 0), (np.nan, np.nan)])
    paths = predict(people, [2, 0, 1])
    assert paths[:, 0, 0] == pytest.approx([2, 0, 1])
    assert (paths[:, 1] == 9).all()
    assert predict(People([]), TIMES).shape == (25, 0, 2)
    assert predict(people, []).shape == (0, 2, 2)


@pytest.mark.parametrize("times", [[-1], [np.nan], [[1, 2]], "soon"])
def test_bad_times_are_refused(times):
    with pytest.raises(ValueError, match="times"):
        predict(People([(0, 0)]), times)


pairs = st.tuples(st.floats(-3, 0.9), st.floats(-3, 3))


@given(st.lists(st.tuples(pairs, pairs), min_size=1, max_size=5))
def test_no_path_crosses_a_wall(walkers):
    positions, velocities = zip(*walkers, strict=True)
    points = predict(People(positions, velocities=velocities), TIMES, world=ROOM).reshape(-1, 2)
    assert abs(points).max() <= 4 + 1e-9
    assert ROOM.clearance(points).min() >= -1e-9
