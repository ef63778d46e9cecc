"""The metadata that people edit, in a form in which two files can be compared."""

from contextlib import suppress

import exiv2

from truewhite.errors import TruewhiteError
from truewhite.files.description import read_metadata
from truewhite.files.kinds import PNG_START
from truewhite.files.segments import png_chunks
from truewhite.files.source import Buffer

_TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")
_TEXT_TYPES = (exiv2.TypeId.asciiString, exiv2.TypeId.comment)
_OTHER_EXIF = (
    *("Exif.GPSInfo.", "Exif.Image.XP", "Exif.Image.Rating"),
    *("Exif.Image.Orientation", "Exif.Photo.UserComment"),
)


def annotations_in(data: Buffer) -> set[tuple[str, str | bytes]]:
    """The names and values of titles, keywords, ratings, dates, places and the like."""
    found: set[tuple[str, str | bytes]] = set()
    with suppress(TruewhiteError):
        image = read_metadata(data)
        exif = (d for d in image.exifData() if d.typeId() in _TEXT_TYPES or d.key().startswith(_OTHER_EXIF))
        found |= {(datum.key(), datum.toString()) for datum in (*exif, *image.iptcData(), *image.xmpData())}
        if comment := image.comment():
            found.add(("comment", comment))
    if data[:8] == PNG_START:
        with suppress(TruewhiteError):
            texts = (bytes(data[body]) for name, body in png_chunks(data) if name in _TEXT_CHUNKS)
            found |= {("text", text) for text in texts if not text.startswith((b"Raw profile", b"XML:"))}
    return found
