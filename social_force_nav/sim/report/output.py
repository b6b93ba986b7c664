"""Write a result so that a failure never leaves half of it."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path


def check_destination(path: Path, suffixes: Sequence[str]) -> None:
    if path.suffix.lower() not in suffixes:
        raise ValueError(f"{path}: the name must end in {' or '.join(suffixes)}")
    if path.is_dir():
        raise ValueError(f"{path}: this is a folder; name a file")
    if not path.parent.is_dir():
        raise ValueError(f"{path}: there is no folder {path.parent}; create it first")
    if not os.access(path.parent, os.W_OK):
        raise ValueError(f"{path}: the folder {path.parent} is not writable; choose another")


def check_distinct(
    inputs: Iterable[Path], outputs: Iterable[str | os.PathLike[str] | None]
) -> None:
    """Refuse to write over a file that a run reads, or over one of its other results."""
    taken = {path.resolve() for path in inputs}
    for path in (Path(output) for output in outputs if output):
        if path.resolve() in taken:
            raise ValueError(f"{path} is already read or written by this run; choose another name")
        taken.add(path.resolve())


def write_whole(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
