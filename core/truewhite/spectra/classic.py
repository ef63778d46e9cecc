"""The classic methods of recovery, which the paper on the broad learning system compares itself with."""

import numpy as np

from truewhite.color import Array
from truewhite.color.spaces import SRGB
from truewhite.color.xyz import D65, xyz_to_lab
from truewhite.spectra.pairs import Pairs, Recovery, polynomial, rmse, shuffled

_ORDER = 3


def untuned(pairs: Pairs) -> Array:
    return np.zeros(0)


def pseudo_inverse(pairs: Pairs, tuning: Array) -> Recovery:
    matrix = np.linalg.pinv(pairs.rgb) @ pairs.spectra
    return lambda rgb: rgb @ matrix


def _responses(pairs: Pairs) -> Array:
    return np.linalg.lstsq(pairs.spectra, pairs.rgb)[0].T if pairs.responses is None else pairs.responses


def principal_components(pairs: Pairs, tuning: Array) -> Recovery:
    """The mean spectrum, plus the mixture of three principal components that gives the colour."""
    mean, responses = pairs.spectra.mean(axis=0), _responses(pairs)
    axes = np.linalg.svd(pairs.spectra - mean, full_matrices=False)[2][:3]
    matrix = np.linalg.pinv(axes @ responses.T) @ axes
    return lambda rgb: mean + (rgb - responses @ mean) @ matrix


def wiener(pairs: Pairs, tuning: Array) -> Recovery:
    """The Wiener estimate, from the spectra's mean and covariance and the noise in the RGB values."""
    mean, responses = pairs.spectra.mean(axis=0), _responses(pairs)
    shared = responses @ np.cov(pairs.spectra.T)
    noise = np.diag(np.square(pairs.rgb - pairs.spectra @ responses.T).mean(axis=0))
    matrix = np.linalg.pinv(shared @ responses.T + noise) @ shared
    return lambda rgb: mean + (rgb - responses @ mean) @ matrix


def tune_least_squares(pairs: Pairs) -> Array:
    """The number of components that does best on a fifth of the pairs, held out of the fit."""
    order = shuffled(len(pairs))
    held, kept = pairs[order[: len(order) // 5]], pairs[order[len(order) // 5 :]]
    counts = range(3, min(polynomial(kept.rgb, _ORDER).shape[1], len(kept)))
    errors = [rmse(partial_least_squares(kept, np.array([n]))(held.rgb), held.spectra).mean() for n in counts]
    return np.array([counts[np.argmin(errors)]])


def partial_least_squares(pairs: Pairs, tuning: Array) -> Recovery:
    """Shen, Wan and Zhang (2010): a polynomial, held to the directions that covary most with the spectra."""
    terms = polynomial(pairs.rgb, _ORDER)[:, 1:]
    middle, mean = terms.mean(axis=0), pairs.spectra.mean(axis=0)
    rest, directions = terms - middle, []
    for _ in range(min(int(tuning[0]), terms.shape[1])):
        directions.append(np.linalg.svd(rest.T @ (pairs.spectra - mean), full_matrices=False)[0][:, 0])
        scores = rest @ directions[-1]
        rest = rest - np.outer(scores, scores @ rest) / (scores @ scores + 1e-30)
    basis = np.transpose(directions)
    matrix = basis @ np.linalg.lstsq((terms - middle) @ basis, pairs.spectra - mean)[0]
    return lambda rgb: mean + (polynomial(rgb, _ORDER)[:, 1:] - middle) @ matrix


def weighted_regression(pairs: Pairs, tuning: Array) -> Recovery:
    """Amiri and Fairchild (2018): a polynomial for each colour, with the pairs weighted by their nearness."""
    terms, labs = polynomial(pairs.rgb, _ORDER), _lab(pairs.rgb)
    count = terms.shape[1]
    products = (terms[:, :, None] * terms[:, None]).reshape(len(terms), -1)

    def recover(rgb: Array) -> Array:
        weights = 1 / (np.square(_lab(rgb)[:, None] - labs).sum(axis=2) + 0.01)
        normal = (weights @ products).reshape(-1, count, count) + 1e-9 * np.eye(count)
        solved = np.linalg.solve(normal, polynomial(rgb, _ORDER)[..., None])[..., 0]
        return np.asarray((weights * (solved @ terms.T)) @ pairs.spectra)

    return lambda rgb: np.vstack([recover(piece) for piece in np.array_split(rgb, 1 + len(rgb) // 500)])


def _lab(rgb: Array) -> Array:
    return xyz_to_lab(rgb @ SRGB.to_xyz().T, D65)
