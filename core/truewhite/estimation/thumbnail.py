"""The small, square, upright copy of a rendered picture that the scene model looks at."""

import cv2
import numpy as np

from truewhite.color import Array
from truewhite.color.spaces import SRGB
from truewhite.estimation.sample import THUMBNAIL, Sample
from truewhite.estimation.sampling import read_pixels
from truewhite.formats.orientation import in_upright_order, is_sideways
from truewhite.formats.picture import Picture

_PICKED = 3 * THUMBNAIL  # pixels along each side that are read of a large picture
_BRIGHTEST = (0.1, 1)  # a picture whose highlights are outside these linear levels is scaled into them


def thumbnail_of(picture: Picture | Sample) -> Array:
    """(THUMBNAIL, THUMBNAIL, 3) in encoded sRGB, from 0 to 1. What is transparent is black."""
    if isinstance(picture, Sample):
        linear = _squared(picture.rgb)
    else:
        rows, columns = in_upright_order(*map(range, picture.shape), picture.orientation)
        linear, _, is_transparent = read_pixels(picture, _spread_over(rows), _spread_over(columns))
        linear[is_transparent] = 0
        linear = _squared(linear.swapaxes(0, 1) if is_sideways(picture.orientation) else linear)
    colors = linear @ (SRGB.from_xyz() @ np.linalg.inv(picture.info.matrices.matrix())).T.astype(np.float32)
    brightest = max(float(np.percentile(colors[::2, ::2], 99.9)), 1e-20)
    colors *= np.clip(brightest, *_BRIGHTEST) / brightest
    return SRGB.curve.encode(colors.clip(0, 1))


def _spread_over(span: range) -> Array:
    count = len(span) if len(span) < 1.5 * _PICKED else _PICKED
    return span.start + span.step * ((2 * np.arange(count) + 1) * len(span) // (2 * count))


def _squared(linear: Array) -> Array:
    how = cv2.INTER_AREA if max(linear.shape[:2]) > THUMBNAIL else cv2.INTER_LINEAR
    return cv2.resize(
        linear.clip(-1e9, 1e9).astype(np.float32, copy=False), (THUMBNAIL, THUMBNAIL), interpolation=how
    )
