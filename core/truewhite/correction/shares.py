"""Carrying a coarse map of two lights to full size along the picture's edges, so that it leaves no halos.

This is the fast guided filter (He and Sun 2015): around each cell, the share is fitted as a linear function
of the colour. Those functions are enlarged, and each pixel's own colour is put into its function.
"""

import cv2
import numpy as np

from truewhite.color import Array
from truewhite.correction.tiles import Corner, enlarged
from truewhite.estimation.light_map import SIDE, LightMap
from truewhite.estimation.sample import Grid
from truewhite.estimation.sampling import sample_photo
from truewhite.formats.orientation import stored_view
from truewhite.formats.raw.sensor import Raw
from truewhite.formats.reading import Photo

_SAMPLES = Grid(4 * SIDE, 4 * SIDE, block=2)
_BRIGHTEST = 100  # a float picture can hold anything
_WINDOW = 3, 3  # cells
_CALMING = 1e-3  # colours that differ by less than its root, over the photo's mean, are no edge


class Shares:
    """The warmer light's share at each of the photo's stored pixels."""

    def __init__(self, photo: Photo, light_map: LightMap) -> None:
        self._shape = (len(photo.rows), len(photo.columns)) if isinstance(photo, Raw) else photo.shape
        roots = _roots(sample_photo(photo, grid=_SAMPLES).rgb.clip(max=_BRIGHTEST))
        guide = cv2.resize(roots, (SIDE, SIDE), interpolation=cv2.INTER_AREA).astype(float)
        scale = guide.mean(axis=(0, 1)) + 1e-6
        slopes, offsets = _fitted(
            guide / scale, np.frombuffer(light_map.cells, np.uint8).reshape(SIDE, SIDE) / 255
        )
        self._slopes, self._offsets = (
            np.ascontiguousarray(stored_view(each, photo.orientation), np.float32)
            for each in (slopes / scale, offsets)
        )

    def at(self, corner: Corner, linear: Array) -> Array:
        """For a tile with these colours: (height, width), from 0 to 1."""
        slopes, offsets = (
            enlarged(each, self._shape, corner, linear.shape) for each in (self._slopes, self._offsets)
        )
        slopes *= _roots(linear)
        offsets += cv2.transform(slopes, np.ones((1, 3)))
        return offsets.clip(0, 1, out=offsets)


def blend(cooler: Array, warmer: Array, shares: Array) -> Array:
    """Two versions of a tile. It overwrites `warmer`."""
    warmer -= cooler
    warmer *= cv2.merge([shares] * warmer.shape[2])
    warmer += cooler
    return warmer


def _roots(linear: Array) -> Array:
    """Roots show an edge in the shadows as well as one in the light."""
    flat: Array = linear.astype(np.float32, copy=False).reshape(len(linear), -1)
    flat = cv2.threshold(flat, 0, 0, cv2.THRESH_TOZERO)[1]
    return cv2.sqrt(flat, dst=flat).reshape(linear.shape)


def _fitted(guide: Array, shares: Array) -> tuple[Array, Array]:
    def mean(values: Array) -> Array:
        return cv2.blur(values.reshape(SIDE, SIDE, -1), _WINDOW).reshape(values.shape)

    middle, share = mean(guide), mean(shares)
    spread = mean(guide[..., None] * guide[..., None, :]) - middle[..., None] * middle[..., None, :]
    agreement = mean(guide * shares[..., None]) - middle * share[..., None]
    slopes = np.linalg.solve(spread + _CALMING * np.eye(3), agreement[..., None])[..., 0]
    offsets = share - (slopes * middle).sum(axis=2)
    # A function from beside an edge knows only one side of it, so those that span the edge count for more.
    weights = (np.trace(spread, axis1=2, axis2=3) + _CALMING) ** 2
    return mean(slopes * weights[..., None]) / mean(weights)[..., None], mean(offsets * weights) / mean(
        weights
    )
