"""Whether the process has just been frozen, and so knows nothing of the present."""

import math
import time

FREEZE = 0.5  # s without a command, after which a base may have stopped by itself
THAW_TIME = 0.6  # s for the sockets' old messages, /clock's too, to drain and a cancel to arrive


class FreezeWatch:
    """It goes by the wall clock, since a simulated one was frozen along with the process."""

    def __init__(self) -> None:
        self._last_cycle = time.monotonic()
        self._thawed_at = -math.inf

    @property
    def is_thawing(self) -> bool:
        return time.monotonic() - self._thawed_at < THAW_TIME

    def note_cycle(self) -> None:
        self._last_cycle = time.monotonic()

    def note_continuation(self) -> None:
        # A terminal that closes, and systemd, also send SIGCONT to a process that is running.
        if (now := time.monotonic()) - self._last_cycle > FREEZE:
            self._thawed_at = now
