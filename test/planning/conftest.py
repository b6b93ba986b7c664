import numpy as np
import pytest
from closed_loop import Walkers

from social_force_nav import People, World
from social_force_nav.sim.episode import Assignment, Episode
from social_force_nav.sim.hardware.laser import Laser
from social_force_nav.sim.simulation import Simulation


class Drive:
    """A planner on a simulated base, which only a `solid` world stops.

    Inputs are values, or functions of this drive. `time` is the planner's clock, and may be set.
    """

    def __init__(self, planner, pose=(0.0, 0.0, 0.0), period=0.05, latency=0.1, solid=None):
        self.planner, self.period, self.time = planner, period, 0.0
        task = Assignment(planner.robot, pose, latency=latency)
        episode = Episode("drive", solid or World(), Walkers(), [task], period=period)
        self._simulation = Simulation(episode)
        self.base = self._simulation.robots[0].base
        self.poses, self.commands = [], []
        self._random = np.random.default_rng(0)

    def run(self, duration, until=None, **inputs):
        for _ in range(round(duration / self.period)):
            given = {"pose": self.base.pose, "twist": self.base.twist}
            given |= {name: made(self) if callable(made) else made for name, made in inputs.items()}
            command = self.planner.step(self.time, **given)
            self.commands.append(command)
            self.poses.append(self.base.pose)
            self._simulation.robots[0].command(command.linear, command.angular)
            self._simulation.advance()
            self.time += self.period
            if command.status == until:
                break
        return command

    def scan(self, world=None, **laser):
        return Laser(**laser).scan(
            self.base.pose, world or World(), People([]), self.time, self._random
        )

    @property
    def places(self):
        return np.array(self.poses)[:, :2]

    @property
    def twists(self):
        return np.array([(command.linear, command.angular) for command in self.commands])


@pytest.fixture
def drive():
    return Drive
