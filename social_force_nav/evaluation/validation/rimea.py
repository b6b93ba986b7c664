"""The calibrated model in those test cases of the RiMEA guideline that need only one floor."""

import numpy as np

from social_force_nav.crowd.crowd import Crowd
from social_force_nav.evaluation.validation import setups
from social_force_nav.evaluation.validation.experiments import Corridor, weidmann
from social_force_nav.evaluation.validation.findings import CheckResult, Effort, Panel, Series
from social_force_nav.evaluation.validation.setups import polyline
from social_force_nav.sim.scenario.episode_builder import build_episode
from social_force_nav.world.world import World


def rimea(effort: Effort) -> CheckResult:
    """Cases 1, 4, 5, 6, 7, 9, 10 and 12."""
    outcome = CheckResult()
    _keeping_speed(outcome)
    _speed_and_density(outcome, effort)
    _start_delay(outcome)
    _corner(outcome)
    _speed_distribution(outcome)
    _closed_exits(outcome, effort)
    _assigned_exits(outcome)
    _two_bottlenecks(outcome, effort)
    return outcome


def _keeping_speed(outcome: CheckResult) -> None:
    crowd = Crowd([(-20, 0)], [(30, 0)], world=setups.corridor(42, 2), speeds=1.33)
    time = setups.passing_times(crowd, 20.0, 60.0, exit_at=20.0)[0]
    outcome.note("1: 40 m at 1.33 m/s", f"{time:.1f} s", "26 to 34", 26 <= time <= 34)


def _speed_and_density(outcome: CheckResult, effort: Effort) -> None:
    densities, duration = ((1, 3, 6), 6.0) if effort.quick else ((0.5, 1, 2, 3, 4, 5, 6), 30.0)
    speeds = [
        Corridor("", 10.0, density, False, weidmann(density)).simulate("calibrated", 0, duration)
        for density in densities
    ]
    outcome.note(
        f"4: 10 m wide, at {', '.join(map(str, densities))} /m²",
        f"{' '.join(f'{speed:.2f}' for speed in speeds)} m/s",
        "falls, and is never backwards",
        (np.diff(speeds) < 0.01).all() and min(speeds) >= 0,
    )
    fine = np.linspace(0.3, 6, 40)
    series = [
        Series("Weidmann 1993", fine, [weidmann(density) for density in fine], "reference"),
        Series("ours", densities, speeds),
    ]
    outcome.panels.append(Panel("4: speed and density", "density (1/m²)", "speed (m/s)", series))


def _start_delay(outcome: CheckResult) -> None:
    random = np.random.default_rng(0)
    starts, delays = setups.fill((-7.5, -2, -1, 2), 10, random), random.uniform(10, 100, 10)
    people = [
        {"start": start, "delay": delay, "goal": [6 + row, 0]}
        for row, (start, delay) in enumerate(zip(starts.tolist(), delays, strict=True))
    ]
    walls = setups.bottleneck(1.0, 0.2, 5.0, 8.0).walls.tolist()
    pedestrians = build_episode(
        setups.scenario_of({"world": {"walls": walls}, "people": people})
    ).pedestrians
    moved = np.full(10, np.inf)
    for time in np.arange(1, 1020) / 10:
        pedestrians.step(0.1, others=None)
        moved[np.isinf(moved) & pedestrians.people.velocities.any(axis=1)] = time
    error = abs(moved - delays).max()
    outcome.note("5: start delays", f"at most {error:.1f} s off", "on time (0.5 s)", error <= 0.5)


def _corner(outcome: CheckResult) -> None:
    world = World(walls=polyline((10, 12), (10, 2), (0, 2), (0, 0), (12, 0), (12, 12)))
    crowd = Crowd(setups.fill((0.1, 0, 6, 2), 20, np.random.default_rng(0)), (11, 60), world=world)
    walks = np.array([people.positions for people in setups.watch(crowd, 35.0, 0.1)])
    nearest, out = world.clearance(walks.reshape(-1, 2)).min(), (walks[-1, :, 1] > 12).sum()
    ours = f"{out} round it; centres {nearest:.2f} m or more from walls"
    outcome.note("6: a corner", ours, "20; nobody in a wall", out == 20 and nearest > 0.1)
    walks[walks[..., 1] > 12] = np.nan
    series = [Series("walks", walks[..., 0], walks[..., 1]), Series("walls", *world.walls.T)]
    outcome.panels.append(Panel("6: a corner", "x (m)", "y (m)", series, to_scale=True))


