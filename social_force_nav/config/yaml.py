"""Read a YAML file into a pydantic model, or say what is wrong and where.

Scalars stay text until the model converts them. So `1e-2` is a number where a number is wanted,
and `no` or `007` a name where a name is. Keys and choices ignore letter case, `-` and spaces.
"""

import reprlib
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import yaml

from social_force_nav.config.files import blaming, check_size
from social_force_nav.config.spelling import canonical
from social_force_nav.config.validation import Model, validate

MAX_MEGABYTES = 10
MAX_DEPTH = 32
MAX_VALUES = 1_000_000

_NOTHING = ("", "~", "null", "Null", "NULL")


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
