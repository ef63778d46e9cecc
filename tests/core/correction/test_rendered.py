import numpy as np
import pytest

import truewhite
from scripts.simulate import with_cast
from tests.helpers import WARM, decoded, difference, scene, warm
from truewhite.color.spaces import SRGB

LIGHTS = [
    WARM,
    {"temperature": 2600},
    {"temperature": 15000},
    {"temperature": 6000, "tint": 80},
    {"temperature": 6000, "tint": -80},
]


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.uint8, 0.5), (np.uint16, 0.005)])
def test_a_known_cast_is_undone(dtype, tolerance):
    picture = warm(dtype)
    assert difference(decoded(truewhite.correct(picture, **WARM)), scene()) < tolerance
    assert np.array_equal(picture, warm(dtype))


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_floats_are_linear_and_never_clipped(dtype):
    truth = scene() * 9 - 0.5
    result = truewhite.correct(with_cast(truth, **WARM).astype(dtype), **WARM)
    assert result.dtype == dtype
    assert result == pytest.approx(truth, abs=0.01 if dtype == np.float16 else 1e-4)


def test_a_value_that_is_no_number_stays_in_its_channel():
    picture = scene()
    picture[3, 3] = (np.nan, 0.2, 0.3)
    picture[4, 4] = (0.1, np.inf, 0.3)
    assert (~np.isfinite(truewhite.correct(picture, **WARM))).sum() == 2


@pytest.mark.parametrize("light", LIGHTS)
@pytest.mark.parametrize(
    ("dtype", "white"), [(np.uint8, 255), (np.uint8, 253), (np.uint16, 65535), (np.float32, 1)]
)
def test_blown_white_stays_white_and_black_black(light, dtype, white):
    picture = np.array([[[white] * 3, [0] * 3]], dtype)
    assert truewhite.correct(picture, **light) == pytest.approx(picture, abs=1e-6)


@pytest.mark.parametrize("light", LIGHTS)
def test_a_grey_that_brightens_into_clipping_takes_no_opposite_cast(light):
    cast = with_cast(np.ones(3), **light)
    ramp = np.clip(np.geomspace(0.1, 12, 300)[None, :, None] * cast, 0, 1)
    result = np.clip(truewhite.correct(ramp, **light), 0, 1)[0]
    assert (result[:, cast.argmin()] - result[:, cast.argmax()]).max() < 0.06


@pytest.mark.parametrize("light", LIGHTS)
def test_brightness_stays(light):
    picture = with_cast(scene(), **light)
    before, after = ((p @ SRGB.to_xyz()[1]).mean() for p in (picture, truewhite.correct(picture, **light)))
    assert after == pytest.approx(before, rel=0.01)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_next_to_no_correction_moves_no_level(dtype):
    levels = np.arange(np.iinfo(dtype).max + 1, dtype=dtype)
    picture = np.stack([levels, levels, levels], axis=-1)[None]
    neutral = truewhite.estimate(picture, method="as-shot")
    result = truewhite.correct(picture, temperature=neutral.temperature + 0.05, tint=neutral.tint)
    assert np.abs(result.astype(int) - picture).max() <= (dtype == np.uint16)
