"""A short trial for each seed, laid out so that the robot has something to run into."""

import cmath
import math
from typing import get_args

import numpy as np
from closed_loop import Fault, Trial, Walker, corridor, doorway, rectangle, square
from contact_geometry import gaps_to, outline_of

from social_force_nav import Robot
from social_force_nav.sim.hardware.base import BaseErrors
from social_force_nav.sim.hardware.laser import Laser
from social_force_nav.sim.hardware.laser_presets import LaserDriver

ROOM_TO_STAND = 0.05  # m, left round the robot at its start and at its goal
LEG_WIDTH = 0.016  # m, of a chair

# The ranges of nose, tail and width (m), top speed (m/s) and acceleration (m/s²).
ROBOTS = {
    "usual": ((0.2, 0.5), (0.2, 0.35), (0.4, 0.7), (0.5, 1.2), (1.0, 2.5)),
    "tiny": ((0.05, 0.12), (0.05, 0.12), (0.1, 0.2), (0.2, 0.5), (1.0, 3.0)),
    "long": ((0.6, 1.1), (0.3, 0.8), (0.5, 0.8), (0.5, 1.2), (0.7, 2.0)),
    "tail-heavy": ((0.2, 0.4), (0.8, 1.3), (0.5, 0.8), (0.5, 1.2), (0.7, 2.0)),
    "fast": ((0.25, 0.5), (0.2, 0.4), (0.4, 0.7), (1.5, 2.5), (1.0, 3.0)),
    "heavy": ((0.4, 0.7), (0.4, 0.7), (0.6, 0.9), (0.8, 1.5), (0.3, 0.7)),
}


class Dice:
    def __init__(self, seed):
        self.between = np.random.default_rng([seed, 0]).uniform

    def chance(self, share):
        return self.between() < share

    def pick(self, *options):
        return options[int(self.between(0, len(options)))]


def random_trial(seed, duration=Trial.duration):
    dice = Dice(seed)
    robot = _robot(dice)
    # As far as it drives in about half of the trial.
    distance = dice.between(0.6, 1) * min(3.5 * robot.max_speed, 5 * robot.max_acceleration)
    bearing = dice.pick(0, 0, 0, dice.between(-1, 1), dice.between(-math.pi, math.pi), math.pi)
    goal = cmath.rect(distance * (1 - 0.4 * abs(bearing) / math.pi), bearing)
    goal_yaw = dice.between(-math.pi, math.pi) if dice.chance(0.4) else None
    ends = [(0.0, 0.0, 0.0), (goal.real, goal.imag, bearing if goal_yaw is None else goal_yaw)]

    def leaving_room(polygons):
        return [
            polygon
            for polygon in polygons
            if all(gaps_to(robot, end, outline_of(polygon)).min() > ROOM_TO_STAND for end in ends)
        ]

    lasers, tracker = _lasers(dice, robot), dice.pick("exact", "positions", None)
    walkers = [_walker(dice, robot, goal) for _ in range(dice.pick(0, 0, 1, 2, 3))]
    latency = dice.pick(0.0, 0.05, 0.1, 0.1, 0.2, 0.3)
    return Trial(
        robot,
        (goal.real, goal.imag),
        goal_yaw,
        walls=leaving_room(_walls(dice, robot, goal)),
        has_map=dice.chance(0.5),
        obstacles=leaving_room(_obstacles(dice, robot, goal)),
        walkers=[one for one in walkers if math.hypot(*one.start) > robot.radius + 0.35],
        tracker=tracker,
        lasers=lasers,
        faults=[_fault(dice, lasers, tracker) for _ in range(dice.pick(0, 0, 0, 1, 1, 2))],
        errors=_errors(dice, latency),
        mode=dice.pick("predictive", "predictive", "reactive"),
        period=dice.pick(0.05, 0.05, 0.1, 0.1, 0.2),
        latency=latency,
        duration=duration,
        seed=seed,
    )


def _robot(dice):
    kind = dice.pick(*ROBOTS)
    nose, tail, width, speed, acceleration = (dice.between(*span) for span in ROBOTS[kind])
    is_round = kind in ("usual", "tiny", "fast") and dice.chance(0.6)
    return Robot(
        **({"radius": width / 2} if is_round else {"footprint": rectangle(nose, tail, width)}),
        max_speed=speed,
        max_reverse_speed=dice.pick(0, 0, dice.between(0.3, 1) * speed),
        max_acceleration=acceleration,
        max_deceleration=acceleration * dice.pick(1, dice.between(0.7, 1.5)),
        max_turn_rate=dice.between(0.8, 2.8),
        max_turn_acceleration=acceleration * dice.between(1.5, 4),
    )


