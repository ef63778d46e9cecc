"""Carrying a RAW file's EXIF, XMP and IPTC over to the developed picture."""

from contextlib import suppress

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
)
_CRW_SHUTTER = "Exif.CanonSi.ShutterSpeedValue"
_SRGB, _UNCALIBRATED = 1, 0xFFFF


def with_metadata(picture: bytes, raw: Buffer, is_srgb: bool) -> tuple[bytes, list[str]]:
    """The file `picture` with the metadata of `raw`, and notes on what could not be carried over."""
    exiv2.LogMsg.setLevel(exiv2.LogMsg.Level.mute)
    try:
        original = _read(raw)
        # exiv2 finds the XMP and IPTC of a Panasonic file only if it takes it for a plain TIFF.
        described = _read(b"II*\0" + raw[4:]) if raw[:4] == b"IIU\0" else original
    except exiv2.Exiv2Error as error:
        return picture, [f"its metadata could not be read ({error.message})"]

    # A JPEG has room for only 64 kB of XMP. That must not cost the rest.
    for notes in ([], ["its XMP could not be carried over"]):
        with suppress(exiv2.Exiv2Error):
            result = _read(picture)
            _copy_exif(original.exifData(), result.exifData())
            result.exifData()["Exif.Photo.ColorSpace"] = _SRGB if is_srgb else _UNCALIBRATED
            result.setIptcData(described.iptcData())
            for datum in [] if notes else described.xmpData():
                if not datum.key().startswith(_DROPPED_XMP):
                    result.xmpData().add(datum)
            result.writeMetadata()
            return bytes(result.data()), notes
    return picture, ["its metadata could not be carried over"]


def _read(data: Buffer) -> exiv2.Image:
    image = exiv2.ImageFactory.open(data)
    image.readMetadata()
    return image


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
    result["Exif.Image.Orientation"] = 1
    if "Exif.Photo.ExifVersion" not in result:
        result["Exif.Photo.ExifVersion"] = " ".join(map(str, b"0230"))
        # For CRW, exiv2 derives the time from this and gives 1 s for all longer ones. It counts 1/32 stops.
        if _CRW_SHUTTER in present and (code := original[_CRW_SHUTTER].toInt64()) >= 0x8000:
            result["Exif.Photo.ExposureTime"] = f"{round(10 * 2 ** ((0x10000 - code) / 32))}/10"
