"""The few tags of a maker's own that decoding needs. exiv2 knows them too, but is slow to load."""

from contextlib import suppress

from truewhite.errors import TruewhiteError
from truewhite.formats.source import Buffer
from truewhite.formats.tiff_structure import PLAIN_STARTS, Directory, Tag, first_directory, read_directory

_MAKER_NOTE = 37500
_CR3_HEADER = 1 << 18  # holds the box with the maker note
_CANON_LIGHTING, _HIGHLIGHT_PRIORITY = 0x4018, slice(3, 4)


def maker_of(data: Buffer) -> str:
    """The first word of the maker's name, in capitals. It is empty unless the file is a TIFF or a CR3."""
    if data[4:12] == b"ftypcrx ":
        return "CANON"
    with suppress(TruewhiteError):
        make = first_directory(data).value(Tag.MAKE) if data[:4] in PLAIN_STARTS else b""
        return make.rstrip(b"\0").decode("latin-1").upper().partition(" ")[0]
    return ""


def maker_directory(data: Buffer) -> Directory | None:
    """The maker note of a Canon, Nikon or Pentax file."""
    with suppress(TruewhiteError):
        if maker_of(data) not in ("CANON", "NIKON", "PENTAX", "RICOH"):
            return None
        if data[:4] not in PLAIN_STARTS:
            _, found, rest = data[:_CR3_HEADER].partition(b"CMT3")
            return first_directory(rest) if found else None
        exif = read_directory(data, first_directory(data).integer(Tag.EXIF))
        if span := exif.span(_MAKER_NOTE):
            return _directory_of(data, *span)
    return None


def _directory_of(data: Buffer, start: int, end: int) -> Directory:
    """Some notes count their offsets from the start of the file, and others from their own."""
    name = data[start : start + 8]
    if name.startswith(b"Nikon\0\2"):
        return first_directory(data[start + 10 : end])
    if name == b"PENTAX \0":  # its byte order follows the name
        return read_directory(data[start + 8 : start + 10] + data[start + 2 : end], 10)
    return read_directory(data, start + (6 if name.startswith(b"AOC\0") else 0))


def canon_exposure(data: Buffer) -> int:
    """The stop that Canon's highlight tone priority holds back. 0 for other files."""
    with suppress(TruewhiteError):
        if maker_of(data) == "CANON" and (note := maker_directory(data)):
            return int(note.integers(_CANON_LIGHTING)[_HIGHLIGHT_PRIORITY] in ([1], [2]))
    return 0
