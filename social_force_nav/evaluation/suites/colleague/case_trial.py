"""Turn a case into a trial."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from social_force_nav.datatypes.robot import Robot
from social_force_nav.evaluation.suites.colleague.layout import Layout, Placement
from social_force_nav.evaluation.suites.colleague.scripted_people import ScriptedPeople
from social_force_nav.evaluation.suites.trial import PASSED, STANDARD_ROBOT, Trial
from social_force_nav.evaluation.suites.wanderers import Wanderers
from social_force_nav.sim.episode import Assignment, Episode, Waypoint
from social_force_nav.sim.hardware.laser import Laser
from social_force_nav.sim.recording import Recording
from social_force_nav.world.world import World

Case = Callable[[Robot, np.random.Generator], Layout]

ROBOTS = {
    "disc": STANDARD_ROBOT,
    "cart": Robot(footprint=((0.6, 0.35), (-0.6, 0.35), (-0.6, -0.35), (0.6, -0.35))),
    "heavy": Robot(max_acceleration=0.5, max_turn_rate=0.8, max_turn_acceleration=1.5),
}


def colleague_trial(name: str, case: Case, robot_name: str, seed: int) -> Trial:
    random = np.random.default_rng(seed)
    layout, placement = case(ROBOTS[robot_name], random), Placement(random)
    walls = placement.points(layout.walls).reshape(-1, 2, 2)
    blocks = [placement.points(block) for block in (*layout.blocks, *layout.unmapped)]
    mapped = World(walls=walls, polygons=blocks[: len(layout.blocks)])
    goal_yaw = None if layout.goal_yaw is None else layout.goal_yaw + placement.yaw
    task = Assignment(
        ROBOTS[robot_name],
        (*placement.point(layout.start[:2]), layout.start[2] + placement.yaw),
        [Waypoint(placement.point(layout.goal), goal_yaw)],
        lasers=[Laser(beams=360)] if layout.has_laser else [],
        planner_options={"settings": layout.settings} if layout.settings else {},
    )
    episode = Episode(
        f"{name}: {robot_name}",
        World(walls=walls, polygons=blocks) if layout.unmapped else mapped,
        ScriptedPeople(layout.walks, layout.cue, placement),
        [task] if layout.rival is None else [task, _rival(task, placement.points(layout.rival))],
        time_limit=layout.time_limit,
        period=layout.period,
        known_world=mapped if layout.has_map else World(),
        people_react=layout.crowd is not None,
        seed=seed,
    )
    if layout.crowd is not None:
        starts, goals, count = layout.crowd
        episode.pedestrians = Wanderers(
            episode.world,
            placement.points(starts),
            placement.points(goals),
            count,
            task.start[:2],
            random,
        )

    def conduct(recording: Recording) -> str:
        return PASSED if layout.conduct is None else layout.conduct(placement.case_run(recording))

    return Trial(episode, layout.verdict, conduct, scene=robot_name)


def _rival(task: Assignment, ends: NDArray[np.float64]) -> Assignment:
    (x, y), (goal_x, goal_y) = ends.tolist()
    start = (x, y, math.atan2(goal_y - y, goal_x - x))
    return replace(task, name="rival", start=start, route=[Waypoint((goal_x, goal_y))])
