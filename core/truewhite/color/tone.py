"""The one tone curve that RAW files are developed with."""

import numpy as np

from truewhite.color import Array

KNEE = 0.5  # tones up to this linear level stay in proportion to the light


def tone(linear: Array, white: float) -> Array:
    """Brighten 0-1 to 0-`white`, and roll the tones above the knee off so that `white` just reaches 1."""
    if white <= 1:
        return linear
    over, most = np.maximum(linear * white - KNEE, 0) / (1 - KNEE), (white - KNEE) / (1 - KNEE)
    return np.asarray(np.minimum(linear * white, KNEE) + (1 - KNEE) * over / (1 + over * (1 - 1 / most)))
