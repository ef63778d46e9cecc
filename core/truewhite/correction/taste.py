"""Correcting for another light than the one that was found, as a matter of taste."""

from dataclasses import replace

import numpy as np

from truewhite.color import Array
from truewhite.color.adaptation import BRADFORD
from truewhite.color.camera_matrices import D65_TEMPERATURE, CameraMatrices, natural_white
from truewhite.color.temperature import temperature_to_xy, xy_to_temperature
from truewhite.color.xyz import D65
from truewhite.correction.correction import Correction
from truewhite.correction.options import Taste
from truewhite.estimation.chroma import TYPICAL_CAMERA, clip_to_gamut
from truewhite.formats.info import PhotoInfo, as_rgb

_SUNLIGHT = 5500.0  # the light that has no mood


def adjust_to_taste(correction: Correction, taste: Taste) -> Correction:
    """The correction after ambience, then strength, then the offsets."""
    info = correction.info
    matrices = TYPICAL_CAMERA if info.matrix_is_unknown else info.matrices
    if taste.ambience:
        light, neutral = np.array(correction.light), _SUNLIGHT if info.is_raw else D65_TEMPERATURE
        mood = 1e6 / xy_to_temperature(matrices.chromaticity(light))[0] - 1e6 / neutral
        cast = natural_white(1e6 / max(1e6 / D65_TEMPERATURE + taste.ambience * mood, 10))
        kept = _keep_cast(cast, light, info)
        mixing = correction.mixing.following(matrices.chromaticity(light), matrices.chromaticity(kept))
        correction = replace(correction.with_light(as_rgb(kept)), mixing=mixing)
    if taste.strength != 1:
        correction = correction.scaled(taste.strength)
    if taste.temperature_offset or taste.tint_offset:
        # Correcting for a bluer light leaves the picture warmer.
        light = _shifted(np.array(correction.light), matrices, -taste.temperature_offset, taste.tint_offset)
        correction = correction.with_light(as_rgb(light))
    return correction


def _keep_cast(cast: Array, light: Array, info: PhotoInfo) -> Array:
    """What to correct for, so that a white surface under `light` comes out as `cast` (XYZ)."""
    if info.is_raw:
        return light / clip_to_gamut(np.linalg.solve(info.matrices.balanced_to_xyz(light), cast))
    from_xyz = info.matrices.matrix()
    return clip_to_gamut(from_xyz @ light_to_leave_cast(cast, np.linalg.solve(from_xyz, light)))


def light_to_leave_cast(cast: Array, light: Array) -> Array:
    """The same for a rendered picture, with all three in XYZ."""
    return np.linalg.solve(BRADFORD, BRADFORD @ light * (BRADFORD @ D65) / (BRADFORD @ cast))


def _shifted(light: Array, matrices: CameraMatrices, by_mired: float, by_tint: float) -> Array:
    """Moved along and across the black body's line, and on in a straight line past its blue end."""
    xy = matrices.chromaticity(light)
    temperature, tint = xy_to_temperature(xy)
    mired = 1e6 / temperature + by_mired
    onward = (temperature_to_xy(1e5, tint) - temperature_to_xy(5e4, tint)) * max(10 - mired, 0) / 10
    step = temperature_to_xy(1e6 / max(mired, 10), tint + by_tint) - temperature_to_xy(temperature, tint)
    return clip_to_gamut(matrices.light(xy + step + onward))
