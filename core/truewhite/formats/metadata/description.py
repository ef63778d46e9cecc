"""What people have said of a photo: its rating, label, keywords, title and author."""

import re
import struct
from collections import defaultdict
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import exiv2

from truewhite.errors import TruewhiteError
from truewhite.formats.decoders import decoder_errors
from truewhite.formats.file_types import CONVERTIBLE, FILE_TYPES, PNG_START, type_by_start
from truewhite.formats.metadata import xmp
from truewhite.formats.segments import png_chunk
from truewhite.formats.source import Buffer, open_source

_XMP = ("Xmp.dc.", "Xmp.lr.", "Xmp.xmp.Rating", "Xmp.xmp.Label", "Xmp.exif.GPS", "Xmp.acdsee.notes")
_KEYWORDS = "Xmp.dc.subject"
OLDER_FIELDS = {  # and the XMP property of each; a later one overrules an earlier one
    "Exif.Canon.OwnerName": "Xmp.dc.creator",
    "Exif.Image.Artist": "Xmp.dc.creator",
    "Exif.Image.Copyright": "Xmp.dc.rights",
    "Exif.Image.ImageDescription": "Xmp.dc.description",
    "Exif.Image.Rating": "Xmp.xmp.Rating",
    "Iptc.Application2.Byline": "Xmp.dc.creator",
    "Iptc.Application2.Caption": "Xmp.dc.description",
    "Iptc.Application2.Copyright": "Xmp.dc.rights",
    "Iptc.Application2.Keywords": _KEYWORDS,
}


def read_metadata(data: Buffer) -> exiv2.Image:
    """A file's EXIF, IPTC and XMP."""
    exiv2.LogMsg.setLevel(exiv2.LogMsg.Level.mute)
    readable = data
    if (type_ := type_by_start(data)) in CONVERTIBLE:
        contents = import_module(FILE_TYPES[type_].module).contents(data)
        readable = _as_png(contents.exif, contents.xmp)
    with decoder_errors("its metadata could not be read"):
        image = exiv2.ImageFactory.open(readable)
        image.readMetadata()
    return image


def _as_png(exif: bytes, packet: bytes) -> bytes:
    """exiv2 may take a gain map's XMP for the photo's, and cannot inflate JPEG XL's metadata."""
    chunks = {
        b"IHDR": struct.pack(">IIBB3x", 1, 1, 8, 2),
        b"eXIf": exif,
        b"iTXt": packet and b"XML:com.adobe.xmp" + bytes(5) + packet,
    }
    return (
        PNG_START + b"".join(png_chunk(*each) for each in chunks.items() if each[1]) + png_chunk(b"IEND", b"")
    )


def described(photo: Path) -> bytes:
    """An XMP packet, or nothing. The photo's sidecars overrule the photo, unless they cannot be read."""
    result = exiv2.XmpData()
    with suppress(OSError, TruewhiteError, exiv2.Exiv2Error), open_source(photo) as source:
        _add(source.data, result)
    if packet := xmp.from_sidecars(photo)[0]:
        with suppress(TruewhiteError, exiv2.Exiv2Error):
            _add(packet, result)
    if not len(result):
        return b""
    sidecar = exiv2.ImageFactory.create(exiv2.ImageType.xmp)
    sidecar.setXmpData(result)
    sidecar.writeMetadata()
    return bytes(sidecar.data())


def _add(data: Buffer, result: exiv2.XmpData) -> None:
    image = read_metadata(data)
    found: defaultdict[str, list[str]] = defaultdict(list)
    for datum in (*image.exifData(), *image.iptcData()):
        if datum.key() in OLDER_FIELDS and (text := as_text(datum.toString())):
            found[datum.key()].append(text)
    for old, key in OLDER_FIELDS.items():
        if texts := found[old]:
            result[key] = exiv2.XmpArrayValue(texts, exiv2.TypeId.xmpBag) if key == _KEYWORDS else texts[0]
    for datum in image.xmpData():
        if datum.key().startswith(_XMP):
            result[datum.key()] = datum.value()


def as_text(stored: str) -> str:
    """These older fields name no coding, and are often in Latin-1."""
    data = stored.encode(errors="surrogateescape")
    text = stored if data.decode(errors="replace") == stored else data.decode("latin-1")
    return re.sub(r"[\0-\x08\x0b-\x1f]", "", text).strip()
