"""Finding the row of greys among a colour chart's patches.

The greys are recognised by their even steps from light to dark, so part of a chart will do, from any maker.
Greys of just one colour need only a few patches beside them. Those that differ more need a colourful grid.
Without a chart, a grey card in the middle of the photo is used. `profiles/chart_photo.py` fits a whole
ColorChecker to the same patches.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from truewhite.color import Array
from truewhite.errors import TruewhiteError
from truewhite.estimation.chart_patches import (
    BLURS,
    REACHES,
    Patch,
    cells_of,
    find_framed_patches,
    find_patches,
    grids,
)
from truewhite.estimation.chroma import to_chroma
from truewhite.estimation.measurement import Measurement
from truewhite.estimation.sample import PUREST, Sample
from truewhite.estimation.sampling import overview
from truewhite.formats.reading import Photo

_SAME_COLOR = 0.07  # in chroma
_STEP = (1.2, 3.3)  # how much darker each grey is than the one before
_SAME_ON_GRID, _STEP_ON_GRID = 0.12, (1.1, 5)
_DRIFT = (0.5, 0.2)  # how much more two greys may differ, along a cast and across it, as shares of the cast
_FEWEST_PATCHES = 6
_PLENTY = 5  # greys in a row
_COLORFUL = 0.25  # in chroma, from grey
_SEARCH_SIDES = (800, 2000)  # in pixels; the second is for a chart that is small in the frame


@dataclass(frozen=True, eq=False)
class Greys:
    """A chart's row of greys, or a grey card."""

    light: Array  # their colour, in the photo's linear RGB
    area: Array  # (height, width): where the chart or card lies, in a reduced copy of the photo
    is_chart: bool

    def measurement(self) -> Measurement:
        note = None if self.is_chart else "no chart: took its middle for a grey card"
        return Measurement("chart", self.light, note)


def greys_of(photo: Photo) -> Greys:
    """The chart in a photo, or else the card that fills its middle."""
    for side in _SEARCH_SIDES:
        small = overview(photo, side)
        if greys := _find_grey_row(small):
            return greys
        if max(small.usable.shape) < side - 1:  # that was all of its pixels
            break
    if greys := _find_card(small.rgb, small.usable):
        return greys
    raise TruewhiteError(
        "found no colour chart, and no grey card in its middle; name a rectangle with --grey"
    )


def _find_grey_row(small: Sample) -> Greys | None:
    found = []
    for blur in BLURS:
        patches = find_patches(small.rgb, small.usable, blur)
        ramps = _even_rows([patch for patch in patches if patch.is_usable])
        found += [(ramp, patches) for ramp in (*ramps, *_rows_on_grids(patches, small))]
    for reach in REACHES:
        if not any(len(ramp) >= _PLENTY for ramp, _ in found):
            patches = find_framed_patches(small.rgb, small.usable, reach)
            found += [(ramp, patches) for ramp in _rows_on_grids(patches, small)]
    if not found:
        return None
    ramp, patches = max(found, key=lambda each: _length_and_evenness(each[0]))
    area = _area_of(ramp, patches, small.usable.shape)
    return Greys(_light_of(ramp, small.info.is_raw), area, is_chart=True)


def _rows_on_grids(patches: list[Patch], small: Sample) -> Iterator[list[Patch]]:
    """Rows that darken step by step, on a grid whose many colours show that it is a chart.

    That lets their greys differ more, and each cell counts even if noise or dirt hid its patch.
    """
    for grid in grids(patches, _FEWEST_PATCHES):
        cells = cells_of(grid, small.rgb, small.usable, _FEWEST_PATCHES)
        for line in (*cells, *cells[:, ::-1], *cells.T, *cells.T[:, ::-1]):
            follows = [_is_next_grey(*pair, small.info.is_raw) for pair in pairwise(line)]
            for ramp in map(list, np.split(line, np.flatnonzero(np.logical_not(follows)) + 1)):
                is_ramp = len(ramp) >= 3 and sum(patch.is_usable for patch in ramp) >= 2
                if is_ramp and _is_amid_colors(ramp[1], [patch for patch in cells.flat if patch]):
                    yield ramp


def _is_next_grey(lighter: Patch | None, darker: Patch | None, is_raw: bool) -> bool:
    """A camera's tone curve strengthens a cast in the dark greys, and weakens it in the light ones."""
    if not (lighter and darker):
        return False
    if (
        not _STEP_ON_GRID[0] * darker.color.sum()
        < lighter.color.sum()
        < _STEP_ON_GRID[1] * darker.color.sum()
    ):
        return False
    first, second = _chroma_of([lighter, darker]) @ (1, 1j)
    cast = 0 if is_raw else (first + second) / 2
    drift = (second - first) * np.exp(-1j * np.angle(cast))  # along the cast, and across it
    along, across = _SAME_ON_GRID + np.multiply(_DRIFT, abs(cast))
    return bool(np.hypot(drift.real / along, drift.imag / across) < 1)


