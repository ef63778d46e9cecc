"""Curves and a matrix: the smallest kind of profile, and the only one that holds beyond its patches."""

from dataclasses import dataclass

import numpy as np

from truewhite.color import Array
from truewhite.color.least_squares import least_squares
from truewhite.color.xyz import lab_to_xyz, xyz_to_lab
from truewhite.profiles.physical import ADDITIVE, compress_chroma, curves_of

_STEPS = np.linspace(0, 1, 4096)


@dataclass(frozen=True, eq=False)
class Matrix:
    curves: Array  # (entries, 3)
    colorants: Array  # the XYZ of each channel, in rows

    def __call__(self, rgb: Array) -> Array:
        linear = [
            np.interp(values, _STEPS, curve) for values, curve in zip(rgb.T, self.curves.T, strict=True)
        ]
        return xyz_to_lab(np.column_stack(linear) @ self.colorants)


def with_curves(rgb: Array, lab: Array) -> Matrix:
    params = ADDITIVE.fitted(rgb, lab)
    colorants, black = params[8:17].reshape(3, 3), params[17:]
    # A matrix profile has no place for the black level, so it is added to the curves.
    curves = np.column_stack([curve.decode(_STEPS) for curve in curves_of(params)])
    curves = np.maximum(curves + np.linalg.lstsq(colorants.T, black)[0], 0)
    tops = np.maximum(curves[-1], 1e-6)
    return Matrix(curves / tops, colorants * tops[:, None])


def for_linear_values(rgb: Array, lab: Array) -> Matrix:
    def residuals(params: Array) -> Array:
        return np.ravel(compress_chroma(xyz_to_lab(rgb @ params.reshape(3, 3))) - compress_chroma(lab))

    start = np.linalg.lstsq(rgb, lab_to_xyz(lab))[0]
    return Matrix(_STEPS[:, None].repeat(3, axis=1), least_squares(residuals, start.ravel()).reshape(3, 3))
