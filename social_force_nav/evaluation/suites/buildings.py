"""Random errands in mapped buildings, empty or with people who see the robot."""

import math
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from social_force_nav.evaluation.suites.trial import (
    GOAL_TOLERANCE,
    STANDARD_ROBOT,
    Nobody,
    Trial,
    own_fault_of,
)
from social_force_nav.evaluation.suites.wanderers import Wanderers
from social_force_nav.routing.shortest_route import ShortestRoutes
from social_force_nav.sim.episode import Assignment, Episode, Pedestrians, Rules, Waypoint
from social_force_nav.world.floor import Floor
from social_force_nav.world.world import World

ROUTE_CLEARANCE = STANDARD_ROBOT.radius + 0.1  # m
SHORTEST_ERRAND = 1.0  # m
DENSITY = 0.1  # people per m² of free floor
PERSON_CLEARANCE = 0.3  # m
MAX_DRAWS = 100  # of an errand, before a map is refused


def maps_in(folder: Path) -> list[Path]:
    return sorted(
        path for path in folder.rglob("[!.]*") if path.suffix.lower() in (".yaml", ".yml")
    )


def map_name(path: Path) -> str:
    return path.parent.name if path.stem == "map" else path.stem


def building_trial(path: Path, seed: int, *, peopled: bool) -> Trial:
    world, random = read_world(path), np.random.default_rng(seed)
    start, goal, length = _draw_errand(path, random)
    yaw = random.uniform(-math.pi, math.pi)
    scene = map_name(path)
    pedestrians: Pedestrians = Nobody()
    if peopled:
        floor = _floor(path, PERSON_CLEARANCE)
        places = floor.places(floor.regions_at(start)[0])
        count = round(DENSITY * free_area(world, start))
        pedestrians = Wanderers(world, places, places, count, start.tolist(), random)
    route = [Waypoint((goal[0], goal[1]), tolerance=GOAL_TOLERANCE)]
    episode = Episode(
        f"buildings{'-people' * peopled}: {scene}",
        world,
        pedestrians,
        [Assignment(STANDARD_ROBOT, (start[0], start[1], yaw), route, latency=0.0)],
        time_limit=3.0 * length + 20.0,
        period=0.1,
        rules=Rules(must_stop=False),
        seed=seed,
    )
    return Trial(episode, own_fault_of, scene=scene, shortest_length=length)


@cache
def read_world(path: Path) -> World:
    return World.from_map(path)


@cache
def _floor(path: Path, clearance: float) -> Floor:
    return Floor(read_world(path), clearance)


def free_area(world: World, point: ArrayLike) -> float:
    """Of the region round the point, counting its share of the strips along the walls."""
    field, floor = world.clearance_field, Floor(world, PERSON_CLEARANCE)
    places = len(floor.places(floor.regions_at(point)[0]))
    share = places / np.count_nonzero(field.values > PERSON_CLEARANCE)
    return float(share * np.count_nonzero(field.values > 0) * field.step**2)


def _draw_errand(
    path: Path, random: np.random.Generator
) -> tuple[NDArray[np.float64], NDArray[np.float64], float]:
    """A start, a goal, and the length of the shortest route between them."""
    floor = _floor(path, ROUTE_CLEARANCE)
    places = floor.places()
    for _ in range(MAX_DRAWS if len(places) else 0):
        start = random.choice(places)
        goal = random.choice(floor.places(floor.regions_at(start)[0]))
        length = ShortestRoutes(read_world(path), goal, ROUTE_CLEARANCE).length_from(start)
        if SHORTEST_ERRAND <= length < math.inf:
            return start, goal, length
    raise ValueError(f"{path}: found no route of {SHORTEST_ERRAND:g} m that the robot fits")
