"""The directories of a TIFF container (TIFF 6.0 and BigTIFF), in TIFF files, RAW files and EXIF blocks.

Entries keep their stored bytes, so a directory can be written again without losing tags we do not know.
"""

import math
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from truewhite.errors import TruewhiteError
from truewhite.formats.source import Buffer, Truncated

PLAIN_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
MAX_DIRECTORIES = 20_000
BYTE, SHORT, LONG, LONG8 = 1, 3, 4, 16
_FORMATS = dict(zip((*range(1, 14), 16, 17, 18), "B B H I II b B h i ii f d I Q q Q".split(), strict=True))

Span = tuple[int, int]  # start, and one past the end


class Tag(IntEnum):
    SUBFILE_TYPE = 254
    WIDTH = 256
    HEIGHT = 257
    BITS = 258
    COMPRESSION = 259
    PHOTOMETRIC = 262
    FILL_ORDER = 266
    MAKE = 271
    MODEL = 272
    STRIP_OFFSETS = 273
    ORIENTATION = 274
    SAMPLES = 277
    ROWS_PER_STRIP = 278
    STRIP_BYTES = 279
    X_RESOLUTION = 282
    Y_RESOLUTION = 283
    RESOLUTION_UNIT = 296
    PREDICTOR = 317
    COLOR_MAP = 320
    TILE_WIDTH = 322
    TILE_OFFSETS = 324
    TILE_BYTES = 325
    SUB_DIRECTORIES = 330
    JPEG_TABLES = 347
    YCBCR_COEFFICIENTS = 529
    YCBCR_SUBSAMPLING = 530
    YCBCR_POSITIONING = 531
    REFERENCE_BLACK_WHITE = 532
    XMP = 700
    EXIF = 34665
    ICC = 34675
    PHOTOSHOP_LAYERS = 37724
    INTEROPERABILITY = 40965
    DNG_VERSION = 50706
    DNG_PRIVATE_DATA = 50740
    C2PA = 52545


@dataclass(frozen=True)
class Entry:
    type: int
    count: int
    field: bytes  # the value if it fits, or else its offset


@dataclass(frozen=True, eq=False)
class Directory:
    data: Buffer
    offset: int
    entries: dict[int, Entry]
    next_offset: int

    def __contains__(self, tag: int) -> bool:
        return tag in self.entries

    def span(self, tag: int) -> Span | None:
        """Where a value that does not fit its entry lies; None for any other tag, or a missing one."""
        if tag not in self:
            return None
        entry = self.entries[tag]
        size = _size(entry)
        if size <= len(entry.field):
            return None
        start = int.from_bytes(entry.field, "little" if byte_order(self.data) == "<" else "big")
        return start, start + size

    def value(self, tag: int) -> bytes:
        if tag not in self:
            return b""
        span = self.span(tag)
        if span is None:
            return self.entries[tag].field[: _size(self.entries[tag])]
        if span[1] > len(self.data):
            raise Truncated(self.data, span[1])
        return bytes(self.data[span[0] : span[1]])

    def numbers(self, tag: int) -> list[float]:
        """A tag's values, or none. Fractions are divided out, and x/0 counts as 0."""
        if tag not in self or self.entries[tag].type not in _FORMATS:
            return []
        items = struct.iter_unpack(byte_order(self.data) + _FORMATS[self.entries[tag].type], self.value(tag))
        return [item[0] if len(item) == 1 else item[1] and item[0] / item[1] for item in items]

    def integers(self, tag: int) -> list[int]:
        numbers = self.numbers(tag)
        if not all(map(math.isfinite, numbers)):
            raise TruewhiteError(f"damaged: tag {tag} holds no number")
        return [round(value) for value in numbers]

    def integer(self, tag: int, default: int = 0) -> int:
        return next(iter(self.integers(tag)), default)

    def segment_tags(self) -> tuple[Tag, Tag]:
        """The tags that hold the offsets and sizes of the pixel data."""
        if Tag.TILE_OFFSETS in self:
            return Tag.TILE_OFFSETS, Tag.TILE_BYTES
        return Tag.STRIP_OFFSETS, Tag.STRIP_BYTES

    def segments(self) -> list[Span]:
        """Where the strips or tiles lie."""
        starts, sizes = (self.integers(tag) for tag in self.segment_tags())
        return [
            (start, start + size) for start, size in zip(starts, sizes, strict=False) if size > 0 <= start
        ]

    def check_complete(self) -> None:
        end = max((end for _, end in self.segments()), default=0)
        if end > len(self.data):
            raise Truncated(self.data, end)


def byte_order(data: Buffer) -> str:
    return "<" if data[:2] == b"II" else ">"


def is_bigtiff(data: Buffer) -> bool:
    return data[2:4] in (b"+\0", b"\0+")


def layout(data: Buffer) -> tuple[struct.Struct, struct.Struct, struct.Struct]:
    """How an offset, a directory's entry count and an entry are stored. The header ends with an offset."""
    offset, count, entry = ("Q", "Q", "HHQ8s") if is_bigtiff(data) else ("I", "H", "HHI4s")
    order = byte_order(data)
    return struct.Struct(order + offset), struct.Struct(order + count), struct.Struct(order + entry)


def read_directory(data: Buffer, offset: int) -> Directory:
    pointer, count, entry = layout(data)
    start = offset + count.size
    end = start + entry.size * _unpack(count, data, offset)
    if end > len(data):
        raise Truncated(data, end)
    entries = {tag: Entry(*rest) for tag, *rest in entry.iter_unpack(data[start:end])}
    return Directory(
        data, offset, entries, _unpack(pointer, data, end) if end + pointer.size <= len(data) else 0
    )


def first_directory(data: Buffer) -> Directory:
    pointer = layout(data)[0]
    return read_directory(data, _unpack(pointer, data, pointer.size))


def directories(data: Buffer) -> Iterator[Directory]:
    """Every directory that may hold a picture, each page followed by its sub-directories."""
    waiting, seen = [first_directory(data).offset], {0}
    while waiting:
        offset = waiting.pop()
        if offset not in seen:
            seen.add(offset)
            if len(seen) > MAX_DIRECTORIES:
                raise TruewhiteError(f"over the limit of {MAX_DIRECTORIES:,} pages")
            directory = read_directory(data, offset)
            yield directory
            waiting += [directory.next_offset, *reversed(directory.integers(Tag.SUB_DIRECTORIES))]


def pack_numbers(data: Buffer, type_: int, values: list[int]) -> bytes:
    return struct.pack(f"{byte_order(data)}{len(values)}{_FORMATS[type_]}", *values)


def _size(entry: Entry) -> int:
    return entry.count * struct.calcsize("<" + _FORMATS.get(entry.type, ""))


def _unpack(number: struct.Struct, data: Buffer, offset: int) -> int:
    if not 0 <= offset <= len(data) - number.size:
        raise Truncated(data, offset + number.size)
    return int(number.unpack_from(data, offset)[0])
