"""HEIC's codec, HEVC (ITU-T H.265), through libheif."""

import io
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pillow_heif

from truewhite.color import Array
from truewhite.formats.boxes import Fields
from truewhite.formats.decoders import decoder_errors
from truewhite.formats.heif.coding import Coding, Colors

NAME, CONFIGURATION, QUALITIES = "HEIC", b"hvcC", range(36, 85)
_PICTURE_PARAMETERS = 34  # the type of that unit


def coding_of(file: bytes, configuration: bytes, colors: Colors | None) -> Coding:
    fields = Fields(configuration)
    start = fields.take(22)
    is_lossless = False
    for _ in range(fields.number(1)):
        unit_type = fields.number(1) % 64
        for _ in range(fields.number(2)):
            unit = fields.take(fields.number(2))
            is_lossless |= unit_type == _PICTURE_PARAMETERS and _skips_quantization(unit)
    return Coding(8 + start[17] % 8, (400, 420, 422, 444)[start[16] % 4], colors or Colors(), is_lossless)


def decode(file: bytes, threads: int) -> Array:
    pillow_heif.options.DECODE_THREADS = threads
    with decoder_errors("damaged HEIC"):
        return np.array(pillow_heif.open_heif(file, convert_hdr_to_8bit=False, hdr_to_16bit=False))


def encode(pixels: Array, coding: Coding, quality: int, threads: int) -> bytes:
    """A whole file."""
    file, colors = io.BytesIO(), coding.colors
    pool = threads if threads > 1 else "none"  # handing work to one thread is slow on a busy machine
    pillow_heif.encode(
        "RGB" if coding.bits == 8 else f"RGB;{coding.bits}",
        (pixels.shape[1], pixels.shape[0]),
        pixels.tobytes(),
        file,
        quality=-1 if coding.is_lossless else quality,
        chroma=coding.chroma,
        color_primaries=colors.primaries,
        transfer_characteristics=colors.transfer,
        matrix_coefficients=colors.matrix,
        full_range_flag=int(colors.is_full_range),
        # At a photo's bit rate, the slower presets take up to five times as long and are barely more exact.
        enc_params={"preset": "ultrafast", "x265:pools": pool, "x265:frame-threads": 1},
    )
    return file.getvalue()


def _skips_quantization(unit: bytes) -> bool:
    """The `transquant_bypass_enabled_flag` of a picture parameter set (section 7.3.2.3.1)."""
    bits = (int(bit) for byte in unit[2:64].replace(b"\0\0\3", b"\0\0") for bit in f"{byte:08b}")
    _skip(bits, numbers=2, flags=7)
    _skip(bits, numbers=3, flags=2)
    _skip(bits, numbers=2 + next(bits, 0), flags=3)
    return bool(next(bits, 0))


def _skip(bits: Iterator[int], numbers: int, flags: int) -> None:
    """A number is some zeros, a one, and as many bits as it had zeros."""
    for _ in range(numbers):
        zeros = next((count for count, bit in enumerate(bits) if bit), 0)
        list(islice(bits, zeros))
    list(islice(bits, flags))
