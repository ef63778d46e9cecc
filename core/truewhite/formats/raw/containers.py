"""How long a RAW file says it is. LibRaw decodes some truncated files, and calls others unknown."""

import struct

from truewhite.errors import TruewhiteError
from truewhite.formats import tiff_structure
from truewhite.formats.source import Buffer, Truncated

_TIFF_LIKE = (
    *tiff_structure.PLAIN_STARTS,
    b"IIU\0",
    b"IIRO",
    b"IIRS",
    b"MMOR",
)  # with Panasonic's and Olympus's
_PANASONIC_DATA = 0x118


def declared_size(data: Buffer) -> int:
    """The least size that the container accounts for; 0 where it does not tell."""
    try:
        if data[:4] in _TIFF_LIKE:
            return _tiff_size(data)
        if data[6:14] == b"HEAPCCDR":
            return _crw_size(data)
        if data[4:8] == b"ftyp":
            return _boxes_size(data)
        if data[:8] == b"FUJIFILM":
            return int(sum(struct.unpack_from(">II", data, 100)))
    except struct.error:
        return len(data) + 1
    return 0


def _tiff_size(data: Buffer) -> int:
    size = 0
    try:
        for directory in tiff_structure.directories(data):
            size = max([size, *(end for _, end in directory.segments())])
            if data[:4] == b"IIU\0":  # its strip tags hold no real sizes
                return directory.integer(_PANASONIC_DATA) + 1
    except Truncated as error:
        return max(size, error.needed)
    except TruewhiteError:
        pass
    return size


def _crw_size(data: Buffer) -> int:
    """Canon's CRW ends with the offset of its table of contents, which lies just before."""
    order = tiff_structure.byte_order(data)
    table = sum(struct.unpack_from(order + "I", data, at)[0] for at in (2, len(data) - 4))
    (entries,) = struct.unpack_from(order + "H", data, table)
    return len(data) if table + 10 * entries + 6 == len(data) else len(data) + 1


def _boxes_size(data: Buffer) -> int:
    """Canon's CR3 is a row of boxes, each starting with its size and name."""
    position = 0
    while position + 8 <= len(data):
        size, name = struct.unpack_from(">I4s", data, position)
        if size == 1:
            (size,) = struct.unpack_from(">Q", data, position + 8)
        if size < 8 or not name.strip().isalnum():
            break
        position += size
    return position
