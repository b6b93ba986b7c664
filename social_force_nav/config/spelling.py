"""Read users' words however they spell them, and quote them in errors."""

import difflib
import re
import reprlib
import unicodedata
from collections.abc import Iterable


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
