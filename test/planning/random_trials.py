"""A short trial for each seed, laid out so that the robot has something to run into."""

import cmath
import math

import numpy as np
from closed_loop import Trial, Walker, box, corridor, doorway, square
from contact_geometry import gaps_to, outline_of
from random_hardware import (
    random_errors,
    random_fault,
    random_lasers,
    random_localisation,
    random_robot,
    random_stops,
)

ROOM_TO_STAND = 0.05  # m, left round the robot at its start and at its goal
LEG_WIDTH = 0.016  # m, of a chair
TRACKERS = ("exact", "exact", "positions", "positions", None, None, "legs")


class Dice:
    def __init__(self, seed):
        self.between = np.random.default_rng([seed, 0]).uniform

    def chance(self, share):
        return self.between() < share

    def pick(self, *options):
        return options[int(self.between(0, len(options)))]


def random_trial(seed, duration=Trial.duration):
    dice = Dice(seed)
    robot = random_robot(dice)
    # As far as it drives in about half of the trial.
    distance = dice.between(0.6, 1) * min(3.5 * robot.max_speed, 5 * robot.max_acceleration)
    bearing = dice.pick(0, 0, dice.between(-1, 1), *dice.between(-math.pi, math.pi, 3), math.pi)
    goal = cmath.rect(distance * (1 - 0.4 * abs(bearing) / math.pi), bearing)
    goal_yaw = dice.between(-math.pi, math.pi) if dice.chance(0.4) else None
    ends = [(0.0, 0.0, 0.0), (goal.real, goal.imag, bearing if goal_yaw is None else goal_yaw)]

    def leaving_room(polygons):
        return [
            polygon
            for polygon in polygons
            if all(gaps_to(robot, end, outline_of(polygon)).min() > ROOM_TO_STAND for end in ends)
        ]

    traps = _in_the_swing(dice, robot, bearing) + _behind(dice, robot, bearing)
    sees_behind = not traps or dice.chance(0.2)
    lasers, tracker = random_lasers(dice, robot, sees_behind), dice.pick(*TRACKERS)
    walkers = [_walker(dice, robot, goal) for _ in range(dice.pick(0, 1, 2, 3))]
    latency = dice.pick(0.0, 0.05, 0.1, 0.1, 0.2, 0.3)
    return Trial(
        robot,
        (goal.real, goal.imag),
        goal_yaw,
        walls=leaving_room(_walls(dice, robot, goal, may_be_narrow=not traps)),
        has_map=dice.chance(0.5),
        obstacles=leaving_room(_obstacles(dice, robot, goal) + traps),
        walkers=[one for one in walkers if math.hypot(*one.start) > robot.radius + 0.35],
        tracker=tracker,
        lasers=lasers,
        faults=[random_fault(dice, lasers, tracker) for _ in range(dice.pick(0, 0, 0, 1, 1, 2))],
        errors=random_errors(dice, latency),
        mode=dice.pick("predictive", "predictive", "reactive"),
        period=dice.pick(0.05, 0.05, 0.1, 0.1, 0.2),
        latency=latency,
        duration=duration,
        seed=seed,
        glass=leaving_room([_pane(dice, goal)] if dice.chance(0.12) else []),
        maps_glass=dice.chance(0.3),
        hidden=leaving_room([_table_top(dice, goal)] if dice.chance(0.08) else []),
        localisation=random_localisation(dice),
        protective_stops=random_stops(dice),
    )


def has_fault(trial):
    """Whether it has something that may rightly keep the robot from its goal."""
    return bool(trial.faults or trial.hidden or any(one.covers for one in trial.lasers.values()))


def _walls(dice, robot, goal, may_be_narrow):
    """Laid out along x, then turned towards the goal."""
    length, width = abs(goal), np.ptp(robot.corners[:, 1])
    behind_goal = doorway(length + robot.radius + dice.between(0.06, 0.4), 0, 0)
    aisle = corridor(-4, length + 4, width + dice.between(0.15, 1.6))
    door = doorway(
        dice.between(0.4, 0.7) * length, dice.between(-0.5, 0.5), width + dice.between(-0.05, 0.6)
    )
    room = corridor(-4, length + 4, 2 * robot.radius + dice.between(1, 4)) + behind_goal
    walls = dice.pick([], door, room, room, *[aisle, aisle + behind_goal] * may_be_narrow)
    return [_moved(wall, 0, cmath.phase(goal)) for wall in walls]


