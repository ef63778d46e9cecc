"""Which camera took a photo, when, and how it was set."""

from contextlib import suppress
from datetime import UTC, datetime

import exiv2

from truewhite.errors import TruewhiteError
from truewhite.formats.decoders import decoder_errors
from truewhite.formats.info import Capture
from truewhite.formats.metadata import settings
from truewhite.formats.metadata.description import read_metadata
from truewhite.formats.raw.maker_note import maker_note
from truewhite.formats.source import Buffer
from truewhite.formats.tiff_structure import Tag, first_directory


def read_capture(data: Buffer) -> Capture:
    with suppress(TruewhiteError):  # photos are balanced without their metadata too
        exif = read_metadata(data).exifData()
        with decoder_errors("its metadata could not be read"):
            return Capture(
                _camera(exif),
                _time(exif),
                settings.exposure_value(exif),
                settings.flash_fired(exif),
                settings.balance_mode(exif, _with_maker_note(data, exif)),
            )
    return Capture()


def _camera(exif: exiv2.ExifData) -> str:
    """The body's name, or nothing."""
    make, model = _text(exif, "Image.Make"), _text(exif, "Image.Model", "Image.UniqueCameraModel")
    # Many makers repeat their name in the model's.
    name = model if model.lower().startswith(make.lower().split(" ")[0]) else f"{make} {model}".strip()
    makers = exiv2.serialNumber(exif)
    serial = _text(exif, "Photo.BodySerialNumber") or (makers.toString() if makers else "")
    number = serial.strip().partition(" ")[0]  # in CRW files, something else follows it
    return f"{name} #{number}" if name and number.strip("0") else name


def _time(exif: exiv2.ExifData) -> float | None:
    """The seconds on the camera's own clock."""
    with suppress(ValueError):
        text = _text(exif, "Photo.DateTimeOriginal", "Image.DateTimeOriginal")
        taken = datetime.strptime(text, "%Y:%m:%d %H:%M:%S").replace(tzinfo=UTC)
        fraction = _text(exif, "Photo.SubSecTimeOriginal")
        return taken.timestamp() + float(f"0.{fraction if fraction.isdecimal() else 0}")
    return None


def _with_maker_note(data: Buffer, exif: exiv2.ExifData) -> exiv2.ExifData:
    """The tags among which the maker's are. A DNG may keep them in its private data."""
    is_read = "Exif.Photo.MakerNote" in exif or "Exif.PentaxDng.WhiteBalance" in exif
    if "Exif.Image.DNGPrivateData" in exif and "Exif.Image.DNGVersion" in exif and not is_read:
        with suppress(TruewhiteError):
            first = first_directory(data)
            if note := maker_note(first.value(Tag.DNG_PRIVATE_DATA)):
                return read_metadata(note.as_tiff(first.value(Tag.MAKE), first.value(Tag.MODEL))).exifData()
    return exif


def _text(exif: exiv2.ExifData, *keys: str) -> str:
    values = (exif[f"Exif.{key}"].toString() for key in keys if f"Exif.{key}" in exif)
    return " ".join(next(values, "").replace("\0", " ").split())
