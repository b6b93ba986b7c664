import math

import numpy as np
import pytest
import yaml
from PIL import Image

from social_force_nav import World
from social_force_nav.world.map_file import read_map

GREYS = np.array([[0, 89, 90, 128, 191, 192, 205, 254, 255]], np.uint8)
TRINARY = [100, 100, -1, -1, -1, 0, -1, 0, 0]


@pytest.fixture
def save(tmp_path):
    def save(picture, name="plan é.png", **changes):
        if isinstance(picture, bytes):
            (tmp_path / name).write_bytes(picture)
        else:
            picture.save(tmp_path / name)
        header = {"image": name, "resolution": 0.5, "origin": [0, 0, 0], "negate": 0}
        header |= {"occupied_thresh": 0.65, "free_thresh": 0.25} | changes
        (tmp_path / "map.yaml").write_text(yaml.safe_dump(header))
        return tmp_path / "map.yaml"

    return save


@pytest.mark.parametrize(
    ("changes", "cells"),
    [
        ({}, TRINARY),
        ({"comment": "Nav2 overlooks this"}, TRINARY),
        ({"negate": True}, [0, -1, -1, -1, 100, 100, 100, 100, 100]),
        ({"mode": "Scale"}, [100, 100, 99, 62, 0, 0, -1, 0, 0]),
        ({"mode": "scale", "free_thresh": 0.1}, [100, 100, 99, 72, 27, 27, 17, 0, 0]),
        ({"mode": "RAW", "negate": 1}, [0, 89, 90, -1, -1, -1, -1, -1, -1]),
        ({"free_thresh": 0, "occupied_thresh": 1}, [100, -1, -1, -1, -1, -1, -1, -1, 0]),
    ],
)
def test_modes_and_thresholds(save, changes, cells):
    assert read_map(save(Image.fromarray(GREYS), **changes)).cells.tolist() == [cells]


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "LA", "P"])
def test_every_kind_of_png(save, mode):
    assert read_map(save(Image.fromarray(GREYS).convert(mode))).cells.tolist() == [TRINARY]


# Ubuntu 24.04's Pillow writes a 16-bit PGM only from 32-bit pixels.
@pytest.mark.parametrize(("name", "pixel"), [("deep.png", np.uint16), ("deep.pgm", np.int32)])
def test_sixteen_bits(save, name, pixel):
    picture = Image.fromarray(GREYS.astype(pixel) * 257)
    assert read_map(save(picture, name)).cells.tolist() == [TRINARY]


@pytest.mark.parametrize(
    "content",
    [
        b"P2\n# a comment\n3 1\n15\n0 7 15\n",
        b"P5\n3 1\n100\n\x00\x32\x64",
        b"P5\n3 1\n1000\n\x00\x00\x01\xf4\x03\xe8",
    ],
)
def test_a_pgm_is_scaled_by_its_own_white(save, content):
    assert read_map(save(content, "plan.pgm")).cells.tolist() == [[100, -1, 0]]


def test_one_bit(save):
    assert read_map(save(Image.fromarray(np.array([[True, False]])))).cells.tolist() == [[0, 100]]


@pytest.mark.parametrize("mode", ["trinary", "scale"])
def test_any_transparency_is_unknown(save, mode):
    picture = Image.fromarray(np.array([[(255, 255), (255, 254), (0, 0)]], np.uint8))
    assert read_map(save(picture, mode=mode)).cells.tolist() == [[0, -1, -1]]


def test_the_top_row_is_the_highest_and_the_origin_turns_the_map(save):
    picture = Image.fromarray(np.array([[0, 0, 254], [0, 0, 0]], np.uint8))
    world = World.from_map(save(picture, origin=[10, 20, math.pi / 2]))
    assert world.clearance([(9.25, 21.25)]) == pytest.approx([0.25])


@pytest.mark.parametrize(
    ("content", "changes", "message"),
    [
        (b"P5\n1 1\n255\n\xff", {"image": "gone.pgm"}, "image gone.pgm: there is no file"),
        (b"P5\n1 1\n255\n\xff", {"origin": [0, 0]}, r"origin\[2\] is missing"),
        (b"P5\n1 1\n255\n\xff", {"mode": "binary"}, "mode is binary, but must be 'trinary'"),
        (b"P5\n1 1\n255\n\xff", {"occupied_thresh": 65}, "0.65 are usual"),
        (b"P5\n9 9\n255\n\xff", {}, "not a whole PGM or PNG"),
        (b"no picture", {}, "not a whole PGM or PNG"),
        (b"P5\n11000 10000\n255\n", {}, "over 100,000,000 cells"),
        (b"P5\n90000 90000\n255\n", {}, "over 100,000,000 cells"),
        (b"P5\n1 1\n255\n\x00", {}, "no free cell"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_faults(save, content, changes, message):
    with pytest.raises(ValueError, match=f"map.yaml: .*{message}"):
        World.from_map(save(content, "plan.pgm", **changes))
