"""Telling a toned black and white photo, such as sepia, from a colour photo with a cast."""

import numpy as np

from truewhite.color import Array

_CELL = 8  # pixels a side, which calms a codec's noise
_STRAY = (0.015, 0.023)  # how far tints are from one curve in a photo that is surely toned, and surely not
_LEAST_CONTRAST, _LEAST_DETAIL = 0.05, 0.003  # less is a card, a page or a wedge, whose tint is a cast
_PALEST = 0.4  # the weakest channel over the strongest; less is a lamp of one colour, or deep water


def chance_of_toning(thumbnail: Array) -> float:
    """In a toned photo, a pixel's tint follows from its brightness alone. All values here are encoded."""
    side = len(thumbnail) // _CELL
    cells = thumbnail.reshape(side, _CELL, side, _CELL, 3).mean(axis=(1, 3), dtype=float)
    levels, mean = cells.mean(axis=2), cells.mean(axis=(0, 1))
    detail = np.median(np.abs(np.diff(np.diff(levels, axis=0), axis=1)))
    if levels.std() < _LEAST_CONTRAST or detail < _LEAST_DETAIL or mean.min() < _PALEST * mean.max():
        return 0
    tints, powers = (cells - levels[..., None]).reshape(-1, 3), np.vander(levels.ravel(), 6)
    stray = np.sqrt(np.mean((tints - powers @ np.linalg.lstsq(powers, tints)[0]) ** 2)) / levels.mean()
    return float(np.interp(stray, _STRAY, (1, 0)))
