"""Telling a sepia photo from a colour photo with a cast."""

import numpy as np

from truewhite.color import Array

_CELL = 8  # pixels a side, which calms a codec's noise
_STRAY = (0.015, 0.023)  # how far tints are from one curve in a photo that is surely toned, and surely not
_LEAST_CONTRAST, _LEAST_DETAIL = 0.08, 0.003  # less is a card, a page or a wedge, whose tint is a cast
_CLIPPED = 0.98
_PALEST = 0.4  # blue over red; less is a lamp of one colour


def chance_of_toning(thumbnail: Array) -> float:
    """In a sepia photo, a pixel's tint follows from its brightness alone. All values here are encoded."""
    side = len(thumbnail) // _CELL
    blocks = thumbnail.reshape(side, _CELL, side, _CELL, 3)
    cells = blocks.mean(axis=(1, 3), dtype=float)
    levels, mean = cells.mean(axis=2), cells.mean(axis=(0, 1))
    contrast, detail = levels.std(), np.median(np.abs(np.diff(np.diff(levels, axis=0), axis=1)))
    red, green, blue = mean  # only warm tones count, as snow in blue shade has one colour too
    if not (red > green > blue > _PALEST * red):
        return 0
    if contrast < _LEAST_CONTRAST * levels.mean() or detail < _LEAST_DETAIL:
        return 0
    peaks = blocks.max(axis=(1, 3, 4))
    # Clipping bends the curve, and a cell that is clipped in part then lies off it.
    is_clear = peaks <= max(_CLIPPED, np.median(peaks))
    tints, powers = (cells - levels[..., None])[is_clear], np.vander(levels[is_clear], 6)
    stray = np.sqrt(np.mean((tints - powers @ np.linalg.lstsq(powers, tints)[0]) ** 2)) / levels.mean()
    return float(np.interp(stray, _STRAY, (1, 0)))
