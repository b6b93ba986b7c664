"""Find users' files, and name them and their words in errors."""

import difflib
import re
import reprlib
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


def check_size(path: Path, megabytes: int) -> None:
    if not path.is_file():
        raise ValueError("this is not a file" if path.exists() else "there is no such file")
    if (size := path.stat().st_size / 1e6) > megabytes:
        raise ValueError(f"the file has {size:,.1f} MB, but the limit is {megabytes} MB")


def beside(path: Path, name: str) -> Path:
    """The file that is meant by a name in the file at `path`."""
    return path.parent / Path(name).expanduser()


@contextmanager
def blaming(place: object) -> Iterator[None]:
    """Put the place in front of any ValueError's message."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{place}: {error}") from None


def canonical(word: str) -> str:
    """One spelling for `Max-Speed`, `max speed` and `max_speed`."""
    return re.sub(r"[-\s]+", "_", unicodedata.normalize("NFC", word).strip().lower())


def shown(value: object) -> str:
    """Short, and without quotes, as the user would have written it."""
    return reprlib.repr(value).replace("'", "")


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The way out for someone who typed `word` in place of one of the choices."""
    words = list(choices)
    if close := difflib.get_close_matches(word[:100], words, n=1):
        return f"did you mean {close[0]}?"
    return f"choose from {', '.join(words[:30])}" if words else "none is defined"
