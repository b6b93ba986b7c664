"""A scenario's `model`: a name, a name with parameters, or a file that holds those."""

from pathlib import Path
from typing import Any

from social_force_nav.config.files import beside, blaming
from social_force_nav.config.spelling import canonical, shown, suggestion
from social_force_nav.config.validation import validate
from social_force_nav.config.yaml import parse_yaml
from social_force_nav.datatypes.laws import DEFAULT_MODEL, MODELS, Law, law_of

SUFFIXES = (".yaml", ".yml")


def parse_model(entry: Any) -> str | Law:
    """A model's name, the model with its parameters, or a file's name."""
    if isinstance(entry, dict):
        return _with_parameters(entry)
    if isinstance(entry, Law) or (isinstance(entry, str) and entry.lower().endswith(SUFFIXES)):
        return entry
    return _known(entry)


def read_model(model: str | Law, scenario: Path) -> tuple[Law, list[Path]]:
    """The model, and the file beside the scenario that it came from, if any."""
    if isinstance(model, Law) or model in MODELS:
        return law_of(model), []
    path = beside(scenario, model)
    with blaming(path):
        return _with_parameters(parse_yaml(path)), [path]


def _with_parameters(entries: dict[str, Any]) -> Law:
    parameters = dict(entries)
    model = MODELS[_known(parameters.pop("name", DEFAULT_MODEL))]
    return validate(parameters, model)


def _known(entry: Any) -> str:
    if (name := canonical(str(entry))) not in MODELS:
        raise ValueError(f"{shown(entry)} is not a model; {suggestion(name, MODELS)}")
    return name
