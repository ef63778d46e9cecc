import numpy as np
import pytest
import skimage.data

import truewhite
from scripts.simulate import (
    BLACK,
    CAMERA,
    RGGB,
    WHITE,
    X_TRANS,
    camera_light,
    digitize,
    mosaic,
    on_sensor,
    save_dng,
)
from tests.helpers import LIGHT, SHARED, WARM, decoded, difference, dng, needs_shared, scene
from truewhite.color.difference import angular_error
from truewhite.color.spaces import SPACES, SRGB
from truewhite.color.temperature import temperature_to_xy
from truewhite.color.xyz import xy_to_xyz
from truewhite.correction import demosaic
from truewhite.formats.raw import through_libraw
from truewhite.formats.raw.dng import DngTag

BASELINE = 2**0.7
PATTERNS = {
    "RGGB": RGGB,
    "GRBG": RGGB[:, ::-1],
    "GBRG": RGGB[::-1],
    "BGGR": 2 - RGGB,
    "X-Trans": X_TRANS,
    "linear": None,
}


def smooth_scene(height, width):
    y, x = np.mgrid[:height, :width] / 40
    return 0.15 + 0.07 * np.dstack([np.sin(x), np.cos(y), np.sin(x + y)])


@pytest.mark.parametrize("name", PATTERNS)
def test_the_scene_comes_back_across_tiles_and_up_to_the_edges(tmp_path, name):
    truth = smooth_scene(301, 1003)
    result = decoded(truewhite.correct(dng(tmp_path / "a.dng", truth, PATTERNS[name]), **WARM)) / BASELINE
    assert np.abs(result - truth)[6:-6, 6:-6].max() < 0.003
    assert np.abs(result - truth).max() < 0.02


@pytest.mark.parametrize("name", PATTERNS)
def test_the_light_is_read_from_the_mosaic(tmp_path, name):
    path = dng(tmp_path / "a.dng", np.full((90, 130, 3), 0.2), PATTERNS[name])
    found = truewhite.estimate(path, method="grey-world")
    assert found.illuminant == pytest.approx(LIGHT, rel=1e-3)
    assert (found.temperature, found.tint) == pytest.approx((4000, 0), abs=3)


def test_four_colours(tmp_path):
    matrix = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 1], [1, 1, 0]]) @ CAMERA / 2
    light = matrix @ xy_to_xyz(temperature_to_xy(4000))
    pattern = np.array([[0, 1], [2, 3]])
    colors = np.ones((96, 128, 1)) * 0.1 * light
    colors[48:] = 5
    tags = {DngTag.COLOR_MATRIX: ("2i", matrix), DngTag.AS_SHOT_NEUTRAL: ("2I", light)}
    path = save_dng(tmp_path / "a.dng", digitize(mosaic(colors, pattern)), pattern, tags)
    for method in ("grey-world", "as-shot"):
        assert truewhite.estimate(path, method=method).temperature == pytest.approx(4000, abs=10)
    result = truewhite.correct(path, method="grey-world")
    assert angular_error(decoded(result)[20, 20], (1, 1, 1)) < 0.1
    assert result[60:].min() > 65400


@pytest.mark.parametrize("pattern", [RGGB, X_TRANS], ids=["Bayer", "X-Trans"])
def test_demosaicing_beats_libraws_default(pattern):
    truth = skimage.data.rocket()[:426].astype(np.float32) / 255
    values, inner = mosaic(SRGB.curve.decode(truth), pattern), (slice(demosaic.MARGIN, -demosaic.MARGIN),) * 2
    results = demosaic.demosaic(values, pattern), through_libraw(values, pattern, "AHD")[inner]
    ours, theirs = (np.mean((SRGB.curve.encode(np.clip(r, 0, 1)) - truth[inner]) ** 2) for r in results)
    assert ours < theirs


def test_x_trans_may_start_anywhere_in_its_pattern():
    colors = np.ones((60, 72, 1), np.float32) * np.float32([0.6, 0.2, 0.05])
    colors[:, 31:] *= 0.5
    colors[33:] *= 0.5
    for shift in np.ndindex(6, 6):
        pattern = np.roll(X_TRANS, shift, (0, 1))
        off = np.abs(demosaic.demosaic(mosaic(colors, pattern), pattern) - colors[12:-12, 12:-12])
        assert off[:8, :8].max() < 1e-5 and off.mean() < 0.004


@pytest.mark.parametrize("name", ["RGGB", "X-Trans", "linear"])
def test_a_coloured_lamp_keeps_its_shape_where_the_sensor_does(tmp_path, name):
    light, values = camera_light(2600), np.full((60, 120, 3), (0.02, 0.1, 0.4))
    values[:, 60:, 2] = 0.88  # both are past white once they are balanced
    assert light[2] < 0.4
    data = digitize(values if name == "linear" else mosaic(values, PATTERNS[name]))
    path = save_dng(tmp_path / "a.dng", data, PATTERNS[name])
    blue = truewhite.correct(path, temperature=2600, exposure=-4, space="linear-rec2020")[30, :, 2]
    assert blue[90] > 2 * int(blue[30])


@needs_shared
def test_the_blue_lamp():
    path = SHARED / "faults/raw/blue_led.dng"
    blue = truewhite.correct(path, method="as-shot", exposure=-3, space="linear-rec2020")[90, :, 2]
    assert blue[410] > 1.7 * blue[378]


