"""Read a map_server map: a YAML file and the image that it names."""

from pathlib import Path

import numpy as np
import yaml
from PIL import Image

from social_force_nav.world.occupancy import FREE, OCCUPIED, UNKNOWN, OccupancyMap

UNEXPLORED_GREY = 205


def read_map(path: Path) -> OccupancyMap:
    header = yaml.safe_load(path.read_bytes())
    with Image.open(path.parent / header["image"]) as image:
        grey = np.flipud(np.asarray(image.convert("L")))
    occupancy = grey / 255 if header["negate"] else 1 - grey / 255
    cells = np.full(grey.shape, UNKNOWN, np.int8)
    cells[occupancy <= header["free_thresh"]] = FREE
    cells[grey == UNEXPLORED_GREY] = UNKNOWN
    cells[occupancy >= header["occupied_thresh"]] = OCCUPIED
    return OccupancyMap(cells, float(header["resolution"]), tuple(header["origin"]))
