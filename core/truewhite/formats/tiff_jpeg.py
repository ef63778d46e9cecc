"""Noticing a JPEG strip or tile of a TIFF or DNG that breaks off.

libjpeg makes up the rest without a word. The few pieces that look as if it had are decoded again with
other bytes at their end, to see which bytes their pixels depend on.
"""

from contextlib import suppress

import numpy as np
import tifffile

from truewhite import formats
from truewhite.color import Array
from truewhite.errors import TruewhiteError
from truewhite.formats.decoders import decoder_errors
from truewhite.formats.file_types import JPEG_START
from truewhite.formats.segments import jpeg_segments
from truewhite.formats.source import Source
from truewhite.formats.tiff_structure import Directory

_END = b"\xff\xd9"
_OTHER_BYTES = bytes(range(255)) * 4  # with no marker among them
_TAIL, _SLACK = 64, 24


def check_complete(source: Source, page: tifffile.TiffPage, planes: Array) -> None:
    """`planes` are the decoded pixels, as (planes, height, width, samples)."""
    pieces = zip(page.dataoffsets, page.databytecounts, _ends_in_grey(page, planes), strict=False)
    for index, (start, size, is_grey) in enumerate(pieces):
        if not start or size < len(_END):  # a tile that was left out
            continue
        source.file.seek(start + max(0, size - _TAIL))
        tail = source.file.read(min(size, _TAIL))
        if is_grey or not any(tail[:-2]) or _END not in tail:
            source.file.seek(start)
            _check_piece(page, index, source.file.read(size))


def check_old_style(directory: Directory, pixels: Array) -> None:
    """Old-style JPEG is mostly one strip that is a JPEG file, with or without its end marker."""
    strips = directory.segments()
    if len(strips) == 1 and (pixels[-1, -1] == 128).all():
        stream = bytes(directory.data[slice(*strips[0])]) + _END
        if stream.startswith(JPEG_START):
            segments = list(jpeg_segments(stream))
            frame = formats.jpeg_pixels.read_frame(segments)
            if (frame.height, frame.width) == pixels.shape[:2]:
                formats.jpeg_pixels.decode(stream, segments, frame)


def _ends_in_grey(page: tifffile.TiffPage, planes: Array) -> Array:
    """For each piece, whether its last pixel is what libjpeg makes up: half of the range in every sample."""
    steps = (page.tilelength, page.tilewidth) if page.is_tiled else (page.rowsperstrip, page.imagewidth)
    rows, columns = (
        np.minimum(np.arange(step, size + step, step), size) - 1
        for step, size in zip(steps, planes.shape[1:3], strict=True)
    )
    last = planes[:, rows[:, None], columns].reshape(-1, planes.shape[3])
    return np.asarray(np.isin(last[:, 0], 2 ** np.arange(7, 16)) & (last == last[:, :1]).all(axis=1))


def _check_piece(page: tifffile.TiffPage, index: int, piece: bytes) -> None:
    def pixels(data: bytes) -> bytes | None:
        with suppress(TruewhiteError), decoder_errors("damaged"):
            return np.asarray(page.decode(data, index, jpegtables=page.jpegtables)[0]).tobytes()
        return None

    end = piece.rfind(_END, piece.rfind(b"\xff\xda") + 1)  # some writers pad after the end marker
    coded, decoded = piece if end < 0 else piece[:end], pixels(piece)

    def ends_by(length: int) -> bool:
        return pixels(coded[:length] + _OTHER_BYTES + _END) == decoded

    # Zeros may be padding or a flat area. Where they stand for lost data, the picture ends among them.
    zeros = len(coded.rstrip(b"\0"))
    if (
        len(coded) - zeros > 2 * _SLACK
        and (end < 0 or ends_by(len(coded) - _SLACK))
        and not ends_by(zeros + 4)
    ):
        raise TruewhiteError("damaged: the picture breaks off into zeros")
    if not ends_by(len(coded)):
        raise TruewhiteError("damaged: the picture breaks off before its end")
