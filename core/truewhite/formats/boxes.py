"""The boxes of which HEIC, AVIF and JPEG XL files are made (ISO/IEC 14496-12)."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from truewhite.errors import TruewhiteError
from truewhite.formats.source import Buffer

RECORD_BOX = b"free"  # which every reader passes over


class Box(NamedTuple):
    name: bytes
    start: int
    body: slice  # it ends past the data if that is cut short


def boxes(data: Buffer, start: int = 0) -> Iterator[Box]:
    """The boxes from `start` on, up to any bytes that are none."""
    while start + 8 <= len(data):
        size, name = struct.unpack_from(">I4s", data, start)
        header = 8
        if size == 1:
            size, header = int.from_bytes(data[start + 8 : start + 16]), 16
        elif size == 0:
            size = len(data) - start
        if size < header:
            return
        yield Box(name, start, slice(start + header, start + size))
        start += size


def box(name: bytes, body: bytes) -> bytes:
    return struct.pack(">I4s", 8 + len(body), name) + body


class Fields:
    """Reads the fields of a box one after another."""

    def __init__(self, body: bytes) -> None:
        self._body, self.position = body, 0

    def take(self, size: int) -> bytes:
        self.position += size
        if self.position > len(self._body):
            raise TruewhiteError("damaged: a part of its header is too short")
        return self._body[self.position - size : self.position]

    def number(self, size: int, signed: bool = False) -> int:
        return int.from_bytes(self.take(size), signed=signed)

    def version_and_flags(self) -> tuple[int, int]:
        return self.number(1), self.number(3)