def _obstacles(dice, robot, goal):
    obstacles = []
    for _ in range(dice.pick(0, 1, 1, 2, 3)):
        side = dice.between(0.15, 0.6)
        legs = [square(x * side / 2, y * side / 2, LEG_WIDTH) for x in (-1, 1) for y in (-1, 1)]
        shape = dice.pick([square(0, 0, side)], [square(0, 0, side)], legs, legs[:1])
        place, yaw = _place_at_stake(dice, robot, goal, side / 2), dice.between(0, math.pi)
        obstacles += [_moved(part, place, yaw) for part in shape]
    return obstacles


def _in_the_swing(dice, robot, bearing):
    """Something just beside the tail, which would strike it if the robot simply turned."""
    if robot.footprint is None or abs(bearing) < 0.5 or dice.chance(0.15):
        return []
    tail, flank = robot.corners.min(axis=0)
    length, depth = dice.pick((LEG_WIDTH, LEG_WIDTH), (0.1, 0.1), (0.5, 0.2), (1.0, 0.2))
    x, y = tail * dice.between(0.6, 1), flank - ROOM_TO_STAND - dice.between(0.005, 0.05)
    return [box(x - length / 2, y - depth, x + length / 2, y) * (1, math.copysign(1, bearing))]


def _behind(dice, robot, bearing):
    """A crate that the robot would back into, on its way to a goal behind it."""
    if not robot.max_reverse_speed or abs(bearing) < 2 or dice.chance(0.3):
        return []
    side = dice.between(0.1, 0.4)
    x = robot.corners[:, 0].min() - side / 2 - dice.between(0.06, 0.4)
    return [square(x, dice.between(-1, 1) * robot.corners[:, 1].max(), side)]


def _pane(dice, goal):
    """Across the way, squarely or at a slant."""
    ends = np.array([(0, -dice.between(0.3, 3)), (0, dice.between(0.3, 3))])
    slant = dice.pick(0, dice.between(-1, 1))
    return _moved(ends, goal * dice.between(0.4, 0.8), cmath.phase(goal) + slant)


def _table_top(dice, goal):
    top = box(0, -0.6, dice.between(0.3, 0.8), 0.6)
    return _moved(top, goal * dice.between(0.3, 0.6), cmath.phase(goal) + dice.between(-0.5, 0.5))


def _place_at_stake(dice, robot, goal, size):
    """On the way, or where the robot would swing when it turns at either end."""
    on_the_way = goal * dice.between(0.3, 0.8) + 1j * goal / abs(goal) * dice.between(-0.5, 0.5)
    distance = size + dice.between(np.ptp(robot.corners[:, 1]) / 2, robot.radius + 0.2)
    beside = cmath.rect(distance, dice.between(0, math.tau))
    return dice.pick(on_the_way, on_the_way, beside, goal + beside)


def _moved(polygon, place, yaw):
    corners = polygon @ (1, 1j) * cmath.rect(1, yaw) + place
    return np.column_stack([corners.real, corners.imag])


def _walker(dice, robot, goal):
    """Stands, or makes for where the robot will be; and there walks on, stops or turns."""
    if dice.chance(0.35):
        place = _place_at_stake(dice, robot, goal, 0.25)
        return Walker((place.real, place.imag), heading=dice.between(0, math.tau))
    share, speed = dice.between(0.3, 1), dice.between(0.5, 1.7)
    meeting = share * abs(goal) / robot.max_speed + robot.max_speed / robot.max_acceleration / 2
    meeting += dice.between(-0.3, 0.8)
    course = cmath.phase(goal) + dice.pick(0, math.pi, math.pi / 2, -math.pi / 2)
    velocity = cmath.rect(speed, course + dice.between(-0.5, 0.5))
    start = share * goal - velocity * meeting
    when = max(meeting + dice.between(-1, 0.3), 0.1)
    turned = velocity * cmath.rect(1, dice.pick(-1, 1) * dice.between(0.5, 2.5))
    later = dice.pick(
        [], [(when, 0j)], [(when, 0j), (when + dice.between(0.5, 2), turned)], [(when, turned)]
    )
    changes = [(time, new.real, new.imag) for time, new in [(0.0, velocity), *later]]
    return Walker((start.real, start.imag), *changes, heading=course)
