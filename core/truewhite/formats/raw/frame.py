"""The camera's own frame: the part of the sensor data that its JPEGs show."""

from collections.abc import Iterator
from contextlib import suppress

import rawpy

from truewhite.errors import TruewhiteError
from truewhite.formats import tiff_structure
from truewhite.formats.raw import raf
from truewhite.formats.segments import jpeg_header
from truewhite.formats.source import Buffer
from truewhite.formats.tiff_structure import Tag

_DEEPEST = 0.95  # a frame is at least this share of the visible area
_OVERHANG = 6  # pixels that LibRaw may have taken off the visible area
_JPEG_START, _JPEG_HEADER, _BASELINE_FRAME = 513, 1 << 17, 0xC0


def camera_frame(sizes: rawpy.ImageSizes, data: Buffer) -> tuple[range, range]:
    """Its rows and columns in the stored data. They may reach a little beyond LibRaw's visible area."""
    top, left, height, width = raf.frame(data) or _libraws(sizes) or _like_full_picture(sizes, data)
    rows = range(sizes.raw_height)[sizes.top_margin :][: sizes.height]
    columns = range(sizes.raw_width)[sizes.left_margin :][: sizes.width]
    if not (rows and columns):
        raise TruewhiteError("damaged: the picture lies outside the sensor data")
    return _span(top, height, rows, sizes.raw_height), _span(left, width, columns, sizes.raw_width)


def _libraws(sizes: rawpy.ImageSizes) -> tuple[int, int, int, int] | None:
    # LibRaw takes a row off where it moves the start to an even one.
    height, width = (length + length % 2 for length in (sizes.crop_height, sizes.crop_width))
    return (sizes.crop_top_margin, sizes.crop_left_margin, height, width) if height and width else None


def _like_full_picture(sizes: rawpy.ImageSizes, data: Buffer) -> tuple[int, int, int, int]:
    """A file that states no frame may hold a JPEG of the full size, which shows the middle."""
    height, width = sizes.height, sizes.width
    for across, down in _picture_sizes(data):
        across, down = round(across / max(1, sizes.pixel_aspect)), round(down * min(1, sizes.pixel_aspect))
        if _DEEPEST * sizes.height <= down < sizes.height and _DEEPEST * sizes.width <= across < sizes.width:
            height, width = down, across
    top, left = (sizes.height - height) // 2, (sizes.width - width) // 2
    return sizes.top_margin + top, sizes.left_margin + left, height, width


def _picture_sizes(data: Buffer) -> Iterator[tuple[int, int]]:
    if data[:4] in tiff_structure.PLAIN_STARTS:
        with suppress(TruewhiteError):
            for directory in tiff_structure.directories(data):
                yield directory.integer(Tag.WIDTH), directory.integer(Tag.HEIGHT)
                if start := directory.integer(_JPEG_START):
                    for segment in jpeg_header(data[start : start + _JPEG_HEADER]):
                        if segment.marker == _BASELINE_FRAME:
                            yield int.from_bytes(segment.body[3:5]), int.from_bytes(segment.body[1:3])


def _span(start: int, length: int, visible: range, stored: int) -> range:
    """A deeper crop about the middle is an aspect setting, and is not applied."""
    spare = len(visible) - length
    leaves_padding = 0 < start - visible.start < spare / 8 and spare < length
    if not (leaves_padding or (length >= _DEEPEST * len(visible) and spare >= -_OVERHANG)):
        return visible
    if not max(0, visible.start - _OVERHANG) <= start <= min(stored, visible.stop + _OVERHANG) - length:
        start = visible.start + max(0, spare // 2)  # it is not stated, or counts from elsewhere
    return range(start, start + length) if start + length <= stored else visible
