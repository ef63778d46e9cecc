"""The maker note that a DNG keeps in its private data (DNG 1.7, DNGPrivateData)."""

import struct
from dataclasses import dataclass

from truewhite.formats.tiff_structure import LONG, Tag

_ADOBE = b"Adobe\0"
_ASCII, _UNDEFINED, _MAKER_NOTE = 2, 7, 37500
_FARTHEST = 1 << 28  # of the offsets that a note can have had in its RAW file
_IN_PRIVATE_DATA = (b"PENTAX \0", b"RICOH\0II", b"RICOH\0MM", b"[ae_dbg_info:")  # the last is DJI's
_SELF_CONTAINED = (*_IN_PRIVATE_DATA, b"Apple iOS", b"FUJIFILM", b"Nikon\0\2", b"OLYMPUS\0", b"OM SYSTEM\0")


@dataclass(frozen=True)
class MakerNote:
    data: bytes
    order: bytes = b"II"  # of the RAW file that it came from
    offset: int = 8  # in that file

    @property
    def is_self_contained(self) -> bool:
        """Whether its offsets count from its own start, so that it can be moved without being understood."""
        return self.data.startswith(_SELF_CONTAINED)

    def as_tiff(self, make: bytes, model: bytes) -> bytes:
        """A TIFF that has the note where its offsets expect it, and names the camera that explains it."""
        order, offset = "<" if self.order == b"II" else ">", 8 if self.is_self_contained else self.offset
        make, model = (text.rstrip(b"\0").ljust(5, b"\0") + b"\0" for text in (make, model))
        texts = offset + len(self.data)
        exif = texts + len(make) + len(model)

        def directory(*entries: tuple[int, int, int, int]) -> bytes:
            packed = b"".join(struct.pack(order + "HHII", *entry) for entry in entries)
            return struct.pack(order + "H", len(entries)) + packed + bytes(4)

        second = directory((_MAKER_NOTE, _UNDEFINED, len(self.data), offset))
        first = directory(
            (Tag.MAKE, _ASCII, len(make), texts),
            (Tag.MODEL, _ASCII, len(model), texts + len(make)),
            (Tag.EXIF, LONG, 1, exif),
        )
        header = self.order + struct.pack(order + "HI", 42, exif + len(second))
        return header.ljust(offset, b"\0") + self.data + make + model + second + first


def maker_note(private: bytes) -> MakerNote | None:
    """Some cameras store their note as it is. Adobe's converter stores it in a block named MakN."""
    if private.startswith(b"SAMSUNG\0"):  # on cameras that Pentax built
        return MakerNote(b"PENTAX \0" + private[8:])
    if private.startswith(_IN_PRIVATE_DATA):
        return MakerNote(private)
    position = len(_ADOBE)
    while private.startswith(_ADOBE) and position + 14 < len(private):
        name, size, order, offset = struct.unpack_from(">4sI2sI", private, position)
        if name == b"MakN" and order in (b"II", b"MM") and offset < _FARTHEST:
            return MakerNote(private[position + 14 : position + 8 + size], order, max(offset, 8))
        position += 8 + size + size % 2
    return None
