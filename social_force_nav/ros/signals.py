"""What a node does when its terminal, its parent or the system ends or suspends it."""

import os
import signal
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from social_force_nav.ros.node import BaseNode

ENDING = signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT


def on_ending(handler: Callable[[int, Any], None] | signal.Handlers) -> None:
    for number in ENDING:
        # `nohup` has asked for it to outlive the terminal.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, handler)


class Signals:
    """A handler may interrupt any callback, so it only takes note, and `attend` acts."""

    def __init__(self, node: "BaseNode", parent: int) -> None:
        self._node, self._parent = node, parent
        self._is_suspending = False
        on_ending(lambda number, _: node.end(signal.Signals(number).name))
        signal.signal(signal.SIGTSTP, self._suspend)
        signal.signal(signal.SIGCONT, self._continue)

    def attend(self) -> None:
        # A launch that is killed, or ended by anything but Ctrl-C, tells its nodes nothing.
        if os.getppid() != self._parent:
            self._node.end("the end of its parent process")
        elif self._is_suspending:
            self._node.come_to_rest("suspended by SIGTSTP")
            if self._is_suspending and self._node.cause_of_end is None:
                signal.raise_signal(signal.SIGSTOP)

    def _suspend(self, *_: object) -> None:
        self._is_suspending = True

    def _continue(self, *_: object) -> None:
        self._is_suspending = False
        self._node.thaw()
