"""The default: Matern kernel ridge regression from opponent colour to the square root of reflectance."""

import numpy as np

from truewhite.color import Array
from truewhite.profiles.gaussian_process import GaussianProcess, tuned
from truewhite.spectra.pairs import Pairs, Recovery, rmse, shuffled

_OPPONENT = np.array([[2 / 3, 2 / 3, 2 / 3], [8, -8, 0], [2.5, 2.5, -5]])
_GROUPS = np.array([0, 1, 2, 3, 3, 4])
_GREY = 0.6  # the chroma below which hue fades
_MOST_TO_TUNE = 600


def features(rgb: Array) -> Array:
    """Lightness and opponent colour, and hue and chroma too, as surfaces of one hue often share pigments."""
    roots: Array = np.cbrt(rgb.clip(0))
    opponent = roots @ _OPPONENT.T
    squares: Array = np.square(opponent[:, 1:])
    chroma = np.sqrt(squares.sum(axis=1, keepdims=True) + _GREY**2)
    return np.hstack([opponent, opponent[:, 1:] / chroma, chroma])


def tune(pairs: Pairs) -> Array:
    """The length scales and the noise, by maximum likelihood on the spectra's three main components."""
    few = pairs[shuffled(len(pairs))[:_MOST_TO_TUNE]]
    roots = np.sqrt(few.spectra)
    components = np.linalg.svd(roots - roots.mean(axis=0), full_matrices=False)[0][:, :3]
    likeliest = tuned(features(few.rgb), components, _GROUPS)

    def left_out_error(tuning: Array) -> float:
        return float(rmse(_process(pairs, tuning).left_out_errors, np.zeros(1)).mean())

    # A few unusual surfaces inflate the estimate of the noise, so lower values are tried too.
    return min((likeliest * [1, 1, 1, 1, 1, share] for share in (0.25, 0.5, 1)), key=left_out_error)


def _process(pairs: Pairs, tuning: Array) -> GaussianProcess:
    roots = np.sqrt(pairs.spectra)
    return GaussianProcess(features(pairs.rgb), roots - roots.mean(axis=0), _GROUPS, tuning)


def build(pairs: Pairs, tuning: Array) -> Recovery:
    process, mean = _process(pairs, tuning), np.sqrt(pairs.spectra).mean(axis=0)

    def recover(rgb: Array) -> Array:
        roots: Array = process(features(rgb)) + mean
        return roots.clip(0) ** 2

    return recover
