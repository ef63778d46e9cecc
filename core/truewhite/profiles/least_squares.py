"""Levenberg and Marquardt's method, for the few dozen parameters of a physical model.

SciPy's solver gives profiles that are no more accurate. It would add about 140 MB to the installation, and
make `profile fit` about a third slower, mostly by its import.
"""

from collections.abc import Callable

import numpy as np

from truewhite.color import Array

_NUDGE = 1e-6


def minimized(misfit: Callable[[Array], Array], start: Array, rounds: int = 40) -> Array:
    """The numbers near `start` whose misfits have the least sum of squares."""
    numbers, errors, damping = start, misfit(start), 1e-2
    for _ in range(rounds):
        slopes = (
            np.array([misfit(numbers + _NUDGE * axis) - errors for axis in np.eye(len(numbers))]) / _NUDGE
        )
        normal, gradient = slopes @ slopes.T, slopes @ errors
        for _ in range(12):
            tried = numbers - np.linalg.solve(normal + damping * np.diag(np.diag(normal) + 1e-6), gradient)
            with np.errstate(all="ignore"):  # a wild step is simply not taken
                new = misfit(tried)
                gain = errors @ errors - new @ new
            if gain > 0:
                break
            damping *= 5
        else:
            break
        numbers, errors, damping = tried, new, damping / 5
        if gain < 1e-4 * (errors @ errors):
            break
    return numbers
