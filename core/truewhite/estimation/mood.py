"""Whether the light is what a RAW photo is about, as in a sunset or a street at night."""

import numpy as np

from truewhite.color import Array
from truewhite.color.temperature import xy_to_temperature
from truewhite.estimation.measurement import chance_of
from truewhite.estimation.model import SceneOutputs
from truewhite.formats.info import PhotoInfo

_DARK = (0.1, 0.3)  # the encoded levels that are surely dark, and surely not
# In log-odds. They were fitted on RAW files made of the training photos, as benchmarks/ambience.py makes
# them, with thumbnails of Cube+, Gehler-Shi and INTEL-TAU as further scenes with no mood.
_WEIGHTS = {"cast": -0.6, "doubt": 2.1, "darkness": 1.9, "sky": 3.2}
_OFFSET = 2.9
_SUNLIT, _GOLDEN = (11.5, 13), (4300, 5000)  # exposure values, and kelvin
_GOLDEN_HOUR = 0.6  # the mood of what a low sun shines on


def mood_of(picture: Array, seen: SceneOutputs, light: Array, info: PhotoInfo) -> float:
    """From 0 to 1. The picture is developed for daylight, and `seen` is the scene model's view of it."""
    levels = picture[2::4, 2::4].mean(axis=2)
    top, _, bottom = np.array_split(levels, 3)
    clues = {
        "cast": seen.cast_odds,  # the model learned that the tint of a sunset or a candle is no cast
        "doubt": np.log(np.linalg.norm(seen.spread)),  # few surfaces show what white would be
        "darkness": np.interp(levels, _DARK, (1, 0)).mean(),
        "sky": max(top.mean() - bottom.mean(), 0),
    }
    log_odds = _OFFSET + sum(_WEIGHTS[name] * clue for name, clue in clues.items())
    return max(chance_of(log_odds), _GOLDEN_HOUR * _chance_of_low_sun(light, info))


def _chance_of_low_sun(light: Array, info: PhotoInfo) -> float:
    """No lamp is both so bright and so warm."""
    if info.exposure_value is None or info.flash_fired or not info.has_camera_matrix:
        return 0
    kelvin = xy_to_temperature(info.matrices.chromaticity(light))[0]
    return float(np.interp(info.exposure_value, _SUNLIT, (0, 1)) * np.interp(kelvin, _GOLDEN, (1, 0)))
