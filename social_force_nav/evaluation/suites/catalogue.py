"""The suites by name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from social_force_nav.evaluation.suites import buildings, circles, recorded
from social_force_nav.evaluation.suites.trial import Trial
from social_force_nav.world.files import suggestion

CIRCLES = {
    circle.name: circle for circle in (circles.CIRCLE5, circles.CIRCLE20, circles.CIRCLE20_VARIED)
}
# The folder of each suite's scenes, how to list them, and how to make a trial of one.
FROM_DATA = {
    "recorded": (
        "trajectories",
        recorded.recordings_in,
        partial(recorded.recorded_trial, noisy=False),
    ),
    "recorded-noisy": (
        "trajectories",
        recorded.recordings_in,
        partial(recorded.recorded_trial, noisy=True),
    ),
    "buildings": ("maps", buildings.maps_in, partial(buildings.building_trial, peopled=False)),
    "buildings-people": (
        "maps",
        buildings.maps_in,
        partial(buildings.building_trial, peopled=True),
    ),
}


@dataclass(frozen=True)
class Suite:
    """Seeds take its scenes in turn."""

    name: str
    scenes: tuple[Callable[[int], Trial], ...]
    episodes: int = 500

    def trial(self, seed: int) -> Trial:
        return self.scenes[seed % len(self.scenes)](seed)


def find_suite(name: str, data: Path | None = None) -> Suite:
    if name in CIRCLES:
        return Suite(name, (partial(circles.circle_trial, CIRCLES[name]),))
    if name in FROM_DATA:
        folder, scenes_in, trial = FROM_DATA[name]
        paths = [] if data is None else scenes_in(data / folder)
        if not paths:
            raise ValueError(f"{name} needs --data: a folder with files in its {folder}/")
        return Suite(name, tuple(partial(trial, path) for path in paths))
    raise ValueError(f"there is no suite {name!r}; {suggestion(name, [*CIRCLES, *FROM_DATA])}")
