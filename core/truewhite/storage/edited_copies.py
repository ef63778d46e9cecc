"""Telling by its metadata whether a copy has been edited, for those whose record has no checksum."""

from contextlib import suppress

import exiv2

from truewhite.color.spaces import SPACES
from truewhite.errors import TruewhiteError
from truewhite.formats.file_types import PNG_START
from truewhite.formats.icc import write_profile
from truewhite.formats.metadata.description import read_metadata
from truewhite.formats.segments import png_chunks
from truewhite.formats.source import Buffer

_CHUNKS = (b"tEXt", b"zTXt", b"iTXt", b"pHYs")
_TEXT_TYPES = (exiv2.TypeId.asciiString, exiv2.TypeId.comment)
_OTHER_EXIF = (
    *("Exif.GPSInfo.", "Exif.Image.XP", "Exif.Image.Rating", "Exif.Image.Orientation"),
    *("Exif.Image.XResolution", "Exif.Image.YResolution", "Exif.Photo.UserComment"),
)
_ALWAYS_COPIED = ("Exif.GPSInfo.", "Exif.Image.Artist", "Exif.Image.Copyright", "Iptc.", "Xmp.dc.", "Xmp.lr.")
_Annotations = set[tuple[str, str | bytes]]


def has_own_metadata(copy: Buffer, replacement: Buffer, original: Buffer | None, is_its_copy: bool) -> bool:
    """Whether someone seems to have added metadata to a copy, or taken some of its original's out."""
    present, new, old = (_annotations_in(data) if data else set() for data in (copy, replacement, original))
    spaces = {("profile", write_profile(space)) for space in SPACES.values()}
    wanted = {each for each in new & old if is_its_copy and each[0].startswith(_ALWAYS_COPIED)}
    return not wanted <= present <= new | old | spaces


def _annotations_in(data: Buffer) -> _Annotations:
    """The names and values of titles, keywords, ratings, dates, places and the like."""
    found: _Annotations = set()
    with suppress(TruewhiteError):
        image = read_metadata(data)
        exif = (d for d in image.exifData() if d.typeId() in _TEXT_TYPES or d.key().startswith(_OTHER_EXIF))
        found |= {(datum.key(), datum.toString()) for datum in (*exif, *image.iptcData(), *image.xmpData())}
        if comment := image.comment():
            found.add(("comment", comment))
        if image.iccProfileDefined():
            found.add(("profile", bytes(image.iccProfile().data())))
    if data[:8] == PNG_START:
        with suppress(TruewhiteError):
            bodies = (bytes(data[body]) for name, body in png_chunks(data) if name in _CHUNKS)
            found |= {("chunk", body) for body in bodies if not body.startswith((b"Raw profile", b"XML:"))}
    return found
