"""Finding a chart's greys in a camera's JPEG. tests/core/batch/test_reference.py has RAW files."""

import cv2
import numpy as np
import pytest

import truewhite
from scripts.simulate import camera_jpeg, chart_picture, with_cast
from tests.helpers import SHARED, decoded, needs_shared
from truewhite.color.difference import angular_error
from truewhite.color.spaces import SRGB
from truewhite.color.xyz import D50
from truewhite.profiles.chart_photo import patches_in
from truewhite.profiles.patches import chart_lab, colorchecker

COLORS = colorchecker().xyz @ SRGB.from_xyz(D50).T


def shot(colors=COLORS, kelvin=3000, exposure=0.7, noise=0.002, scale=0.5):
    """A JPEG's pixels, and the colours of the six greys in it."""
    scene = cv2.resize(
        chart_picture(colors).clip(0.02), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA
    )
    scene = np.random.default_rng(0).normal(exposure * with_cast(scene, kelvin), noise)
    pixels = camera_jpeg(scene, contrast=1.5)
    y, places = round(369 * scale), np.rint((177 + 74 * np.arange(6)) * scale).astype(int)
    return pixels, [decoded(pixels[y - 4 : y + 5, x - 4 : x + 5]).mean(axis=(0, 1)) for x in places]


@pytest.mark.parametrize(
    "how", [{"kelvin": 2800}, {"kelvin": 3800}, {"kelvin": 15000}, {"noise": 0.03, "scale": 0.3}], ids=str
)
def test_greys_that_a_tone_curve_has_drawn_apart(how):
    pixels, greys = shot(**how)
    assert angular_error(greys[1], greys[3]) > 4
    assert angular_error(truewhite.estimate(pixels, method="chart").illuminant, greys[1]) < 2


def test_clipped_greys_do_not_count():
    pixels, greys = shot(exposure=2)
    assert greys[1].max() > 0.99 > greys[2].max()
    assert angular_error(truewhite.estimate(pixels, method="chart").illuminant, greys[2]) < 3


def test_a_small_noisy_chart_is_found_whole():
    values = patches_in(truewhite.read(shot(noise=0.03, scale=0.3)[0]), chart_lab())[0]
    assert (np.diff(values[18:, 1]) < 0).all()


@pytest.mark.parametrize(
    "colors",
    [COLORS[np.arange(24) % 18], np.tile(np.geomspace([0.6, 0.3, 0.1], [0.1, 0.01, 0.001], 6), (4, 1))],
    ids=["no greys", "only browns"],
)
def test_other_rows_are_not_taken_for_greys(colors):
    with pytest.raises(truewhite.TruewhiteError, match="found no colour chart"):
        truewhite.estimate(shot(colors, kelvin=4000)[0], method="chart")


@needs_shared
@pytest.mark.parametrize(
    "name, light",
    [("pentax_6666", (1.45, 1, 0.46)), ("pentax_6667", (1.46, 1, 0.44)), ("gopro_8510", (1.67, 1, 0.69))],
)
def test_real_charts_under_warm_light(name, light):
    found = truewhite.estimate(SHARED / f"faults/charts/{name}.jpg", method="chart")
    assert angular_error(found.illuminant, light) < 2
