"""Small copies of a photo, to find a chart in and to show."""

import base64
import io
from dataclasses import replace

import numpy as np
from PIL import Image

from truewhite.color import Array
from truewhite.color.spaces import SRGB
from truewhite.correction.adapt import adapt, adaptation_to_white
from truewhite.correction.develop import develop
from truewhite.errors import TruewhiteError
from truewhite.estimation.chart import Greys, find_card, find_chart
from truewhite.estimation.sample import Grid, Sample
from truewhite.estimation.sampling import sample_photo, upright_size
from truewhite.formats.picture import UNTAGGED_FLOAT, Picture
from truewhite.formats.raw.sensor import Raw

_PREVIEW_SIDE = 360
_SEARCH_SIDES = (800, 2000)


def overview(photo: Raw | Picture, side: int, block: int) -> Sample:
    """A sample in the photo's own proportions, with at most `side` on its longer side."""
    width, height = upright_size(photo)
    side = min(side, max(height, width))
    if isinstance(photo, Raw):
        period = 1 if photo.pattern is None else max(photo.pattern.shape)
        side = min(side, int(max(height, width) / max(photo.stretch) / period))
    scale = side / max(height, width)
    return sample_photo(photo, grid=Grid(max(1, int(height * scale)), max(1, int(width * scale)), block))


def greys_of(photo: Raw | Picture) -> Greys:
    """The chart in a photo, or else the card that fills its middle."""
    for side in _SEARCH_SIDES:
        small = overview(photo, side, block=4)
        if greys := find_chart(small.rgb, small.usable):
            return greys
        if max(small.usable.shape) < side - 1:  # that was all of its pixels
            break
    if greys := find_card(small.rgb, small.usable):
        return greys
    raise TruewhiteError(
        "found no colour chart, and no grey card in its middle; name a rectangle with --grey"
    )


def shown(photo: Raw | Picture, small: Sample, light: Array, exposure: float = 0) -> Array:
    """An overview with this light made white, in 8-bit sRGB."""
    if isinstance(photo, Raw):
        rows, columns = map(range, small.usable.shape)
        colors = np.minimum(small.rgb / photo.saturation, 1).astype(np.float32)
        linear = Raw(colors, None, np.zeros((1, 1, 3)), np.array(1.0), rows, columns, small.calibration, None)
        return develop(replace(linear, exposure=photo.exposure), light, SRGB, exposure, bits=8)
    to_xyz = photo.encoding.to_xyz
    picture = Picture(small.rgb.astype(np.float32), replace(UNTAGGED_FLOAT, to_xyz=to_xyz), white_level=1)
    if (adaptation := adaptation_to_white(to_xyz @ light)) is not None:
        adapt(picture, adaptation)
    encoded = SRGB.curve.encode(np.clip(picture.pixels @ (SRGB.from_xyz() @ to_xyz).T, 0, 1))
    return np.asarray(np.rint(255 * encoded), np.uint8)


def before_and_after(photo: Raw | Picture, light: Array, exposure: float) -> tuple[str, str]:
    """As it was shot and as it is corrected, each as WebP in base 64."""
    small = overview(photo, _PREVIEW_SIDE, block=4)
    before, after = (_webp(shown(photo, small, each, exposure)) for each in (small.untouched, light))
    return before, after


def _webp(pixels: Array) -> str:
    file = io.BytesIO()
    Image.fromarray(np.ascontiguousarray(pixels)).save(file, "WEBP", quality=60, method=2)
    return base64.b64encode(file.getvalue()).decode()
