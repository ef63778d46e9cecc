"""How a HEIF picture is cropped, turned and mirrored for showing. Its EXIF orientation does not count."""

import struct
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from truewhite.color import Array
from truewhite.errors import TruewhiteError
from truewhite.formats.boxes import Fields
from truewhite.formats.heif.container import Property
from truewhite.formats.orientation import is_sideways, stored_area, upright_view

TRANSFORMS = (b"clap", b"irot", b"imir")
_PROBE = np.arange(6).reshape(2, 3)


class Framing(NamedTuple):
    rows: range  # the stored ones that are shown
    columns: range
    orientation: int  # as in EXIF

    @property
    def area(self) -> tuple[slice, slice]:
        return np.s_[self.rows.start : self.rows.stop, self.columns.start : self.columns.stop]

    def as_crop(self, width: int, height: int) -> Property:
        """For a stored picture of this size. A crop is its size, and how far it is off centre."""
        across, down = (
            self.columns.start + self.columns.stop - width,
            self.rows.start + self.rows.stop - height,
        )
        body = struct.pack(">8i", len(self.columns), 1, len(self.rows), 1, across, 2, down, 2)
        return Property(b"clap", body, is_essential=True)


def framing_of(properties: list[Property], width: int, height: int) -> Framing:
    """The properties apply in their order."""
    rows, columns, shown = range(height), range(width), _PROBE
    for name, body, _ in properties:
        if name == b"irot":
            shown = np.rot90(shown, Fields(body).number(1) % 4)
        elif name == b"imir":
            shown = np.flip(shown, Fields(body).number(1) % 2)
        elif name == b"clap":
            orientation = _orientation(shown)
            size = (len(rows), len(columns)) if is_sideways(orientation) else (len(columns), len(rows))
            with suppress(TruewhiteError, ZeroDivisionError):  # viewers pass over a crop that makes no sense
                rows, columns = stored_area(_rectangle(body, *size), rows, columns, orientation)
    return Framing(rows, columns, _orientation(shown))


def _orientation(shown: Array) -> int:
    return next(number for number in range(1, 9) if np.array_equal(upright_view(_PROBE, number), shown))


def _rectangle(crop: bytes, full_width: int, full_height: int) -> tuple[int, int, int, int] | None:
    fields = Fields(crop)
    width, height, across, down = (fields.number(4, signed=True) / fields.number(4) for _ in range(4))
    x, y = int(across + (full_width - width) / 2), int(down + (full_height - height) / 2)
    return (x, y, round(width), round(height)) if min(x, y, width - 1, height - 1) >= 0 else None
