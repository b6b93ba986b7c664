"""Draw a check's panels side by side."""

import io
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from social_force_nav.evaluation.validation.findings import Panel

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00")


def as_png(panels: list[Panel]) -> bytes:
    figure = Figure(figsize=(4.2 * len(panels), 3.2), layout="constrained")
    for axes, panel in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
        _draw(axes, panel)
    full, small = io.BytesIO(), io.BytesIO()
    figure.savefig(full, dpi=85)
    Image.open(full).convert("RGB").quantize(64).save(small, "PNG", optimize=True)
    return small.getvalue()


def _draw(axes: Axes, panel: Panel) -> None:
    colours = cycle(COLOURS)
    for label, x, y, style in panel.series:
        few = np.size(x) < 20
        if style == "reference":
            lines = axes.plot(x, y, "s--" if few else "--", color="black", lw=1, fillstyle="none")
        elif style == "dots":
            lines = axes.plot(x, y, "o", color=next(colours), markersize=5 if few else 2.5)
        else:
            lines = axes.plot(x, y, "o-" if few else "-", color=next(colours), lw=1, markersize=4)
        lines[0].set_label(label)
    axes.set_title(panel.title, fontsize=10)
    axes.set(xlabel=panel.x_label, ylabel=panel.y_label)
    if panel.to_scale:
        axes.set_aspect("equal", adjustable="datalim")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(fontsize=8, framealpha=0.7)
