"""Which inputs are missing, late or faulty."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from social_force_nav.datatypes.command import Status

# Clocks of two computers never agree exactly (s).
CLOCK_SKEW = 0.2


class Halt(NamedTuple):
    """Why the robot must stand."""

    status: Status
    reason: str


class Watchdog:
    """Watches each source from its first message on, and those `expected` from the start."""

    def __init__(self, expected: Iterable[str]) -> None:
        self._stamps: dict[str, float | None] = dict.fromkeys(expected)
        self._faults: dict[str, str] = {}
        self._doubts: dict[str, str] = {}

    def accept(self, source: str, stamp: float | None, time: float) -> float:
        """End the source's fault, and return its message's stamp; raises if that is yet to come."""
        if stamp is not None and stamp > time + CLOCK_SKEW:
            raise ValueError(f"its stamp is {stamp - time:.2f} s in the future; check the clocks")
        self._faults.pop(source, None)
        return time if stamp is None else min(stamp, time)

    def feed(self, source: str, stamp: float) -> None:
        """Note that the source has told something new."""
        latest = self._stamps.get(source)
        self._stamps[source] = stamp if latest is None else max(stamp, latest)
        self._doubts.pop(source, None)

    def doubt(self, source: str, cause: str) -> None:
        """A message told nothing new. If the source times out, this is why."""
        self._doubts[source] = cause

    def expect(self, source: str) -> None:
        self._stamps[source] = None

    def lag(self, source: str, stamp: float | None) -> float:
        """Seconds by which a message is older than the source's newest."""
        latest = self._stamps.get(source)
        return 0.0 if stamp is None or latest is None else latest - stamp

    def reject(self, source: str, cause: str) -> None:
        """The fault stands until the source's next good message."""
        self._faults[source] = cause

    def forget(self) -> None:
        """Wait for every source anew."""
        self._stamps = dict.fromkeys(self._stamps)

    def check(self, time: float, timeout_of: Callable[[str], float]) -> Halt | None:
        for source, cause in self._faults.items():
            return Halt(Status.BAD_INPUT, f"bad {source}: {cause}")
        for source, stamp in self._stamps.items():
            if stamp is None:
                return Halt(Status.STALE_INPUT, f"nothing from {source} yet")
            age, limit = time - stamp, timeout_of(source)
            if age > limit + 1e-6 and source in self._doubts:
                return Halt(Status.STALE_INPUT, f"{source} has frozen: {self._doubts[source]}")
            if age > limit + 1e-6:
                reason = f"nothing from {source} for {age:.1f} s (limit {limit:g} s)"
                return Halt(Status.STALE_INPUT, reason)
        return None
