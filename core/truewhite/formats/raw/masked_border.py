"""Checking a black level against the photosites beside the picture that get no light."""

import numpy as np

from truewhite.color import Array

_NARROWEST = 12  # narrower borders are seldom masked
_CONTRADICTS = 0.005  # of the white level; real borders lie closer than this to the stated black
_PARTS = 4
_STRAYS = 0.001  # the share of a picture that may lie under black by more than its noise


def checked_black(black: Array, white: float, data: Array, area: tuple[slice, slice], period: int) -> Array:
    """`black`, or the border's level if that proves it wrong. `area` is the lit part of the mosaic `data`."""
    border = _border(data, area, period)
    if border is None:
        return black
    means = border.mean(axis=(1, 3))  # of each part and each site of the pattern
    level, tolerance = float(np.median(means)), _CONTRADICTS * white
    error = float(np.abs(black - level).max())
    # Light would differ between the colours, and along the border. Zeros are only padding.
    is_masked = np.ptp(means) < min(tolerance, error / 10) and 0 < level < white / 4
    if error < tolerance or not is_masked:
        return black

    # Some cameras take the black level off the picture but not off the border, or fill that with a constant.
    picture = data[area]
    darkest = np.quantile(picture[:: 1 + len(picture) // 150, :: 1 + picture.shape[1] // 300 * 2], _STRAYS)
    floor = darkest + 3 * border.std() + tolerance
    is_proven = level < floor and (level > black.mean() or black.max() > floor)
    return np.full_like(black, level) if is_proven else black


def _border(data: Array, area: tuple[slice, slice], period: int) -> Array | None:
    """The middle of the left border or else of the top one, as (parts, periods, sites, periods, sites)."""
    rows, columns = area
    for strip in (data[rows, : columns.start], data[: rows.start, columns].T):
        length, width = strip.shape
        if width >= _NARROWEST and length >= _PARTS * period:
            along, across = length // (_PARTS * period), min(width // 2, 24) // period or 1
            middle = strip[: _PARTS * along * period, width // 4 :][:, : across * period]
            return middle.reshape(_PARTS, along, period, across, period)[:, :: 1 + along // 128].astype(float)
    return None
