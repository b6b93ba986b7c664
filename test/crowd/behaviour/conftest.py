import numpy as np
import pytest

from social_force_nav.sim.scenario.episode_builder import build_episode
from social_force_nav.sim.scenario.loading import load_scenario


@pytest.fixture
def populate(tmp_path):
    """The population of a scenario that is given as the lines of its file."""

    def populate(*lines, seed=0):
        path = tmp_path / "scene.yaml"
        path.write_text("\n".join(["version: 1", *lines]))
        return build_episode(load_scenario(path), seed).pedestrians

    return populate


@pytest.fixture
def film():
    """Positions (frames, people, 2) every 0.1 s, of people who neither come nor go."""

    def film(population, seconds, others=None):
        frames = []
        for frame in range(round(10 * seconds)):
            population.step(0.1, others=others(frame / 10) if callable(others) else others)
            frames.append(population.people.positions)
        return np.array(frames)

    return film
