"""When a simulation in lockstep is to wait for a controller."""

from collections import deque

REMEMBERED = 8  # intervals between commands


class CommandRate:
    """Learns how many steps pass between one controller's commands."""

    def __init__(self) -> None:
        self._intervals = deque([1, 1], maxlen=REMEMBERED)
        self._steps: int | None = None  # since its last command

    @property
    def interval(self) -> int:
        """The longest but one, so that a controller which has hung once is still waited for."""
        return sorted(self._intervals)[-2]

    @property
    def is_due(self) -> bool:
        return self._steps is None or self._steps >= self.interval

    def note_command(self) -> None:
        if self._steps:
            self._intervals.append(self._steps)
        self._steps = 0

    def note_step(self, is_awaited: bool) -> None:
        self._steps = self._steps + 1 if is_awaited and self._steps is not None else None