def test_noisy_shadows_stay_grey(tmp_path):
    values = mosaic(on_sensor(np.full((400, 400, 3), 0.01), LIGHT))
    values += np.random.default_rng(0).normal(0, 0.0008, values.shape)
    result = decoded(truewhite.correct(save_dng(tmp_path / "a.dng", digitize(values)), **WARM))
    assert angular_error(result.mean(axis=(0, 1)), (1, 1, 1)) < 1


@pytest.mark.parametrize("name", ["RGGB", "X-Trans", "linear"])
@pytest.mark.parametrize("light", [WARM, {"temperature": 2000}, {"temperature": 9000}])
def test_blown_highlights_are_white(tmp_path, name, light):
    truth = scene()
    truth[32:] = 9
    result = truewhite.correct(dng(tmp_path / "a.dng", truth, PATTERNS[name]), **light)
    assert result[44:].min() > 65400


@pytest.mark.parametrize("all_colors", [True, False])
def test_highlights_are_white_where_the_sensor_clips_under_its_white_level(tmp_path, all_colors):
    ramp = np.linspace(0.1, 3 if all_colors else 1.3, 400)[None, :, None] * np.ones((96, 1, 3))
    data = np.minimum(digitize(mosaic(on_sensor(ramp, LIGHT))), round(0.85 * WHITE))
    result = truewhite.correct(save_dng(tmp_path / "a.dng", data), **WARM)
    assert result[:, -20:].min() > 65400
    assert decoded(result)[40, 10] == pytest.approx(ramp[40, 10] * BASELINE, rel=0.01)


def test_a_bright_card_is_not_taken_for_clipped(tmp_path):
    found = truewhite.estimate(dng(tmp_path / "a.dng", np.full((96, 128, 3), 0.85)), method="grey-world")
    assert found.illuminant == pytest.approx(LIGHT, rel=1e-3)


def test_brackets_keep_their_look_and_exposure_is_in_stops(tmp_path):
    def level(scale, tags=None, **options):
        path = dng(tmp_path / "a.dng", scene() * scale, tags=tags)
        return decoded(truewhite.correct(path, **WARM, **options))[6, 6, 1] / (0.18 * BASELINE)

    assert [level(1), level(1 / 4), level(1 / 32)] == pytest.approx([1, 1 / 4, 1 / 32], rel=0.01)
    assert [level(1 / 4, exposure=1), level(1, exposure=-2)] == pytest.approx([1 / 2, 1 / 4], rel=0.01)
    assert level(1 / 4, {DngTag.BASELINE_EXPOSURE: ("2i", 1)}) == pytest.approx(1 / 2, rel=0.01)


@pytest.mark.parametrize("space", SPACES)
def test_every_space_holds_the_same_colours(tmp_path, space):
    truth = smooth_scene(64, 64)
    result = truewhite.correct(dng(tmp_path / "a.dng", truth), space=space, **WARM)
    assert difference(decoded(result, SPACES[space]), truth * BASELINE) < 0.3


@pytest.mark.parametrize("orientation", range(1, 9))
def test_crop_orientation_and_grey_rectangle_agree(tmp_path, orientation):
    turns = [lambda a: a, np.fliplr, lambda a: np.rot90(a, 2), np.flipud, lambda a: a.swapaxes(0, 1)]
    turns += [lambda a: np.rot90(a, -1), lambda a: np.rot90(a, 2).swapaxes(0, 1), np.rot90]
    truth = smooth_scene(100, 140)
    tags = {274: ("H", orientation), DngTag.CROP_ORIGIN: ("H", (7, 5)), DngTag.CROP_SIZE: ("H", (121, 83))}
    path = dng(tmp_path / "a.dng", truth, tags=tags)
    upright = turns[orientation - 1](truth[5:88, 7:128])
    assert np.abs(decoded(truewhite.correct(path, **WARM)) / BASELINE - upright).max() < 0.003
    found = truewhite.estimate(path, grey=(10, 30, 20, 16))
    assert angular_error(found.illuminant, on_sensor(upright[30:46, 10:30].mean(axis=(0, 1)), LIGHT)) < 0.4


def test_pixels_become_square(tmp_path):
    path = dng(tmp_path / "a.dng", tags={DngTag.SCALE: ("2I", (2, 1)), 274: ("H", 6)})
    assert truewhite.correct(path).shape == (256, 96, 3)


@pytest.mark.parametrize("level", [BLACK, WHITE])
def test_a_frame_with_nothing_usable_keeps_its_as_shot_light(tmp_path, level):
    path = save_dng(tmp_path / "a.dng", np.full((64, 64), level, np.uint16))
    found = truewhite.estimate(path)
    assert (found.method, round(found.temperature, -1)) == ("as-shot", 5500)
    assert "no usable pixels" in found.note


@pytest.mark.parametrize("level", [0.66, 0.85])
def test_a_small_highlight_under_the_white_level_is_white(tmp_path, level):
    truth = scene(1000, 1500)
    truth[501:521, 700:720] = 9
    data = np.minimum(digitize(mosaic(on_sensor(truth, LIGHT))), round(BLACK + level * (WHITE - BLACK)))
    assert truewhite.correct(save_dng(tmp_path / "a.dng", data), **WARM)[508:514, 707:713].min() > 65400
