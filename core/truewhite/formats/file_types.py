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
    """Its module has `read(source)`, and for a rendered picture `rewrite(source, out, recolor, record)`."""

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
    "raw": FileType("truewhite.formats.raw.reading", _RAW_SUFFIXES, None),
}
SUFFIXES = {name: tuple(f".{each}" for each in type_.suffixes.split()) for name, type_ in FILE_TYPES.items()}
UNSUPPORTED_SUFFIXES = (".avif", ".bmp", ".exr", ".gif", ".heic", ".heif", ".hif", ".jxl", ".psd", ".webp")
_CFA = 32803


def type_of(path: Path, data: Buffer) -> str:
    """The content decides. The name only helps with RAW files, most of which borrow TIFF's container."""
    starts = ((name, type_.start) for name, type_ in FILE_TYPES.items())
    found = next((name for name, start in starts if start and re.match(start, data[:32], re.DOTALL)), None)
    if found in (None, "tiff") and path.suffix.lower() in SUFFIXES["raw"]:
        return "raw"
    if found is None:
        raise TruewhiteError("not a RAW, TIFF, JPEG or PNG file")
    return "raw" if found == "tiff" and _holds_sensor_data(data) else found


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
