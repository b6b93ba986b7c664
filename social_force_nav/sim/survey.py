"""What a scenario measures of its crowd, and the result of a run with those figures in it."""

from dataclasses import dataclass, field
from typing import Any, Protocol

from social_force_nav.crowd.behaviour.population import Population
from social_force_nav.crowd.measurements import AreaDensity, LineFlow
from social_force_nav.datatypes.people import People
from social_force_nav.sim.metrics import Metrics
from social_force_nav.sim.scenario_file import ScenarioFile

FRAME_RATE = 10  # 1/s


class Observer(Protocol):
    def add(self, time: float, people: People) -> None: ...


class Survey:
    """Shows the people to its own instruments and to further observers, at a steady rate."""

    def __init__(
        self, file: ScenarioFile, population: Population, observers: list[Observer]
    ) -> None:
        self._evacuation, self._population = file.evacuation, population
        self._lines = {name: LineFlow(ends) for name, ends in file.measure.lines.items()}
        self._areas = {name: AreaDensity(area) for name, area in file.measure.areas.items()}
        self._observers: list[Observer] = [*self._lines.values(), *self._areas.values(), *observers]
        self._frames = 0
        self._count: dict[str, Any] = {}

    def add(self, time: float, people: People) -> None:
        # Counted now, since the judge lets people walk on after the end.
        self._count = self._count_heads(people)
        if time * FRAME_RATE >= self._frames - 1e-6:
            self._frames += 1
            for observer in self._observers:
                observer.add(time, people)

    def result(self) -> dict[str, Any]:
        return self._count | {
            "lines": {name: line.result() for name, line in self._lines.items()},
            "areas": {name: area.result() for name, area in self._areas.items()},
        }

    def _count_heads(self, people: People) -> dict[str, Any]:
        exits, evacuation = self._population.exits, None
        if self._evacuation is not None:
            time = max(round(exits.last_departure - self._evacuation.time, 3), 0.0)
            evacuation = {
                "time": time if self._population.finished else None,
                "remaining": len(self._population.crowd),
            }
        departures = dict(sorted(exits.departures.items()))
        return {"present": len(people), "exits": departures, "evacuation": evacuation}


@dataclass(frozen=True)
class Outcome(Metrics):
    """The robot's metrics, and the crowd's."""

    has_robot: bool = True
    crowd: dict[str, Any] = field(default_factory=dict)

    def summary(self) -> list[tuple[str, str]]:
        rows = super().summary() if self.has_robot else [("Time", f"{self.time:.1f} s")]
        crowd = self.crowd
        rows.append(("People at the end", f"{crowd['present']:,}"))
        rows += [(f"Left by {name}", f"{count:,}") for name, count in crowd["exits"].items()]
        if evacuation := crowd["evacuation"]:
            unfinished = f"not over; {evacuation['remaining']:,} remain"
            rows.append(("Evacuation time", _figure(evacuation["time"], "{:.1f} s", unfinished)))
        for name, line in crowd["lines"].items():
            flow = _figure(line["flow"], ", {:.2f} a second", "")
            rows.append(
                (f"Across {name}", f"{line['forward']} forward, {line['backward']} back{flow}")
            )
        for name, area in crowd["areas"].items():
            density = f"{area['mean_density']:.2f} /m², at most {area['peak_density']:.2f}"
            rows.append(
                (f"In {name}", density + _figure(area["mean_speed"], ", at {:.2f} m/s", ""))
            )
        if crush := crowd.get("crush"):
            rows.append(
                ("Peak density", "{:.1f} /m² at ({}, {})".format(crush["density"], *crush["at"]))
            )
        return rows


def _figure(value: float | None, form: str, otherwise: str) -> str:
    return otherwise if value is None else form.format(value)
