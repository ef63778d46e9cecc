"""The table of file types, and telling them apart by name and by content."""

import re
from importlib import import_module
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from truewhite.errors import TruewhiteError
from truewhite.formats import tiff_structure
from truewhite.formats.source import Buffer, Source
from truewhite.formats.tiff_structure import Tag


class FileType(NamedTuple):
    """Its module has `read(source)`, and for a rendered picture `rewrite(source, out, recolor, record)`.

    The `CONVERTIBLE` ones also have `contents(data)`. JPEG XL has no `rewrite`.
    """

    module: str  # imported when the first such file is met
    suffixes: str  # the first is the one that new files get
    start: bytes | None  # a regular expression for the file's first bytes


JPEG_START = b"\xff\xd8\xff"
PNG_START = b"\x89PNG\r\n\x1a\n"
_RAW_SUFFIXES = (
    "3fr ari arq arw bay cap cr2 cr3 crw cs1 dc2 dcr dcs dng drf eip erf fff gpr ia iiq k25 kc2 kdc mdc mef "
    "mos mrw nef nrw orf ori pef ptx pxn qtk raf raw rdc rw2 rwl rwz sr2 srf srw sti x3f"
)
FILE_TYPES = {
    "tiff": FileType(
        "truewhite.formats.tiff", "tif tiff btf", b"|".join(map(re.escape, tiff_structure.PLAIN_STARTS))
    ),
    "jpeg": FileType("truewhite.formats.jpeg", "jpg jpeg jpe jfif mpo", JPEG_START),
    "png": FileType("truewhite.formats.png", "png", PNG_START),
    "avif": FileType("truewhite.formats.heif.photo", "avif", rb".{4}ftyp(.{4})*avi[fs]"),
    "heic": FileType(
        "truewhite.formats.heif.photo", "heic heif hif", rb".{4}ftyp(hei[cxms]|hev[cxms]|mif[123]|msf1)"
    ),
    "webp": FileType("truewhite.formats.webp", "webp", rb"RIFF.{4}WEBP"),
    "jpeg-xl": FileType("truewhite.formats.jpeg_xl", "jxl", rb"\xff\x0a|\0\0\0\x0cJXL \r\n\x87\n"),
    "raw": FileType("truewhite.formats.raw.reading", _RAW_SUFFIXES, None),
}
SUFFIXES = {name: tuple(f".{each}" for each in type_.suffixes.split()) for name, type_ in FILE_TYPES.items()}
UNSUPPORTED_SUFFIXES = (".bmp", ".exr", ".gif", ".psd")
CONVERTIBLE = ("heic", "avif", "webp", "jpeg-xl")  # their copies may be TIFF, JPEG or PNG instead
_CFA = 32803


def type_of(path: Path, data: Buffer) -> str:
    """The content decides. The name only helps with RAW files, which borrow TIFF's header or have none."""
    found = type_by_start(data)
    if found in (None, "tiff", "jpeg-xl") and path.suffix.lower() in SUFFIXES["raw"]:
        return "raw"
    if found is None:
        raise TruewhiteError("not a photo that Truewhite can read")
    return "raw" if found == "tiff" and _holds_sensor_data(data) else found


def type_by_start(data: Buffer) -> str | None:
    """Without a name, most RAW files pass for a TIFF or for nothing."""
    starts = ((name, type_.start) for name, type_ in FILE_TYPES.items())
    return next((name for name, start in starts if start and re.match(start, data[:32], re.DOTALL)), None)


def type_of_copy(original: str, chosen: str | None) -> str:
    """`chosen` is the format that the user asked for, if any. A TIFF, JPEG or PNG never changes."""
    if original in ("raw", "jpeg-xl"):  # we cannot write those
        return chosen or "tiff"
    return chosen if chosen and original in CONVERTIBLE else original


def module_for(source: Source) -> ModuleType:
    return import_module(FILE_TYPES[type_of(source.path, source.data)].module)


def _holds_sensor_data(data: Buffer) -> bool:
    """Early Canon, Kodak and Phase One cameras name their RAW files .TIF."""
    if data[8:11] == b"CR\2" or is_phase_one(data) or is_dng(data):
        return True
    return any(d.integer(Tag.PHOTOMETRIC) == _CFA for d in islice(tiff_structure.directories(data), 4))


def is_dng(data: Buffer) -> bool:
    return data[:4] in tiff_structure.PLAIN_STARTS and Tag.DNG_VERSION in tiff_structure.first_directory(data)


def is_phase_one(data: Buffer) -> bool:
    return data[8:15] == b"MMMMRaw" or (data[8:12] == b"IIII" and data[13:16] == b"waR")
