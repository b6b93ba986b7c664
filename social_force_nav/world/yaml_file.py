"""Read a YAML file into a pydantic model, or say what is wrong and where.

Scalars stay text until the model converts them. So `1e-2` is a number where a number is wanted,
and `no` or `007` a name where a name is. Keys and choices ignore letter case, `-` and spaces.
"""

import reprlib
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from social_force_nav.world.files import blaming, canonical, check_size, suggestion

MAX_MEGABYTES = 10
MAX_DEPTH = 32
MAX_VALUES = 1_000_000

Model = TypeVar("Model", bound=BaseModel)

_NOTHING = ("", "~", "null", "Null", "NULL")
_CHOICE_ERRORS = ("literal_error", "enum")
_SHAPES = {
    "dict_type": "a set of `key: value` entries",
    "model_type": "a set of `key: value` entries",
    "list_type": "a list, such as [1, 2]",
    "tuple_type": "a list, such as [1, 2]",
    "float_parsing": "a number, such as 1.5, with no unit",
    "int_parsing": "a whole number",
    "bool_parsing": "true or false",
}


def read_yaml(path: str | PathLike[str], model: type[Model]) -> Model:
    with blaming(path):
        return validate(parse_yaml(Path(path)), model)


def parse_yaml(path: Path) -> dict[str, Any]:
    """The file's entries, as dicts with canonical keys, lists, text and None."""
    check_size(path, MAX_MEGABYTES)
    try:
        with path.open("rb") as stream:
            loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
            documents = [tree for tree in _Parser(yaml.parse(stream, loader)) if tree is not None]
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        raise ValueError(
            f"line {mark.line + 1 if mark else 1} is not valid YAML: {error.problem}; "
            "check brackets and quotes, put a plain space after each colon and indent with spaces"
        ) from None
    except yaml.reader.ReaderError as error:
        raise ValueError(f"byte {error.position} is not text; save the file as UTF-8") from None
    if len(documents) > 1:
        raise ValueError(f"the file holds {len(documents)} documents; remove the --- between them")
    if not documents or not isinstance(documents[0], dict):
        raise ValueError("the file holds no `key: value` entries")
    return documents[0]


def validate(entries: dict[str, Any], model: type[Model]) -> Model:
    """Like `model.model_validate`, with one readable error."""
    while True:
        try:
            return model.model_validate(entries)
        except ValidationError as error:
            faults = error.errors(include_url=False)
        if not sum(_respell(entries, fault) for fault in faults):
            # A misspelt key also makes the right one go missing; name the cause.
            first = min(faults, key=lambda fault: fault["type"] != "extra_forbidden")
            raise ValueError(_explain(first, model))


class _Parser:
    """Builds from events, so that limits hold before anything large or deep exists."""

    def __init__(self, events: Iterator[Any]) -> None:
        self._events = events
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._values = 0

    def __iter__(self) -> Iterator[Any]:
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                yield self._node(event, 0)

    def _node(self, event: Any, depth: int) -> Any:
        line, before = event.start_mark.line + 1, self._values
        value: Any
        if depth > MAX_DEPTH:
            raise ValueError(f"line {line} is nested deeper than the limit of {MAX_DEPTH} levels")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise ValueError(f"line {line} uses *{event.anchor} before its & is complete")
            value, size = self._anchors[event.anchor]
            self._count(size, line)
            return value
        self._count(1, line)
        if isinstance(event, yaml.ScalarEvent):
            value = None if event.value in _NOTHING and not event.style else event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._node(item, depth + 1) for item in self._children()]
        else:
            value = self._mapping(depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - before
        return value

    def _count(self, values: int, line: int) -> None:
        self._values += values
        if self._values > MAX_VALUES:
            raise ValueError(f"line {line} takes the file past the limit of {MAX_VALUES:,} values")

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _mapping(self, depth: int) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        for event in self._children():
            line, key = event.start_mark.line + 1, self._node(event, depth)
            if not isinstance(key, str):
                raise ValueError(f"line {line} has the key {reprlib.repr(key)}, which is no name")
            if (key := canonical(key)) in entries:
                raise ValueError(f"line {line} repeats the key {key}; keep one of the two")
            entries[key] = self._node(next(self._events), depth)
        merged = entries.pop("<<", [])
        for base in merged if isinstance(merged, list) else [merged]:
            if not isinstance(base, dict):
                raise ValueError(f"<< merges {reprlib.repr(base)}, but needs `key: value` entries")
            entries = base | entries
        return entries


def _respell(entries: Any, fault: ErrorDetails) -> bool:
    """Give a refused choice its canonical spelling; False if that changes nothing."""
    word = fault["input"]
    if fault["type"] not in _CHOICE_ERRORS or not isinstance(word, str) or word == canonical(word):
        return False
    *parents, last = fault["loc"]
    try:
        for step in parents:
            entries = entries[step]
        entries[last] = canonical(word)
    except (LookupError, TypeError):
        return False
    return True


def _explain(fault: ErrorDetails, model: type[BaseModel]) -> str:
    steps, kind = fault["loc"], fault["type"]
    place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)[1:]
    value = "empty" if fault["input"] is None else reprlib.repr(fault["input"]).replace("'", "")
    if kind == "extra_forbidden":
        return f"{place} is not a known key; {suggestion(str(steps[-1]), _keys(model, steps[:-1]))}"
    if kind == "missing":
        return f"{place} is missing; add it"
    if kind == "value_error":
        return f"{place}: {fault['ctx']['error']}".removeprefix(": ")
    if kind in _SHAPES:
        return f"{place} is {value}, but must be {_SHAPES[kind]}"
    _, should, rule = fault["msg"].replace(" after validation", "").partition(" should ")
    return f"{place} is {value}, but must {rule}" if should else f"{place}: {fault['msg']}"


def _keys(model: type[BaseModel], steps: tuple[int | str, ...]) -> list[str]:
    """The keys allowed at the end of a path."""
    fields = {field.alias or name: field for name, field in model.model_fields.items()}
    for index, step in enumerate(steps):
        if step in fields and (inner := _model_in(fields[str(step)].annotation)):
            return _keys(inner, steps[index + 1 :])
    return list(fields)


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if arguments := get_args(annotation):
        return next(filter(None, map(_model_in, arguments)), None)
    is_model = isinstance(annotation, type) and issubclass(annotation, BaseModel)
    return annotation if is_model else None
