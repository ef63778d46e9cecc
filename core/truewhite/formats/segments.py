"""The marker segments of a JPEG file (ITU T.81) and the chunks of a PNG or WebP file."""

import re
import struct
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile

from truewhite.errors import TruewhiteError
from truewhite.formats.file_types import PNG_START
from truewhite.formats.source import Buffer, Truncated

APP0, APP1, APP2, APP11, APP14, APP15, COMMENT = 0xE0, 0xE1, 0xE2, 0xEB, 0xEE, 0xEF, 0xFE
START_OF_SCAN, END_OF_IMAGE = 0xDA, 0xD9

EXIF_PREFIX = b"Exif\0\0"
RECORD_PREFIX, RECORD_CHUNK = b"Truewhite\0", b"trWB"  # of our record: see storage/record.py

# Inside a scan, FF is followed only by 00 or by a restart marker.
_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd7\xff]")


@dataclass(frozen=True)
class Segment:
    marker: int
    start: int  # of the marker
    body: bytes

    @property
    def is_metadata(self) -> bool:
        return APP0 <= self.marker <= APP15 or self.marker == COMMENT

    @property
    def end(self) -> int:
        return self.start + 4 + len(self.body)

    def __bytes__(self) -> bytes:
        return struct.pack(">BBH", 0xFF, self.marker, len(self.body) + 2) + self.body


def jpeg_segments(data: Buffer, start: int = 0) -> Iterator[Segment]:
    """The segments of the JPEG that begins at `start`. The last is the end marker, which has no body."""
    position = start + 2
    while found := _MARKER.search(data, position):
        at, marker = found.start(), found[0][1]
        if marker == END_OF_IMAGE:
            yield Segment(marker, at, b"")
            return
        position = at + 2 + max(2, int.from_bytes(data[at + 2 : at + 4]))
        if position > len(data):
            raise Truncated(data, position)
        yield Segment(marker, at, bytes(data[at + 4 : position]))
    raise TruewhiteError("truncated: the JPEG has no end")


def exif_block(segments: Iterable[Segment]) -> bytes:
    found = (s.body for s in segments if s.marker == APP1 and s.body.startswith(EXIF_PREFIX))
    return next(found, b"").removeprefix(EXIF_PREFIX)


def jpeg_header(data: Buffer) -> Iterator[Segment]:
    return takewhile(lambda segment: segment.marker != START_OF_SCAN, jpeg_segments(data))


def png_chunks(data: Buffer) -> Iterator[tuple[bytes, slice]]:
    """Each chunk's name and where its body lies, up to and including the last."""
    position, name = len(PNG_START), b""
    while name != b"IEND":
        end = position + 12 + int.from_bytes(data[position : position + 4])
        if end > len(data):
            raise Truncated(data, end)
        name = bytes(data[position + 4 : position + 8])
        if not name.isalpha():
            raise TruewhiteError("damaged: a PNG chunk has no name")
        yield name, slice(position + 8, end - 4)
        position = end


def webp_chunks(data: Buffer) -> Iterator[tuple[bytes, slice]]:
    """Each chunk's name and where its body lies."""
    position, end = 12, 8 + int.from_bytes(data[4:8], "little")
    if end > len(data):
        raise Truncated(data, end)
    while position + 8 <= end:
        name, size = struct.unpack_from("<4sI", data, position)
        if position + 8 + size > end:
            raise TruewhiteError("damaged: a WebP chunk goes past the end of the file")
        yield name, slice(position + 8, position + 8 + size)
        position += 8 + size + size % 2


def png_chunk(name: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(body, zlib.crc32(name)))
