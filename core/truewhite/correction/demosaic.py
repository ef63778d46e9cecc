"""Filling in a mosaic's missing colours, a block at a time.

It is done on square roots. A colour's differences then depend less on its brightness, so edges get fewer
false colours than from the same method on linear values.
"""

import cv2
import numpy as np

from truewhite.color import Array
from truewhite.correction import bayer
from truewhite.formats import raw

MARGIN = 12  # pixels round a block that are read but not returned
_PEDESTAL = 0.004  # lets noise below black through the square root, so that shadows keep their colour


def is_bayer(pattern: Array) -> bool:
    if pattern.shape != (2, 2) or sorted(pattern.flat) != [0, 1, 1, 2]:
        return False
    return bool(pattern[0, 0] == pattern[1, 1] or pattern[0, 1] == pattern[1, 0])


def is_own_method(pattern: Array) -> bool:
    return is_bayer(pattern)


def demosaic(block: Array, pattern: Array) -> Array:
    """From a balanced float32 block, at most 1, whose corner has `pattern`, to (height, width, colours)."""
    lifted = cv2.addWeighted(block, 1 / (1 + _PEDESTAL), block, 0, _PEDESTAL / (1 + _PEDESTAL))
    root = cv2.sqrt(_positive(lifted))
    if is_bayer(pattern):
        colors = bayer.interpolate(root, pattern)
    else:
        # For X-Trans, "PPG" selects one pass of Markesteijn's method. On roots, three do no better.
        colors = raw.through_libraw(root, pattern, "PPG" if pattern.shape == (6, 6) else "VNG")
    inner = colors[MARGIN:-MARGIN, MARGIN:-MARGIN]
    roots = _positive(inner.reshape(len(inner), -1))
    squares = cv2.multiply(roots, roots, scale=1 + _PEDESTAL) - np.float32(_PEDESTAL)
    return squares.reshape(inner.shape)


def _positive(values: Array) -> Array:
    return cv2.threshold(values, 0, 0, cv2.THRESH_TOZERO)[1]
