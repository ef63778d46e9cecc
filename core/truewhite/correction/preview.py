"""Corrected pictures to show on a screen."""

import base64
import io
import zlib
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import cv2
import imagecodecs
import numpy as np
from PIL import Image

from truewhite.color import Array
from truewhite.color.spaces import DISPLAY_P3, SRGB, RgbSpace
from truewhite.correction.apply import apply
from truewhite.correction.correction import Correction
from truewhite.correction.options import DEFAULT_RENDERING, Rendering
from truewhite.correction.shrinking import as_photo, shrink
from truewhite.correction.tiles import encode_by_table, encoding_table, linear_values, map_pixels
from truewhite.formats import icc, segments
from truewhite.formats.picture import Picture, space_encoding
from truewhite.formats.reading import Photo

_BEHIND = 90  # the grey that shows through a transparent picture
_SCAN_SIDE = 528
_PNG_HEADER = 33  # bytes, after which a profile belongs


class Preview(NamedTuple):
    pixels: Array  # upright, in 8 bits
    space: RgbSpace

    def as_png(self) -> bytes:
        """Exact, and not compressed: that is quickest for a browser on the same machine."""
        png = bytes(imagecodecs.png_encode(self.pixels, level=0, filter=imagecodecs.PNG.FILTER.NONE))
        profile = segments.png_chunk(b"iCCP", b"profile\0\0" + zlib.compress(_profile(self.space)))
        return b"".join((png[:_PNG_HEADER], profile, memoryview(png)[_PNG_HEADER:]))

    def as_jpeg(self, quality: int) -> bytes:
        return self._coded("JPEG", quality=quality, subsampling=0)

    def as_webp_in_base64(self) -> str:
        return base64.b64encode(self._coded("WEBP", quality=65, method=2)).decode()

    def _coded(self, kind: str, **options: Any) -> bytes:
        Image.fromarray(self.pixels).save(
            file := io.BytesIO(), kind, icc_profile=_profile(self.space), **options
        )
        return file.getvalue()


def render_preview(
    photo: Photo, correction: Correction, rendering: Rendering = DEFAULT_RENDERING, threads: int = 1
) -> Preview:
    """As in `apply`, a rendered picture is changed in place."""
    # The tone curve works in the copy's own space, so a RAW file is developed into that first.
    rendering = replace(rendering, format="jpeg" if rendering.space == "srgb" else "tiff")
    return _for_screen(apply(photo, correction, rendering, threads), threads)


def _for_screen(picture: Picture, threads: int = 1) -> Preview:
    """In sRGB, or in Display P3 if its own space is another."""
    to_xyz = picture.encoding.to_xyz
    space = SRGB if np.allclose(to_xyz, SRGB.to_xyz(), atol=2e-3) else DISPLAY_P3
    if picture.encoding is space_encoding(space) and picture.white_level == 255 and not picture.alpha:
        return Preview(np.ascontiguousarray(picture.upright().stored()[..., :3]), space)
    matrix, table = space.from_xyz() @ to_xyz, _table(space)

    def convert(tile: Array) -> Array:
        return encode_by_table(cv2.transform(linear_values(picture, tile), matrix), table)

    pixels = map_pixels(picture, convert, table.dtype, threads)
    if picture.alpha:
        opacity = pixels[..., 3:] / np.float32(255)
        pixels = (pixels[..., :3] * opacity + _BEHIND * (1 - opacity) + 0.5).astype(np.uint8)
    return Preview(pixels, space)


def before_and_after(
    photo: Photo, correction: Correction, rendering: Rendering, side: int
) -> tuple[str, str]:
    """For a report: as it was shot and as it is corrected."""
    small = shrink(photo, side)
    before, after = (
        render_preview(as_photo(small), each, rendering) for each in (correction.scaled(0), correction)
    )
    return before.as_webp_in_base64(), after.as_webp_in_base64()


def as_it_is(photo: Photo, side: int) -> str:
    """For a report: a finished copy."""
    small = as_photo(shrink(photo, side))
    assert isinstance(small, Picture)
    return _for_screen(small).as_webp_in_base64()


def as_scan(photo: Photo, as_shot: Correction) -> Picture:
    """What a restoration starts from. Of a RAW file it is a small copy."""
    return photo if isinstance(photo, Picture) else apply(as_photo(shrink(photo, _SCAN_SIDE)), as_shot)


@cache
def _table(space: RgbSpace) -> Array:
    return encoding_table(space.curve.encode, 255, np.dtype(np.uint8))


@cache
def _profile(space: RgbSpace) -> bytes:
    return icc.write_profile(space)
