"""Trials that once found a fault, stored by name so that no change to the generator loses them."""

import json
from dataclasses import MISSING, fields
from pathlib import Path

import numpy as np
from closed_loop import Fault, Trial, Walker

from social_force_nav import Robot
from social_force_nav.datatypes.base_settings import Settings
from social_force_nav.sim.hardware.base import BaseErrors, ProtectiveStop
from social_force_nav.sim.hardware.laser import Laser
from social_force_nav.sim.hardware.localiser import Localisation

FILE = Path(__file__).with_suffix(".jsonl")


def _each(read):
    return lambda entries: [read(entry) for entry in entries]


READERS = {
    "robot": Robot.model_validate,
    "goal": tuple,
    **dict.fromkeys(("walls", "obstacles", "glass", "hidden", "gone"), _each(np.array)),
    "walkers": _each(lambda one: Walker(one["start"], *one["changes"], heading=one["heading"])),
    "lasers": lambda lasers: {name: Laser(**keys) for name, keys in lasers.items()},
    "faults": _each(lambda one: Fault(*one)),
    "errors": BaseErrors.model_validate,
    "localisation": Localisation.model_validate,
    "protective_stops": _each(ProtectiveStop.model_validate),
}


def frozen_trials(file=FILE):
    """By name."""
    rows = map(json.loads, file.read_text().splitlines() if file.exists() else [])
    return {row.pop("name"): _trial(row) for row in rows}


def freeze(trial, name, file=FILE):
    if name in frozen_trials(file):
        raise ValueError(f"{file.name} already has a trial called '{name}'; choose another name")
    row = {"name": name}
    for field in fields(trial):
        value = getattr(trial, field.name)
        if field.default is MISSING or _as_json(value) != _as_json(field.default):
            row[field.name] = value
    with file.open("a") as lines:
        lines.write(_as_json(row) + "\n")


def _trial(row):
    return Trial(**{key: READERS.get(key, lambda same: same)(value) for key, value in row.items()})


def _as_json(value):
    return json.dumps(value, default=_plain, separators=(",", ":"))


def _plain(value):
    if isinstance(value, Settings):
        # A preset is written out, since it may change.
        return value.model_dump(exclude_defaults=True, exclude={"driver"})
    return vars(value) if isinstance(value, Walker) else value.tolist()
