"""A map alone: people wander over it, and the robot crosses it."""

from typing import Any

from social_force_nav.crowd.behaviour.script import ANYWHERE, MAX_PEOPLE
from social_force_nav.datatypes.laws import DEFAULT_MODEL, MODELS
from social_force_nav.sim.scenario.scenario_file import VERSION
from social_force_nav.world.floor import Floor
from social_force_nav.world.world import World

PEOPLE_IN_A_MAP = 30
FLOOR_PER_PERSON = 4.0  # m²; a map that has less gets fewer people
FEW_PEOPLE = 3  # who jam no map, however narrow its aisles
PASSING_ROOM = 0.7  # m from the walls; floor with less does not count, since people jam there
PAIR_CLEARANCE = 1.0  # m that a map must have somewhere for its people to walk in pairs


def fill_map(world: World, people: int | None, notes: list[str]) -> dict[str, Any]:
    if people is None:
        floor = Floor(world, MODELS[DEFAULT_MODEL].radii[1])
        is_roomy = world.clearance(floor.places(floor.largest_region)) > PASSING_ROOM
        area = is_roomy.sum() * world.clearance_field.step**2
        few = min(FEW_PEOPLE, floor.area(floor.largest_region) / FLOOR_PER_PERSON)
        people = int(min(max(area / FLOOR_PER_PERSON, few), PEOPLE_IN_A_MAP))
        if people < PEOPLE_IN_A_MAP:
            notes.append(f"the map has {area:.0f} m² of open floor, so it gets {people} people")
    elif not 0 <= people <= MAX_PEOPLE:
        raise ValueError(f"people is {people:,}, but must be from 0 to {MAX_PEOPLE:,}")
    paired = 2 * min(people // 8, 10) if world.clearance_field.values.max() > PAIR_CLEARANCE else 0
    return {
        "version": VERSION,
        "people": [
            {"count": people - paired, "wander": ANYWHERE, "wait": (0, 6)},
            {"count": paired, "wander": ANYWHERE, "wait": (2, 10), "group": 2},
        ],
        "robot": {},
    }
