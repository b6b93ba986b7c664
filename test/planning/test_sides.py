import pytest

from social_force_nav import People, World
from social_force_nav.planning.sides import LEFT, RIGHT, side_to_keep


@pytest.mark.parametrize(
    ("right", "left", "speed", "side"),
    [(1.2, 2.3, -1, LEFT), (1.2, 1.8, -1, RIGHT), (1.8, 2.3, -1, RIGHT), (1.2, 2.3, 1, RIGHT)],
)
def test_it_changes_sides_only_from_a_cramped_to_an_ample_one(right, left, speed, side):
    world = World(walls=[((-9, y), (19, y)) for y in (-right, left)])
    people = People([(6, 0)], velocities=(speed, 0), radii=0.25)
    assert side_to_keep(RIGHT, people, (0, 0), 0.0, 0.6, world) == side
