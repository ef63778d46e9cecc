"""X-Trans demosaicing by a small network, which scripts/train_x_trans.py makes.

The pattern is a chequerboard of two cells of 3 x 3 pixels, which differ only in that red and blue change
places. So the network learns one cell, and its red and blue are swapped in every other one.
"""

from functools import cache, lru_cache
from itertools import product

import cv2
import numpy as np

from truewhite import estimation
from truewhite.color import Array
from truewhite.estimation.model_files import shipped_model

PATTERN = np.array(
    [[int(color) for color in row] for row in "110112 112110 201021 112110 110112 021201".split()]
)
CELL, REACH = 3, 2  # the network's first step sees this many pixels round a cell
_ROW_OF_CELL = np.dtype(f"V{CELL * 3 * 4}")  # three pixels of floats, moved as one


def offset_of(pattern: Array) -> tuple[int, int] | None:
    """The row and column at which `PATTERN` starts within this one."""
    return _offset(pattern.astype(np.uint8).tobytes()) if pattern.shape == PATTERN.shape else None


def interpolate(block: Array, top: int, left: int, margin: int) -> Array:
    """From a float32 block with `PATTERN` at that offset, to (height, width, 3) without its margin."""
    _, network = estimation.model.load(shipped_model("x-trans"))
    mosaic = np.ascontiguousarray(block[top - REACH :, left - REACH :])
    cells: Array = network.run(None, {"mosaic": mosaic[None, None]})[0][0]
    down, across = cells.shape[:2]
    rows = np.ascontiguousarray(cells.view(_ROW_OF_CELL).swapaxes(1, 2))
    colors = rows.view(np.float32).reshape(CELL * down, CELL * across, 3)
    cv2.copyTo(cv2.cvtColor(colors, cv2.COLOR_RGB2BGR), _chequerboard(down, across), colors)
    return colors[margin - top : len(block) - margin - top, margin - left : block.shape[1] - margin - left]


@cache
def _offset(colors: bytes) -> tuple[int, int] | None:
    pattern = np.frombuffer(colors, np.uint8).reshape(PATTERN.shape)
    steps = range(REACH, REACH + len(PATTERN))
    places = product(steps, steps)
    return next((place for place in places if (np.roll(PATTERN, place, (0, 1)) == pattern).all()), None)


@lru_cache(maxsize=2)
def _chequerboard(down: int, across: int) -> Array:
    return np.asarray((np.indices((CELL * down, CELL * across)) // CELL).sum(axis=0) % 2, np.uint8)
