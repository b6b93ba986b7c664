"""Save a run as a page, an animation or a picture."""

from os import PathLike
from pathlib import Path

from social_force_nav.sim.recording import Recording
from social_force_nav.sim.report.output import check_destination, write_whole
from social_force_nav.sim.report.page import replay_page

SUFFIXES = (".html", ".gif", ".png")


def check_report_path(path: str | PathLike[str]) -> None:
    """Call this before a run, so that a mistyped name does not waste it."""
    check_destination(Path(path), SUFFIXES)


def save_report(recording: Recording, path: str | PathLike[str]) -> None:
    """The suffix chooses the format. If anything fails, an earlier file stays whole."""
    check_report_path(path)
    if not recording.frames:
        raise ValueError(f"{path}: nothing was recorded")
    suffix = Path(path).suffix.lower()
    if suffix == ".html":
        content = replay_page(recording).encode()
    else:
        from social_force_nav.sim.report import picture  # matplotlib is slow to load

        content = picture.animation(recording) if suffix == ".gif" else picture.still(recording)
    write_whole(Path(path), content)
