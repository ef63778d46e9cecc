"""Telling the kinds of file apart, by name and by content."""

from itertools import islice
from pathlib import Path
from typing import Literal

from truewhite.errors import TruewhiteError
from truewhite.formats import tiff_structure
from truewhite.formats.source import Buffer
from truewhite.formats.tiff_structure import Tag

Kind = Literal["raw", "tiff", "jpeg", "png"]

_RAW = (
    "3fr ari arq arw bay cap cr2 cr3 crw cs1 dc2 dcr dcs dng drf eip erf fff gpr ia iiq k25 kc2 kdc mdc mef "
    "mos mrw nef nrw orf ori pef ptx pxn qtk raf raw rdc rw2 rwl rwz sr2 srf srw sti x3f"
)
SUFFIXES: dict[str, tuple[str, ...]] = {  # the first of each is the one that new files get
    "tiff": (".tif", ".tiff", ".btf"),
    "jpeg": (".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"),
    "png": (".png",),
    "raw": tuple(f".{suffix}" for suffix in _RAW.split()),
}
UNSUPPORTED_SUFFIXES = (".avif", ".bmp", ".exr", ".gif", ".heic", ".heif", ".hif", ".jxl", ".psd", ".webp")

_CFA = 32803
JPEG_START = b"\xff\xd8\xff"
PNG_START = b"\x89PNG\r\n\x1a\n"


def kind_of(path: Path, data: Buffer) -> Kind:
    """The content decides. The name only helps with TIFF, whose container most RAW formats borrow."""
    if data[:3] == JPEG_START:
        return "jpeg"
    if data[:8] == PNG_START:
        return "png"
    if path.suffix.lower() in SUFFIXES["raw"]:
        return "raw"
    if data[:4] in tiff_structure.PLAIN_STARTS:
        return "raw" if _holds_sensor_data(data) else "tiff"
    raise TruewhiteError("not a RAW, TIFF, JPEG or PNG file")


def _holds_sensor_data(data: Buffer) -> bool:
    """Early Canon, Kodak and Phase One cameras name their RAW files .TIF."""
    if data[8:11] == b"CR\2" or is_phase_one(data) or is_dng(data):
        return True
    return any(d.integer(Tag.PHOTOMETRIC) == _CFA for d in islice(tiff_structure.directories(data), 4))


def is_dng(data: Buffer) -> bool:
    return data[:4] in tiff_structure.PLAIN_STARTS and Tag.DNG_VERSION in tiff_structure.first_directory(data)


def is_phase_one(data: Buffer) -> bool:
    return data[8:15] == b"MMMMRaw" or (data[8:12] == b"IIII" and data[13:16] == b"waR")
