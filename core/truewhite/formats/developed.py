"""Writing a developed RAW file, or a converted picture, as TIFF, JPEG or PNG."""

import io
from contextlib import suppress
from dataclasses import replace
from typing import BinaryIO

import tifffile
from PIL import Image

from truewhite.color import Array
from truewhite.color.spaces import SRGB
from truewhite.errors import TruewhiteError
from truewhite.formats import icc, jpeg, jpeg_pixels, png, tiff, tiff_structure
from truewhite.formats.file_types import type_of
from truewhite.formats.raw.metadata import with_metadata
from truewhite.formats.source import Source
from truewhite.formats.tiff_structure import Tag

_JPEG_QUALITY = 95
_JPEG_LONGEST_SIDE = 65500
_PER_INCH = {2: 1, 3: 2.54}  # by the unit of resolution


def write(
    source: Source, pixels: Array, profile: bytes | None, format_: str, out: BinaryIO, record: bytes
) -> list[str]:
    """Write upright pixels with the metadata of `source`. With no profile, they are Lab. Returns notes."""
    # exiv2 rewrites a whole file in memory, so it gets a one-pixel stand-in where the pixels are large.
    stand_in = io.BytesIO()
    if format_ == "jpeg":
        if pixels.shape[2] > 3:
            raise TruewhiteError("JPEG cannot hold its transparency; write a TIFF or PNG")
        if max(pixels.shape) > _JPEG_LONGEST_SIDE:
            raise TruewhiteError(
                f"JPEG cannot hold more than {_JPEG_LONGEST_SIDE:,} pixels a side; write a TIFF or PNG"
            )
        stand_in.write(jpeg_pixels.encode(pixels, quality=_JPEG_QUALITY, subsampling=0, icc_profile=profile))
    elif format_ == "png":
        Image.new("RGB", (1, 1)).save(stand_in, "PNG", icc_profile=profile)
    else:
        tifffile.imwrite(
            stand_in,
            pixels[:1, :1],
            photometric="rgb" if profile else "cielab",
            planarconfig="contig",
            extrasamples=["unassalpha"] * (pixels.shape[2] - 3),
            iccprofile=profile,
            resolution=_dots_per_inch(source),
            software=False,
            metadata=None,
        )

    described, notes = with_metadata(stand_in.getvalue(), source, profile == icc.write_profile(SRGB))
    template = replace(source, file=io.BytesIO(described), data=described)
    if format_ == "jpeg":
        jpeg.write_with_record(described, out, record)
    elif format_ == "png":
        png.write_new(template, pixels, out, record)
    else:
        tiff.write_new(template, pixels, out, record)
    return notes


def _dots_per_inch(source: Source) -> tuple[float, float]:
    """A scan's size on paper rests on them."""
    if type_of(source.path, source.data) == "tiff":
        with suppress(TruewhiteError):
            first = tiff_structure.first_directory(source.data)
            scale = _PER_INCH.get(first.integer(Tag.RESOLUTION_UNIT, 2), 0)
            across, down = (scale * sum(first.numbers(t)[:1]) for t in (Tag.X_RESOLUTION, Tag.Y_RESOLUTION))
            if 1 < across < 1e6 and 1 < down < 1e6:
                return across, down
    return 300, 300
