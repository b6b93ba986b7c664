"""All that the crowd's kernels work on, and what every model makes of it."""

from typing import NamedTuple

from social_force_nav.core.crowd.interactions import (
    Contact,
    attractions_pull,
    to_group_centre,
    wall_push,
)
from social_force_nav.core.crowd.locomotion import (
    fluctuate,
)
from social_force_nav.core.crowd.neighbours import Nearby, gather_places
from social_force_nav.core.crowd.state import (
    Attractions,
    Bodies,
    Laws,
    Walkers,
)
from social_force_nav.core.jit import Ints2D, inline
from social_force_nav.core.wall_tree import Walls


class Scene(NamedTuple):
    walkers: Walkers  # the crowd's own people, then bystanders, then robots
    bodies: Bodies
    lists: Ints2D  # of neighbours, for the crowd's own people
    laws: Laws  # one
    attractions: Attractions
    walls: Walls
    robots: int  # their first row
    leeway: float  # how far anybody may move before the lists are out of date


class SharedForces(NamedTuple):
    """What acts on a walker in the same way in every model."""

    wall_x: float
    wall_y: float
    contact: Contact  # with walls
    pull_x: float  # of attractions
    pull_y: float
    centre_x: float  # from the walker to the centre of their group
    centre_y: float
    sway: float  # to the left
    neighbours: int  # places of `nearby` in use


@inline
def shared_forces(
    scene: Scene, nearby: Nearby, row: int, time: float, duration: float
) -> SharedForces:
    """Also fills in the places of `nearby`."""
    walker, law = scene.walkers[row], scene.laws[0]
    count = gather_places(walker, row, scene.lists, scene.bodies, scene.robots, nearby)
    wall_x, wall_y, contact = wall_push(walker, scene.walls, law)
    pull_x, pull_y = attractions_pull(walker, scene.attractions, time, law)
    centre_x, centre_y = to_group_centre(scene.walkers, scene.bodies, row)
    sway = fluctuate(walker, law, duration) if law.fluctuation and walker.wished_speed else 0.0
    return SharedForces(wall_x, wall_y, contact, pull_x, pull_y, centre_x, centre_y, sway, count)
