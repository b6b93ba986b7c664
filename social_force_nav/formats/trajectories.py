"""Read trajectory text files: ETH/UCY's, the Jülich archive's, and tables with named columns."""

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from social_force_nav.datatypes.checks import MAX_MAGNITUDE
from social_force_nav.datatypes.trajectories import Trajectories
from social_force_nav.world.files import blaming, check_size

MAX_MEGABYTES = 500
# A median speed (m/s) above this means a wrong unit, frame rate or column order.
MAX_MEDIAN_SPEED = 6.0

Unit = Literal["m", "cm"]


class _Layout(NamedTuple):
    columns: tuple[str, ...]
    frame_rate: float


# What a file without a header is taken for, by its number of columns.
_LAYOUTS = {
    4: _Layout(("frame", "id", "x", "y"), 25.0),  # ETH/UCY
    5: _Layout(("id", "frame", "x", "y", "z"), 16.0),  # Jülich
    8: _Layout(("frame", "id", "x", "z", "y", "vx", "vz", "vy"), 25.0),  # ETH's obsmat.txt
}
_COLUMN_NAMES = {
    "frame": r"fr|frame.*",
    "id": r"(ped(estrian)?|pers(on)?|agent|track)?_?id|ped(estrian)?|person|agent",
    "x": r"(pos_?)?x",
    "y": r"(pos_?)?y",
}
# Two numbers are enough, so that a damaged first row is not skipped as a title.
_NUMERIC_ROW = re.compile(r"""[\s"']*[-+\d.eE]*\d[\s"',;]+[-+.]*\d[-+\d.eE]*[\s"',;]""")
_BLANK_SEPARATORS = str.maketrans(";,\"'", "    ")
_DECIMAL_COMMAS = str.maketrans(";,\"'", " .  ")


def read_trajectories(
    path: str | PathLike[str], *, frame_rate: float | None = None, unit: Unit | None = None
) -> Trajectories:
    """Without a header, four columns are ETH/UCY's `frame id x y`, in metres at 25 frames/s, and
    five are Jülich's `id frame x y z` at 16 frames/s, in the unit that the heights show.

    A header overrides that, and the arguments override the header.
    """
    with blaming(path):
        check_size(Path(path), MAX_MEGABYTES)
        # Only numbers matter, so a title may be in any encoding.
        with open(path, encoding="utf-8-sig", errors="replace") as stream:
            header, table, lines = _split(stream)
        layout = _layout(header, table.shape[1])
        columns = dict(zip(layout.columns, table.T, strict=False))
        _check_values(columns, lines)
        ids, frames = columns["id"].astype(np.int64), columns["frame"].astype(np.int64)
        positions = np.column_stack([columns["x"], columns["y"]])
        if (unit or _unit(header, columns.get("z"))) == "cm":
            positions /= 100
        order = np.lexsort((frames, ids))
        rate = layout.frame_rate if frame_rate is None else frame_rate
        if not 0 < rate < np.inf:
            raise ValueError(f"the frame rate is {rate}, but must be above 0")
        recording = Trajectories(ids[order], frames[order], positions[order], rate)
        _check_walks(recording, layout)
        return recording


def _split(lines: Iterable[str]) -> tuple[list[str], NDArray[np.float64], Sequence[int]]:
    """The lines above the numbers, in lower case; the numbers; and each row's line number."""
    header: list[str] = []
    numbered = enumerate(lines, 1)
    for number, line in numbered:
        if _NUMERIC_ROW.match(line):
            return header, *_table(chain([(number, line)], numbered), line)
        header.append(line.lower())
    raise ValueError("no line holds numbers such as `frame id x y`; is the file UTF-8 text?")


