"""The benchmark's HTML page, with replays of failed episodes in a folder beside it."""

import re
import zlib
from collections.abc import Iterator, Sequence
from html import escape
from itertools import chain, zip_longest
from pathlib import Path
from urllib.parse import quote

from social_force_nav.evaluation.comparison import Comparison, Row
from social_force_nav.sim.report.output import write_whole
from social_force_nav.sim.report.page import document

REPLAYS = 5  # for each planner in each suite
SEEDS_LISTED = 12  # for each fault


def replays_wanted(comparison: Comparison, planner: str, page: Path) -> dict[int, Path]:
    """Failed seeds, taking the faults in turn, and where each one's replay belongs."""
    if planner == "holonomic-orca":  # it is driven outside the loop that records
        return {}
    turns = chain.from_iterable(zip_longest(*comparison.failures(planner).values()))
    seeds = [seed for seed in turns if seed is not None][:REPLAYS]
    folder = page.with_name(f"{page.stem}-episodes")
    name = f"{_slug(comparison.suite)}-{_slug(planner)}"
    return {seed: folder / f"{name}-{seed}.html" for seed in seeds}


def save_comparisons(comparisons: Sequence[Comparison], page: Path) -> None:
    body = (
        '<div class="comparison"><header><h1>Planner benchmark</h1>'
        '<span class="brand">social_force_nav</span></header>'
        "<p>Time and path are means over successes. Failed seeds in blue open a replay.</p>"
        f"{''.join(_section(comparison, page) for comparison in comparisons)}</div>"
    )
    write_whole(page, document("Planner benchmark", body).encode())


def _slug(name: str) -> str:
    """Safe in a file name, and different for different names."""
    slug = re.sub(r"[^a-z0-9]+", "-", name.lower())[-40:].strip("-")
    return slug if slug == name else f"{slug}-{zlib.crc32(name.encode()):08x}"


def _section(comparison: Comparison, page: Path) -> str:
    headings = "".join(f"<th>{escape(planner)}</th>" for planner in comparison.results)
    rows = "".join(
        f"<tr><th>{escape(row.label)}</th>{''.join(_cells(row, with_bars=index == 0))}</tr>"
        for index, row in enumerate(comparison.rows())
    )
    failures = "".join(
        f"<td><ul>{''.join(_failures(comparison, planner, page)) or 'none'}</ul></td>"
        for planner in comparison.results
    )
    return (
        f'<section class="card"><h2>{escape(comparison.suite)} <small>{comparison.caption}</small>'
        f"</h2><table><thead><tr><th></th>{headings}</tr></thead>"
        f"<tbody>{rows}<tr><th>Failures</th>{failures}</tr></tbody></table></section>"
    ) + "".join(_scenes(comparison, planner) for planner in comparison.results)


def _scenes(comparison: Comparison, planner: str) -> str:
    if not comparison.has_scene_table:
        return ""
    headings, *rows = ([escape(cell) for cell in row] for row in comparison.scene_rows(planner))
    body = "".join(
        f"<tr><th>{label}</th><td>{'</td><td>'.join(cells)}</td></tr>" for label, *cells in rows
    )
    return (
        f'<section class="card"><h2>{escape(comparison.suite)} <small>{escape(planner)}, by scene'
        f"</small></h2><table><thead><tr><th>{'</th><th>'.join(headings)}</th></tr></thead>"
        f"<tbody>{body}</tbody></table></section>"
    )


def _cells(row: Row, with_bars: bool) -> Iterator[str]:
    for estimate, (value, interval) in zip(row.estimates, row.cells(), strict=True):
        if with_bars and estimate is not None:
            bar = f'<div class="bar"><div style="width: {estimate.value:.1%}"></div></div>'
            yield f"<td><b>{value}</b> <small>{interval}</small>{bar}</td>"
        else:
            yield f"<td>{value} <small>{interval}</small></td>"


def _failures(comparison: Comparison, planner: str, page: Path) -> Iterator[str]:
    links = {
        seed: f'<a href="{quote(path.relative_to(page.parent).as_posix())}">{seed}</a>'
        for seed, path in replays_wanted(comparison, planner, page).items()
    }
    for fault, seeds in comparison.failures(planner).items():
        listed = " ".join(links.get(seed, str(seed)) for seed in seeds[:SEEDS_LISTED])
        more = " …" if len(seeds) > SEEDS_LISTED else ""
        yield f"<li>{len(seeds)} {escape(fault)}<br><small>{listed}{more}</small></li>"
