"""Name each fault of an input once."""

from collections.abc import Mapping

from social_force_nav.ros.node import BaseNode

PATIENCE = 1.0  # s; longer than the usual time-outs


class InputFaults:
    """A fault that stops the robot is told with the stop. Any other is, once it ends or lasts."""

    def __init__(self, node: BaseNode) -> None:
        self._node = node
        self._began: dict[str, float] = {}
        self._untold: dict[str, str] = {}

    def update(self, now: float, faults: Mapping[str, str | None], has_stopped: bool) -> None:
        for topic, fault in faults.items():
            untold = self._untold.pop(topic, None)
            if fault is None:
                self._began.pop(topic, None)
                self._node.report_fault(topic, untold)
            elif has_stopped:
                self._began.pop(topic, None)
            elif abs(now - self._began.setdefault(topic, now)) > PATIENCE:
                self._node.report_fault(topic, fault)
            else:
                self._untold[topic] = fault
