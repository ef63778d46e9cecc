"""Telling our channel mixer and mask from the user's, wherever a style or a copied history has taken them.

Each carries a checksum of its settings, in a number that darktable stores but neither uses nor shows.
"""

import struct
import zlib
from dataclasses import dataclass

_SIZE = 4


@dataclass(frozen=True)
class Signature:
    """Where the checksum is among a module's bytes, and the ranges that it covers."""

    place: int
    ranges: tuple[tuple[int, int], ...]

    def checksum(self, data: bytes) -> bytes:
        """A float over 0 and up to 1, so that darktable finds it in range."""
        crc = zlib.crc32(b"".join(data[start:end] for start, end in self.ranges))
        return struct.pack("<f", (crc % 2**23 + 1) / 2**23)

    def added_to(self, data: bytes) -> bytes:
        return data[: self.place] + self.checksum(data) + data[self.place + _SIZE :]

    def is_in(self, data: bytes) -> bool:
        """Whether the settings were ours, even if the user has changed them since."""
        return any(data[self.place : self.place + _SIZE])

    def is_intact_in(self, data: bytes) -> bool:
        return data[self.place : self.place + _SIZE] == self.checksum(data)


# In the fourth number of the mixer's first row. It covers the rows, and their "normalize channels".
MATRIX = Signature(12, ((0, 12), (16, 48), (96, 108)))
# In the boost of the 16th channel. It leaves out the fields that darktable fills in when it upgrades a mask.
MASK = Signature(384, ((0, 56), (68, 384)))
