"""The level at which a sensor clips, which may lie well below the white level that its file states.

Clipped values pile up at the top of the histogram, but so do those of a bright even surface. Two things
tell them apart: a clipped colour stays flat where the others still vary, and all colours end at one level.
"""

from collections.abc import Callable

import numpy as np

from truewhite.color import Array

NEARLY_FULL = 0.985  # of the white level; sensors bend just under it
_USUAL = 0.64  # under this share of the white level, clipping is rare, and takes more proof
_LOWEST = 0.05  # 12 bits that are stated as 16 end at 0.06
_ROWS = 36  # are looked at among the highest, and half as many all over the frame
_FEWEST, _MOST = 3, 4000  # cells that make a pile, and that are weighed
_FINE = 0.004  # steps under this share of a value would show its noise
_UNEVEN = 0.04  # photosites clip within this share of their mean
_MARGIN = 0.975  # of the highest value: the level stays clear of the bend under it


def clip_level(
    frame: Array, pattern: Array | None, read: Callable[[Array], Array], is_balanced: bool
) -> float:
    """As a share of the white level. `read` gives the linear values in some rows of `frame`.

    Where the data `is_balanced`, the colours of any white surface end at one level, so that proves less.
    """
    tile = np.zeros((1, 1), int) if pattern is None else pattern
    tile = np.tile(tile, (1, -(-4 // tile.shape[1])))  # so that a cell has each colour more than once
    if len(frame) < len(tile) or frame.shape[1] < tile.shape[1]:
        return NEARLY_FULL
    values = read(_telling_rows(frame, len(tile)))
    if not values.max() > _LOWEST:
        return NEARLY_FULL
    colors = _cells(values, tile)
    # Green clips first in white light. Under a coloured lamp, only another colour may get there.
    strongest = int(np.argmax([cells.min(axis=0).max() for cells in colors]))
    levels = (_level_of(color, colors, is_balanced) for color in dict.fromkeys((1, strongest)))
    return min(NEARLY_FULL, next(filter(None, levels), NEARLY_FULL))


def _telling_rows(frame: Array, period: int) -> Array:
    """In whole periods. The highest show even a small lamp, and the others a sky if those hold hot pixels."""
    strips = len(frame) // period
    peaks = frame[: strips * period].max(axis=tuple(range(1, frame.ndim))).reshape(strips, -1).max(axis=1)
    highest = np.flatnonzero(peaks >= 0.97 * np.sort(peaks)[-5:][0])
    count = _ROWS // max(2, period)
    chosen = np.union1d(highest[:: 1 + len(highest) // count], np.arange(0, strips, 1 + 2 * strips // count))
    return np.ravel(chosen[:, None] * period + np.arange(period))


def _cells(values: Array, tile: Array) -> list[Array]:
    """For each colour, its values (sites, cells) in each repetition of the tile."""
    height, width = tile.shape
    values = values[:, : values.shape[1] // width * width]
    sites = np.array([values[y::height, x::width] for y, x in np.ndindex(tile.shape)])
    if values.ndim == 3:
        return [plane.reshape(tile.size, -1) for plane in np.unstack(sites, axis=-1)]
    return [sites[tile.ravel() == color].reshape(-1, sites[0].size) for color in range(tile.max() + 1)]


def _level_of(color: int, colors: list[Array], is_balanced: bool) -> float | None:
    """The level at which this colour clips, if it does."""
    least = colors[color].min(axis=0)  # in which no hot pixel shows
    top = _top(least)
    if not top > _LOWEST:
        return None
    near = np.flatnonzero(least > 0.75 * top)
    if len(near) > _MOST:  # the highest are kept, however few they are
        near = np.union1d(near[:: 1 + len(near) // _MOST], np.flatnonzero(least >= top)[:_ROWS])
    own = colors[color][:, near]
    others = [cells[:, near] for index, cells in enumerate(colors) if index != color]
    is_highest = all(_top(cells.min(axis=0)) < (1 + 2 * _UNEVEN) * top for cells in others)
    is_telling = not is_balanced and (top > _USUAL or _has_noise(colors[color][:, ::16]))
    exact = _exact_level(own, others, top, is_telling)
    return exact or (_uneven_level(own, others, top, is_balanced) if is_highest else None)


def _exact_level(own: Array, others: list[Array], top: float, is_telling: bool) -> float | None:
    """Where the values (sites, cells) of one colour are cut off at one number.

    `is_telling` says whether it is proof enough that the other colours end there too.
    """
    values, counts = np.unique(own[own < (1 + _UNEVEN) * top], return_counts=True)
    ends = np.flatnonzero((counts >= _FEWEST) & (values >= top))
    if not len(ends):
        return None
    top, count = float(values[ends[-1]]), counts[ends[-1]]
    is_below = (values > 0.925 * top) & (values < top)
    if count < 2 * (_FEWEST + counts[is_below].max(initial=0)):
        return None
    below = values[is_below]
    shows_noise = len(below) > 4 and np.diff(below).min() < _FINE * top
    if shows_noise and top > _USUAL:
        return _MARGIN * top
    is_flat = (own == top).all(axis=0)
    if is_flat.sum() < _FEWEST:
        return None
    shares = [cells[:, is_flat] / top for cells in others]
    is_clipped = (
        any(map(_takes_many_levels, shares))
        or (shows_noise and any(map(_has_noise, shares)))  # a surface has noise in all colours or in none
        or (is_telling and all(_ends_alike(each, 0.025 if top > _USUAL else 1e-5) for each in shares))
    )
    return _MARGIN * top if is_clipped else None


def _uneven_level(own: Array, others: list[Array], top: float, is_balanced: bool) -> float | None:
    """Where each photosite clips at a level of its own."""
    least = own.min(axis=0)
    middle, highest = np.quantile(own[:, least > (1 - 2 * _UNEVEN) * top], (0.5, 0.99)).tolist()
    lowest = min(_MARGIN * highest, middle - 2 * (highest - middle))
    if lowest < (1 - 2 * _UNEVEN) * middle or not _piles_up(least, lowest, top):
        return None
    shares = [cells[:, least >= lowest] / middle for cells in others]
    others_vary = any(map(_takes_many_levels, shares))
    end_alike = all(_ends_alike(each, 0.01) for each in shares)
    is_clipped = others_vary or (end_alike and not is_balanced) if top > _USUAL else others_vary and end_alike
    return lowest if is_clipped else None


def _top(values: Array) -> float:
    """The highest, leaving out a few."""
    return float(np.partition(values, -_FEWEST)[-_FEWEST]) if len(values) >= _FEWEST else 0


def _has_noise(cells: Array) -> bool:
    return bool(2 * np.count_nonzero(np.ptp(cells, axis=0)) > cells.shape[1])


def _piles_up(values: Array, lowest: float, top: float) -> bool:
    """Whether far more values lie above `lowest` than in as wide a band under it."""
    within = (values >= lowest).sum()
    return bool(within > 3 * ((values >= 2 * lowest - top).sum() - within) + _FEWEST)


def _takes_many_levels(shares: Array) -> bool:
    """A surface has one colour, and a chart has a few. Steps of a twentieth are well above the noise."""
    counts = np.histogram(shares[0], 18, (0, 0.9))[0]
    return bool((counts > max(1, shares.shape[1] / 200)).sum() >= 5)


def _ends_alike(shares: Array, leeway: float) -> bool:
    """Whether another colour piles up at the same level. A pink surface is seldom that close to equal."""
    offsets = shares.mean(axis=0, dtype=float) - 1
    near, under = (offsets[np.abs(offsets - middle) < _UNEVEN] for middle in (0, -2 * _UNEVEN))
    return len(near) >= _FEWEST + len(under) and bool(abs(np.median(near)) <= leeway)