def _speed_distribution(outcome: CheckResult) -> None:
    starts = np.outer(4.0 * np.arange(50), (0, 1))
    speeds = np.random.default_rng(0).uniform(0.6, 1.7, 50)
    crowd = Crowd(starts, setups.straight_on(starts, 1), speeds=speeds)
    crowd.step(5.0)
    before = crowd.people.positions
    crowd.step(20.0)
    error = abs((crowd.people.positions - before)[:, 0] / 20.0 / speeds - 1).max()
    outcome.note("7: assigned speeds", f"at most {error:.1%} off", "kept (5%)", error <= 0.05)


def _closed_exits(outcome: CheckResult, effort: Effort) -> None:
    count = 300 if effort.quick else 1000
    four, two = _emptying_time(count, (1, -1)), _emptying_time(count, (1,))
    ours = f"{four:.0f} s by four, {two:.0f} s by two"
    outcome.note(
        f"9: {count} people leave a hall", ours, "about twice as long", 1.7 <= two / four <= 2.3
    )


def _emptying_time(count: int, open_sides: tuple[int, ...]) -> float:
    """Of 30 m x 20 m, with two 1 m exits in each open long side; all take the nearest."""
    walls = [((x, -10), (x, 10)) for x in (-15, 15)]
    for side in (1, -1):
        spans = [(-15, -8), (-7, 7), (8, 15)] if side in open_sides else [(-15, 15)]
        walls += [((left, 10 * side), (right, 10 * side)) for left, right in spans]
    exits = np.array([(x, 13 * side) for x in (-7.5, 7.5) for side in open_sides])
    starts = setups.fill((-14.5, -9.5, 14.5, 9.5), count, np.random.default_rng(0))
    nearest = np.linalg.norm(starts[:, None] - exits, axis=2).argmin(axis=1)
    crowd = Crowd(starts, exits[nearest], world=World(walls=walls))
    while len(crowd) and crowd.time < count:
        crowd.step(0.5)
        crowd.remove(abs(crowd.people.positions[:, 1]) > 11)
    return crowd.time


def _assigned_exits(outcome: CheckResult) -> None:
    """Twelve rooms along a 1.2 m passage. Eight use the left exit, and four the right."""
    walls = []
    for y in (0.6, -0.6):
        for x in range(0, 18, 3):
            back = y + np.sign(y) * 4
            walls += polyline((x + 1, y), (x, y), (x, back), (x + 3, back), (x + 3, y), (x + 2, y))
    starts = np.array([(x, y) for x in np.arange(0.75, 18, 1.5) for y in (3, -3)])[:23]
    assigned = np.where(starts[:, 0] < 12, -1, 1)
    crowd = Crowd(starts, np.outer(assigned, (25, 0)) + np.array([9, 0]), world=World(walls=walls))
    crowd.step(35.0)
    right = ((crowd.people.positions[:, 0] - 9) * assigned > 9).sum()
    outcome.note("10: assigned exits", f"{right} use theirs", "23", right == 23)


def _two_bottlenecks(outcome: CheckResult, effort: Effort) -> None:
    """Two rooms of 10 m x 10 m, joined by a 5 m passage as wide as the exit of the second."""
    count, flows, queues = 60 if effort.quick else 150, [], []
    for width in (0.8, 1.0, 1.2):
        gap = width / 2
        upper = [(-10, 5), (0, 5), (0, gap), (5, gap), (5, 5), (15, 5), (15, gap)]
        world = World(walls=polyline(*[(x, -y) for x, y in reversed(upper)], *upper))
        starts = setups.fill((-9.7, -4.7, -4, 4.7), count, np.random.default_rng(0))
        crowd, times, waiting = Crowd(starts, (30, 0), world=world), np.full(count, np.inf), []
        for people in setups.watch(crowd, 2.0 * count, 0.25, exit_at=17.0):
            x = people.positions[:, 0]
            times[people.ids[x < 15]] = crowd.time
            waiting.append([((x > door - 2) & (x < door)).sum() for door in (0, 15)])
        flows.append(0.0 if len(crowd) else setups.flow_of(times))
        queues.append(np.max(waiting, axis=0))
    first, second = np.transpose(queues)
    ours = f"at least {first.min()} before the first, at most {second.max()} before the second"
    outcome.note("12: queues", ours, "at the first only", (second < first / 2).all())
    ours = f"{' '.join(f'{flow:.2f}' for flow in flows)} /s"
    outcome.note("12: flow at 0.8, 1.0, 1.2 m", ours, "rises", (np.diff([0, *flows]) > 0).all())
