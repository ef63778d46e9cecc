"""Finding a whole ColorChecker in a photo."""

import cv2
import numpy as np
import pytest

import truewhite
from scripts.simulate import with_cast
from tests.helpers import SHARED, encoded, needs_shared, still_life
from truewhite.color.spaces import SRGB
from truewhite.color.xyz import D50
from truewhite.profiles.chart_photo import patches_in
from truewhite.profiles.patches import chart_lab, colorchecker

COLORS = with_cast(0.7 * colorchecker().xyz @ SRGB.from_xyz(D50).T, 4500).clip(0.005, 1)
SIZE = (600, 450)


def photo(angle=0, tilt=0, pitch=45, noise=0.002, shift=0, mirror=1, covered=0):
    """A chart before a still life. Angles are in degrees; `covered` columns lie under a grey card."""
    cells = COLORS.reshape(4, 1, 6, 1, 3).repeat(48, 1).repeat(48, 3)
    chart = np.pad(cells, [(0, 0), (6, 6)] * 2 + [(0, 0)], constant_values=0.01).reshape(240, 360, 3)
    chart[:, 360 - 60 * covered :] = 0.2
    middle, tilt = (SIZE[0] / 2 + shift, SIZE[1] / 2), np.radians(tilt)
    turn = np.vstack([np.c_[cv2.getRotationMatrix2D((0, 0), angle, pitch / 60)[:, :2], middle], [0, 0, 1]])
    lean = np.array([[mirror * np.cos(tilt), 0, 0], [0, 1, 0], [np.sin(tilt) / 700, 0, 1]])
    scene = cv2.resize(still_life(0), SIZE)
    perspective = turn @ lean @ [[1, 0, -180], [0, 1, -120], [0, 0, 1]]
    cv2.warpPerspective(chart, perspective, SIZE, scene, borderMode=cv2.BORDER_TRANSPARENT)
    return truewhite.read(encoded(np.random.default_rng(0).normal(scene, noise)))


@pytest.mark.parametrize(
    "how",
    [
        {"angle": 45},
        {"angle": 200},
        {"angle": 70, "tilt": 55},
        {"pitch": 15},
        {"noise": 0.02},
        {"mirror": -1},
    ],
    ids=str,
)
def test_each_patch_is_read_however_the_chart_lies(how):
    values, is_clipped = patches_in(photo(**how), chart_lab())
    assert values == pytest.approx(encoded(COLORS) / 255, abs=0.03) and not is_clipped.any()


@pytest.mark.parametrize("how", [{"shift": 190}, {"shift": 260}, {"covered": 1}, {"covered": 6}], ids=str)
def test_part_of_a_chart_is_refused(how):
    with pytest.raises(truewhite.TruewhiteError, match="no whole ColorChecker"):
        patches_in(photo(**how), chart_lab())


@needs_shared
@pytest.mark.parametrize(
    "name", ["raw/canon_g2_0304.crw", "raw/colorchart.dng", "faults/charts/gopro_8510.jpg"]
)
def test_real_charts_are_read_the_right_way_up(name):
    green = patches_in(truewhite.read(SHARED / name), chart_lab())[0][:, 1]
    assert (np.diff(green[18:]) < 0).all() and np.corrcoef(green, colorchecker().xyz[:, 1])[0, 1] > 0.9


@needs_shared
@pytest.mark.parametrize(
    "name", ["raw/kodak_dc120_08.kdc", "raw/kodak_dc50_0008.kdc", "finished/color_chart.jpg"]
)
def test_other_real_charts_are_refused(name):
    with pytest.raises(truewhite.TruewhiteError, match="no whole ColorChecker"):
        patches_in(truewhite.read(SHARED / name), chart_lab())
