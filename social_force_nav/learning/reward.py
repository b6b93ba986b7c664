"""The default reward, and what a replacement is given."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from social_force_nav.sim.metrics.encounters import Contact
from social_force_nav.sim.simulation import Simulation

PROGRESS = 1.0  # for each metre gained
ARRIVAL = 10.0  # for each stop reached
CONTACT = -20.0  # for each new contact with a person, a robot or a wall
COMFORT_GAP = 0.25  # m
DISCOMFORT = -10.0  # for each second, and each metre by which the gap is under that


class Transition(NamedTuple):
    """What one step did to the agent's robot."""

    progress: float  # m by which the route to the goal has shrunk
    arrived: bool  # at a stop, in this step
    contacts: Sequence[Contact]  # those that began
    gap: float  # m to the nearest person or robot during the step; inf if there is none
    period: float  # s
    simulation: Simulation  # the true state after the step


Reward = Callable[[Transition], float]


def default_reward(step: Transition) -> float:
    return (
        PROGRESS * step.progress
        + ARRIVAL * step.arrived
        + CONTACT * len(step.contacts)
        + DISCOMFORT * step.period * max(COMFORT_GAP - step.gap, 0.0)
    )
