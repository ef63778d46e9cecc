"""How far `auto` is off, always the same way, on one camera body."""

import numpy as np

from truewhite.color import Array
from truewhite.estimation.chroma import ERROR_SPREAD

_USUAL_OFFSET = np.array([0.04, 0.012])  # in chroma


def fit_offset(misses: Array, uncertainty: Array) -> Array:
    """The offset (2,) behind some shots' true chroma minus their estimated chroma (shots, 2).

    Unsure and stray shots count for little, and from few shots it stays near zero.
    """
    variances = (uncertainty[:, None] * ERROR_SPREAD) ** 2
    offset: Array = np.zeros(2)
    for _ in range(20):  # Student's t with four degrees of freedom
        weights = 6 / (4 + ((misses - offset) ** 2 / variances).sum(axis=1, keepdims=True)) / variances
        offset = (weights * misses).sum(axis=0) / (weights.sum(axis=0) + _USUAL_OFFSET**-2)
    return offset
