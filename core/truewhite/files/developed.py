"""Writing a developed RAW file as TIFF, JPEG or PNG."""

import io
from dataclasses import replace
from typing import BinaryIO

import tifffile
from PIL import Image

from truewhite.color import Array
from truewhite.color.spaces import SRGB, RgbSpace
from truewhite.errors import TruewhiteError
from truewhite.files import icc, jpeg, png, tiff
from truewhite.files.raw.metadata import with_metadata
from truewhite.files.source import Source

_JPEG_QUALITY = 95
_JPEG_LONGEST_SIDE = 65500


def write(
    source: Source, pixels: Array, space: RgbSpace, format_: str, out: BinaryIO, record: bytes
) -> list[str]:
    """Write upright pixels with the space's profile and the metadata of `source`. Returns notes."""
    profile = icc.write_profile(space)
    # exiv2 rewrites a whole file in memory, so it gets a one-pixel stand-in where the pixels are large.
    stand_in = io.BytesIO()
    if format_ == "jpeg":
        if max(pixels.shape) > _JPEG_LONGEST_SIDE:
            raise TruewhiteError(f"JPEG cannot hold more than {_JPEG_LONGEST_SIDE:,} pixels a side")
        stand_in.write(jpeg.encode(pixels, quality=_JPEG_QUALITY, subsampling=0, icc_profile=profile))
    elif format_ == "png":
        Image.new("RGB", (1, 1)).save(stand_in, "PNG", icc_profile=profile)
    else:
        tifffile.imwrite(
            stand_in, pixels[:1, :1], iccprofile=profile, resolution=(300, 300), software=False, metadata=None
        )

    described, notes = with_metadata(stand_in.getvalue(), source.data, space is SRGB)
    if format_ == "jpeg":
        jpeg.write_stamped(described, out, record)
    elif format_ == "png":
        png.write_new(described, pixels, out, record)
    else:
        tiff.write_new(replace(source, file=io.BytesIO(described), data=described), pixels, out, record)
    return notes
