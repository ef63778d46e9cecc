"""The statistics that papers on colour constancy report."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Scores:
    """Of angular errors, in degrees."""

    photos: int
    mean: float
    median: float
    trimean: float
    best25: float  # the mean of the best quarter
    worst25: float
    maximum: float


def score(errors: ArrayLike) -> Scores:
    """
    >>> score([1, 2, 3, 10])
    Scores(photos=4, mean=4.0, median=2.5, trimean=2.875, best25=1.0, worst25=10.0, maximum=10.0)
    """
    ordered = np.sort(np.asarray(errors, dtype=float))
    quarter = max(1, round(len(ordered) / 4))
    lower, median, upper = np.percentile(ordered, (25, 50, 75))
    trimean = (lower + 2 * median + upper) / 4
    figures = (
        ordered.mean(),
        median,
        trimean,
        ordered[:quarter].mean(),
        ordered[-quarter:].mean(),
        ordered[-1],
    )
    return Scores(len(ordered), *map(float, figures))
