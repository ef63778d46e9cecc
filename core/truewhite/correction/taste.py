"""Correcting for another light than the one that was found, as a matter of taste."""

import numpy as np

from truewhite.color import Array
from truewhite.color.adaptation import BRADFORD
from truewhite.color.camera_matrices import D65_TEMPERATURE, CameraMatrices, natural_white
from truewhite.color.temperature import temperature_to_xy, xy_to_temperature
from truewhite.color.xyz import D65
from truewhite.estimation.chroma import TYPICAL_CAMERA, within_primaries
from truewhite.estimation.sample import Sample
from truewhite.settings import Settings

_SUNLIGHT = 5500.0  # the light that has no mood


def to_taste(light: Array, sample: Sample, settings: Settings) -> Array:
    """The light to make white: after ambience, then strength, then the offsets."""
    calibration = TYPICAL_CAMERA if sample.calibration.matrix_is_unknown else sample.calibration
    if settings.ambience:
        neutral = _SUNLIGHT if sample.is_raw else D65_TEMPERATURE
        mood = 1e6 / xy_to_temperature(calibration.chromaticity(light))[0] - 1e6 / neutral
        light = _leaving(
            natural_white(1e6 / max(1e6 / D65_TEMPERATURE + settings.ambience * mood, 10)), light, sample
        )
    if settings.strength != 1:
        light = light**settings.strength * sample.untouched ** (1 - settings.strength)
    if settings.temperature_offset or settings.tint_offset:
        # Correcting for a bluer light leaves the picture warmer.
        light = _shifted(light, calibration, -settings.temperature_offset, settings.tint_offset)
    return light


def _leaving(cast: Array, light: Array, sample: Sample) -> Array:
    """What to correct for, so that a white surface under `light` comes out as `cast` (XYZ)."""
    if sample.is_raw:
        return light / within_primaries(np.linalg.solve(sample.calibration.balanced_to_xyz(light), cast))
    from_xyz = sample.calibration.matrix()
    return within_primaries(from_xyz @ light_that_leaves(cast, np.linalg.solve(from_xyz, light)))


def light_that_leaves(cast: Array, light: Array) -> Array:
    """The same for a rendered picture, with all three in XYZ."""
    return np.linalg.solve(BRADFORD, BRADFORD @ light * (BRADFORD @ D65) / (BRADFORD @ cast))


def _shifted(light: Array, calibration: CameraMatrices, by_mired: float, by_tint: float) -> Array:
    """Moved along and across the black body's line, and on in a straight line past its blue end."""
    xy = calibration.chromaticity(light)
    temperature, tint = xy_to_temperature(xy)
    mired = 1e6 / temperature + by_mired
    onward = (temperature_to_xy(1e5, tint) - temperature_to_xy(5e4, tint)) * max(10 - mired, 0) / 10
    step = temperature_to_xy(1e6 / max(mired, 10), tint + by_tint) - temperature_to_xy(temperature, tint)
    return within_primaries(calibration.light(xy + step + onward))
