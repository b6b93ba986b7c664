"""Turn on the spot to find out what the lasers cannot tell from where the robot faces."""

import math

import numpy as np

from social_force_nav.core.geometry import wrap
from social_force_nav.planning.behaviour.turning_place import find_turning_place
from social_force_nav.planning.safety.stop_check import UNSEEN, StopCheck, check_stop
from social_force_nav.planning.surroundings.snapshot import Snapshot
from social_force_nav.sensing.odometry import is_still
from social_force_nav.sensing.sectors import FAILED, PROVEN

TRIES = 2  # turns for one doubt; after those, only new evidence brings another
NEW_EVIDENCE = 0.15  # rad by which the doubted sectors must have narrowed
NEW_PLACE = 3.0  # m
MORE_ROOM = 0.3  # m, after which a turn that was refused is tried again
ROUND = 0.5 * math.pi  # rad to each side, for the floor beside its own nose
FACING = 0.08  # rad from the heading that it turns to
REFUSED_FOR = 1.0  # s, after which a turn is given up
FIRST_MOVE = np.array([[0.0, 0.3, 0.0]])  # a plan that enters the floor just ahead


class Looking:
    def __init__(self) -> None:
        self._turns: list[float] = []  # that are left to make, in rad
        self._is_for_sectors = False
        self._tries, self._width, self._place = 0, math.inf, (math.inf, math.inf)
        self._distance, self._yaw, self._turned_at = NEW_PLACE, 0.0, 0.0

    def turn(self, now: Snapshot, check: StopCheck) -> float | None:
        """The angle that is left to turn through; None if it is not looking round."""
        (x, y, yaw), outlook = now.robot.start.pose, now.outlook
        turned, self._yaw = wrap(yaw - self._yaw), yaw
        if self._turns:
            self._turns[0] -= turned
            self._turned_at = now.time if abs(turned) > 1e-3 else self._turned_at
            if self._is_for_sectors and outlook.trust == PROVEN:
                self._turns.clear()
            elif abs(self._turns[0]) < FACING or now.time - self._turned_at > REFUSED_FOR:
                self._distance = NEW_PLACE if abs(self._turns.pop(0)) < FACING else MORE_ROOM
                self._turned_at, self._width = now.time, outlook.width
                is_final = outlook.trust == FAILED or self._distance == MORE_ROOM
                self._tries, self._place = TRIES if is_final else self._tries, (x, y)
            return self._turns[0] if self._turns else 0.0
        if (
            outlook.width < self._width - NEW_EVIDENCE
            or math.dist((x, y), self._place) > self._distance
        ):
            self._tries, self._width, self._place = 0, outlook.width, (x, y)
        self._is_for_sectors = outlook.trust != PROVEN
        if self._tries >= TRIES:
            return None
        if self._is_for_sectors and not math.isnan(outlook.turn):
            if outlook.trust == FAILED and abs(now.robot.start.twist.linear) > 0.0:
                return None
            self._tries += 1
            self._turns = [outlook.turn] * _can_turn(outlook.turn, check)
            self._distance = NEW_PLACE if self._turns else MORE_ROOM
        elif is_still(now.robot.start.twist) and _cannot_start(check):
            self._turns, self._tries = [ROUND, -2 * ROUND], TRIES
        self._turned_at = now.time
        return self._turns[0] if self._turns else None


def _can_turn(turn: float, check: StopCheck) -> bool:
    return find_turning_place(check, turn, False, 1) == 0.0


def _cannot_start(check: StopCheck) -> bool:
    """A round robot enters no new floor by turning."""
    return bool(check.footprint.rounding) and check_stop(check, FIRST_MOVE) == UNSEEN
