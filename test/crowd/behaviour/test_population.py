import json
from typing import get_args

import numpy as np
import pytest

from social_force_nav import People
from social_force_nav.crowd.behaviour.script import Attitude

SHOP = {
    "world": {
        "walls": [[[0, 0], [20, 0], [20, 14], [0, 14], [0, 0]], [[12, 0], [12, 6]]],
        "obstacles": [[4, 5, 7, 7]],
    },
    "places": {
        "door": {"at": [0, 10, 1, 13], "exit": True, "rate": 2},
        "lift": {"at": [19, 1], "exit": True},
        "till": {"at": [16, 13], "queue": [16, 11], "wait": [0, 2]},
        "kiosk": {"at": [2, 1], "queue": [3, 1], "wait": 1, "exit": True},
        "shelf": {"at": [8, 8, 11, 11], "attracts": 0.5},
    },
}
PLANS = [
    {},
    {"goal": "kiosk"},
    {"goal": [10, 3, 1]},
    {"route": ["till", "shelf", "lift"]},
    {"route": ["till", [9, 2]], "loop": True},
    {"wander": ["anywhere", "till", "door"]},
]


@pytest.mark.parametrize("seed", range(4))
def test_whatever_people_are_doing_an_evacuation_gets_them_all_out(populate, seed):
    random = np.random.default_rng(seed)
    roles = [
        {
            "count": int(random.integers(9)),
            "group": [1, int(random.integers(1, 5))],
            "rate": [None, 1][random.integers(2)],
            "delay": [0, 5],
            "wait": [0, 3],
            "attracts": [0, 0, 0.5][random.integers(3)],
            "attitude": random.choice(get_args(Attitude)),
            **PLANS[random.integers(len(PLANS))],
        }
        for _ in range(8)
    ]
    scenario = SHOP | {"people": roles, "evacuation": {"time": 20, "delay": [0, 5]}}
    people = populate(*(f"{key}: {json.dumps(value)}" for key, value in scenario.items()))
    seen = set()
    while not people.finished and (time := people.crowd.time) < 100:
        robot = People([(10 + 6 * np.sin(time / 9), 9)], velocities=(0.5, 0), radii=0.3)
        people.step(0.1, others=robot)
        seen.update(people.people.ids.tolist())
    assert people.finished
    assert people.exits.departures.total() == len(seen) > 0
