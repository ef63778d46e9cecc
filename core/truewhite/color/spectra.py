"""From reflectance to XYZ, for D50 and the CIE 1931 observer."""

from functools import cache
from pathlib import Path

import numpy as np

from truewhite.color import Array
from truewhite.color.xyz import D50


@cache
def table(name: str) -> Array:
    """One of those beside this file, which scripts/make_tables.py writes."""
    return np.loadtxt(Path(__file__).with_name(f"{name}.csv"), delimiter=",")


def reflectance_to_xyz(wavelengths: Array, reflectance: Array) -> Array:
    """(..., bands) at four or more rising wavelengths, to (..., 3). Beyond its ends a spectrum stays level.

    >>> reflectance_to_xyz(np.arange(400, 701, 10), np.ones(31)).round(4).tolist()
    [0.9643, 1.0, 0.8251]
    """
    fine, observer = table("cie1931")[:, 0], table("cie1931")[:, 1:]
    seen = observer * np.interp(fine, *table("d50").T)[:, None]
    # Cubics through the four nearest bands, as in ASTM E2022.
    at = np.clip(fine, wavelengths[0], wavelengths[-1])
    near = np.clip(np.searchsorted(wavelengths, at) - 2, 0, len(wavelengths) - 4)[:, None] + np.arange(4)
    weights = np.zeros((len(wavelengths), 3))
    for own in range(4):
        others = wavelengths[np.delete(near, own, axis=1)]
        share = np.prod((at[:, None] - others) / (wavelengths[near[:, own, None]] - others), axis=1)
        np.add.at(weights, near[:, own], share[:, None] * seen)
    return np.asarray(reflectance @ (weights * D50 / weights.sum(axis=0)))
