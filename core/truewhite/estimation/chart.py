"""Finding a colour chart's square patches in a photo, and its row of greys among them.

The greys are recognised by their even steps from light to dark, so part of a chart will do, from any maker.
Without a chart, a grey card in the middle of the photo is used. `profiles/chart_photo.py` fits a whole
ColorChecker to the same patches.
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
_SEARCH_SIDES = (800, 2000)  # in pixels; the second is for a chart that is small in the frame
BLURS = (0.6, 1.0, 2.0, 3.5)  # in pixels; noisy photos need more


@dataclass(frozen=True, eq=False)
class Greys:
    """A chart's row of greys, or a grey card."""

    light: Array  # their colour, in the photo's linear RGB
    area: Array  # (height, width): where the chart or card lies, in a reduced copy of the photo
    is_chart: bool

    def measurement(self) -> Measurement:
        note = None if self.is_chart else "no chart: took its middle for a grey card"
        return Measurement("chart", self.light, note)


@dataclass(frozen=True, eq=False)
class Patch:
    middle: Array  # x, y
    side: float
    color: Array


def greys_of(photo: Photo) -> Greys:
    """The chart in a photo, or else the card that fills its middle."""
    for side in _SEARCH_SIDES:
        small = overview(photo, side)
        if greys := _find_grey_row(small.rgb, small.usable):
            return greys
        if max(small.usable.shape) < side - 1:  # that was all of its pixels
            break
    if greys := _find_card(small.rgb, small.usable):
        return greys
    raise TruewhiteError(
        "found no colour chart, and no grey card in its middle; name a rectangle with --grey"
    )


def _find_grey_row(rgb: Array, usable: Array) -> Greys | None:
    attempts = (find_patches(rgb, usable, blur) for blur in BLURS)
    found = [(ramp, patches) for patches in attempts for ramp in _grey_rows(patches)]
    if not found:
        return None
    ramp, patches = max(found, key=lambda each: _length_and_evenness(each[0]))
    return Greys(_light_of(ramp), _area_of(ramp, patches, usable.shape), is_chart=True)


def find_patches(rgb: Array, usable: Array, blur: float, longest: float = 1.8) -> list[Patch]:
    """The even rectangles in a picture (height, width, 3), up to `longest` times as long as wide."""
    floor = 0.03 * float(np.abs(rgb).mean()) + 1e-9
    logs = np.log(np.maximum(cv2.GaussianBlur(rgb.astype(np.float32), (0, 0), blur), 0) + floor)
    slope = np.hypot(*(cv2.Sobel(logs, -1, *axis) / 8 for axis in ((1, 0), (0, 1)))).mean(axis=2)
    even = cv2.morphologyEx((slope < 0.03 / blur).astype(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    patches = []
    for outline in cv2.findContours(even, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        (x, y), sides, _ = cv2.minAreaRect(outline)
        # A negative area is the outside of an even region, and a positive one a hole in it.
        area = -cv2.contourArea(outline, oriented=True)
        if min(sides) >= 4 and max(sides) < longest * min(sides) and area > 0.72 * sides[0] * sides[1]:
            reach = 0.3 * min(sides)
            inner = tuple(slice(max(0, round(at - reach)), round(at + reach) + 1) for at in (y, x))
            if usable[inner].mean() > 0.9:
                patches.append(Patch(np.array([x, y]), area**0.5, rgb[inner][usable[inner]].mean(axis=0)))
    return sorted(patches, key=lambda patch: -patch.side)[:_MOST_PATCHES]


def _grey_rows(patches: list[Patch]) -> list[list[Patch]]:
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
    has_neighbours = (alike & (distances < 6 * sides)).sum(axis=1) >= 6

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
    return len(ramp), -float(to_chroma(np.array([patch.color for patch in ramp])).std(axis=0).sum())


def _light_of(ramp: list[Patch]) -> Array:
    """A chart's white is yellowish and its dark greys take the colour of flare, so they count for less."""
    colors = np.array([patch.color for patch in ramp])
    weights = np.r_[0.25, np.ones(len(ramp) - 1)] * np.sqrt(colors[:, 1])
    return np.asarray(np.exp(np.average(np.log(colors), axis=0, weights=weights)))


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
