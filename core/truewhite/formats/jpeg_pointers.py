"""Metadata that points past the end of a JPEG's first picture, and must follow when that end moves."""

import struct
from contextlib import suppress
from dataclasses import replace

from truewhite.errors import TruewhiteError
from truewhite.formats import tiff_structure
from truewhite.formats.file_types import JPEG_START
from truewhite.formats.segments import APP1, APP2, EXIF_PREFIX, Segment
from truewhite.formats.source import Buffer

_MULTI_PICTURE = b"MPF\0"
_MULTI_PICTURE_ENTRIES = 0xB002
_SELF_RELATIVE_NOTES = (b"OLYMPUS\0", b"OM SYSTEM\0", b"PENTAX \0")  # they count from their own start


def update_trailer_pointers(
    segment: Segment, trailer: Buffer, distance: int, shift: int, first_size: int
) -> Segment:
    """The segment for a trailer that was `distance` bytes from its start and is now `shift` further."""
    if segment.marker == APP2 and segment.body.startswith(_MULTI_PICTURE):
        return replace(segment, body=_MULTI_PICTURE + _moved_index(segment.body[4:], first_size, shift))
    if (
        segment.marker == APP1
        and segment.body.startswith(EXIF_PREFIX)
        and (at := trailer.find(JPEG_START)) >= 0
    ):
        block = segment.body.removeprefix(EXIF_PREFIX)
        return replace(
            segment, body=EXIF_PREFIX + _moved_preview(block, distance + at - 4 - len(EXIF_PREFIX), shift)
        )
    return segment


def _moved_index(index: bytes, first_size: int, shift: int) -> bytes:
    """A multi-picture index (CIPA DC-007)."""
    result = bytearray(index)
    entry = struct.Struct(tiff_structure.byte_order(index) + "III4s")
    with suppress(TruewhiteError, struct.error):
        start, end = tiff_structure.first_directory(index).span(_MULTI_PICTURE_ENTRIES) or (0, 0)
        for at in range(start, end, entry.size):
            kind, size, offset, dependents = entry.unpack_from(index, at)
            if at == start:
                entry.pack_into(result, at, kind, first_size, 0, dependents)
            elif offset:
                entry.pack_into(result, at, kind, size, offset + shift, dependents)
    return bytes(result)


def _moved_preview(block: bytes, offset: int, shift: int) -> bytes:
    """Each maker has its own tag for a preview's offset, so the entry is found by its type and value."""
    for base in {0, *(max(block.find(name), 0) for name in _SELF_RELATIVE_NOTES)}:
        for order in "<>":
            old, new = (
                struct.pack(order + "HII", tiff_structure.LONG, 1, (offset - base + by) % 2**32)
                for by in (0, shift)
            )
            block = block.replace(old, new)
    return block
