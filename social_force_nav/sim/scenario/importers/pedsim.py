"""pedsim_ros scenes. What each element means follows its `scenarioreader.cpp`."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar
from xml.parsers import expat

from pydantic import Field

from social_force_nav.config.files import blaming, check_size
from social_force_nav.config.spelling import canonical, suggestion
from social_force_nav.config.validation import validate
from social_force_nav.config.yaml import MAX_DEPTH, MAX_MEGABYTES
from social_force_nav.crowd.behaviour.script import ANYWHERE, MAX_PEOPLE
from social_force_nav.sim.scenario.importers.foreign import (
    ADDED_ROBOT,
    Foreign,
    note_unused,
    stop_at,
)
from social_force_nav.sim.scenario.scenario_file import VERSION

ADULT, CHILD, ROBOT, ELDER = range(4)
SINK = 2
ELDERS_SPEED = 0.9  # m/s
SPAWN_PERIOD = 5.0  # s between a source's batches
SERVICE_TIME = (0.3, 1.7)  # s; pedsim's mean is 1
SHOPPING_TIME = (10, 56)  # s; pedsim's mean is 33
ATTRACTION_RANGE = 7.0  # m
MAX_DENSITY = 1.0  # 1/m²; pedsim lets a cluster's people overlap, ours spread out instead

Attributes = dict[str, Any]
Element = TypeVar("Element", bound=Foreign)


class _Obstacle(Foreign):
    x1: float
    y1: float
    x2: float
    y2: float


class _Reference(Foreign):
    id: str


class _Spot(_Reference):
    x: float
    y: float


class _Waypoint(_Spot):
    r: float = 0.0
    b: int = Field(default=0, ge=0, le=SINK)


class _Queue(_Spot):
    direction: float = 0.0


class _Attraction(_Spot):
    width: float = 0.0
    height: float = 0.0
    strength: float = 0.0


class _Cluster(Foreign):
    x: float
    y: float
    n: int = Field(ge=0, le=MAX_PEOPLE)
    dx: float = 0.0
    dy: float = 0.0
    type: int = ADULT


def import_pedsim(path: Path, notes: list[str]) -> dict[str, Any]:
    scene = _Scene(notes)
    _parse(path, scene.read)
    return scene.entries()


def _parse(path: Path, read: Callable[[list[str], Attributes, int], None]) -> None:
    """Calls `read` for each element, with the tags from the root to it."""
    check_size(path, MAX_MEGABYTES)
    parser = expat.ParserCreate()
    tags: list[str] = []

    def enter(tag: str, attributes: dict[str, str]) -> None:
        tags.append(canonical(tag))
        with blaming(f"line {parser.CurrentLineNumber}, <{tag}>"):
            if len(tags) > MAX_DEPTH:
                raise ValueError(f"it is nested deeper than the limit of {MAX_DEPTH} levels")
            entries = {canonical(key): value for key, value in attributes.items()}
            if len(entries) < len(attributes):
                raise ValueError("an attribute is repeated in another letter case; keep one")
            read(tags, entries, parser.CurrentLineNumber)

    def refuse_entity(name: str, *_: Any) -> None:
        raise ValueError(f"it declares the entity {name}; write its value out instead")

    parser.StartElementHandler, parser.EntityDeclHandler = enter, refuse_entity
    parser.EndElementHandler = lambda tag: tags.pop()
    try:
        parser.Parse(path.read_bytes(), True)
    except (expat.ExpatError, LookupError) as error:
        raise ValueError(f"it is not valid XML in the encoding that it states: {error}") from None


class _Scene:
    def __init__(self, notes: list[str]) -> None:
        self._notes = notes
        self._unused: list[str] = []
        self._walls: list[Any] = []
        self._places: dict[str, dict[str, Any]] = {}
        self._clusters: list[tuple[_Cluster, bool, int, list[str]]] = []  # source?, line, route

    def read(self, tags: list[str], attributes: Attributes, line: int) -> None:
        def element(model: type[Element]) -> Element:
            parsed = validate(attributes, model)
            self._unused += parsed.unused(f"<{tags[-1]}>'s ")
            return parsed

        match tags:
            case ["scenario" | "welcome"]:
                element(Foreign)
            case [_]:
                raise ValueError("a pedsim_ros scene begins with <scenario>")
            case [_, "obstacle"]:
                wall = element(_Obstacle)
                self._walls.append([(wall.x1, wall.y1), (wall.x2, wall.y2)])
            case [_, "waypoint"]:
                point = element(_Waypoint)
                self._add(point.id, stop_at(point.x, point.y, point.r) | {"exit": point.b == SINK})
            case [_, "queue"]:
                self._add_queue(element(_Queue))
            case [_, "attraction"]:
                self._add_attraction(element(_Attraction))
            case [_, "agent" | "source" as tag]:
                self._clusters.append((element(_Cluster), tag == "source", line, []))
            case [_, "agent" | "source", "addwaypoint" | "addqueue"]:
                self._clusters[-1][3].append(_name(element(_Reference).id))
            case _:
                self._unused.append(f"<{tags[-1]}> in <{tags[-2]}>")

    def entries(self) -> dict[str, Any]:
        people: list[dict[str, Any]] = []
        robots: list[dict[str, Any]] = []
        for cluster, is_source, line, route in self._clusters:
            for name in route:
                if name not in self._places:
                    hint = suggestion(name, self._places)
                    raise ValueError(f"line {line}: no waypoint or queue is called {name}; {hint}")
            if cluster.type != ROBOT:
                people += self._roles(cluster, is_source, line, route)
            elif robots or cluster.n > 1:
                self._notes.append(f"line {line}: there is one robot here; the rest are left out")
            if cluster.type == ROBOT and cluster.n and not robots:
                robots.append(self._robot(cluster, line, route))
        note_unused(self._unused, self._notes)
        if not robots:
            self._notes.append(ADDED_ROBOT)
        return {
            "version": VERSION,
            "world": {"walls": self._walls},
            "places": self._places,
            "people": people,
            "robot": robots[0] if robots else {},
        }

    def _add(self, name: str, place: dict[str, Any]) -> None:
        if _name(name) in self._places:
            raise ValueError(f"the id {name} is taken, whatever its letter case; choose another")
        self._places[_name(name)] = place

    def _add_queue(self, queue: _Queue) -> None:
        heading = math.remainder(math.radians(queue.direction), math.tau)
        behind = [queue.x - math.cos(heading), queue.y - math.sin(heading)]
        place = {"at": [queue.x, queue.y, heading], "queue": behind, "wait": SERVICE_TIME}
        self._add(queue.id, place)

    def _add_attraction(self, shop: _Attraction) -> None:
        # pedsim draws people at 0.02 x strength a second, for about 5 s as they pass.
        chance = -math.expm1(-0.1 * max(shop.strength, 0.0))
        area = _box(shop.x, shop.y, shop.width, shop.height)
        self._add(f"attraction {shop.id}", {"at": area, "attracts": chance})
        self._notes.append(
            f"the attraction {shop.id}, of strength {shop.strength:g}, draws {chance:.0%} of those "
            "who see it; they stand in it rather than stroll about"
        )

    def _roles(
        self, cluster: _Cluster, is_source: bool, line: int, route: list[str]
    ) -> list[dict[str, Any]]:
        box = _box(cluster.x, cluster.y, cluster.dx, cluster.dy)
        sinks = [index for index, name in enumerate(route) if self._places[name].get("exit")]
        if sinks and (after := route[sinks[0] + 1 :]):
            self._notes.append(f"line {line}: nobody gets past the sink to {', '.join(after)}")
        role: dict[str, Any] = {
            "route": route[: sinks[0] + 1] if sinks else route,
            "loop": bool(route) and not sinks,
            "sight": ATTRACTION_RANGE,
            "attention": SHOPPING_TIME,
        }
        if cluster.type == ELDER:
            role["speed"] = ELDERS_SPEED
        elif cluster.type != ADULT:
            self._unused.append(f'type="{cluster.type}" (they walk as adults)')
        fits = cluster.n <= max(MAX_DENSITY * cluster.dx * cluster.dy, 1)
        if not fits:
            self._notes.append(f"line {line}: {cluster.n} people would overlap, so spread out")
        roles = [role | {"count": cluster.n, "start": box if fits else [cluster.x, cluster.y]}]
        if is_source and cluster.n:
            rate = cluster.n / SPAWN_PERIOD
            roles.append(role | {"start": box, "rate": rate, "delay": SPAWN_PERIOD / 2})
            self._notes.append(f"line {line}: the source sends {rate:g} a second, not batches")
        return roles

    def _robot(self, cluster: _Cluster, line: int, route: list[str]) -> dict[str, Any]:
        start = [cluster.x, cluster.y]
        if not route:
            self._notes.append(f"line {line}: the robot has no waypoint, and gets a far goal")
            return {"start": start}
        stops = {name: self._places[name]["at"][:2] for name in route}
        goal = max(stops, key=lambda name: ("goal" in name, math.dist(start, stops[name])))
        if others := [name for name in stops if name != goal]:
            self._notes.append(
                f"line {line}: the robot has one goal here, so it drives to {goal}, and not by way "
                f"of {', '.join(others)}"
            )
        return {"start": start, "goal": stops[goal]}


def _name(name: str) -> str:
    return f"{ANYWHERE}_" if canonical(name) == ANYWHERE else canonical(name)


def _box(x: float, y: float, width: float, height: float) -> list[float]:
    if width <= 0 and height <= 0:
        return [x, y]
    width, height = max(width, 0.1), max(height, 0.1)
    return [x - width / 2, y - height / 2, x + width / 2, y + height / 2]
