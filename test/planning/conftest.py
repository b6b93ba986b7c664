import numpy as np
import pytest

from social_force_nav import People, World
from social_force_nav.core.geometry import Pose
from social_force_nav.core.unicycle import Twist
from social_force_nav.sim.hardware.base import Base
from social_force_nav.sim.hardware.laser import Laser


class Drive:
    """A planner on a simulated base. Inputs are values, or functions of this drive."""

    def __init__(self, planner, pose=(0.0, 0.0, 0.0), period=0.05, latency=0.1):
        self.planner, self.period, self.time = planner, period, 0.0
        self.base = Base(Pose(*map(float, pose)), planner.robot.limits, latency, timeout=0.5)
        self.poses, self.commands = [], []
        self._random = np.random.default_rng(0)

    def run(self, duration, until=None, **inputs):
        for _ in range(round(duration / self.period)):
            given = {"pose": self.base.pose, "twist": self.base.twist}
            given |= {name: made(self) if callable(made) else made for name, made in inputs.items()}
            command = self.planner.step(self.time, **given)
            self.commands.append(command)
            self.poses.append(self.base.pose)
            self.base.command(self.time, Twist(command.linear, command.angular))
            self.base.advance(self.time, self.time + self.period)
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
