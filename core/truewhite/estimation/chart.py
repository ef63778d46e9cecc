"""Finding what is grey in a reference photo: a chart's row of greys, or a card that fills the middle.

The row is known by its look, so part of a chart will do, and so will any maker's.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from truewhite.color import Array
from truewhite.errors import TruewhiteError
from truewhite.estimation.chroma import to_chroma
from truewhite.estimation.measurement import Measurement
from truewhite.estimation.sampling import overview
from truewhite.formats.reading import Photo

_SAME_COLOR = 0.07  # in chroma
_STEP = (1.2, 3.3)  # how much darker each grey is than the one before
_MOST_PATCHES = 400
_SEARCH_SIDES = (800, 2000)


@dataclass(frozen=True, eq=False)
class Greys:
    light: Array
    area: Array  # (height, width): the chart or card
    is_chart: bool

    def measurement(self) -> Measurement:
        note = None if self.is_chart else "no chart: took its middle for a grey card"
        return Measurement("chart", self.light, note)


@dataclass(frozen=True, eq=False)
class _Patch:
    middle: Array  # x, y
    side: float
    color: Array


def greys_of(photo: Photo) -> Greys:
    """The chart in a photo, or else the card that fills its middle."""
    for side in _SEARCH_SIDES:
        small = overview(photo, side)
        if greys := find_chart(small.rgb, small.usable):
            return greys
        if max(small.usable.shape) < side - 1:  # that was all of its pixels
            break
    if greys := find_card(small.rgb, small.usable):
        return greys
    raise TruewhiteError(
        "found no colour chart, and no grey card in its middle; name a rectangle with --grey"
    )


def find_chart(rgb: Array, usable: Array) -> Greys | None:
    """In a linear picture (height, width, 3) of some hundred pixels a side."""
    attempts = (_patches(rgb, usable, calming) for calming in (0.6, 1.0, 2.0, 3.5))  # noisy photos need more
    found = [(ramp, patches) for patches in attempts for ramp in _ramps(patches)]
    if not found:
        return None
    ramp, patches = max(found, key=lambda each: _merit(each[0]))
    return Greys(_light_of(ramp), _area_of(ramp, patches, usable.shape), is_chart=True)


def _patches(rgb: Array, usable: Array, calming: float) -> list[_Patch]:
    """The even, roughly square areas."""
    floor = 0.03 * float(np.abs(rgb).mean()) + 1e-9
    logs = np.log(np.maximum(cv2.GaussianBlur(rgb.astype(np.float32), (0, 0), calming), 0) + floor)
    slope = np.hypot(*(cv2.Sobel(logs, -1, *axis) / 8 for axis in ((1, 0), (0, 1)))).mean(axis=2)
    even = cv2.morphologyEx(
        (slope < 0.03 / calming).astype(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)
    )
    patches = []
    for outline in cv2.findContours(even, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        (x, y), sides, _ = cv2.minAreaRect(outline)
        # A negative area is the outside of an even region, and a positive one a hole in it.
        area = -cv2.contourArea(outline, oriented=True)
        if min(sides) >= 4 and max(sides) < 1.8 * min(sides) and area > 0.72 * sides[0] * sides[1]:
            reach = 0.3 * min(sides)
            inner = tuple(slice(max(0, round(at - reach)), round(at + reach) + 1) for at in (y, x))
            if usable[inner].mean() > 0.9:
                patches.append(_Patch(np.array([x, y]), area**0.5, rgb[inner][usable[inner]].mean(axis=0)))
    return sorted(patches, key=lambda patch: -patch.side)[:_MOST_PATCHES]


def _ramps(patches: list[_Patch]) -> list[list[_Patch]]:
    """Rows of three or more patches of one colour that darken step by step, with others beside them."""
    if len(patches) < 6:
        return []
    middles, sides = np.array([p.middle for p in patches]), np.array([p.side for p in patches])
    colors = np.array([p.color for p in patches])
    steps, levels, chroma = middles - middles[:, None], colors[:, 1], to_chroma(colors)
    distances, darker = np.linalg.norm(steps, axis=2), levels[:, None] / levels
    alike = np.abs(np.log(sides / sides[:, None])) < 0.5
    follows = alike & (distances < 3 * sides) & (darker > _STEP[0]) & (darker < _STEP[1])
    follows &= np.linalg.norm(chroma - chroma[:, None], axis=2) < _SAME_COLOR
    has_company = (alike & (distances < 6 * sides)).sum(axis=1) >= 6

    ramps = []
    for first, second in np.argwhere(follows & has_company):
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


def _merit(ramp: list[_Patch]) -> tuple[int, float]:
    return len(ramp), -float(to_chroma(np.array([patch.color for patch in ramp])).std(axis=0).sum())


def _light_of(ramp: list[_Patch]) -> Array:
    """A chart's white is yellowish and its dark greys take the colour of flare, so they count for less."""
    colors = np.array([patch.color for patch in ramp])
    weights = np.r_[0.25, np.ones(len(ramp) - 1)] * np.sqrt(colors[:, 1])
    return np.asarray(np.exp(np.average(np.log(colors), axis=0, weights=weights)))


def _area_of(ramp: list[_Patch], patches: list[_Patch], shape: tuple[int, ...]) -> Array:
    pitch, grey = float(np.linalg.norm(ramp[1].middle - ramp[0].middle)), ramp[len(ramp) // 2]
    near = [
        p for p in patches if np.linalg.norm(p.middle - grey.middle) < 5 * pitch and p.side > grey.side / 2
    ]
    hull = cv2.convexHull(np.array([patch.middle for patch in (*ramp, *near)], np.int32))
    area = np.zeros(shape, np.uint8)
    cv2.fillConvexPoly(area, hull, 1)
    cv2.polylines(area, [hull], isClosed=True, color=1, thickness=round(2 * pitch))
    return area > 0


def find_card(rgb: Array, usable: Array) -> Greys | None:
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
