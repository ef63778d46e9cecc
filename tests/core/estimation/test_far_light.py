"""RAW files under lights far from any lamp's: deep water and coloured LEDs."""

from dataclasses import replace

import numpy as np
import pytest

import truewhite
from scripts.simulate import camera_light, digitize, mosaic, on_sensor, save_dng
from tests.helpers import SHARED, needs_shared, still_life
from truewhite.color.difference import angular_error
from truewhite.estimation import far_light
from truewhite.estimation.sampling import sample_photo
from truewhite.formats.raw.dng import DngTag

# By the camera's matrix, the blue one is no real colour.
FAR = {
    "water": (0.03, 1, 0.8),
    "blue LED": (0.15, 1, 7),
    "green LED": (0.08, 1, 0.2),
    "red LED": (6.6, 1, 0.16),
    "sodium": (1.5, 1, 0.03),
}


def photo(path, light, scene=None, tags=None):
    colors = on_sensor(0.6 * still_life(1) if scene is None else scene, np.divide(light, max(light)))
    return save_dng(path, digitize(mosaic(colors)), tags=tags)


def left_in_white(found, light):
    """In degrees. Unlike the plain angle, it sees an error in a weak channel."""
    return angular_error(np.divide(light, found), np.ones(3))


@pytest.mark.parametrize("light", FAR.values(), ids=FAR)
def test_a_far_light_is_found(tmp_path, light):
    found = truewhite.estimate(photo(tmp_path / "a.dng", light))
    assert found.method == "auto" and left_in_white(found.illuminant, light) < 3


def test_a_channel_may_be_empty(tmp_path):
    found = truewhite.estimate(photo(tmp_path / "a.dng", (0, 1, 0.8)))
    assert found.method == "auto" and angular_error(found.illuminant, (0, 1, 0.8)) < 3


def test_a_white_balance_from_a_card_still_counts_and_sunshine_rules_it_out(tmp_path):
    light = FAR["water"]
    sample = sample_photo(truewhite.read(photo(tmp_path / "a.dng", light)))
    measured = replace(sample, info=replace(sample.info, as_shot=light, balance_mode="measured"))
    assert left_in_white(far_light.estimate(measured, None).light, light) < 0.01
    assert far_light.estimate(replace(sample, info=replace(sample.info, exposure_value=15)), None) is None


@pytest.mark.parametrize("kelvin", [2500, 5500, 9000])
@pytest.mark.parametrize(
    "color", [(0.05, 0.25, 0.02), (0.12, 0.3, 0.8), (0.6, 0.03, 0.02)], ids=["lawn", "sky", "red wall"]
)
def test_a_frame_of_one_colour_is_no_far_light(tmp_path, color, kelvin):
    path = photo(tmp_path / "a.dng", camera_light(kelvin), np.full((64, 64, 3), color))
    assert far_light.estimate(sample_photo(truewhite.read(path)), None) is None


def test_what_stands_in_white_light_before_a_blue_stage_decides(tmp_path):
    lamp = camera_light(3200)
    colors = on_sensor(0.6 * still_life(1), lamp)
    colors[:160] = on_sensor(0.3 * still_life(2), np.divide(FAR["blue LED"], 7))[:160]
    path = save_dng(tmp_path / "a.dng", digitize(mosaic(colors)))
    assert far_light.estimate(sample_photo(truewhite.read(path)), None) is None


def test_a_far_light_survives_a_series_a_table_and_a_small_offset(tmp_path):
    light = FAR["blue LED"]
    path = photo(tmp_path / "a.dng", light, tags={DngTag.AS_SHOT_NEUTRAL: ("2I", light)})
    table = tmp_path / "lights.csv"
    table.write_text(truewhite.to_csv(truewhite.estimate_files(path, method="as-shot")))
    for options in ({"method": "as-shot", "series": "lock"}, {"table": table}):
        (result,) = truewhite.estimate_files(path, **options)
        assert left_in_white(result.correction.light, light) < 0.01
    warmer = truewhite.estimate(path, method="as-shot", temperature_offset=1)
    assert left_in_white(warmer.applied, light) < 2


@needs_shared
def test_the_shared_water():
    deep = truewhite.estimate(SHARED / "faults/raw/water_deep.dng")
    assert angular_error(deep.illuminant, (0.04, 1, 0.802)) < 6 and not deep.is_unsure
    custom = truewhite.estimate(SHARED / "faults/raw/water_custom_balance.dng", method="as-shot")
    assert custom.method == "as-shot" and angular_error(custom.illuminant, (0.081, 1, 0.768)) < 0.1
