"""Run a scenario, and measure its crowd on the way."""

import logging
import secrets
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from social_force_nav.crowd.behaviour.population import Population
from social_force_nav.crowd.behaviour.script import MAX_SECONDS
from social_force_nav.crowd.measurements import PeakDensity, PeakPressure
from social_force_nav.formats.trajectory_writer import write_trajectories
from social_force_nav.planning.planner import Planner
from social_force_nav.sim.loop import PlannerClass, run_episode
from social_force_nav.sim.metrics.crowd_metrics import FRAME_RATE, CrowdMetrics, Observer
from social_force_nav.sim.outcome import Outcome
from social_force_nav.sim.recording import Recording
from social_force_nav.sim.report.output import check_destination, check_distinct
from social_force_nav.sim.scenario.episode_builder import build_episode
from social_force_nav.sim.scenario.loading import Location, Scenario, load_scenario
from social_force_nav.sim.simulation import Simulation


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
    """Run until all robots have arrived, a crowd without any has finished, or the time is up.

    `planner` is a class shaped like `Planner`. `trajectories` names a text file to write
    everybody's to, and `density_map` an image. `progress` sees each step.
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
    episode = build_episode(scenario, secrets.randbits(32) if seed is None else seed)
    episode.time_limit = float(duration or episode.time_limit)
    population = episode.pedestrians
    assert isinstance(population, Population)

    density = pressure = None
    if density_map or scenario.file.evacuation:
        floor = scenario.itineraries.site.anywhere.bounds
        density = PeakDensity(floor)
        if scenario.law.body_stiffness:
            pressure = PeakPressure(floor, scenario.world, scenario.law)
    poses = {task.name: task.start for task in episode.robots}
    with ExitStack() as files:
        observers: list[Observer] = [peaks for peaks in (density, pressure) if peaks]
        if trajectories:
            writer = write_trajectories(Path(trajectories), FRAME_RATE, poses)
            observers.append(files.enter_context(writer))
        measures = CrowdMetrics(scenario.file, population, observers)
        measures.add(0.0, population.people)

        def watch(simulation: Simulation) -> None:
            poses.update({robot.assignment.name: robot.pose for robot in simulation.robots})
            measures.add(simulation.time, simulation.people)
            if progress is not None:
                progress(simulation)

        metrics = run_episode(episode, planner or Planner, recording=recording, progress=watch)

    crowd = measures.result()
    if density:
        crowd["crush"] = density.result()
    if pressure:
        crowd["pressure"] = pressure.result()
    if density and density_map:
        from social_force_nav.sim.density_map import save_density_map

        save_density_map(density, pressure, scenario.world, Path(density_map))
    outcome = Outcome(**vars(metrics), has_robot=bool(episode.robots), crowd=crowd)
    if recording is not None:
        recording.metrics, recording.script = outcome, scenario.file
        recording.density, recording.pressure = density, pressure
    return outcome
