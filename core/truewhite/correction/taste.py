"""Correcting for another light than the one that was found, as a matter of taste."""

from dataclasses import replace
from typing import Literal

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

_SUNLIGHT = 5500.0  # the light that looks neither warm nor blue
# The eye does not adapt in full to a light that is far from daylight. Mired from sunlight: the share left.
_STILL_SEEN = {
    -120: 0.35,  # the blue hour, 16,000 K
    -45: 0.0,  # shade
    50: 0.0,  # 4,300 K
    170: 0.12,  # a household bulb
    345: 0.28,  # a candle
}
_KEPT_OF_A_SUBJECT = 0.9  # where the light is what the photo is about
_MOST_KEPT = 130.0  # mired: more would drown all other colours in orange
_UNSEEN = 0.1  # mired: too little to compress a good JPEG again for


def adjust_to_taste(correction: Correction, taste: Taste) -> Correction:
    """The correction after ambience, then strength, then the offsets."""
    matrices = _likeliest_matrices(correction)
    if taste.ambience:
        correction = _with_ambience(correction, taste.ambience, matrices)
    if taste.strength != 1:
        correction = correction.scaled(taste.strength)
    if taste.temperature_offset or taste.tint_offset:
        # Correcting for a bluer light leaves the picture warmer.
        light = _shifted(np.array(correction.light), matrices, -taste.temperature_offset, taste.tint_offset)
        correction = correction.with_light(as_rgb(light))
    return correction


def _likeliest_matrices(correction: Correction) -> CameraMatrices:
    """With no known matrix, the data is a typical sensor's, unless it looks as if it was stored balanced."""
    own, light = correction.info.matrices, correction.estimate.illuminant
    if not correction.info.matrix_is_unknown:
        return own
    return min(TYPICAL_CAMERA, own, key=lambda each: abs(xy_to_temperature(each.chromaticity(light))[1]))


def expected_warmth(warmth: float, mood: float | None) -> float:
    """The mired that a viewer expects to see, of a light that is this many warmer than sunlight."""
    seen = float(np.interp(warmth, list(_STILL_SEEN), list(_STILL_SEEN.values())))
    share = seen + (mood or 0) * (_KEPT_OF_A_SUBJECT - seen)
    return min(share * warmth, _MOST_KEPT)


def _with_ambience(
    correction: Correction, ambience: float | Literal["auto"], matrices: CameraMatrices
) -> Correction:
    info, light = correction.info, np.array(correction.light)
    xy, neutral = matrices.chromaticity(light), _SUNLIGHT if info.is_raw else D65_TEMPERATURE
    warmth = 1e6 / xy_to_temperature(xy)[0] - 1e6 / neutral
    left = expected_warmth(warmth, correction.estimate.mood) if ambience == "auto" else ambience * warmth
    if abs(left) < _UNSEEN and not info.is_raw:
        return correction
    cast = natural_white(1e6 / max(1e6 / D65_TEMPERATURE + left, 10))
    kept = _keep_cast(cast, light, info)
    mixing = correction.mixing.following(xy, matrices.chromaticity(kept))
    return replace(correction.with_light(as_rgb(kept)), mixing=mixing)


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
