"""Plot a few trips, since a mean hides a pirouette: the path, and speed, turn rate and gap.

python benchmarks/plot_trips.py rounds 0 1 2 3 --out trips.png
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure, SubFigure

from social_force_nav.cli.options import add_data_option
from social_force_nav.evaluation.planners import find_planner
from social_force_nav.evaluation.runner import Result, run_trial
from social_force_nav.evaluation.suites.catalogue import find_suite
from social_force_nav.sim.metrics.calm import SWING
from social_force_nav.sim.metrics.encounters import CLOSE_GAP, INTIMATE
from social_force_nav.sim.recording import Recording
from social_force_nav.sim.report import scenery
from social_force_nav.sim.report.backdrop import TONES, draw_world

PERSON, ROBOT = TONES["person"], TONES["robot"]
MARK_PERIOD = 5.0  # s between the times written along the path
MARGIN = 3.0  # m of map round the path
WIDEST_GAP = 2.0  # m


def draw_map(axes: Axes, recording: Recording) -> None:
    """People's tracks are bold while they are near the robot."""
    draw_world(axes, recording)
    tracks: dict[int, list[np.ndarray]] = {}
    near = []
    for frame in recording.frames:
        people = frame.people
        for person, position in zip(people.ids.tolist(), people.positions, strict=True):
            tracks.setdefault(person, []).append(position)
        if frame.pose is not None:
            distances = np.hypot(*(people.positions - frame.pose[:2]).T)
            near.append(people.positions[distances < WIDEST_GAP])
    axes.add_collection(LineCollection(list(tracks.values()), colors=PERSON, lw=0.6, alpha=0.5))
    axes.plot(*np.concatenate(near).T, ".", color=PERSON, markersize=3)
    path, times = scenery.robot_path(recording), [frame.time for frame in recording.frames]
    axes.plot(*path.T, color=ROBOT)
    for row in np.searchsorted(times, np.arange(0.0, times[-1], MARK_PERIOD)):
        axes.plot(*path[row], "o", color=ROBOT, markersize=3)
        axes.annotate(f"{times[row]:.0f}", path[row], (2, 3), textcoords="offset points", size=7)
    stops = np.reshape(recording.robots[0].stops, (-1, 2))
    axes.plot(*stops.T, "o", color=TONES["good"], fillstyle="none")
    shown = np.vstack([path, stops])
    (left, bottom), (right, top) = shown.min(axis=0) - MARGIN, shown.max(axis=0) + MARGIN
    axes.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")


def draw_statuses(axes: Axes, recording: Recording) -> None:
    ends = [time for time, _, _ in recording.statuses[1:]] + [recording.frames[-1].time]
    for (time, status, _), end in zip(recording.statuses, ends, strict=True):
        axes.barh(status, end - time, left=time, color=ROBOT)
    axes.set_xlabel("time, s")


def draw_trip(figure: SubFigure, recording: Recording, result: Result) -> None:
    panels = figure.subplot_mosaic([["map", name] for name in ("speed", "turn", "gap", "status")])
    draw_map(panels["map"], recording)
    draw_statuses(panels["status"], recording)
    frames, metrics = recording.frames, result.metrics
    for name, label, values, levels in (
        ("speed", "m/s", [frame.twist[0] for frame in frames], [0.0]),
        ("turn", "rad/s", [frame.twist[1] for frame in frames], [-SWING, SWING]),
        ("gap", "gap, m", [min(frame.gap, WIDEST_GAP) for frame in frames], [CLOSE_GAP, INTIMATE]),
    ):
        axes = panels[name]
        axes.plot([frame.time for frame in frames], values, color=ROBOT, linewidth=1)
        axes.hlines(levels, 0.0, frames[-1].time, colors="grey", linewidths=0.5)
        axes.set_ylabel(label)
        axes.sharex(panels["status"])
        axes.tick_params(labelbottom=False)
    least = "" if result.shortest_time is None else f" (least {result.shortest_time:.1f})"
    figure.suptitle(
        f"{recording.name}, seed {result.seed}: {result.fault or 'passed'}, "
        f"{metrics.time:.1f} s{least}, {metrics.stops} stops, {metrics.swings} swings, "
        f"{metrics.lost_ground:.1f} m lost, {metrics.close_passes} close passes"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("suite", help="a suite, a bundled scenario or a scenario file")
    parser.add_argument("seeds", type=int, nargs="+")
    parser.add_argument("--planner", default="predictive", help="as for the bench command")
    parser.add_argument("--out", type=Path, default=Path("trips.png"))
    add_data_option(parser, "trajectories/ and maps/")
    arguments = parser.parse_args()
    try:
        suite = find_suite(arguments.suite, arguments.data)
        planner = find_planner(arguments.planner)
    except ValueError as error:
        parser.error(str(error))
    figure = Figure((14, 3.8 * len(arguments.seeds)), dpi=100, layout="constrained")
    rows = figure.subfigures(len(arguments.seeds), squeeze=False)[:, 0]
    for row, seed in zip(rows, arguments.seeds, strict=True):
        recording = Recording()
        result = run_trial(suite, planner, seed, recording, empty_trip=False, delay=False)
        draw_trip(row, recording, result)
    figure.savefig(arguments.out)


if __name__ == "__main__":
    main()
