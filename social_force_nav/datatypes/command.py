"""What a planner answers each cycle."""

from dataclasses import dataclass, field
from enum import Enum

import numpy as np
from numpy.typing import NDArray


class Status(str, Enum):
    IDLE = "idle"
    MOVING = "moving"
    WAITING = "waiting"
    ARRIVED = "arrived"
    UNREACHABLE = "unreachable"
    STALE_INPUT = "stale_input"
    BAD_INPUT = "bad_input"

    def __str__(self) -> str:
        return self.value


@dataclass(frozen=True)
class Plan:
    """The thinking behind a command, for display, in the world's frame."""

    route: NDArray[np.float64]  # (n, 2): the way round the walls, to the goal
    trajectory: NDArray[np.float64]  # (steps, 2): where the robot means to drive
    predictions: NDArray[np.float64]  # (steps, people, 2): where it expects those near it to walk
    forces: NDArray[np.float64]  # (3, 2): goal, social and wall terms (m/s²)


def thinned(path: NDArray[np.float64], most: int) -> NDArray[np.float64]:
    """A copy with at most that many points, both ends among them."""
    return path[np.linspace(0, len(path) - 1, min(len(path), most)).round().astype(int)]


@dataclass(frozen=True)
class Command:
    linear: float  # m/s
    angular: float  # rad/s
    status: Status
    reason: str
    plan: Plan | None = field(default=None, repr=False, compare=False)
    retrying: bool = False  # the goal is unreachable, but the planner has not given it up yet
