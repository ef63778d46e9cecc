"""Carrying a RAW file's EXIF, XMP and IPTC over to the developed picture."""

import exiv2

from truewhite.files.source import Buffer

# Of the main directory only these describe the photo; the rest describe how the RAW data is stored.
_MAIN_TAGS = frozenset(
    "Artist Copyright DateTime ImageDescription Make Model Rating RatingPercent Software "
    "XPAuthor XPComment XPKeywords XPSubject XPTitle".split()
)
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
# Edits that were made for the RAW data, which an editor would apply to the developed picture again.
_DROPPED_XMP = (
    "Xmp.crs.",
    "Xmp.darktable.",
    "Xmp.xmp.Thumbnails",
    "Xmp.tiff.Orientation",
    "Xmp.tiff.Image",
    "Xmp.dc.format",
)
_SRGB, _UNCALIBRATED = 1, 0xFFFF


def with_metadata(picture: bytes, raw: Buffer, is_srgb: bool) -> tuple[bytes, list[str]]:
    """The file `picture` with the metadata of `raw`, and notes on what could not be carried over."""
    exiv2.LogMsg.setLevel(exiv2.LogMsg.Level.mute)
    try:
        original = exiv2.ImageFactory.open(raw)
        original.readMetadata()
        result = exiv2.ImageFactory.open(picture)
        result.readMetadata()
        exif = result.exifData()
        _copy_exif(original.exifData(), exif)
        exif["Exif.Image.Orientation"] = 1
        exif["Exif.Photo.ColorSpace"] = _SRGB if is_srgb else _UNCALIBRATED
        if "Exif.Photo.ExifVersion" not in exif:
            exif["Exif.Photo.ExifVersion"] = " ".join(map(str, b"0230"))
        for datum in original.xmpData():
            if not datum.key().startswith(_DROPPED_XMP):
                result.xmpData().add(datum)
        result.setIptcData(original.iptcData())
        result.writeMetadata()
        return bytes(result.data()), []
    except exiv2.Exiv2Error as error:
        return picture, [f"its metadata could not be carried over ({error.message})"]


def _copy_exif(original: exiv2.ExifData, result: exiv2.ExifData) -> None:
    photo_tags = {info["name"] for info in exiv2.ExifTags.tagList("Photo")}
    present = {datum.key() for datum in original}
    for datum in original:
        group, name = datum.groupName(), datum.tagName()
        if name.startswith(_STORAGE_TAGS) or datum.key() == "Exif.Iop.InteroperabilityIndex":
            continue
        if not group.startswith(_STORAGE_GROUPS) or (group == "Image" and name in _MAIN_TAGS):
            result.add(datum)
        elif group == "Image" and name in photo_tags and f"Exif.Photo.{name}" not in present:
            result[f"Exif.Photo.{name}"] = datum.value()  # older formats have no EXIF directory
