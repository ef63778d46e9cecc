"""Correlated colour temperature and tint.

The temperature is that of the nearest black body in the CIE 1960 uv plane. The tint is 3000 times the
distance from it (Duv), positive on the green side, which is the scale that Adobe's programs show.
"""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from truewhite.color import Array, spectra

TINT_PER_DUV = 3000
_MIREDS = np.arange(10.0, 1001.0)  # 100,000 K to 1,000 K
_RADIATION_CONSTANT = 1.4388e7  # c2, in nanometre kelvins


@cache
def _locus() -> tuple[Array, Array]:
    """The black body's uv at each of `_MIREDS`, and the unit tangent towards the warm end."""
    table = spectra.table("cie1931")
    wavelengths, observer = table[:, 0], table[:, 1:]
    radiance = wavelengths**-5 / np.expm1(_RADIATION_CONSTANT * _MIREDS[:, None] / (1e6 * wavelengths))
    x, y, z = (radiance @ observer).T
    uv = np.stack([4 * x, 6 * y], axis=-1) / (x + 15 * y + 3 * z)[:, None]
    tangents = np.gradient(uv, axis=0, edge_order=2)
    return uv, tangents / np.linalg.norm(tangents, axis=1, keepdims=True)


def _point_and_normal(mired: float) -> tuple[Array, Array]:
    u, v, along_u, along_v = (np.interp(mired, _MIREDS, column) for column in np.hstack(_locus()).T)
    return np.array([u, v]), np.array([-along_v, along_u])


def xy_to_temperature(xy: ArrayLike) -> tuple[float, float]:
    """A chromaticity's temperature in kelvin, held to 1,000-100,000, and its tint.

    >>> [round(value) for value in xy_to_temperature((0.3457, 0.3585))]
    [5001, 10]
    """
    x, y = np.asarray(xy, dtype=float)
    uv = np.array([4 * x, 6 * y]) / (-2 * x + 12 * y + 3)
    points, tangents = _locus()
    offsets = uv - points
    nearest = int(np.argmin((offsets**2).sum(axis=1)))
    near = slice(max(nearest - 1, 0), nearest + 2)
    mired = float(np.interp(0, -(offsets[near] * tangents[near]).sum(axis=1), _MIREDS[near]))
    point, normal = _point_and_normal(mired)
    return 1e6 / mired, float(TINT_PER_DUV * (uv - point) @ normal)


def temperature_to_xy(temperature: float, tint: float = 0.0) -> Array:
    """The chromaticity (2,) of a light with this temperature in kelvin and this tint."""
    point, normal = _point_and_normal(1e6 / temperature)
    u, v = point + normal * tint / TINT_PER_DUV
    return np.asarray(np.array([3 * u, 2 * v]) / (2 * u - 8 * v + 4))
