"""What `auto` sees of a rendered picture. It is in sRGB, so the picture's size and space change little."""

import cv2
import numpy as np

from truewhite.color import Array
from truewhite.color.spaces import SRGB
from truewhite.estimation.sample import CLIPPED, EMPTY_IN_8_BITS, THUMBNAIL, Sample, sample_grid
from truewhite.estimation.sampling import read_pixels
from truewhite.formats.orientation import in_upright_order, is_sideways
from truewhite.formats.picture import UNTAGGED_FLOAT, Picture

_PICKED = 3 * THUMBNAIL  # pixels along each side that are read of a large picture
_BRIGHTEST = (0.1, 1)  # a picture whose highlights are outside these linear levels is scaled into them
_LINEAR_SRGB = Picture(np.empty((0, 0, 3)), UNTAGGED_FLOAT, 1).info


def thumbnail_and_sample(picture: Picture | Sample) -> tuple[Array, Sample]:
    """The thumbnail is upright, square and encoded from 0 to 1. Transparent parts are black."""
    linear, spoiled = (picture.rgb, ~picture.usable) if isinstance(picture, Sample) else _picked(picture)
    to_srgb = _to_srgb(picture)
    linear = linear.clip(-1e30, 1e30).astype(np.float32, copy=False)
    brightest = max(float(np.percentile(linear[::4, ::4] @ to_srgb.T, 99.9)), 1e-20)
    linear = cv2.transform(linear, to_srgb * np.clip(brightest, *_BRIGHTEST) / brightest)
    spoiled = spoiled | (cv2.inRange(linear, np.full(3, -np.inf), np.full(3, CLIPPED)) == 0)
    linear.clip(0, 1, out=linear)

    def read(rows: Array, columns: Array) -> tuple[Array, Array]:
        return linear[rows].take(columns, axis=1), spoiled[rows].take(columns, axis=1)

    rgb, usable = sample_grid(read, range(len(spoiled)), range(spoiled.shape[1]), empty=EMPTY_IN_8_BITS)
    how = cv2.INTER_AREA if max(spoiled.shape) > THUMBNAIL else cv2.INTER_LINEAR
    square = cv2.resize(linear, (THUMBNAIL, THUMBNAIL), interpolation=how)
    return SRGB.curve.encode(square), Sample(rgb, usable, _LINEAR_SRGB)


def picked_in_srgb(picture: Picture) -> Array:
    """Upright linear colours from all over the picture, at their own level. Transparent parts are black."""
    return cv2.transform(_picked(picture)[0].clip(-1e30, 1e30).astype(np.float32), _to_srgb(picture))


def _to_srgb(picture: Picture | Sample) -> Array:
    return np.asarray(SRGB.from_xyz() @ np.linalg.inv(picture.info.matrices.matrix()))


def _picked(picture: Picture) -> tuple[Array, Array]:
    """Upright linear colours from all over the picture, and which of them are clipped or transparent."""
    height, width = picture.shape
    rows, columns = in_upright_order(range(height), range(width), picture.orientation)
    linear, clipped, is_transparent = read_pixels(picture, _spread_over(rows), _spread_over(columns))
    linear[is_transparent] = 0
    spoiled = clipped | is_transparent
    return (linear.swapaxes(0, 1), spoiled.T) if is_sideways(picture.orientation) else (linear, spoiled)


def _spread_over(span: range) -> Array:
    count = min(len(span), _PICKED)
    return span.start + span.step * ((2 * np.arange(count) + 1) * len(span) // (2 * count))
