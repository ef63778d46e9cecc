"""Small corrected pictures, to show."""

import base64
import io
from dataclasses import replace

import numpy as np
from PIL import Image

from truewhite.color import Array
from truewhite.color.spaces import SRGB
from truewhite.correction.apply import apply
from truewhite.correction.correction import Correction
from truewhite.correction.options import Rendering
from truewhite.estimation.sample import Sample
from truewhite.estimation.sampling import overview
from truewhite.formats.picture import UNTAGGED_FLOAT, Picture
from truewhite.formats.raw.sensor import Raw
from truewhite.formats.reading import Photo

_PREVIEW_SIDE = 360


def render_preview(photo: Photo, small: Sample, correction: Correction, exposure: float = 0) -> Array:
    """An `overview` of the photo, corrected, in 8-bit sRGB."""
    if isinstance(photo, Raw):
        rows, columns = map(range, small.usable.shape)
        colors = np.minimum(small.rgb / photo.saturation, 1).astype(np.float32)
        black, white = np.zeros((1, 1, 3)), np.array(1.0)
        raw = Raw(colors, None, black, white, rows, columns, photo.matrices, None, exposure=photo.exposure)
        return apply(raw, correction, Rendering("jpeg", "srgb", exposure)).pixels
    to_xyz = photo.encoding.to_xyz
    picture = Picture(small.rgb.astype(np.float32), replace(UNTAGGED_FLOAT, to_xyz=to_xyz), white_level=1)
    linear = apply(picture, correction).pixels @ (SRGB.from_xyz() @ to_xyz).T
    return np.asarray(np.rint(255 * SRGB.curve.encode(np.clip(linear, 0, 1))), np.uint8)


def before_and_after(photo: Photo, correction: Correction, exposure: float) -> tuple[str, str]:
    """As it was shot and as it is corrected, each as WebP in base 64."""
    small = overview(photo, _PREVIEW_SIDE)
    before, after = (
        render_preview(photo, small, each, exposure) for each in (correction.scaled(0), correction)
    )
    return _webp(before), _webp(after)


def _webp(pixels: Array) -> str:
    file = io.BytesIO()
    Image.fromarray(np.ascontiguousarray(pixels)).save(file, "WEBP", quality=60, method=2)
    return base64.b64encode(file.getvalue()).decode()
