"""A sensor of four colours, in the real darktable. Its fourth multiplier is easily lost."""

import math
import shutil

import numpy as np
import pytest
import tifffile

from scripts.simulate import CAMERA, digitize, mosaic, save_dng
from tests.helpers import SHARED, needs_shared, run
from tests.hosts.darktable.driving import give, shown
from tests.hosts.rendering import HEIGHT, WIDTH, card_in
from truewhite.color.temperature import temperature_to_xy
from truewhite.color.xyz import xy_to_xyz
from truewhite.editors.darktable.steps import white_balance
from truewhite.formats.raw.dng import DngTag

# Red, green, blue and yellow, laid out so that darktable takes them as it does a PowerShot G1's four.
MATRIX = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [0.8, 0.4, 0]]) @ CAMERA
PATTERN, COLOR_CODES = np.array([[0, 1], [3, 2]]), np.array([0, 1, 2, 5])


def light_of(kelvin):
    return MATRIX @ xy_to_xyz(temperature_to_xy(kelvin))


def four_color_photo(path):
    """A grey wall under a lamp of 3000 K, with the camera set to daylight."""
    tags = {
        DngTag.PATTERN: ("B", COLOR_CODES[PATTERN]),
        DngTag.PLANE_COLORS: ("B", COLOR_CODES),
        DngTag.COLOR_MATRIX: ("2i", MATRIX),
        DngTag.AS_SHOT_NEUTRAL: ("2I", light_of(5500)),
    }
    colors = np.full((HEIGHT, WIDTH, 1), 0.12) * light_of(3000)
    return save_dng(path, digitize(mosaic(colors, PATTERN)), PATTERN, tags)


def is_grey(darktable):
    lightness, *ab = card_in(shown(darktable))
    return lightness > 30 and np.hypot(*ab) <= 1.5


@pytest.mark.parametrize("route", ["panel", "sidecar", "style"])
def test_a_grey_wall_comes_out_grey(darktable, route):
    path = four_color_photo(darktable.home / f"in/{route}.dng")
    options = ["--method", "grey-world", "--workflow", darktable.workflow[4:].replace("legacy", "any")]
    darktable("choose_method('research: grey world')")
    if route == "sidecar":
        run("sidecar", path, "--for", "darktable", *options)
    darktable(f"image = import('{path.name}') export(image)")
    if route == "style":
        run("style", path, "-o", darktable.home / "wall.dtstyle", *options)
        darktable("apply_style(image, 'wall.dtstyle', 'wall')")
    elif route == "panel":
        darktable("balance({image})")
    assert is_grey(darktable)
    assert darktable("return balance({image})").startswith("1 balanced") and is_grey(darktable)


def test_the_panel_mends_a_photo_whose_fourth_multiplier_was_lost(darktable):
    four_color_photo(darktable.home / "in/lost.dng")
    darktable("image = import('lost.dng') export(image)")
    give(darktable, white_balance([1.4, 1, 2, math.nan]))
    darktable("choose_method('research: grey world') balance({image})")
    assert is_grey(darktable)


@needs_shared
def test_a_powershot_g1_keeps_its_brightness_and_is_taken_back(darktable):
    shutil.copyfile(SHARED / "raw/canon_g1_cmyg.crw", darktable.home / "in/g1.crw")
    darktable("image = import('g1.crw') panel().method.selected = 1")
    before = tifffile.imread(shown(darktable))
    assert darktable("return balance({image})").startswith("1 balanced")
    assert tifffile.imread(shown(darktable)).mean(axis=(0, 1)).min() > 0.6 * before.mean()
    darktable("take_back()")
    assert np.array_equal(tifffile.imread(shown(darktable)), before)