def _lasers(dice, robot):
    (tail, _), (nose, side) = robot.corners.min(axis=0), robot.corners.max(axis=0)
    if dice.chance(0.25):
        corner = dice.pick(0, 0.9) if robot.footprint else 0
        yaw = math.pi / 4 if corner else 0.0
        return {
            "front": _laser(dice, (0.95 * nose, corner * side, yaw), dice.pick(180, 270)),
            "rear": _laser(dice, (0.95 * tail, -corner * side, yaw + math.pi), dice.pick(180, 270)),
        }
    view = dice.pick(180, 240, 270, 360, 360, 360)
    yaw = dice.pick(0, 0, math.pi / 2, math.pi) if view == 360 else 0
    masks = []
    if dice.chance(0.2):
        half = dice.between(20, 80)
        masks = [(180 - half, 180 + half)]
    elif dice.chance(0.2):
        masks = [(post, post + dice.between(8, 12)) for post in (40, 130, 220, 310)]
    reads = dice.pick("nan", "over_max", "zero", "inf")
    masks = [{"sector": np.subtract(m, math.degrees(yaw)).tolist(), "reads": reads} for m in masks]
    return {"front": _laser(dice, (dice.pick(0, 0.5, 0.95) * nose, 0, yaw), view, masks)}


def _laser(dice, mount, view, masks=()):
    keys = {
        "driver": dice.pick(None, *get_args(LaserDriver)),
        "noise": dice.pick(0, 0.005, 0.01, 0.02),
    }
    if dice.chance(0.3):
        keys["range"] = dice.between(2, 6)
    if dice.chance(0.2):
        keys["dropout"] = dice.between(0.1, 0.4)
    if dice.chance(0.3):
        keys["delay"] = dice.between(0, 0.15)
    return Laser(mount=mount, field_of_view=view, masks=masks, **keys)


def _walls(dice, robot, goal):
    """Laid out along x, then turned towards the goal."""
    length, width = abs(goal), np.ptp(robot.corners[:, 1])
    behind_goal = doorway(length + robot.radius + dice.between(0.06, 0.4), 0, 0)
    aisle = corridor(-4, length + 4, width + dice.between(0.15, 1.6))
    door = doorway(
        dice.between(0.4, 0.7) * length, dice.between(-0.5, 0.5), width + dice.between(-0.05, 0.6)
    )
    room = corridor(-4, length + 4, 2 * robot.radius + dice.between(1, 4)) + behind_goal
    walls = dice.pick([], aisle, aisle + behind_goal, door, room, room)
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
    if dice.chance(0.25):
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


def _fault(dice, lasers, tracker):
    start, duration = dice.pick(0.0, *dice.between(0.3, 4, 4)), dice.between(0.2, 2.5)
    laser = dice.pick(*lasers)
    source = dice.pick("odometry", laser, "people" if tracker else laser)
    error = (*dice.between(-0.5, 0.5, 2).tolist(), dice.between(-0.1, 0.1))
    return dice.pick(
        Fault("frozen", dice.pick("odometry", laser), start, dice.pick(duration, math.inf)),
        Fault("frozen", dice.pick("odometry", laser), start),
        Fault("lost", source, start, duration),
        Fault("late", source, start, duration, dice.between(0.1, 0.8)),
        Fault("out_of_order", source, start, duration, dice.between(0.1, 1.0)),
        Fault("empty", laser, start, duration),
        Fault("covered", laser, start, duration, dice.pick(0.0, math.nan, math.inf)),
        Fault("jump", "localisation", start, duration, error),
    )


def _errors(dice, latency):
    """Often at the very edge of the reserve. The lag is a part of the latency."""
    factor, lag_share = dice.pick(1, dice.between(1, 1.5), 1.5), dice.pick(0, dice.between(0, 0.5))
    return BaseErrors(
        latency=factor * (1 - lag_share),
        lag=factor * lag_share * latency,
        braking=dice.pick(1, dice.between(0.7, 1), 0.7),
        odometry_noise=dice.pick(0, dice.between(0, 0.05)),
    )
