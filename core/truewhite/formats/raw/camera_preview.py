"""The picture that a camera rendered, and embedded in its RAW file."""

import io
from contextlib import suppress

import numpy as np
import rawpy
from PIL import Image, JpegImagePlugin

from truewhite.errors import TruewhiteError
from truewhite.formats import icc
from truewhite.formats.decoders import decoder_errors
from truewhite.formats.metadata import exif
from truewhite.formats.picture import Picture, space_encoding
from truewhite.formats.source import MAX_PIXELS, Source


def read_preview(source: Source, side: int) -> Picture | None:
    """As it is stored, perhaps reduced to about `side`. None if there is none that can be read."""
    with suppress(TruewhiteError):
        with decoder_errors("no preview"), rawpy.RawPy() as handle:
            source.file.seek(0)
            handle.open_buffer(source.file)
            image = _opened(handle.extract_thumb().data)
            if image.width * image.height > MAX_PIXELS:
                return None
            image.draft("RGB", (side, side))
            pixels = np.array(image.convert("RGB"))
        profile = image.info.get("icc_profile")
        space = exif.color_space(image.info.get("exif", b"").removeprefix(b"Exif\0\0") or source.data)
        return Picture(pixels, icc.read_profile(profile) if profile else space_encoding(space), 255)
    return None


def _opened(data: bytes | np.ndarray) -> Image.Image:
    return (
        JpegImagePlugin.JpegImageFile(io.BytesIO(data)) if isinstance(data, bytes) else Image.fromarray(data)
    )
