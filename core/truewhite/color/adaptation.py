"""Chromatic adaptation by scaling cone-like responses.

Bradford in its linear form (Lam 1985; ICC.1 annex E) and CAT16 (Li et al. 2017).
"""

import numpy as np

from truewhite.color import Array

BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])
CAT16 = np.array(
    [[0.401288, 0.650173, -0.051461], [-0.250268, 1.204414, 0.045854], [-0.002079, 0.048952, 0.953127]]
)


def adaptation_matrix(source: Array, target: Array, cones: Array = BRADFORD) -> Array:
    """The (3, 3) matrix on XYZ that takes the white `source` to the white `target`."""
    gains = (cones @ target) / (cones @ source)
    return np.asarray(np.linalg.solve(cones, gains[:, None] * cones))
