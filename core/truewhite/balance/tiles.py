"""Working through a picture in pieces that fit the processor's cache."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import cv2
import numpy as np

from truewhite.color import Array
from truewhite.files.picture import one_if_same

_Piece = TypeVar("_Piece")
_STEPS = 65535


def for_each(work: Callable[[_Piece], None], pieces: Iterable[_Piece], threads: int) -> None:
    if threads == 1:
        for piece in pieces:
            work(piece)
    else:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(work, pieces))


def root_table(encode: Callable[[Array], Array], top: float, dtype: np.dtype[np.generic]) -> Array:
    """A table for `look_up`. Indexed by the square root, it stays exact in the shadows."""
    linear = (np.arange(_STEPS + 1) / _STEPS) ** 2
    return one_if_same(np.rint(np.clip(encode(linear[:, None].repeat(3, axis=1)), 0, 1) * top).astype(dtype))


def look_up(linear: Array, table: Array) -> Array:
    """Encode float32 values (height, width, 3), clipped to 0-1. Overwrites `linear`."""
    flat = linear.reshape(len(linear), -1)
    cv2.threshold(flat, 0, 0, cv2.THRESH_TOZERO, dst=flat)
    cv2.sqrt(flat, dst=flat)
    steps = cv2.addWeighted(flat, _STEPS, flat, 0, 0, dtype=cv2.CV_16U)  # rounds and saturates
    return cv2.LUT(steps.reshape(linear.shape), table)
