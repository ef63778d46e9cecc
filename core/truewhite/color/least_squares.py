"""Levenberg and Marquardt's method, for the few dozen parameters of a physical model.

SciPy's solver gives profiles that are no more accurate. It would add about 140 MB to the installation, and
make `profile fit` about a third slower, mostly by its import.
"""

from collections.abc import Callable

import numpy as np

from truewhite.color import Array

_NUDGE = 1e-6  # the step for finite differences


def least_squares(residuals: Callable[[Array], Array], start: Array, rounds: int = 40) -> Array:
    """The parameters near `start` whose residuals have the least sum of squares."""
    params, errors, damping = start, residuals(start), 1e-2
    for _ in range(rounds):
        slopes = (
            np.array([residuals(params + _NUDGE * axis) - errors for axis in np.eye(len(params))]) / _NUDGE
        )
        normal, gradient = slopes @ slopes.T, slopes @ errors
        for _ in range(12):
            tried = params - np.linalg.solve(normal + damping * np.diag(np.diag(normal) + 1e-6), gradient)
            with np.errstate(all="ignore"):  # a wild step is simply not taken
                new = residuals(tried)
                gain = errors @ errors - new @ new
            if gain > 0:
                break
            damping *= 5
        else:
            break
        params, errors, damping = tried, new, damping / 5
        if gain < 1e-4 * (errors @ errors):
            break
    return params
