"""Turn a scenario and a seed into an episode, and run it."""

import logging
import secrets
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from social_force_nav.crowd.behaviour.population import Population
from social_force_nav.crowd.behaviour.script import MAX_SECONDS
from social_force_nav.crowd.measurements import PeakDensity
from social_force_nav.crowd.replay import Replay
from social_force_nav.datatypes.people import People
from social_force_nav.formats.trajectory_writer import write_trajectories
from social_force_nav.planning.planner import Planner
from social_force_nav.planning.settings import PlannerSettings
from social_force_nav.sim.episode import Episode
from social_force_nav.sim.loop import PlannerClass, run_episode
from social_force_nav.sim.mission import Trip
from social_force_nav.sim.outcome import Outcome
from social_force_nav.sim.recording import Recording
from social_force_nav.sim.report.output import check_destination, check_distinct
from social_force_nav.sim.scenario import Location, Scenario, load_scenario
from social_force_nav.sim.scenario_file import RobotEntry, ScenarioFile
from social_force_nav.sim.simulation import Simulation
from social_force_nav.sim.survey import FRAME_RATE, Observer, Survey
from social_force_nav.world.files import blaming

USUAL_DURATION, LONGEST_EVACUATION = 120.0, 1200.0  # s
DAWDLING = 3.0  # times as long as the robot would need alone at full speed


def stage(scenario: Scenario, seed: int = 0) -> Episode:
    """A fresh episode; the same seed gives the same one."""
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise ValueError(f"seed is {seed!r}, but must be a whole number from 0 up")
    file, robot = scenario.file, scenario.file.robot
    trip = scenario.mission.draw(np.random.default_rng([seed, 5])) if scenario.mission else None
    with blaming(scenario.paths[0]):
        population = Population(
            scenario.itineraries,
            model=file.model,
            passing_side=file.passing_side,
            replays=[
                Replay(recording, start=entry.start, radius=entry.radius)
                for recording, entry in zip(scenario.recordings, file.recordings, strict=True)
            ],
            robots=People(trip.start[:2], radii=robot.radius) if trip and robot else None,
            seed=seed,
        )
    episode = Episode(scenario.name, scenario.world, population, seed=seed)
    episode.time_limit = file.duration or _usual_duration(file, trip)
    if trip is None or robot is None:
        ends_early = file.evacuation is not None or file.duration is None
        return replace(episode, until=lambda: ends_early and population.finished)
    return replace(
        episode,
        robot=robot.base,
        start=trip.start,
        goal=trip.goal,
        goal_yaw=trip.goal_yaw,
        tolerance=robot.tolerance,
        latency=robot.latency,
        laser=robot.laser,
        perception=robot.perception,
        detector=robot.detector,
        planner_options=planner_options(robot, file.passing_side),
        people_react=any(role.attitude != "ignores" for role in file.people),
    )


def _usual_duration(file: ScenarioFile, trip: Trip | None) -> float:
    if trip and file.robot:
        return max(USUAL_DURATION, round(DAWDLING * trip.length / file.robot.max_speed))
    return file.evacuation.time + LONGEST_EVACUATION if file.evacuation else USUAL_DURATION


def planner_options(robot: RobotEntry, passing_side: str) -> dict[str, Any]:
    """Only what differs from the defaults, since a user's planner need not take the rest."""
    settings = {} if passing_side == "right" else {"passing_side": passing_side}
    settings |= robot.planner.model_dump(exclude_unset=True) if robot.planner else {}
    options: dict[str, Any] = {"mode": robot.mode} if robot.mode else {}
    return options | ({"settings": PlannerSettings.model_validate(settings)} if settings else {})


def run_scenario(
    scenario: Scenario | Location,
    *,
    planner: PlannerClass | None = None,
    seed: int | None = 0,
    duration: float | None = None,
    trajectories: Location | None = None,
    density_map: Location | None = None,
    recording: Recording | None = None,
    progress: Callable[[Simulation], None] | None = None,
) -> Outcome:
    """Run until the robot arrives, a crowd without one has finished, or the time is up.

    `planner` is a class shaped like `Planner`. `trajectories` names a text file to write the
    people's to, and `density_map` an image. `progress` sees each step.
    """
    if not isinstance(scenario, Scenario):
        scenario = load_scenario(scenario)
        for note in scenario.notes:
            logging.getLogger("social_force_nav").warning("%s: %s", scenario.name, note)
    if planner is not None and not callable(planner):
        raise ValueError(f"planner is {planner!r}, but must be a class, such as Planner")
    if duration is not None and not 0 < duration <= MAX_SECONDS:
        raise ValueError(f"duration is {duration}, but must be above 0, to {MAX_SECONDS:g} s")
    check_distinct(scenario.paths, [trajectories, density_map])
    for output, suffix in ((trajectories, ".txt"), (density_map, ".png")):
        if output:
            check_destination(Path(output), [suffix])
    episode = stage(scenario, secrets.randbits(32) if seed is None else seed)
    episode.time_limit = float(duration or episode.time_limit)
    population = episode.pedestrians
    assert isinstance(population, Population)

    peaks = PeakDensity(scenario.itineraries.site.anywhere.bounds) if density_map else None
    with ExitStack() as files:
        observers: list[Observer] = [peaks] if peaks else []
        if trajectories:
            writer = write_trajectories(Path(trajectories), FRAME_RATE)
            observers.append(files.enter_context(writer))
        survey = Survey(scenario.file, population, observers)
        survey.add(0.0, population.people)

        def watch(simulation: Simulation) -> None:
            survey.add(simulation.time, simulation.people)
            if progress is not None:
                progress(simulation)

        metrics = run_episode(episode, planner or Planner, recording=recording, progress=watch)

    crowd = survey.result()
    if peaks and density_map:
        from social_force_nav.sim.density_map import save_density_map

        crowd["crush"] = peaks.result()
        save_density_map(peaks, scenario.world, Path(density_map))
    outcome = Outcome(**vars(metrics), has_robot=episode.robot is not None, crowd=crowd)
    if recording is not None:
        recording.metrics = outcome
    return outcome
