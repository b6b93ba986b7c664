"""Several planners' results in one suite, as a table or as JSON."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from rich.box import SIMPLE_HEAD
from rich.table import Table
from rich.text import Text

from social_force_nav.evaluation.runner import Result
from social_force_nav.evaluation.summary import MEASURES, Estimate, rate, summarise


class Row(NamedTuple):
    label: str
    style: str
    is_rate: bool
    estimates: list[Estimate | None]  # one for each planner

    def cells(self) -> Iterator[tuple[str, str]]:
        """Each value, and its interval."""
        for estimate in self.estimates:
            if estimate is None:
                yield "", ""
                continue
            value, low, high = (format(number, self.style) for number in estimate)
            half_width = format(estimate.high - estimate.value, self.style)
            yield value, f"{low}-{high}" if self.is_rate else f"±{half_width}"


@dataclass(frozen=True)
class Comparison:
    suite: str
    seeds: range
    results: dict[str, list[Result]]  # by planner

    @property
    def caption(self) -> str:
        return f"seeds {self.seeds[0]} to {self.seeds[-1]}, with 95% confidence intervals"

    @cached_property
    def _summaries(self) -> dict[str, dict[str, Estimate]]:
        return {planner: summarise(results) for planner, results in self.results.items()}

    @cached_property
    def _by_scene(self) -> dict[str, dict[str, Estimate]]:
        return {planner: _success_by_scene(results) for planner, results in self.results.items()}

    def rows(self) -> list[Row]:
        """Success, then success by scene, then the measures that are not 0 for all."""
        rows = []
        for name, measure in MEASURES.items():
            estimates = [summary.get(name) for summary in self._summaries.values()]
            if name == "success" or any(estimate and estimate.value for estimate in estimates):
                rows.append(Row(measure.label, measure.style, measure.is_rate, estimates))
        rows[1:1] = [
            Row(f"· {scene}", ".3f", True, [rates[scene] for rates in self._by_scene.values()])
            for scene in next(iter(self._by_scene.values()))
        ]
        return rows

    def failures(self, planner: str) -> dict[str, list[int]]:
        """The seeds of each fault, the commonest first."""
        seeds: dict[str, list[int]] = {}
        for result in self.results[planner]:
            if result.fault:
                seeds.setdefault(result.fault, []).append(result.seed)
        return dict(sorted(seeds.items(), key=lambda item: -len(item[1])))

    def table(self) -> Table:
        title = Text.assemble((self.suite, "bold"), f": {self.caption}")
        table = Table(
            title=title,
            title_justify="left",
            title_style="none",
            box=SIMPLE_HEAD,
            padding=0,
            show_edge=False,
            min_width=72,
        )
        table.add_column(no_wrap=True)
        for planner in self.results:
            table.add_column(Text(planner.replace("-", " ")), overflow="fold")
        for row in self.rows():
            cells = (
                Text.assemble(value, " ", (interval, "dim")) for value, interval in row.cells()
            )
            table.add_row(Text(row.label), *cells)
        faults = [
            "\n".join(f"{len(seeds)} {fault}" for fault, seeds in self.failures(planner).items())
            for planner in self.results
        ]
        if any(faults):
            table.add_row("Failures", *faults)
        return table

    def as_dicts(self) -> list[dict[str, Any]]:
        return [
            {
                "suite": self.suite,
                "planner": planner,
                "first_seed": self.seeds[0],
                "episodes": len(self.seeds),
                **_plain(summary),
                "success_by_scene": _plain(self._by_scene[planner]),
                "failures": self.failures(planner),
            }
            for planner, summary in self._summaries.items()
        ]


def _success_by_scene(results: list[Result]) -> dict[str, Estimate]:
    passes: dict[str, list[bool]] = {}
    for result in results:
        if result.scene:
            passes.setdefault(result.scene, []).append(not result.fault)
    return {scene: rate(sum(passed), len(passed)) for scene, passed in passes.items()}


def _plain(estimates: dict[str, Estimate]) -> dict[str, dict[str, float]]:
    return {name: estimate._asdict() for name, estimate in estimates.items()}
