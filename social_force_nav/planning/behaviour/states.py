"""What the robot is doing, and for how long it has got nowhere. All of a journey's timers."""

from enum import Enum, auto
from typing import NamedTuple

from social_force_nav.core.geometry import clamp
from social_force_nav.datatypes.command import Status
from social_force_nav.planning.settings import PlannerSettings

HEADWAY = 0.5  # m, or rad at the goal; having gained this much, the robot is not stuck
STANDING_SHARE, MOVING_SHARE = 0.08, 0.25  # of the top speed; the two differ against flicker
SMOOTHING = 0.35  # s
DWELL = 0.7  # s for which something must hold before the status tells of it
POLITE_WAIT = 3.0  # s by which people may hold it up, before it creeps
SNAG_TIME = 5.0  # s without headway and with nobody near, before the way counts as blocked
TURNING_ROUND = 15.0  # s more of patience, for a robot that moves without headway
LONGEST_WAIT = 15.0  # s for someone who stands, where turning back offers another way
LONGEST_CYCLE = 2.0  # s; after a longer gap, the robot was not trying meanwhile


class State(Enum):
    DRIVE = auto()
    YIELD = auto()  # it stands for people who are on the move
    YIELD_ASIDE = auto()  # it has backed off to a passing place, and waits there
    CREEP = auto()  # it has waited long enough, and asks for room by edging on
    ALIGN = auto()  # at the goal: it stops, and turns to the heading
    BLOCKED = auto()


class Obstruction(NamedTuple):
    reason: str
    patience: float  # s that are worth waiting for it to clear


class Progress(NamedTuple):
    gain: float  # since the last cycle: m along the route, or rad towards the goal's heading
    motion: complex  # shares of its top speed and, as the imaginary part, of a brisk turn
    place: str
    fair_speed: float = 1.0  # m/s; among people, slower progress is being held up
    has_people_near: bool = False
    is_at_goal: bool = False
    is_aside: bool = False
    obstruction: Obstruction | None = None  # that it stands before
    hindrance: str = ""  # why it is slow, if it is
    objection: str = ""  # what stops it, if that is known


class Report(NamedTuple):
    status: Status
    reason: str
    retrying: bool = False  # the goal is unreachable, but has not been given up yet


class StateMachine:
    def __init__(self, give_up_time: float) -> None:
        self.state = State.DRIVE
        self.stuck_for = 0.0  # s since it last made headway
        self._give_up_time = give_up_time
        self._time: float | None = None
        self._shortfall = 0.0  # m behind the place of that headway
        self._waited_for_people = 0.0  # s of that time, until the last of them left
        self._held_up = self._slow_for = self._hopeless_for = self._told_for = 0.0
        self._hindrance = self._objection = ""
        self._motion, self._pace, self._is_standing = 0j, 0.0, False
        self.is_stalled = True  # at the start, and once in each DWELL for which it stands

    def may_turn_back(self, settings: PlannerSettings) -> bool:
        """Once it has waited for people for half its patience."""
        return self.stuck_for >= min(0.5 * settings.people_patience, LONGEST_WAIT)

    def pause(self) -> None:
        """Standing for want of input is not being stuck."""
        self._time = None

    def update(self, time: float, seen: Progress, settings: PlannerSettings) -> Report:
        elapsed, self._time = 0.0 if self._time is None else time - self._time, time
        self._count(elapsed * (elapsed < LONGEST_CYCLE), seen)
        self.state = self._next_state(seen)
        report = self._report(seen, settings)
        self._hopeless_for = (self._hopeless_for + elapsed) * (report.status == Status.UNREACHABLE)
        return report._replace(
            retrying=0 < self._hopeless_for + 1e-9 < self._give_up_time
            and report.status == Status.UNREACHABLE
        )

    def _count(self, elapsed: float, seen: Progress) -> None:
        # Smoothed with its signs, so that to wiggle is to stand.
        self._motion += (seen.motion - self._motion) * min(elapsed / SMOOTHING, 1.0)
        self._pace = abs(self._motion)
        self._shortfall = min(self._shortfall - seen.gain, 2 * HEADWAY)
        self.stuck_for += elapsed
        lag = min(
            elapsed - seen.gain / seen.fair_speed, elapsed if seen.has_people_near else -elapsed
        )
        self._held_up = clamp(self._held_up + lag, 0.0, 2 * POLITE_WAIT)
        # A robot that is held to a crawl needs longer for the same headway.
        is_brisk = self._pace > 0.5 and seen.gain > 0 and self._shortfall < 0
        if self._shortfall < -HEADWAY or is_brisk:
            self._shortfall = self.stuck_for = self._waited_for_people = 0.0
        if seen.has_people_near or seen.obstruction is not None:
            self._waited_for_people = self.stuck_for
        slow_for = (self._slow_for + elapsed) * (self._pace < STANDING_SHARE)
        self.is_stalled, self._slow_for = slow_for // DWELL > self._slow_for // DWELL, slow_for
        self._is_standing = slow_for > DWELL or (self._is_standing and self._pace < MOVING_SHARE)
        self._objection = seen.objection or (self._objection if self.stuck_for else "")
        self._told_for = (self._told_for + elapsed) * (seen.hindrance != self._hindrance)
        if self._told_for > DWELL:
            self._hindrance, self._told_for = seen.hindrance, 0.0

    def _next_state(self, seen: Progress) -> State:
        if seen.is_aside:
            return State.YIELD_ASIDE
        if seen.obstruction is not None:
            return State.BLOCKED
        if not seen.has_people_near and self.stuck_for > SNAG_TIME and self._is_standing:
            return State.BLOCKED
        if seen.is_at_goal:
            return State.ALIGN
        if self._held_up > (0.0 if self.state == State.CREEP else POLITE_WAIT):
            return State.CREEP
        if seen.has_people_near and self._is_standing:
            return State.YIELD
        return State.DRIVE

    def _report(self, seen: Progress, settings: PlannerSettings) -> Report:
        if self.state == State.YIELD_ASIDE:
            return Report(Status.WAITING, "letting someone pass")
        patience = settings.people_patience if seen.has_people_near else settings.patience
        reason = f"people leave no room to go on from {seen.place}"
        if seen.obstruction is not None:
            reason, patience = seen.obstruction
        elif not seen.has_people_near:
            reason = f"{self._objection or 'the robot has no room to go on'}, at {seen.place}"
            # Whoever is just leaving may look like an obstacle for a moment.
            patience = max(
                patience, min(patience + self._waited_for_people, settings.people_patience)
            )
        # One that moves without getting anywhere is given longer, since it may be turning round.
        if self.stuck_for >= patience + (self.state == State.DRIVE) * TURNING_ROUND:
            return Report(Status.UNREACHABLE, reason)
        if self.state == State.BLOCKED:
            return Report(Status.WAITING, reason)
        if self.state == State.ALIGN:
            return Report(Status.MOVING, "stopping at the goal, and turning to its heading")
        if self.state == State.CREEP and not self._is_standing:
            return Report(Status.MOVING, "edging past people")
        if self.state != State.DRIVE:
            return Report(Status.WAITING, "waiting for people to make way")
        return Report(Status.MOVING, self._hindrance or "on the way to the goal")
