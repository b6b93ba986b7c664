"""People who walk to their goals, round walls and each other."""

import math
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from social_force_nav.core.walkers import ATTRACTION
from social_force_nav.crowd.newcomers import MAX_SPEED, TOLERANCE, newcomers, places, within
from social_force_nav.crowd.stepper import Stepper
from social_force_nav.crowd.workers import Workers
from social_force_nav.datatypes import checks
from social_force_nav.datatypes.laws import DEFAULT_MODEL, Law, law_of
from social_force_nav.datatypes.people import People
from social_force_nav.world.world import World, world_or_open

MAX_PEOPLE = 1_000_000
LOOK_PERIOD = 0.3  # s between two looks along the route
SIDES = {"left": 1.0, "right": -1.0}


class Crowd:
    """A simulated crowd. What is not given, or NaN, is drawn from the model's population.

    `model` is a name or a `datatypes.laws.Law`. People of one group share a number of 0 or more.
    Those who have no way to their goal walk straight towards it. The result does not depend on
    `threads`, which only large crowds use; None stands for one on each core.

    `rows` are indices into `people`, or a mask. Values are one for each row, or one for all.
    """

    def __init__(
        self,
        positions: ArrayLike,
        goals: ArrayLike,
        *,
        world: World | None = None,
        model: str | Law = DEFAULT_MODEL,
        speeds: ArrayLike | None = None,
        radii: ArrayLike | None = None,
        masses: ArrayLike | None = None,
        velocities: ArrayLike | None = None,
        headings: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        seed: int | np.random.Generator | None = 0,
        passing_side: Literal["right", "left"] = "right",
        threads: int | None = None,
    ) -> None:
        if passing_side not in SIDES:
            raise ValueError(f"passing_side is {passing_side!r}, but must be 'right' or 'left'")
        self.world, self.law = world_or_open(world), law_of(model)
        self.time, self._next_look, self._next_id = 0.0, LOOK_PERIOD, 0
        self._random = checks.generator(seed)
        self._workers = Workers(threads)
        self._stepper = Stepper(self.law, self.world, SIDES[passing_side], self._workers)
        self._routes = None
        if not self.world.is_open:
            from social_force_nav.crowd.route_table import RouteTable  # scipy is slow to load

            self._routes = RouteTable(self.world, self._workers)
        self.add(
            positions,
            goals,
            speeds=speeds,
            radii=radii,
            masses=masses,
            velocities=velocities,
            headings=headings,
            groups=groups,
        )

    def __len__(self) -> int:
        return len(self._stepper.walkers)

    def step(
        self, duration: float, *, others: People | None = None, bystanders: People | None = None
    ) -> None:
        """Advance by `duration` seconds, among bodies that keep their velocity meanwhile.

        People feel `others`, such as robots, as much as they heed them, and `bystanders` always.
        """
        left = checks.seconds("duration", duration)
        if left < 0:
            raise ValueError(f"duration is {duration}, but must be 0 or more seconds")
        if not isinstance(others, People | None) or not isinstance(bystanders, People | None):
            raise ValueError("others and bystanders must be People, such as People(positions)")
        self._stepper.meet(bystanders, others)
        while left:
            part = left if left < 1.5 * LOOK_PERIOD else LOOK_PERIOD
            self._stepper.advance(self.time + part, part)
            left, self.time = left - part, self.time + part
            if self.time > self._next_look - 1e-6:
                self._next_look = self.time + LOOK_PERIOD
                self._look()

    @property
    def people(self) -> People:
        """A snapshot, in the order in which they were added."""
        return People.unchecked(
            self._pairs("x", "y"),
            velocities=self._pairs("vx", "vy"),
            radii=self._column("radius"),
            ids=self._column("id"),
            headings=np.arctan2(self._column("heading_y"), self._column("heading_x")),
            groups=self._column("group"),
            stamp=self.time,
        )

    @property
    def goals(self) -> NDArray[np.float64]:
        return self._pairs("goal_x", "goal_y")

    @property
    def speeds(self) -> NDArray[np.float64]:
        """The speeds at which they would like to walk."""
        return self._column("speed")

    @property
    def looks(self) -> NDArray[np.float64]:
        """The points that they turn to when they stand; NaN for none."""
        return self._pairs("face_x", "face_y")

    @property
    def arrived(self) -> NDArray[np.bool_]:
        """Who has reached their present goal, or the edge of the crowd that stands on it."""
        return self._column("arrived")

    def add(
        self,
        positions: ArrayLike,
        goals: ArrayLike,
        *,
        speeds: ArrayLike | None = None,
        radii: ArrayLike | None = None,
        masses: ArrayLike | None = None,
        velocities: ArrayLike | None = None,
        headings: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> NDArray[np.int64]:
        """Append people, who face their way unless told otherwise; returns their ids."""
        starts, first = checks.points("positions", positions), len(self)
        if first + len(starts) > MAX_PEOPLE:
            raise ValueError(f"{first + len(starts):,} people are more than {MAX_PEOPLE:,}")
        targets = places("goals", goals, len(starts))
        new = newcomers(
            self.law,
            self.world,
            self._random,
            starts,
            speeds=speeds,
            radii=radii,
            masses=masses,
            velocities=velocities,
            headings=headings,
            groups=groups,
        )
        new["id"] = ids = self._next_id + np.arange(len(new))
        self._stepper.add(new)
        self._next_id += len(new)
        self.set_goals(np.arange(first, len(self)), targets)
        _face_the_way(self._stepper.walkers[first:])
        return ids

    def remove(self, rows: ArrayLike) -> None:
        """Later rows move up; ids stay."""
        self._stepper.remove(self._slots(rows))

    def set_goals(
        self, rows: ArrayLike, goals: ArrayLike, *, tolerance: ArrayLike = TOLERANCE
    ) -> None:
        walkers, chosen = self._stepper.walkers, self._slots(rows)
        x, y = places("goals", goals, len(chosen)).T
        walkers["tolerance"][chosen] = near = within("tolerance", tolerance, len(chosen), 0.01, 1e4)
        walkers["goal_x"][chosen] = walkers["aim_x"][chosen] = x
        walkers["goal_y"][chosen] = walkers["aim_y"][chosen] = y
        walkers["arrived"][chosen] = (
            np.hypot(x - walkers["x"][chosen], y - walkers["y"][chosen]) <= near
        )
        walkers["resting"][chosen] = False
        if self._routes:
            self._routes.restart(walkers, chosen)

    def set_speeds(self, rows: ArrayLike, speeds: ArrayLike) -> None:
        """At 0 they stand."""
        chosen = self._slots(rows)
        values = within("speeds", speeds, len(chosen), 0.0, MAX_SPEED)
        self._stepper.walkers["speed"][chosen] = values
        self._stepper.allow_speed(values.max(initial=0.0))

    def set_heed(self, rows: ArrayLike, factor: ArrayLike) -> None:
        """Scale how they feel `others`: 0 ignores them, 1 treats them as people."""
        chosen = self._slots(rows)
        self._stepper.walkers["heed"][chosen] = within("factor", factor, len(chosen), 0.0, 100.0)

    def face(self, rows: ArrayLike, points: ArrayLike | None) -> None:
        """Have them turn to these points whenever they stand; None ends that."""
        walkers, chosen = self._stepper.walkers, self._slots(rows)
        x, y = (np.nan, np.nan) if points is None else places("points", points, len(chosen)).T
        walkers["face_x"][chosen], walkers["face_y"][chosen] = x, y

    def carry(
        self, rows: ArrayLike, positions: ArrayLike, velocities: ArrayLike, headings: ArrayLike
    ) -> None:
        """Put them where something else has moved them. Call it after every step from now on."""
        walkers, chosen = self._stepper.walkers, self._slots(rows)
        angles = within("headings", headings, len(chosen), -math.tau, math.tau)
        walkers["x"][chosen], walkers["y"][chosen] = places("positions", positions, len(chosen)).T
        motion = places("velocities", velocities, len(chosen))
        walkers["vx"][chosen], walkers["vy"][chosen] = motion.T
        walkers["heading_x"][chosen], walkers["heading_y"][chosen] = np.cos(angles), np.sin(angles)
        walkers["carried"][chosen], walkers["neighbour_count"][chosen] = True, 0

    def set_attractions(
        self,
        points: ArrayLike,
        *,
        strength: ArrayLike = 1.0,
        reach: ArrayLike = 2.0,
        fade: ArrayLike = math.inf,
    ) -> None:
        """From now on these places, and no others, pull at everybody; less so when out of view.

        The pull is `strength` (m/s²), and falls by e over `reach` (m) and over `fade` (s).
        """
        centres = checks.points("points", points)
        sources = np.zeros(len(centres), ATTRACTION)
        sources["x"], sources["y"], sources["since"] = *centres.T, self.time
        sources["strength"] = within("strength", strength, len(sources), -100.0, 100.0)
        sources["reach"] = within("reach", reach, len(sources), 0.01, math.inf)
        sources["fade"] = within("fade", fade, len(sources), 0.01, math.inf)
        self._stepper.set_attractions(sources)

    def _look(self) -> None:
        self._stepper.settle()
        walkers = self._stepper.walkers
        if self._routes:
            walking = np.flatnonzero(~walkers["resting"]).astype(np.int32)
            self._routes.steer(walkers, walking)

    def _column(self, name: str) -> NDArray[Any]:
        return self._stepper.walkers[name][self._stepper.slots]

    def _pairs(self, x: str, y: str) -> NDArray[np.float64]:
        pairs = np.empty((len(self), 2))
        pairs[:, 0], pairs[:, 1] = self._column(x), self._column(y)
        return pairs

    def _slots(self, rows: ArrayLike) -> NDArray[np.int32]:
        index = np.atleast_1d(rows)
        try:
            return self._stepper.slots[index if index.size else []].ravel()
        except IndexError as error:
            raise ValueError(f"rows must pick among the {len(self)} people: {error}") from None


def _face_the_way(walkers: NDArray[np.void]) -> None:
    """Fill in the headings that are missing, and show the neighbours where each means to go."""
    way = np.arctan2(walkers["aim_y"] - walkers["y"], walkers["aim_x"] - walkers["x"])
    unknown = np.isnan(walkers["heading_x"])
    for axis, part in (("x", np.cos(way)), ("y", np.sin(way))):
        walkers[f"heading_{axis}"][unknown] = part[unknown]
        walkers[f"intent_{axis}"] = part * walkers["speed"]
