"""Adjusting a spectrum so that it lies between 0 and 1 and has exactly the given colour."""

import numpy as np

from truewhite.color import Array

_ROUNDS = 40
_EXACT = 2e-6  # of the colour's strongest channel
_SLACK = 1e-7  # lets the search end, near the closest possible colour, if no surface has this one


def match_colors(spectra: Array, rgb: Array, responses: Array) -> Array:
    """The nearest spectra (n, bands), in relative entropy, that lie between 0 and 1 and give `rgb`.

    The answer adds a mixture of three curves to the spectrum's logit. Newton's method finds the mixture.
    """
    curves = responses / (np.abs(responses).sum(axis=0) + 1e-12)  # so that faint bands move with the rest
    products = (responses[:, None] * curves).reshape(9, -1).T
    level = np.maximum(rgb.max(axis=1, keepdims=True), 1e-6)
    start = np.clip(spectra, 0.01 * np.minimum(level, 0.1), 0.99)
    logits, mixture = np.log(start / (1 - start)), np.zeros_like(rgb, dtype=float)

    def state(rows: Array, mixture: Array) -> tuple[Array, Array]:
        halves: Array = (logits[rows] + mixture @ curves) / 2
        found: Array = 0.5 + 0.5 * np.tanh(halves)
        return found, (rgb[rows] - found @ responses.T) / level[rows] - _SLACK * mixture

    rows = np.arange(len(rgb))
    found, missing = state(rows, mixture)
    reach = np.full(len(rgb), 2.0)
    for _ in range(_ROUNDS):
        rows = rows[(np.abs(missing[rows]).max(axis=1) > _EXACT) & (reach[rows] > 1e-3)]
        if not len(rows):
            break
        slopes = (found[rows] * (1 - found[rows]) / level[rows]) @ products
        step = np.linalg.solve(slopes.reshape(-1, 3, 3) + _SLACK * np.eye(3), missing[rows, :, None])[..., 0]
        length = np.linalg.norm(step, axis=1)
        allowed = np.minimum(length, reach[rows])
        tried = mixture[rows] + step * (allowed / length)[:, None]
        new, left = state(rows, tried)
        is_better = np.square(left).sum(axis=1) < np.square(missing[rows]).sum(axis=1)
        reach[rows] = np.where(is_better, np.maximum(reach[rows], 2 * allowed), allowed / 4)
        better = rows[is_better]
        mixture[better], found[better], missing[better] = tried[is_better], new[is_better], left[is_better]
    return found
