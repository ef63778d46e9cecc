import numpy as np
import pytest
from PIL import Image

import truewhite
from scripts.simulate import CAMERA, camera_light, digitize, mosaic, on_sensor, save_dng, with_cast
from tests.helpers import LIGHT, WARM, decoded, difference, dng, encoded, scene, warm
from truewhite.color.camera_matrices import CameraMatrices
from truewhite.color.difference import angular_error
from truewhite.color.spaces import SRGB
from truewhite.color.temperature import xy_to_temperature
from truewhite.color.xyz import xyz_to_xy
from truewhite.correction.decide import with_known_light
from truewhite.correction.options import Taste
from truewhite.correction.taste import adjust_to_taste
from truewhite.formats.raw.sensor import unknown_camera


def described(light):
    temperature, tint = xy_to_temperature(CameraMatrices((CAMERA,)).chromaticity(np.array(light)))
    return 1e6 / temperature, tint


def test_the_default_is_neutral_and_taste_never_changes_the_estimate(tmp_path):
    photo = dng(tmp_path / "a.dng")
    plain = truewhite.estimate(photo)
    tasted = truewhite.estimate(photo, strength=0.5, ambience=0.3, temperature_offset=9, tint_offset=4)
    assert plain.applied is None
    assert (tasted.illuminant, tasted.temperature) == (plain.illuminant, plain.temperature)
    assert tasted.applied != pytest.approx(plain.illuminant, rel=0.05)


def test_strength_goes_from_as_shot_to_the_estimate(tmp_path):
    photo = dng(tmp_path / "a.dng")
    none, half = (truewhite.estimate(photo, **WARM, strength=s).applied for s in (0, 0.5))
    assert none == pytest.approx(camera_light(5500, 10), rel=1e-4)
    assert half == pytest.approx(np.sqrt(none * LIGHT), rel=1e-4)
    assert np.array_equal(truewhite.correct(photo, strength=0), truewhite.correct(photo, method="as-shot"))
    assert np.array_equal(truewhite.correct(warm(), strength=0), warm())


@pytest.mark.parametrize("temperature", [2600, 4000, 12000])
def test_ambience_keeps_warmth_or_blue_and_no_tint(tmp_path, temperature):
    light = {"temperature": temperature, "tint": 30}
    card = np.full((32, 32, 3), 0.1)
    raw = save_dng(tmp_path / "a.dng", digitize(mosaic(on_sensor(card, camera_light(**light)))))
    for photo, neutral in ((raw, 5500), (encoded(with_cast(card, **light), np.uint16), 6504)):
        grey = decoded(truewhite.correct(photo, **light, ambience=0.2))[16, 16]
        left, tint = xy_to_temperature(xyz_to_xy(SRGB.to_xyz() @ grey))
        assert 1e6 / left - 1e6 / 6504 == pytest.approx(0.2 * (1e6 / temperature - 1e6 / neutral), abs=1)
        assert tint == pytest.approx(9.6, abs=1)


def test_offsets_are_in_mired_and_positive_is_warmer_and_more_magenta(tmp_path):
    applied = truewhite.estimate(
        dng(tmp_path / "a.dng"), **WARM, temperature_offset=20, tint_offset=-7
    ).applied
    assert described(applied) == pytest.approx((230, -7), abs=0.1)
    grey = np.full((8, 8, 3), 0.2)
    red, green, blue = truewhite.correct(grey, method="as-shot", temperature_offset=200)[0, 0]
    assert red > green > blue
    red, green, blue = truewhite.correct(grey, method="as-shot", tint_offset=20)[0, 0]
    assert green < min(red, blue)


def test_taste_reaches_the_files_and_a_rerun_notices_it(tmp_path):
    Image.fromarray(warm()).save(photo := tmp_path / "a.png")
    [result] = truewhite.correct(photo, tmp_path / "out", **WARM, strength=0.5)
    left = difference(decoded(np.array(Image.open(result.output))), scene())
    assert 0.4 < left / difference(decoded(warm()), decoded(encoded(scene()))) < 0.7
    assert "strength 0.5" in truewhite.correct(photo, tmp_path / "out", **WARM)[0].message


@pytest.mark.parametrize("options", [{"strength": 50}, {"ambience": -1}, {"tint_offset": float("nan")}])
def test_out_of_range(options):
    with pytest.raises(truewhite.UsageError, match="between"):
        truewhite.estimate(warm(), **options)


@pytest.mark.parametrize("ambience", ["auto", 1])
@pytest.mark.parametrize("daylight", [(1.1, 1, 0.84), (0.53, 1, 0.7)], ids=["balanced", "typical"])
def test_ambience_adds_no_cast_to_sunlight_from_a_camera_with_no_matrix(daylight, ambience):
    correction = with_known_light(daylight, truewhite.PhotoInfo.of(unknown_camera()))
    assert angular_error(adjust_to_taste(correction, Taste(ambience=ambience)).light, daylight) < 4
