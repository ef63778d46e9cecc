"""An input file, opened read-only, with the limits that every reader applies."""

import mmap
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from truewhite.errors import TruewhiteError

MAX_PIXELS = 500_000_000

Buffer = bytes | bytearray | mmap.mmap
Reserve = Callable[[int], None]
"""Told how many bytes a file will need, and returns once they are free."""


@dataclass(frozen=True)
class Source:
    path: Path
    file: BinaryIO
    data: Buffer
    reserve: Reserve
    threads: int

    def reserve_for(self, width: int, height: int, bytes_per_pixel: float) -> None:
        """Call with the header's figures, before anything is decoded."""
        if width * height > MAX_PIXELS:
            raise TruewhiteError(f"{width} x {height} pixels is over the limit of {MAX_PIXELS // 10**6} MP")
        if width < 1 or height < 1:
            raise TruewhiteError("damaged: the header gives no picture size")
        self.reserve(round(width * height * bytes_per_pixel))


@contextmanager
def open_source(path: Path, reserve: Reserve = lambda size: None, threads: int = 1) -> Iterator[Source]:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise TruewhiteError("not a regular file")
    if status.st_size == 0:
        raise TruewhiteError("the file is empty")
    with path.open("rb") as file:
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        try:
            yield Source(path, file, data, reserve, threads)
        finally:
            with suppress(BufferError):  # a traceback holds a view of it, and this must not hide that error
                data.close()


class Truncated(TruewhiteError):
    def __init__(self, data: Buffer, needed: int) -> None:
        super().__init__(f"truncated: the file ends after {len(data):,} bytes, before its data does")
        self.needed = needed
