"""Carrying a RAW file's EXIF, XMP and IPTC over to the developed picture."""

import re
from collections.abc import Callable
from contextlib import suppress

import exiv2

from truewhite.errors import TruewhiteError
from truewhite.formats import tiff_structure
from truewhite.formats.decoders import decoder_errors
from truewhite.formats.file_types import is_dng
from truewhite.formats.metadata import c2pa, xmp
from truewhite.formats.metadata.description import OLDER_FIELDS, as_text, read_metadata
from truewhite.formats.metadata.settings import long_crw_exposure
from truewhite.formats.raw.maker_note import maker_note
from truewhite.formats.source import Buffer, Source
from truewhite.formats.tiff_structure import Tag

# Of the main directory only these describe the photo; the rest describe how the RAW data is stored.
_MAIN_TAGS = frozenset(
    "Artist BatteryLevel Copyright DateTime DocumentName FrameRate HostComputer ImageDescription ImageNumber "
    "Make Model PageName Rating RatingPercent SelfTimerMode Software TimeCodes TimeZoneOffset "
    "XPAuthor XPComment XPKeywords XPSubject XPTitle".split()
)
_EXIF_FOR_DNG = {
    "Exif.Image.CameraSerialNumber": "Exif.Photo.BodySerialNumber",
    "Exif.Image.LensInfo": "Exif.Photo.LensSpecification",
    "Exif.Image.UniqueCameraModel": "Exif.Image.Model",
}
_STORAGE_GROUPS = (
    "Image",
    "SubImage",
    "SubThumb",
    "Thumbnail",
    "PanasonicRaw",
    "NikonPreview",
    "SamsungPreview",
)
_STORAGE_TAGS = (
    "Preview",
    "Thumbnail",
    "PixelXDimension",
    "PixelYDimension",
    "CFAPattern",
    "ComponentsConfiguration",
    "CompressedBitsPerPixel",
)
# Edits that were made for the RAW data, which an editor would apply again, and facts that no longer hold.
_DROPPED_XMP = (
    "Xmp.crs.",
    "Xmp.crd.",
    "Xmp.darktable.",
    "Xmp.exif.ColorSpace",
    "Xmp.photoshop.ICCProfile",
    "Xmp.xmp.Thumbnails",
    "Xmp.tiff.Orientation",
    "Xmp.tiff.Image",
    "Xmp.dc.format",
    *("Xmp.hdrgm.", "Xmp.Container.", "Xmp.GCamera.MotionPhoto"),  # of a phone's gain map and video
)
# The fields that would contradict a sidecar which gives the XMP property.
_OVERRULED = OLDER_FIELDS | {
    "Exif.Image.RatingPercent": "Xmp.xmp.Rating",
    "Xmp.MicrosoftPhoto.Rating": "Xmp.xmp.Rating",
    "Exif.Image.XPKeywords": "Xmp.dc.subject",
    "Exif.Image.XPTitle": "Xmp.dc.title",
    "Iptc.Application2.ObjectName": "Xmp.dc.title",
}
_EXIF_FROM_SIDECAR = (
    "Exif.Image.Artist",
    "Exif.Image.Copyright",
    "Exif.Image.ImageDescription",
    "Exif.GPSInfo.",
)
_MAKER_NOTE, _PRIVATE_DATA = "Exif.Photo.MakerNote", "Exif.Image.DNGPrivateData"
_PANASONIC_PREVIEW = 0x2E
_SRGB, _UNCALIBRATED = 1, 0xFFFF


def with_metadata(picture: bytes, source: Source, is_srgb: bool) -> tuple[bytes, list[str]]:
    """The file `picture` with the metadata of a photo and its sidecars, and notes on what was left out."""
    exif, iptc, properties = exiv2.ExifData(), exiv2.IptcData(), exiv2.XmpData()
    notes = [c2pa.NOTE] if c2pa.has_manifest(source.data) else []
    notes += _add_own(source.data, exif, iptc, properties, picture[:4] in tiff_structure.PLAIN_STARTS)
    exif["Exif.Photo.ColorSpace"] = _SRGB if is_srgb else _UNCALIBRATED
    packet, problems = xmp.from_sidecars(source.path)
    if packet:
        problems += _add_sidecar(packet, exif, iptc, properties)
    written, losses = _write(picture, exif, iptc, properties)
    return written, list(dict.fromkeys(notes + problems + losses))


