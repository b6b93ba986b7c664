"""The robot of a random trial: its body, lasers, base and localisation, and what fails."""

import math
from typing import get_args

import numpy as np
from closed_loop import Fault, rectangle

from social_force_nav import Robot
from social_force_nav.sim.hardware.base import BaseErrors, ProtectiveStop
from social_force_nav.sim.hardware.laser import Laser
from social_force_nav.sim.hardware.laser_presets import LaserDriver
from social_force_nav.sim.hardware.localiser import Localisation

# The ranges of nose, tail and width (m), top speed (m/s) and acceleration (m/s²).
ROBOTS = {
    "usual": ((0.2, 0.5), (0.2, 0.35), (0.4, 0.7), (0.5, 1.2), (1.0, 2.5)),
    "tiny": ((0.05, 0.12), (0.05, 0.12), (0.1, 0.2), (0.2, 0.5), (1.0, 3.0)),
    "long": ((0.6, 1.1), (0.3, 0.8), (0.5, 0.8), (0.5, 1.2), (0.7, 2.0)),
    "tail-heavy": ((0.2, 0.4), (0.8, 1.3), (0.5, 0.8), (0.5, 1.2), (0.7, 2.0)),
    "fast": ((0.25, 0.5), (0.2, 0.4), (0.4, 0.7), (1.5, 2.5), (1.0, 3.0)),
    "heavy": ((0.4, 0.7), (0.4, 0.7), (0.6, 0.9), (0.8, 1.5), (0.3, 0.7)),
}


def random_robot(dice):
    kind = dice.pick(*ROBOTS, "long", "tail-heavy")
    nose, tail, width, speed, acceleration = (dice.between(*span) for span in ROBOTS[kind])
    is_round = kind in ("usual", "tiny", "fast") and dice.chance(0.6)
    return Robot(
        **({"radius": width / 2} if is_round else {"footprint": rectangle(nose, tail, width)}),
        max_speed=speed,
        max_reverse_speed=dice.pick(0, dice.between(0.3, 1) * speed),
        max_acceleration=acceleration,
        max_deceleration=acceleration * dice.pick(1, dice.between(0.7, 1.5)),
        max_turn_rate=dice.between(0.8, 2.8),
        max_turn_acceleration=acceleration * dice.between(1.5, 4),
    )


def random_lasers(dice, robot, may_see_behind):
    (tail, _), (nose, side) = robot.corners.min(axis=0), robot.corners.max(axis=0)
    if may_see_behind and dice.chance(0.25):
        corner = dice.pick(0, 0.9) if robot.footprint else 0
        yaw = math.pi / 4 if corner else 0.0
        return {
            "front": _laser(dice, (0.95 * nose, corner * side, yaw), dice.pick(180, 270)),
            "rear": _laser(dice, (0.95 * tail, -corner * side, yaw + math.pi), dice.pick(180, 270)),
        }
    view = dice.pick(180, 240, 270, *[360] * 3 * may_see_behind)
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
    if dice.chance(0.15):
        keys["strays"] = dice.between(0.1, 1)
    if dice.chance(0.2):
        keys["veiling"] = dice.between(0.2, 1)
    if dice.chance(0.1):
        keys |= {"tilt": dice.between(-2, 2), "height": dice.between(0.15, 0.3)}
    if dice.chance(0.1):
        keys |= {"blind_range": dice.between(0.1, 0.2), "range_min": 0}
    if dice.chance(0.1):
        keys["covers"] = [_cover(dice, -math.degrees(mount[2]))]
    return Laser(mount=mount, field_of_view=view, masks=masks, **keys)


def _cover(dice, ahead):
    middle, half = ahead + dice.pick(0, dice.between(-90, 90)), dice.between(15, 90)
    start, reads = dice.pick(0, *dice.between(0.3, 2.5, 2)), dice.pick(None, None, "zero")
    return {"sector": (middle - half, middle + half), "start": start, "reads": reads}


def random_fault(dice, lasers, tracker):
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


def random_errors(dice, latency):
    """Often at the very edge of the reserve. The lag is a part of the latency."""
    factor, lag_share = dice.pick(1, dice.between(1, 1.5), 1.5), dice.pick(0, dice.between(0, 0.5))
    return BaseErrors(
        latency=factor * (1 - lag_share),
        lag=factor * lag_share * latency,
        braking=dice.pick(1, dice.between(0.7, 1), 0.7),
        odometry_noise=dice.pick(0, dice.between(0, 0.05)),
        slips=dice.chance(0.4),
    )


def random_localisation(dice):
    if dice.chance(0.65):
        return None
    return Localisation(
        noise=dice.between(0, 0.04),
        yaw_noise=math.radians(dice.between(0, 2)),
        rate=dice.pick(1, 3, 10),
        jump=dice.pick(0, (0.1, 0.2)),
        jump_interval=dice.between(3, 10),
    )


def random_stops(dice):
    start, duration = dice.between(0.5, 3), dice.between(0.3, 2.5)
    stop = ProtectiveStop(start=start, duration=duration, reported=dice.chance(0.5))
    return [stop] if dice.chance(0.12) else []
