"""The broad learning system (Chen and Liu 2018), as Yang, Wan, Xue, Liu and Xing apply it to spectra.

Their text gives no sizes. The enhancement nodes' gain and the ridge are chosen by leave-one-out error.
"""

from collections.abc import Callable

import numpy as np

from truewhite.color import Array
from truewhite.profiles.ridge import Ridge
from truewhite.spectra.pairs import Pairs, Recovery, polynomial

_WINDOWS, _NODES, _ENHANCEMENTS = 4, 10, 300
_SPARSITY = 1e-3
_GAINS, _RIDGES = (0.5, 1, 2, 4, 8), 10.0 ** np.arange(-10, 2)


def _sparse_weights(nodes: Array, inputs: Array) -> Array:
    """The lasso that rebuilds the inputs from the nodes, by alternating directions."""
    inverse = np.linalg.inv(nodes.T @ nodes + np.eye(nodes.shape[1]))
    fitted = inverse @ nodes.T @ inputs
    sparse = slack = np.zeros_like(fitted)
    for _ in range(50):
        free = fitted + inverse @ (sparse - slack) + slack
        sparse = np.sign(free) * np.maximum(np.abs(free) - _SPARSITY, 0)
        slack = free - sparse
    return np.asarray(sparse)


def _nodes(rgb: Array, gain: float) -> Callable[[Array], Array]:
    """A function from colours to their feature and enhancement nodes, fitted on `rgb`."""
    random, terms = np.random.RandomState(0), polynomial(rgb, 2)
    windows = []
    for _ in range(_WINDOWS):
        mapped = terms @ random.uniform(-1, 1, (terms.shape[1], _NODES))
        windows.append(_sparse_weights(2 * (mapped - mapped.min(axis=0)) / _span(mapped) - 1, terms).T)
    to_features = np.hstack(windows)
    mapped = terms @ to_features
    middle, span = mapped.mean(axis=0), _span(mapped)
    to_enhancements = random.standard_normal((len(middle), _ENHANCEMENTS)) / np.sqrt(len(middle))
    biases = random.uniform(-0.3, 0.3, _ENHANCEMENTS)

    def nodes(colors: Array) -> Array:
        mapped = (polynomial(colors, 2) @ to_features - middle) / span
        return np.hstack(
            [np.ones((len(colors), 1)), mapped, np.tanh(gain * (mapped @ to_enhancements + biases))]
        )

    return nodes


def _span(values: Array) -> Array:
    return np.asarray(np.ptp(values, axis=0) + 1e-9)


def tune(pairs: Pairs) -> Array:
    tried = []
    for gain in _GAINS:
        solved = Ridge(_nodes(pairs.rgb, gain)(pairs.rgb), pairs.spectra)
        tried += [(solved.left_out_error(ridge), gain, ridge) for ridge in _RIDGES]
    return np.array(min(tried)[1:])


def build(pairs: Pairs, tuning: Array) -> Recovery:
    gain, ridge = tuning
    nodes = _nodes(pairs.rgb, gain)
    weights = Ridge(nodes(pairs.rgb), pairs.spectra).weights(ridge)
    return lambda rgb: nodes(rgb) @ weights
