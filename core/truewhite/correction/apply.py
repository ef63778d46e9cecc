"""Applying a correction. Nothing else does: `adapt.py`, `develop.py` and `restore.py` work for it."""

from dataclasses import replace

import numpy as np

from truewhite.color import Array
from truewhite.color.adaptation import BRADFORD, adaptation_matrix
from truewhite.color.spaces import SRGB
from truewhite.color.tone import tone
from truewhite.color.xyz import D65
from truewhite.correction.adapt import adapt, adapt_to_two_lights
from truewhite.correction.correction import Correction
from truewhite.correction.develop import develop, develop_linear, exposure_of
from truewhite.correction.options import DEFAULT_RENDERING, LinearRendering, Rendering
from truewhite.correction.restore import restore
from truewhite.correction.shares import Shares
from truewhite.errors import TruewhiteError
from truewhite.formats.picture import Picture
from truewhite.formats.raw.sensor import Raw
from truewhite.formats.reading import Photo


def apply(
    photo: Photo,
    correction: Correction,
    rendering: Rendering | LinearRendering = DEFAULT_RENDERING,
    threads: int = 1,
) -> Picture:
    """The corrected picture. A RAW file is developed into a new one; a rendered one is changed in place."""
    if isinstance(photo, Raw):
        return _developed(photo, correction, rendering, threads)
    if correction.restoration:
        restore(photo, correction.restoration, threads)
        correction = replace(correction, restoration=None)
    if correction.light_map:
        if photo.indices is not None:
            raise TruewhiteError(
                "a picture with a palette cannot be corrected for two lights; save it as RGB"
            )
        veils, matrices = zip(
            *(veil_and_matrix(photo.encoding.to_xyz, each) for each in correction.for_each_light()),
            strict=True,
        )
        adapt_to_two_lights(photo, veils[0], matrices, Shares(photo, correction.light_map), threads)
    elif not correction.does_nothing:
        adapt(photo, *veil_and_matrix(photo.encoding.to_xyz, correction), threads)
    return photo


def _developed(
    raw: Raw, correction: Correction, rendering: Rendering | LinearRendering, threads: int
) -> Picture:
    light = np.array(correction.light)
    if isinstance(rendering, LinearRendering):
        return develop_linear(raw, light, rendering, threads)
    if correction.restoration:  # its curves were made for the plain tones, and set their own contrast
        rendering = replace(rendering, look="plain")
    picture = develop(raw, light, correction.light_map, rendering, threads)
    if correction.restoration:
        restore(picture, correction.restoration, threads)
    return picture


def apply_to_colors(
    colors: Array, photo: Photo, correction: Correction, with_tone_curve: bool = False
) -> Array:
    """Some of the photo's linear colours (..., 3) once corrected, as XYZ. None is clipped."""
    if isinstance(photo, Picture):
        veil, matrix = veil_and_matrix(photo.encoding.to_xyz, correction)
        return np.asarray((colors - veil) / (1 - veil) @ (photo.encoding.to_xyz @ matrix).T)
    light = np.array(correction.light)
    gain, white = exposure_of(photo, light)
    xyz: Array = colors @ (photo.matrices.balanced_to_xyz(light) * gain / light).T
    if with_tone_curve:
        xyz = tone(np.clip(xyz @ SRGB.from_xyz().T / white, 0, 1), white) @ SRGB.to_xyz().T
    return xyz


def veil_and_matrix(to_xyz: Array, correction: Correction) -> tuple[Array, Array]:
    """A rendered picture's correction, for linear RGB with these primaries: x becomes M (x - v) / (1 - v).

    The division keeps white at 1, so that highlights can be spared after it. Most pictures have no veil v.
    The matrix M is a Bradford adaptation that keeps luminance, followed by the mixing.
    """
    light = np.linalg.solve(correction.info.matrices.matrix(), correction.light)
    light /= light[1]
    if (BRADFORD @ light).min() <= 0:
        raise TruewhiteError("the light is too saturated to be made white; try a lower strength")
    mixing = SRGB.to_xyz() @ correction.mixing.matrix @ SRGB.from_xyz()
    veil = np.linalg.solve(to_xyz, SRGB.to_xyz() @ correction.mixing.veil)
    return veil, np.linalg.solve(to_xyz, mixing @ adaptation_matrix(light, D65) @ to_xyz) * (1 - veil)
