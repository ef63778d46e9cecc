"""Three physical models of how devices make colour, each with a few parameters to fit."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from truewhite.color import Array
from truewhite.color.least_squares import least_squares
from truewhite.color.spaces import PROPHOTO, Curve
from truewhite.color.xyz import D50, lab_to_xyz, xyz_to_lab

_BANDS = PROPHOTO.to_xyz(D50)  # its channels are close to three bands of the spectrum
_CHROMA_COMPRESSION = 0.008


def compress_chroma(lab: Array) -> Array:
    """Lab with its chroma compressed, since an error shows less in a vivid colour."""
    chroma = _CHROMA_COMPRESSION * np.hypot(lab[:, 1:2], lab[:, 2:]) + 1e-12
    return np.hstack([lab[:, :1], lab[:, 1:] * (np.log1p(chroma) / chroma)])


def expand_chroma(values: Array) -> Array:
    chroma = np.minimum(_CHROMA_COMPRESSION * np.hypot(values[:, 1:2], values[:, 2:]) + 1e-12, 5)
    return np.hstack([values[:, :1], values[:, 1:] * (np.expm1(chroma) / chroma)])


@dataclass(frozen=True)
class PhysicalModel:
    xyz: Callable[[Array, Array], Array]  # of the parameters and device values
    guess: Callable[[Array, Array], Array]  # parameters to start from, given device values and XYZ
    prior: Callable[[Array], Array]  # residuals that hold the parameters near their usual values

    def lab(self, params: Array, rgb: Array) -> Array:
        return xyz_to_lab(self.xyz(params, rgb))

    def fitted(self, rgb: Array, lab: Array, start: Array | None = None) -> Array:
        wanted = compress_chroma(lab)

        def residuals(params: Array) -> Array:
            return np.concatenate(
                [(compress_chroma(self.lab(params, rgb)) - wanted).ravel(), self.prior(params)]
            )

        return least_squares(residuals, self.guess(rgb, lab_to_xyz(lab)) if start is None else start)


def _with_one(values: Array) -> Array:
    return np.hstack([values, np.ones((len(values), 1))])


def _from_roots(roots: Array, log_power: float) -> Array:
    return np.asarray(np.sign(roots) * np.abs(roots) ** np.exp(log_power) @ _BANDS.T)


def _roots(xyz: Array, power: float) -> Array:
    return np.asarray(np.maximum(xyz @ np.linalg.inv(_BANDS).T, 0) ** (1 / power))


def curves_of(params: Array) -> list[Curve]:
    """The additive model's tone curves: a power with an offset and a straight toe, as in sRGB."""
    curves = []
    for gamma, offset in zip(np.exp(params[0] + params[2:5]), np.abs(params[1] + params[5:8]), strict=True):
        toe = min(offset / max(gamma - 1, 1e-3), 0.3) + 1e-9
        slope = ((toe + offset) / (1 + offset)) ** gamma / toe
        curves.append(Curve(gamma, 1 / (1 + offset), offset / (1 + offset), slope, toe))
    return curves


def _additive(params: Array, rgb: Array) -> Array:
    linear = np.column_stack(
        [curve.decode(values) for curve, values in zip(curves_of(params), rgb.T, strict=True)]
    )
    return np.asarray(_with_one(linear) @ params[8:].reshape(4, 3))


def _guess_additive(rgb: Array, xyz: Array) -> Array:
    weights, guesses = (np.abs(xyz[:, 1:2]) + 0.02) ** -0.67, []
    for gamma in (0.5, 1, 1.5, 2.2, 3):
        matrix = np.linalg.lstsq(_with_one(rgb**gamma) * weights, xyz * weights)[0]
        guesses.append(np.concatenate([[np.log(gamma), 0.02], np.zeros(6), matrix.ravel()]))
    return min(guesses, key=lambda params: np.square((_additive(params, rgb) - xyz) * weights).sum())


def _ink_shares(params: Array, rgb: Array) -> Array:
    """The areas that the inks and their overprints cover. `params[4]` goes from random to full overlap."""
    red, green, blue = (rgb + rgb * (1 - rgb) * (params[1:4] + params[5:8] * (1 - 2 * rgb))).T

    def both(first: Array, second: Array) -> Array:
        return np.asarray((1 - params[4]) * first * second + params[4] * np.minimum(first, second))

    all_three = (1 - params[4]) * red * green * blue + params[4] * np.minimum(np.minimum(red, green), blue)
    return _with_one(
        np.column_stack([red, green, blue, both(red, green), both(red, blue), both(green, blue), all_three])
    )


def _guess_inks(rgb: Array, xyz: Array) -> Array:
    shape = np.array([np.log(2.5), *[0] * 7])
    return np.concatenate([shape, np.linalg.lstsq(_ink_shares(shape, rgb), _roots(xyz, 2.5))[0].ravel()])


def _densities(params: Array, rgb: Array) -> Array:
    return _with_one(np.log(rgb + 0.01 * np.exp(params[1])))


def _guess_dyes(rgb: Array, xyz: Array) -> Array:
    shape = np.array([np.log(3), 0])
    return np.concatenate([shape, np.linalg.lstsq(_densities(shape, rgb), _roots(xyz, 3))[0].ravel()])


ADDITIVE = PhysicalModel(_additive, _guess_additive, lambda n: np.concatenate([3 * n[2:5], 10 * n[5:8]]))
"""Three curves, a matrix and flare: displays and cameras."""
INKS = PhysicalModel(
    lambda n, rgb: _from_roots(_ink_shares(n, rgb) @ n[8:].reshape(8, 3), n[0]),
    _guess_inks,
    lambda n: 2 * np.concatenate([n[:1] - 0.9, n[1:8]]),
)
"""Neugebauer's mixing of eight colours, with dot gain and Yule and Nielsen's power."""
DYES = PhysicalModel(
    lambda n, rgb: _from_roots(_densities(n, rgb) @ n[2:].reshape(4, 3), n[0]),
    _guess_dyes,
    lambda n: n[:2] - (1, 0),
)
"""Densities that add up: prints, film, and scans of them."""
