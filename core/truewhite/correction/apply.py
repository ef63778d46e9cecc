"""Applying a correction. Nothing else does: `adapt.py` and `develop.py` work only for this file."""

import numpy as np

from truewhite.color import Array
from truewhite.color.adaptation import BRADFORD, adaptation_matrix
from truewhite.color.spaces import SRGB
from truewhite.color.tone import tone
from truewhite.color.xyz import D65
from truewhite.correction.adapt import adapt
from truewhite.correction.correction import Correction
from truewhite.correction.develop import develop, develop_linear, exposure_of
from truewhite.correction.options import DEFAULT_RENDERING, LinearRendering, Rendering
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
        light = np.array(correction.light)
        if isinstance(rendering, LinearRendering):
            return develop_linear(photo, light, rendering, threads)
        return develop(photo, light, rendering, threads)
    if not correction.does_nothing:
        adapt(photo, matrix_in(photo, correction), threads)
    return photo


def apply_to_colors(
    colors: Array, photo: Photo, correction: Correction, with_tone_curve: bool = False
) -> Array:
    """Some of the photo's linear colours (..., 3) once corrected, as XYZ. None is clipped."""
    if isinstance(photo, Picture):
        return np.asarray(colors @ (photo.encoding.to_xyz @ matrix_in(photo, correction)).T)
    light = np.array(correction.light)
    gain, white = exposure_of(photo, light)
    xyz: Array = colors @ (photo.matrices.balanced_to_xyz(light) * gain / light).T
    if with_tone_curve:
        xyz = tone(np.clip(xyz @ SRGB.from_xyz().T / white, 0, 1), white) @ SRGB.to_xyz().T
    return xyz


def matrix_in(picture: Picture, correction: Correction) -> Array:
    """The correction as a matrix on the picture's linear RGB: a Bradford adaptation that keeps luminance."""
    light = np.linalg.solve(correction.info.matrices.matrix(), correction.light)
    light /= light[1]
    if (BRADFORD @ light).min() <= 0:
        raise TruewhiteError("the light is too saturated to be made white; try a lower strength")
    to_xyz = picture.encoding.to_xyz
    return np.linalg.solve(to_xyz, adaptation_matrix(light, D65) @ to_xyz)
