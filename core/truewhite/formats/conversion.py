"""Writing a HEIC, AVIF, WebP or JPEG XL picture as TIFF, JPEG or PNG."""

from typing import BinaryIO

import numpy as np

from truewhite.color import Array
from truewhite.errors import TruewhiteError
from truewhite.formats import developed
from truewhite.formats.depth import with_bits
from truewhite.formats.file_types import module_for
from truewhite.formats.picture import Picture
from truewhite.formats.source import Source


def write(source: Source, picture: Picture, format_: str, out: BinaryIO, record: bytes) -> list[str]:
    """Upright, and with the profile and metadata of `source`. Returns notes for the user."""
    contents = module_for(source).contents(source.data)
    notes = developed.write(source, _pixels(picture, format_), contents.profile, format_, out, record)
    if extras := contents.extras:
        notes.append(f"a {format_.upper()} copy lacks its {' and '.join(extras)}")
    return notes


def _pixels(picture: Picture, format_: str) -> Array:
    if picture.is_float and format_ != "tiff":
        raise TruewhiteError(f"{format_.upper()} cannot hold its floating-point values; write a TIFF")
    pixels = np.ascontiguousarray(picture.upright().pixels)
    if picture.premultiplied:
        pixels[..., :3] = np.rint(np.minimum(picture.normalised(pixels)[0], 1) * picture.white_level)
    if format_ != "jpeg":
        return pixels
    if picture.alpha and pixels[..., picture.alpha].min() == picture.white_level:
        pixels = np.ascontiguousarray(pixels[..., :3])
    return with_bits(pixels, 8 * pixels.itemsize, 8)
