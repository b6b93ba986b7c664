"""Time `Planner.step` in a closed loop on a map, with a 720-beam laser.

python benchmarks/planner_speed.py MAP.yaml
"""

import argparse
import time

import numpy as np
from numpy.typing import NDArray

from social_force_nav import People, Planner, Robot, World
from social_force_nav.core.geometry import Pose
from social_force_nav.core.unicycle import Twist
from social_force_nav.sim.hardware.base import Base
from social_force_nav.sim.hardware.laser import Laser
from social_force_nav.world.floor import Floor

PERIOD, LATENCY = 0.05, 0.1
CYCLES_PER_GOAL, GOALS = 300, 8
SPEED = 1.2  # m/s


def cycle_times(world: World, count: int, spread: float) -> NDArray[np.float64]:
    """CPU milliseconds, (goals, cycles), with `count` people kept within `spread` of the robot."""
    random, robot, floor = np.random.default_rng(0), Robot(), Floor(world, 0.5)
    places = floor.places(floor.largest_region)
    base = Base(Pose(*random.choice(places).tolist(), 0.0), robot.limits, LATENCY, timeout=0.5)
    planner = Planner(robot, world=world)
    positions, ids = np.full((count, 2), 1e6), np.arange(count)
    courses = random.uniform(0, 2 * np.pi, count)
    velocities = SPEED * np.column_stack([np.cos(courses), np.sin(courses)])
    spent = np.empty(GOALS * CYCLES_PER_GOAL)
    for cycle in range(len(spent)):
        now = cycle * PERIOD
        positions += velocities * PERIOD
        gone = np.hypot(*(positions - base.pose[:2]).T) > spread
        gone |= world.clearance(positions) < 0.2
        if gone.any() or cycle % CYCLES_PER_GOAL == 0:
            distances = np.hypot(*(places - base.pose[:2]).T)
            entries = places[(distances > 3) & (distances < spread)]
            positions[gone] = random.choice(entries, gone.sum())
            ids[gone] += count
        people = People(positions, velocities=velocities, radii=0.25, ids=ids)
        scan = Laser().scan(base.pose, world, people, now, random)
        goal = (
            random.choice(places[distances > 0.7 * distances.max()])
            if cycle % CYCLES_PER_GOAL == 0
            else None
        )

        start = time.process_time()
        if goal is not None:
            planner.set_goal(goal)
        command = planner.step(now, base.pose, base.twist, people=people, scans=scan)
        spent[cycle] = 1e3 * (time.process_time() - start)

        base.command(now, Twist(command.linear, command.angular))
        base.advance(now, now + PERIOD)
    return spent.reshape(GOALS, CYCLES_PER_GOAL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("map")
    world = World.from_map(parser.parse_args().map)
    print("people  median  99th percentile  longest  longest with a new goal (ms)")
    for count, spread in ((20, 10.0), (1000, 50.0)):
        spent = cycle_times(world, count, spread)
        median, tail = np.percentile(spent, [50, 99])
        print(
            f"{count:6}  {median:6.2f}  {tail:15.2f}  {spent.max():7.1f}  {spent[:, 0].max():23.1f}"
        )


if __name__ == "__main__":
    main()