def _is_amid_colors(grey: Patch, patches: list[Patch]) -> bool:
    """Whether many patches clearly differ from it, and lie on all sides of it."""
    others = (_chroma_of(patches) - _chroma_of([grey])) @ (1, 1j)
    hues = np.sort(np.angle(others[np.abs(others) > _COLORFUL]))
    if len(hues) < max(4, len(patches) / 4):
        return False
    return bool(np.diff(hues, append=hues[0] + 2 * np.pi).max() < np.pi)


def _chroma_of(patches: list[Patch]) -> Array:
    colors = np.array([patch.color for patch in patches])
    return to_chroma(np.maximum(colors, PUREST * colors.max(axis=1, keepdims=True)).clip(1e-9))


def _even_rows(patches: list[Patch]) -> list[list[Patch]]:
    """Rows of three or more patches of one colour that darken step by step, with others beside them."""
    if len(patches) < _FEWEST_PATCHES:
        return []
    middles, sides = np.array([p.middle for p in patches]), np.array([p.side for p in patches])
    colors = np.array([p.color for p in patches])
    steps, levels, chroma = middles - middles[:, None], colors[:, 1], to_chroma(colors)
    distances, darker = np.linalg.norm(steps, axis=2), levels[:, None] / levels
    alike = np.abs(np.log(sides / sides[:, None])) < 0.5
    follows = alike & (distances < 3 * sides) & (darker > _STEP[0]) & (darker < _STEP[1])
    follows &= np.linalg.norm(chroma - chroma[:, None], axis=2) < _SAME_COLOR
    has_neighbours = (alike & (distances < 6 * sides)).sum(axis=1) >= _FEWEST_PATCHES

    ramps = []
    for first, second in np.argwhere(follows & has_neighbours):
        row = [first, second]
        while True:
            before, last = row[-2:]
            misses = np.linalg.norm(steps[last] - steps[before, last], axis=1) / distances[before, last]
            onward = np.flatnonzero(follows[last] & (misses < 0.2))
            if not len(onward):
                break
            row.append(onward[0])
        if len(row) >= 3:
            ramps.append([patches[number] for number in row])
    return ramps


def _length_and_evenness(ramp: list[Patch]) -> tuple[int, float]:
    return len(ramp), -float(_chroma_of(ramp).std(axis=0).sum())


def _light_of(ramp: list[Patch], is_raw: bool) -> Array:
    """A chart's white is yellowish and its dark greys take the colour of flare, so they count for less.

    In a rendered picture the greys differ, and the second is the one that photographers balance on.
    """
    colors, is_usable = np.array([patch.color for patch in ramp]), [patch.is_usable for patch in ramp]
    white, power = (0.25, 0.5) if is_raw else (0.15, 2)
    weights = np.r_[white, np.ones(len(ramp) - 1)][is_usable] * colors[is_usable, 1] ** power
    return np.asarray(np.exp(np.average(np.log(colors[is_usable]), axis=0, weights=weights)))


def _area_of(ramp: list[Patch], patches: list[Patch], shape: tuple[int, ...]) -> Array:
    pitch, grey = float(np.linalg.norm(ramp[1].middle - ramp[0].middle)), ramp[len(ramp) // 2]
    near = [
        p for p in patches if np.linalg.norm(p.middle - grey.middle) < 5 * pitch and p.side > grey.side / 2
    ]
    hull = cv2.convexHull(np.array([patch.middle for patch in (*ramp, *near)], np.int32))
    area = np.zeros(shape, np.uint8)
    cv2.fillConvexPoly(area, hull, 1)
    cv2.polylines(area, [hull], isClosed=True, color=1, thickness=round(2 * pitch))
    return area > 0


def _find_card(rgb: Array, usable: Array) -> Greys | None:
    """The middle of the picture, if that is all of one colour."""
    area = np.zeros_like(usable)
    area[tuple(slice(2 * size // 5, 3 * size // 5 + 1) for size in usable.shape)] = True
    middle = rgb[area].reshape(area.any(axis=1).sum(), -1, 3)
    if usable[area].mean() < 0.95:
        return None
    cells = np.maximum(cv2.resize(middle, (8, 8), interpolation=cv2.INTER_AREA).reshape(-1, 3), 1e-9)
    if to_chroma(cells).std(axis=0).max() > 0.012 or cells[:, 1].max() > 1.6 * cells[:, 1].min():
        return None
    return Greys(rgb[area & usable].mean(axis=0), area, is_chart=False)
