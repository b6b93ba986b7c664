import numpy as np
import pytest

from social_force_nav import World
from social_force_nav.core.wall_tree import cast_ray
from social_force_nav.routing.marching import March
from social_force_nav.world.floor import NOWHERE, Floor
from social_force_nav.world.lattice import indices_at
from social_force_nav.world.occupancy import OccupancyMap

SQUARE = [(0, 0), (2, 0), (2, 2), (0, 2)]


def test_open_ground_is_clear_everywhere():
    assert World().clearance([(0, 0), (1e6, 3)]).tolist() == [np.inf, np.inf]


def test_clearance_from_a_wall_and_from_its_end():
    world = World(walls=[((0, 0), (4, 0))])
    assert world.clearance([(1, 2), (7, -4), (2, 0)]) == pytest.approx([2, 5, 0], abs=1e-9)


@pytest.mark.parametrize("corners", [SQUARE, SQUARE[::-1]])
def test_overlapping_polygons_are_solid_whichever_way_they_turn(corners):
    world = World(polygons=[corners, np.add(SQUARE, 1)])
    assert world.clearance([(0.5, 0.25), (1.5, 1.4), (4, 2)]) == pytest.approx([-0.25, -0.4, 1])


def test_the_tree_finds_what_a_search_of_every_wall_finds():
    rng = np.random.default_rng(0)
    walls = rng.uniform(0, 30, (300, 1, 2)) + rng.normal(0, 1, (300, 2, 2))
    points = rng.uniform(-5, 35, (200, 2))
    singly = np.min([World(walls=[wall]).clearance(points) for wall in walls], axis=0)
    assert World(walls=walls).clearance(points) == pytest.approx(singly)


@pytest.mark.parametrize("origin", [(0, 0, 0), (5e5, 4e6, 0.7)])
def test_a_map_is_the_union_of_its_blocked_cells(origin):
    rng = np.random.default_rng(1)
    cells = rng.choice(np.array([0, 100, -1], np.int8), (12, 17), p=[0.8, 0.1, 0.1])
    local = rng.uniform(-1, 9, (500, 2))
    blocked = np.argwhere(np.pad(cells != 0, 10, constant_values=True))[:, ::-1] - 9.5
    outside = np.maximum(abs(local[:, None] - 0.5 * blocked) - 0.25, 0)
    expected = np.linalg.norm(outside, axis=2).min(axis=1)
    turned = (local @ (1, 1j)) * np.exp(1j * origin[2])
    points = np.column_stack([turned.real, turned.imag]) + origin[:2]
    clearance = World(occupancy=OccupancyMap(cells, 0.5, origin)).clearance(points)
    assert np.maximum(clearance, 0) == pytest.approx(expected, abs=1e-6)


def test_a_ray_stops_at_the_first_wall_and_at_a_shared_corner():
    tree = World(polygons=[SQUARE], walls=[((5, -1), (5, 3))]).tree
    assert cast_ray(tree, -1.0, 1.0, 1.0, 0.0, 30.0) == pytest.approx(1)
    assert cast_ray(tree, -1.0, -1.0, 0.5**0.5, 0.5**0.5, 30.0) == pytest.approx(2**0.5)
    assert cast_ray(tree, -1.0, 1.0, -1.0, 0.0, 30.0) == 30


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"walls": [((0, 0), (np.nan, 1))]}, r"walls\[0\] is nan"),
        ({"walls": [(0, 0, 1)]}, r"shape \(1, 3\)"),
        ({"polygons": [[(0, 0), (1, 1)]]}, "at least 3"),
    ],
)
def test_bad_obstacles_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        World(**arguments)


def test_a_door_joins_two_regions_only_for_those_who_fit():
    room = [((0, 0), (4, 0)), ((4, 0), (4, 4)), ((4, 4), (0, 4)), ((0, 4), (0, 0.8))]
    places = [(2, 2), (-2, 2), (4, 2)]
    inside, outside, in_the_wall = Floor(World(walls=room), 0.3).regions_at(places)
    assert inside == outside != in_the_wall == NOWHERE
    inside, outside, _ = Floor(World(walls=room), 0.5).regions_at(places)
    assert inside != outside


def test_the_march_measures_the_way_round_a_wall():
    field = World(walls=[((0, -3), (0, 3))]).clearance_over([(-5, -5), (5, 5)], 1.0)
    costmap = field._replace(values=np.where(field.values > 0.06, 0.1, np.inf).astype(np.float32))
    goal, start = indices_at(field, np.array([(4.0, 0.0), (-4.0, 0.0)]))
    costs = March(costmap, np.array([goal]), np.zeros(1)).finish()
    assert costs.values.flat[start] == pytest.approx(10, rel=0.04)
