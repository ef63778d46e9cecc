"""JPEG XL files (ISO/IEC 18181), which are only read."""

from contextlib import suppress
from typing import Any

import imagecodecs
import numpy as np

from truewhite.errors import NothingToBalance, TruewhiteError
from truewhite.formats.boxes import boxes
from truewhite.formats.contents import Contents, encoding_of, exif_in
from truewhite.formats.decoders import decoder_errors
from truewhite.formats.depth import filled
from truewhite.formats.picture import Picture
from truewhite.formats.source import Buffer, Source

_LARGEST_METADATA = 16 << 20  # of one box, once inflated
_LAYOUT: dict[str, Any] = {"planar": False, "keeporientation": True}
_WIDE: dict[str, Any] = _LAYOUT | {"primaries": 9, "transfer": 13}  # Rec. 2020 with the curve of sRGB
_LINEAR = 8


def read(source: Source) -> Picture:
    (info, options), channel = _info(source.data), imagecodecs.JPEGXL.CHANNEL
    others = info["extrachannels"]
    if info["animation"] or info["frames"] > 1:
        raise NothingToBalance("animated JPEG XL is not supported")
    if info["colorspace"] == imagecodecs.JPEGXL.COLOR_SPACE.GRAY or channel.BLACK in others:
        name = "CMYK" if channel.BLACK in others else "greyscale"
        raise NothingToBalance(f"a {name} picture has no RGB colour to balance")
    height, width, channels = info["shape"]
    source.reserve_for(width, height, channels * (2 * info["dtype"].itemsize + 4))
    encoding = encoding_of(info["iccprofile"] or b"", "JPEG XL")
    with decoder_errors("damaged JPEG XL"):
        pixels = np.asarray(imagecodecs.jpegxl_decode(source.data, **options, numthreads=source.threads))
    alpha = [3 + others.index(channel.ALPHA)] if channel.ALPHA in others else []
    if channels > 3 + len(alpha):
        pixels = pixels.take([0, 1, 2, *alpha], axis=2)
    if pixels.dtype.kind == "f":
        white = 1
    else:
        pixels, white = filled(pixels, info["bitspersample"]), 256**pixels.itemsize - 1
    return Picture(pixels, encoding, white, 3 if alpha else None, orientation=info["orientation"])


def contents(data: Buffer) -> Contents:
    (info, _), found = _info(data), _metadata_boxes(data)
    has_others = set(info["extrachannels"]) - {imagecodecs.JPEGXL.CHANNEL.ALPHA}
    extras = ("gain map",) * (b"jhgm" in found) + ("extra channels",) * bool(has_others)
    exif = exif_in(found.get(b"Exif", b""))
    return Contents(info["iccprofile"] or b"", exif, found.get(b"xml ", b""), extras)


def _info(data: Buffer) -> tuple[dict[str, Any], dict[str, Any]]:
    """What the decoder will give, and the options for it."""
    with decoder_errors("damaged JPEG XL"):
        info = imagecodecs.jpegxl_info(data, **_LAYOUT)
        # A lossy picture with an ICC profile comes as linear sRGB, which would clip colours and band shadows.
        if info["xyb"] and info["transfer"] == _LINEAR and info["dtype"].kind != "f":
            return imagecodecs.jpegxl_info(data, **_WIDE), _WIDE
    return info, _LAYOUT


def _metadata_boxes(data: Buffer) -> dict[bytes, bytes]:
    """A bare codestream has none. Each may be compressed, and is left out if that is damaged."""
    found = {}
    for name, _, body in boxes(data) if data[4:8] == b"JXL " else ():
        if name == b"brob":
            with suppress(TruewhiteError), decoder_errors("damaged metadata"):
                content = bytes(data[body])
                found[content[:4]] = bytes(imagecodecs.brotli_decode(content[4:], out=_LARGEST_METADATA))
        elif name not in (b"jxlc", b"jxlp"):
            found[name] = bytes(data[body])
    return found
