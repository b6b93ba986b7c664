import pytest

from social_force_nav import People, Robot, World
from social_force_nav.planning.controller.passing_side import is_own_side_cramped
from social_force_nav.planning.settings import PlannerSettings

CORRIDOR = World(walls=[((-5, 2), (20, 2)), ((-5, -2), (20, -2))])


@pytest.mark.parametrize(
    ("lanes", "velocity", "side", "is_cramped"),
    [
        ([-0.8], -1.0, "right", True),
        ([-0.8], -1.0, "left", False),
        ([-0.8], 1.0, "right", False),
        ([0.0], -1.0, "right", False),
        ([-0.8, 0.0, 0.8], -1.0, "right", False),
    ],
    ids=["on its side", "on the other", "walking away", "in the middle", "no room on either"],
)
def test_it_gives_up_its_side_only_for_an_ample_one(lanes, velocity, side, is_cramped):
    people = People([(8, lane) for lane in lanes], velocities=(velocity, 0), radii=0.2)
    settings = PlannerSettings(passing_side=side)
    assert is_own_side_cramped(0j, 1 + 0j, people, CORRIDOR, Robot().body, settings) == is_cramped
