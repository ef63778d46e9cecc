"""AVIF's codec, AV1, through libavif."""

from enum import IntEnum

import imagecodecs
import numpy as np

from truewhite.color import Array
from truewhite.formats.cicp import UNSPECIFIED
from truewhite.formats.decoders import decoder_errors
from truewhite.formats.heif.coding import RGB_MATRIX, Coding, Colors

NAME, CONFIGURATION, QUALITIES = "AVIF", b"av1C", range(50, 101)
_SPEED = 8  # of 10. libavif's default of 6 takes about four times as long, and is barely more exact


def coding_of(file: bytes, configuration: bytes, colors: Colors | None) -> Coding:
    """The encoder knows only the full range. Only a lossless AVIF has a use for RGB in place of YCbCr."""
    with decoder_errors("damaged AVIF"):
        info = imagecodecs.avif_info(file)
        chroma = int(info["pixelformat"].name.removeprefix("YUV"))
    # Code points that the library does not know come as plain numbers. Viewers take those for unspecified.
    points = (info[name] for name in ("primaries", "transfer", "matrix"))
    primaries, transfer, matrix = (int(p) if isinstance(p, IntEnum) else UNSPECIFIED for p in points)
    colors = Colors(primaries, transfer, matrix)
    return Coding(info["bitspersample"], chroma, colors, colors.matrix == RGB_MATRIX)


def decode(file: bytes, threads: int) -> Array:
    with decoder_errors("damaged AVIF"):
        return np.asarray(imagecodecs.avif_decode(file, numthreads=threads))


def encode(pixels: Array, coding: Coding, quality: int, threads: int) -> bytes:
    """A whole file."""
    coded = imagecodecs.avif_encode(
        np.ascontiguousarray(pixels),
        100 if coding.is_lossless else quality,
        speed=_SPEED,
        bitspersample=coding.bits,
        pixelformat=f"yuv{coding.chroma}",
        primaries=coding.colors.primaries,
        transfer=coding.colors.transfer,
        matrix=coding.colors.matrix,
        numthreads=threads,
    )
    return bytes(coded)
