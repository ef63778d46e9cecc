"""Changing the bit depth of stored values."""

import cv2
import numpy as np

from truewhite.color import Array


def with_bits(pixels: Array, old: int, new: int) -> Array:
    """Values of `old` bits, scaled and rounded to `new` ones."""
    if old == new:
        return pixels
    depth = cv2.CV_8U if new <= 8 else cv2.CV_16U
    return np.asarray(cv2.addWeighted(pixels, (2**new - 1) / (2**old - 1), pixels, 0, 0, dtype=depth))


def filled(pixels: Array, bits: int) -> Array:
    """Values scaled so that white is the largest of their type, as programs expect."""
    return with_bits(pixels, bits, 8 * pixels.itemsize)
