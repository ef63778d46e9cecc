"""What the header of a Fujifilm RAF file tells, and rawpy does not."""

import math
import struct
from contextlib import suppress

from truewhite.formats.source import Buffer

_CROP_CORNER, _CROP_SIZE, _EXPOSURE_BIAS = 0x110, 0x111, 0x9650
_MOST_RECORDS = 255


def exposure(data: Buffer) -> int:
    """The stops that DR200 and DR400 held back, to spare the highlights. 0 for other files."""
    bias, divisor = _pairs(data).get(_EXPOSURE_BIAS, (0, 0))
    # The fraction is the camera's usual headroom, which is up to 0.72 stops.
    stops = math.floor(0.2 - bias / divisor) if divisor > 0 else 0
    return stops if -2 <= stops <= 5 else 0


def frame(data: Buffer) -> tuple[int, int, int, int] | None:
    """Top, left, height and width. LibRaw cuts up to five pixels off them, to start on a whole pattern."""
    pairs = _pairs(data)
    return (*pairs[_CROP_CORNER], *pairs[_CROP_SIZE]) if {_CROP_CORNER, _CROP_SIZE} <= set(pairs) else None


def _pairs(data: Buffer) -> dict[int, tuple[int, int]]:
    """The records that hold two numbers."""
    pairs: dict[int, tuple[int, int]] = {}
    if data[:8] == b"FUJIFILM":
        with suppress(struct.error):
            (start,) = struct.unpack_from(">I", data, 92)
            (count,), position = struct.unpack_from(">I", data, start), start + 4
            for _ in range(min(count, _MOST_RECORDS)):
                tag, size = struct.unpack_from(">HH", data, position)
                if size == 4:
                    pairs[tag] = struct.unpack_from(">hh", data, position + 4)
                position += 4 + size
    return pairs
