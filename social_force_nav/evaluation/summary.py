"""Boil results down to rates and means, each with its 95% confidence interval."""

import math
import statistics
from collections.abc import Callable, Sequence
from typing import NamedTuple

from scipy.special import stdtrit

from social_force_nav.evaluation.runner import Result

Z95 = 1.959964


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class Measure(NamedTuple):
    """`of` gives None for a result that the measure leaves out."""

    label: str
    of: Callable[[Result], float | None]
    style: str = ".2f"
    is_rate: bool = False


def _if_passed(of: Callable[[Result], float | None]) -> Callable[[Result], float | None]:
    return lambda result: None if result.fault else of(result)


def _ratio(value: float, least: float | None) -> float | None:
    return value / least if least else None


def _empty_time_ratio(result: Result) -> float | None:
    empty = result.empty_trip
    return _ratio(empty.time, result.shortest_time) if empty and empty.arrived else None


def _extra_turning(result: Result) -> float | None:
    """Per metre of the shortest route, so that a detour does not dilute its own turning."""
    empty = result.empty_trip
    if empty is None or not empty.arrived:
        return None
    return _ratio(result.metrics.turning - empty.turning, result.shortest_length)


def _struck(result: Result) -> bool:
    return result.metrics.contacts > result.metrics.contacts_by_robot


MEASURES = {
    "success": Measure("Success", lambda r: not r.fault, ".3f", True),
    "contact_by_robot": Measure(
        "Robot hit", lambda r: r.metrics.contacts_by_robot > 0, ".3f", True
    ),
    "contact_by_person": Measure("Was hit", _struck, ".3f", True),
    "wall_contact": Measure("Hit wall", lambda r: r.metrics.wall_contacts > 0, ".3f", True),
    "timeout": Measure("Time-out", lambda r: r.metrics.timed_out, ".3f", True),
    "time": Measure("Time, s", _if_passed(lambda r: r.metrics.time)),
    "time_ratio": Measure(
        "Time / least", _if_passed(lambda r: _ratio(r.metrics.time, r.shortest_time))
    ),
    "empty_time_ratio": Measure("Empty time / least", _empty_time_ratio),
    "path_length": Measure("Path, m", _if_passed(lambda r: r.metrics.path_length)),
    "path_ratio": Measure(
        "Path / least", _if_passed(lambda r: _ratio(r.metrics.path_length, r.shortest_length))
    ),
    "close_passes": Measure("Close passes", lambda r: r.metrics.close_passes),
    "nearest_approach": Measure("Nearest, m", lambda r: r.metrics.nearest_approach),
    "intimate_time": Measure("Intimate, s", lambda r: r.metrics.intimate_time),
    "personal_time": Measure("Personal, s", lambda r: r.metrics.personal_time),
    "intrusion": Measure("Intrusion", lambda r: r.metrics.intrusion, ".2%"),
    "jerk": Measure("Jerk, m/s³", lambda r: r.metrics.jerk),
    "turning": Measure("Turning, rad", lambda r: r.metrics.turning),
    "turning_per_metre": Measure(
        "Turning, rad/m", _if_passed(lambda r: _ratio(r.metrics.turning, r.shortest_length))
    ),
    "extra_turning": Measure("Extra turning, rad/m", _extra_turning),
    "swing_rate": Measure(
        "Swings a minute", lambda r: _ratio(60 * r.metrics.swings, r.metrics.time), ".1f"
    ),
    "stops": Measure("Stops", lambda r: r.metrics.stops),
    "lost_ground": Measure("Ground lost, m", lambda r: r.metrics.lost_ground),
    "turned_back": Measure("Turned back", lambda r: r.metrics.turned_back, ".3f", True),
    "frozen_time": Measure("Frozen, s", lambda r: r.metrics.frozen_time),
    "delay": Measure("Delay, s", lambda r: r.delay),
}


def summarise(results: Sequence[Result]) -> dict[str, Estimate]:
    """Each measure that applies to any of the results."""
    summary = {}
    for name, measure in MEASURES.items():
        values = [value for result in results if (value := measure.of(result)) is not None]
        if values:
            summary[name] = rate(sum(values), len(values)) if measure.is_rate else mean(values)
    return summary


def rate(hits: float, count: int) -> Estimate:
    """With Wilson's score interval, which stays honest near 0 and 1."""
    middle = (hits + Z95**2 / 2) / (count + Z95**2)
    spread = Z95 / (count + Z95**2) * math.sqrt(hits * (count - hits) / count + Z95**2 / 4)
    return Estimate(hits / count, max(middle - spread, 0.0), min(middle + spread, 1.0))


def mean(values: Sequence[float]) -> Estimate:
    """With Student's interval, which one value alone leaves at no width."""
    middle, count = statistics.fmean(values), len(values)
    if count == 1:
        return Estimate(middle, middle, middle)
    spread = float(stdtrit(count - 1, 0.975)) * statistics.stdev(values) / math.sqrt(count)
    return Estimate(middle, middle - spread, middle + spread)
