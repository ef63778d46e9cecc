"""CIE XYZ, chromaticity and CIELAB (CIE 15:2004)."""

import numpy as np
from numpy.typing import ArrayLike

from truewhite.color import Array


def xy_to_xyz(xy: ArrayLike) -> Array:
    """Chromaticities (..., 2) to XYZ (..., 3) with Y = 1."""
    x, y = np.moveaxis(np.asarray(xy, dtype=float), -1, 0)
    return np.stack([x / y, np.ones_like(x), (1 - x - y) / y], axis=-1)


def xyz_to_xy(xyz: ArrayLike) -> Array:
    """XYZ (..., 3) to chromaticities (..., 2)."""
    values = np.asarray(xyz, dtype=float)
    return np.asarray(values[..., :2] / values.sum(axis=-1, keepdims=True))


D65 = xy_to_xyz((0.3127, 0.3290))
D50 = xy_to_xyz((0.3457, 0.3585))

_LAB_KNEE = 6 / 29


def xyz_to_lab(xyz: ArrayLike, white: Array = D50) -> Array:
    """XYZ (..., 3) to L*a*b* (..., 3), with L* from 0 to 100.

    >>> xyz_to_lab(D50).tolist()
    [100.0, 0.0, 0.0]
    """
    ratio = np.asarray(xyz) / white
    root = np.where(ratio > _LAB_KNEE**3, np.cbrt(ratio), ratio / (3 * _LAB_KNEE**2) + 4 / 29)
    x, y, z = np.moveaxis(root, -1, 0)
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], axis=-1)


def lab_to_xyz(lab: ArrayLike, white: Array = D50) -> Array:
    """L*a*b* (..., 3) to XYZ (..., 3)."""
    lightness, a, b = np.moveaxis(np.asarray(lab), -1, 0)
    y = (lightness + 16) / 116
    root = np.stack([y + a / 500, y, y - b / 200], axis=-1)
    return np.asarray(white * np.where(root > _LAB_KNEE, root**3, 3 * _LAB_KNEE**2 * (root - 4 / 29)))
