"""Draw the peak density over the floor plan, to show where people were crushed together."""

from io import BytesIO
from pathlib import Path

from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from social_force_nav.crowd.measurements import PeakDensity
from social_force_nav.sim.report.output import write_whole
from social_force_nav.world.world import World

LEAST_SCALE = 4.0  # 1/m²; so that a thin crowd looks pale


def save_density_map(density: PeakDensity, world: World, path: Path) -> None:
    (left, bottom), (right, top) = density.bounds
    height = min(max(8 * (top - bottom) / (right - left), 2.5), 12)
    figure = Figure(figsize=(10, height + 1), layout="compressed")
    axes = figure.subplots()
    image = axes.imshow(
        density.peaks,
        cmap="magma_r",
        vmin=0,
        vmax=max(float(density.peaks.max()), LEAST_SCALE),
        origin="lower",
        interpolation="bilinear",
        extent=(left, right, bottom, top),
    )
    axes.add_collection(LineCollection(list(world.segments), colors="#22303c", linewidths=1.2))
    axes.set(xlabel="x (m)", ylabel="y (m)")
    figure.colorbar(image, label="Peak density (people/m²)")
    figure.savefig(picture := BytesIO(), format="png", dpi=120)
    write_whole(path, picture.getvalue())