def _table(
    numbered: Iterator[tuple[int, str]], first: str
) -> tuple[NDArray[np.float64], Sequence[int]]:
    commas_separate = len(re.findall(r"\d[\"']*(?:\s*;\s*|\s+)[\"']*[-+.\d]", first)) < 3
    cleaning = _BLANK_SEPARATORS if commas_separate else _DECIMAL_COMMAS
    current, lines = (0, ""), array("q")

    def cleaned() -> Iterator[str]:
        nonlocal current
        for current in numbered:
            if row := current[1].partition("#")[0].translate(cleaning).strip():
                lines.append(current[0])
                yield row

    try:
        return np.loadtxt(cleaned(), ndmin=2), lines
    except ValueError:
        raise ValueError(
            f"line {current[0]} is {current[1].strip()[:80]!r}, but must hold "
            f"{len(first.translate(cleaning).split())} numbers like the first row; "
            "mend it or start it with #"
        ) from None


def _layout(header: list[str], width: int) -> _Layout:
    usual = _LAYOUTS.get(width, _Layout((), 25.0))
    columns = next(filter(None, map(_named_columns, reversed(header))), usual.columns)
    if not columns or any(columns.index(name) >= width for name in _COLUMN_NAMES):
        raise ValueError(
            f"the rows have {width} numbers; name them in a first line, such as `frame id x y`"
        )
    stated = re.search(r"frame[ _-]?rate\W*(\d+(?:[.,]\d+)?)", "".join(header))
    return _Layout(columns, float(stated[1].replace(",", ".")) if stated else usual.frame_rate)


def _named_columns(line: str) -> tuple[str, ...]:
    """The columns that this line names, if all that are needed are among them."""
    bare = re.sub(r"/\w+|\(.*?\)|\[.*?\]|[#\"']", "", line).strip()
    words = re.split(r"\s*[,;\t]\s*" if re.search(r"[,;\t]", bare) else r"\s+", bare)
    names = [re.sub(r"[-\s]", "_", word) for word in words if word]
    for name, pattern in _COLUMN_NAMES.items():
        matches = [index for index, word in enumerate(names) if re.fullmatch(pattern, word)]
        if len(matches) != 1:
            return ()
        names[matches[0]] = name
    return tuple(names)


def _unit(header: list[str], heights: NDArray[np.float64] | None) -> Unit:
    stated = re.search(r"(?:\bx ?[/(\[]|\bin )(c|centi)?m(?:et(?:er|re)s?)?\b", "".join(header))
    if stated:
        return "cm" if stated[1] else "m"
    return "cm" if heights is not None and np.median(heights) > 50 else "m"


def _check_values(columns: dict[str, NDArray[np.float64]], lines: Sequence[int]) -> None:
    for name in _COLUMN_NAMES:
        values = columns[name]
        if name in ("x", "y"):
            valid, rule = abs(values) <= MAX_MAGNITUDE, f"a number within ±{MAX_MAGNITUDE:g}"
        else:
            valid, rule = (values == np.round(values)) & (abs(values) <= 2**53), "a whole number"
        for row in np.flatnonzero(~valid)[:1]:
            raise ValueError(f"line {lines[row]} has {name} {values[row]:g}, but needs {rule}")


def _check_walks(recording: Trajectories, layout: _Layout) -> None:
    same_person = np.diff(recording.ids) == 0
    intervals = np.diff(recording.times)[same_person]
    if (intervals == 0).any():
        row = np.flatnonzero(same_person)[intervals.argmin()]
        raise ValueError(
            f"person {recording.ids[row]} is in frame {recording.frames[row]} twice; keep one row"
        )
    strides = np.linalg.norm(np.diff(recording.positions, axis=0)[same_person], axis=1)
    if len(strides) and (speed := np.median(strides / intervals)) > MAX_MEDIAN_SPEED:
        raise ValueError(
            f"read as `{' '.join(layout.columns)}` at {recording.frame_rate:g} frames/s, people "
            f"walk at {speed:.0f} m/s; state the truth in first lines such as `# framerate: 16` "
            "and `# id frame x/cm y/cm`"
        )
