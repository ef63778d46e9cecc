"""A preview is what would be written, though it is made from a small copy."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

import truewhite
from scripts.simulate import RGGB, X_TRANS, with_cast
from tests.helpers import ROOT, SAMPLES, SHARED, dng, encoded, needs_shared, still_life
from tests.reviews import color_difference
from truewhite.color.difference import angular_error
from truewhite.color.spaces import PROPHOTO, SRGB
from truewhite.correction.alternatives import alternatives_to
from truewhite.correction.apply import apply
from truewhite.correction.decide import as_decided, decision_for
from truewhite.correction.options import DEFAULT_RENDERING, Rendering
from truewhite.correction.preview import render_preview
from truewhite.correction.shrinking import as_photo, compressed, shrink
from truewhite.correction.tiles import linear_values
from truewhite.estimation.measure import measure
from truewhite.estimation.options import Finding
from truewhite.formats.picture import space_encoding

SCENE = cv2.resize(still_life(1), (900, 600))
CAST = with_cast(SCENE, 3500)


def in_xyz(preview):
    return preview.space.curve.decode(preview.pixels / np.float32(255)) @ preview.space.to_xyz().T


def distance_from_copy(photo, side=300, rendering=DEFAULT_RENDERING):
    correction = truewhite.find_correction(photo, temperature=3500)
    preview = render_preview(as_photo(shrink(photo, side)), correction, rendering)
    shown, space = in_xyz(preview), preview.space
    copy = apply(photo, correction, rendering).upright()
    assert shown.shape[0] / shown.shape[1] == pytest.approx(copy.shape[0] / copy.shape[1], rel=0.01)
    on_screen = np.clip(
        linear_values(copy, copy.stored()) @ (space.from_xyz() @ copy.encoding.to_xyz).T, 0, 1
    )
    return color_difference(shown, on_screen @ space.to_xyz().T)


@pytest.mark.parametrize("pattern", [RGGB, X_TRANS, None], ids=["Bayer", "X-Trans", "linear"])
@pytest.mark.parametrize("orientation", [1, 6])
def test_of_a_raw_file(tmp_path, pattern, orientation):
    photo = replace(truewhite.read(dng(tmp_path / "a.dng", 3 * SCENE, pattern)), orientation=orientation)
    assert distance_from_copy(photo) < 0.5


def test_with_the_options_for_developing(tmp_path):
    photo = truewhite.read(dng(tmp_path / "a.dng", SCENE))
    assert distance_from_copy(photo, rendering=Rendering("tiff", "prophoto", exposure=1.5)) < 0.5


def test_of_rendered_pictures():
    wide = replace(truewhite.read(encoded(CAST, np.uint16, PROPHOTO)), encoding=space_encoding(PROPHOTO))
    blown = replace(truewhite.read(encoded(4 * CAST)), orientation=8)
    past_white = truewhite.read((4 * CAST).astype(np.float32))
    assert max(distance_from_copy(photo) for photo in (wide, blown, past_white)) < 0.5


@needs_shared
@pytest.mark.parametrize(
    "name",
    ["raw/canon_g1_cmyg.crw", "raw/kodak_dc120_08.kdc", "raw/panasonic_lx7.rw2", "tiff/tm_lab-a-8.tiff"],
)
def test_of_real_files(name):
    assert distance_from_copy(truewhite.read(SHARED / name), side=512) < 0.5


def test_a_thumbnail_keeps_its_colours_in_a_tenth_of_the_room():
    photo = truewhite.read(SAMPLES / "coffee_shade.tif")
    small, correction = shrink(photo, 400), truewhite.find_correction(photo)
    exact, kept = (in_xyz(render_preview(as_photo(each), correction)) for each in (small, compressed(small)))
    assert color_difference(exact, kept) < 0.5 and len(compressed(small).roots) < len(small.roots) / 10


@pytest.mark.parametrize("size", [(1, 1), (1, 3000), (3000, 2)])
def test_of_odd_shapes_and_transparency(tmp_path, size):
    Image.new("RGBA", size, (255, 0, 0, 0)).save(tmp_path / "a.png")
    photo = truewhite.read(tmp_path / "a.png")
    preview = render_preview(as_photo(compressed(shrink(photo, 400))), truewhite.find_correction(photo))
    assert preview.space is SRGB and np.ptp(preview.pixels) <= 1


def test_accepting_keeps_the_correction_exactly():
    for path in (SAMPLES / "astronaut_tungsten.dng", ROOT / "sample_jpegs/coffee.jpg"):
        proposed = truewhite.find_correction(path, assume_cast=True, ambience=0.2)
        accepted = as_decided(decision_for(proposed, "automatic"), proposed.info)
        assert (accepted.light, accepted.mixing) == (proposed.light, proposed.mixing)


@pytest.mark.parametrize("name", ["sample_images/astronaut_tungsten.dng", "sample_jpegs/cat.jpg"])
def test_alternatives_differ_and_look_as_they_are_named(name):
    photo = truewhite.read(ROOT / name)
    proposed = truewhite.find_correction(photo)
    offered = dict(alternatives_to(proposed, measure(photo, Finding())))
    assert ("Keep the ambience" if photo.info.is_raw else "Assume a cast") in offered and 3 <= len(
        offered
    ) <= 5
    lights = np.array([proposed.light, *(each.light for each in offered.values())])
    assert (angular_error(lights[:, None], lights) + np.eye(len(lights))).min() > 0.8

    def warmth(correction):
        red, _, blue = truewhite.apply(photo, correction).mean(axis=(0, 1))
        return red / blue

    named = {
        name: warmth(each) > warmth(proposed)
        for name, each in offered.items()
        if name[:4] in ("Warm", "Cool")
    }
    assert named and all(is_warmer == name.startswith("Warmer") for name, is_warmer in named.items())