def _add_own(
    raw: Buffer, exif: exiv2.ExifData, iptc: exiv2.IptcData, properties: exiv2.XmpData, is_for_tiff: bool
) -> list[str]:
    """Copy the photo's own metadata, so that nothing of exiv2's holds on to its file afterwards."""
    try:
        original = read_metadata(raw)
        # exiv2 finds the XMP and IPTC of a Panasonic file only if it takes it for a plain TIFF.
        described = read_metadata(b"II*\0" + raw[4:]) if raw[:4] == b"IIU\0" else original
    except TruewhiteError as error:
        return [str(error)]
    _add_panasonic_preview(raw, original.exifData())
    _copy_exif(original.exifData(), exif)
    if (comment := as_text(original.comment())) and "Exif.Photo.UserComment" not in exif:
        exif["Exif.Photo.UserComment"] = comment if comment.isascii() else f"charset=Unicode {comment}"
    for datum in described.iptcData():
        iptc.add(datum)
    notes = _add_private_data(raw, original.exifData(), exif, is_for_tiff)
    return notes + _copy_xmp(raw, described, properties)


def _write(
    picture: bytes, exif: exiv2.ExifData, iptc: exiv2.IptcData, properties: exiv2.XmpData
) -> tuple[bytes, list[str]]:
    """A JPEG has room for only 64 kB of XMP, and as much EXIF. Too much of one must not cost the other."""
    for left_out in ((), ("XMP",), ("EXIF",), ("EXIF", "XMP")):
        result = read_metadata(picture)
        for datum in () if "EXIF" in left_out else exif:
            result.exifData().add(datum)
        for datum in () if "XMP" in left_out else properties:
            result.xmpData().add(datum)
        result.setIptcData(iptc)
        with suppress(TruewhiteError):
            with decoder_errors("exiv2 cannot write it"):
                result.writeMetadata()
            written = bytes(result.data())
            notes = [f"its {name} could not be carried over" for name in left_out]
            return written, notes or _too_long(exif, read_metadata(written).exifData())
    return picture, ["its metadata could not be carried over"]


def _too_long(wanted: exiv2.ExifData, written: exiv2.ExifData) -> list[str]:
    """To make EXIF fit, exiv2 drops its longest values."""
    kept = {datum.key() for datum in written}
    lost = [datum.tagName() for datum in wanted if datum.size() > 4096 and datum.key() not in kept]
    return (
        [f"its EXIF is too long for this format, so the copy lacks the tags {', '.join(lost[:3])}"]
        if lost
        else []
    )


def _copy_xmp(raw: Buffer, original: exiv2.Image, result: exiv2.XmpData) -> list[str]:
    if not len(original.xmpData()):  # exiv2 passes over XMP that it cannot parse
        packet = original.xmpPacket().encode(errors="surrogateescape")
        if raw[:4] in tiff_structure.PLAIN_STARTS:
            with suppress(TruewhiteError):
                packet = tiff_structure.first_directory(raw).value(Tag.XMP)
        return ["its XMP is damaged, and was left out"] if xmp.is_damaged(packet) else []
    notes = []
    for datum in original.xmpData():
        if datum.tagName() == "provenance" and c2pa.is_location(datum.toString()):
            notes.append(c2pa.NOTE)
        elif not datum.key().startswith(_DROPPED_XMP):
            result.add(datum)
    return notes


def _add_sidecar(
    packet: bytes, exif: exiv2.ExifData, iptc: exiv2.IptcData, properties: exiv2.XmpData
) -> list[str]:
    """Put a sidecar's values in place of the photo's own, whichever standard those are kept in."""
    sidecar = None
    with suppress(TruewhiteError):
        sidecar = read_metadata(packet)  # which also gives its values as EXIF and IPTC
    if sidecar is None or not len(sidecar.xmpData()):
        return ["the rating and keywords in its sidecar could not be read (it is damaged)"]
    added = [datum for datum in sidecar.exifData() if datum.key().startswith(_EXIF_FROM_SIDECAR)]
    given = {_property(datum.key()) for datum in (*added, *sidecar.iptcData(), *sidecar.xmpData())}
    given -= {"Iptc.Envelope.CharacterSet"}
    has_position = "Exif.GPSInfo.GPSLatitude" in given

    def is_overruled(key: str) -> bool:
        is_old_position = has_position and key.startswith("Exif.GPSInfo.GPSAltitude")
        return _property(key) in given or _OVERRULED.get(key) in given or is_old_position

    for data in (exif, iptc, properties):
        _erase(data, is_overruled)
    for datum in added:
        exif.add(datum)
    for datum in sidecar.xmpData():
        properties.add(datum)
    return []


