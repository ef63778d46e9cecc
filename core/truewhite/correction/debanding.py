"""Guessing what 8-bit values were before they were rounded, so that a steep curve leaves no bands."""

import cv2
import numpy as np

from truewhite.color import Array
from truewhite.correction.tiles import Corner, colors_of, enlarged

_CELLS, _SMALLEST_CELL = 128, 4  # along the longer side; and in pixels


class Debander:
    """No value moves by more than half a step, so no detail is lost."""

    def __init__(self, pixels: Array) -> None:
        self._shape = pixels.shape
        cell = max(max(pixels.shape[:2]) // _CELLS, _SMALLEST_CELL)
        size = [max(length // cell, 1) for length in pixels.shape[1::-1]]
        some = pixels[:: cell // _SMALLEST_CELL, :: cell // _SMALLEST_CELL, :3].astype(np.float32)
        self._smooth = cv2.GaussianBlur(cv2.resize(some, size, interpolation=cv2.INTER_AREA), (0, 0), 1.5)

    def in_16_bits(self, tile: Array, corner: Corner) -> Array:
        """In a smooth area a value moves towards its surroundings, and elsewhere at random."""
        values = colors_of(tile).astype(np.float32)
        towards = enlarged(self._smooth, self._shape, corner, tile.shape) - values
        noise = np.random.default_rng(corner).random(values.shape, np.float32) - 0.5
        values += np.where(np.abs(towards) < 1, towards.clip(-0.5, 0.5), noise)
        deeper = (257 * values + 0.5).clip(0, 65535).astype(np.uint16)
        return np.dstack([deeper, tile[..., 3:] * np.uint16(257)]) if tile.shape[2] > 3 else deeper