def _property(key: str) -> str:
    """exiv2 gives each field of a structure a key of its own, which begins with the property's."""
    return re.split(r"[\[/]", key)[0]


def _erase(data: exiv2.ExifData | exiv2.IptcData | exiv2.XmpData, is_unwanted: Callable[[str], bool]) -> None:
    position = data.begin()
    while position != data.end():
        if is_unwanted(position.key()):
            position = data.erase(position)
        else:
            next(position)


def _add_private_data(
    raw: Buffer, original: exiv2.ExifData, result: exiv2.ExifData, is_for_tiff: bool
) -> list[str]:
    """Put the maker note in a DNG's private data where programs look for it in other files."""
    if _PRIVATE_DATA not in original or _MAKER_NOTE in original or not is_dng(raw):
        return []
    if any(datum.groupName() == "PentaxDng" for datum in original):  # exiv2 has read it
        return []
    with suppress(TruewhiteError):
        first = tiff_structure.first_directory(raw)
        if note := maker_note(first.value(Tag.DNG_PRIVATE_DATA)):
            image = read_metadata(note.as_tiff(first.value(Tag.MAKE), first.value(Tag.MODEL)))
            is_understood = any(
                d.groupName() not in ("Image", "Photo", "MakerNote") for d in image.exifData()
            )
            if is_understood or note.is_self_contained:
                _erase(result, lambda key: key.startswith("Exif.MakerNote."))
                for datum in image.exifData():
                    if _is_of_the_photo(datum) and datum.groupName() != "Image":
                        result.add(datum)
                return []
    if is_for_tiff:  # ExifTool reads it there, as it does in a DNG
        result.add(original[_PRIVATE_DATA])
        return []
    return ["the maker's private data in it could not be carried over; a TIFF copy keeps that"]


def _add_panasonic_preview(raw: Buffer, exif: exiv2.ExifData) -> None:
    """Panasonic keeps its EXIF in the preview, and exiv2 takes only a part of it from there."""
    if raw[:4] == b"IIU\0":
        with suppress(TruewhiteError):
            preview = read_metadata(tiff_structure.first_directory(raw).value(_PANASONIC_PREVIEW))
            present = {datum.key() for datum in exif}
            for datum in preview.exifData():
                if datum.key() not in present:
                    exif.add(datum)


def _is_of_the_photo(datum: exiv2.Exifdatum) -> bool:
    """Whether it describes the photo, and not how the RAW data or a preview is stored."""
    group, name = datum.groupName(), datum.tagName()
    if name.startswith(_STORAGE_TAGS) or datum.key() == "Exif.Iop.InteroperabilityIndex":
        return False
    return not group.startswith(_STORAGE_GROUPS) or (group == "Image" and name in _MAIN_TAGS)


def _copy_exif(original: exiv2.ExifData, result: exiv2.ExifData) -> None:
    photo_tags = {info["name"] for info in exiv2.ExifTags.tagList("Photo")}
    present = {datum.key() for datum in original}
    for datum in original:
        name = datum.tagName()
        if _is_of_the_photo(datum):
            result.add(datum)
        elif datum.groupName() == "Image" and not name.startswith(_STORAGE_TAGS):
            # DNG has tags of its own for some things, and older formats have no EXIF directory.
            key = _EXIF_FOR_DNG.get(datum.key(), f"Exif.Photo.{name}" if name in photo_tags else None)
            if key and key not in present:
                result[key] = datum.value()
    result["Exif.Image.Orientation"] = 1
    if "Exif.Photo.ExifVersion" not in result:
        result["Exif.Photo.ExifVersion"] = " ".join(map(str, b"0230"))
    if seconds := long_crw_exposure(original):
        result["Exif.Photo.ExposureTime"] = f"{round(10 * seconds)}/10"
