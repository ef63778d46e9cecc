"""Which camera took a photo, and when."""

from contextlib import suppress
from datetime import UTC, datetime

import exiv2

from truewhite.errors import TruewhiteError
from truewhite.formats.metadata.description import read_metadata
from truewhite.formats.source import Buffer


def camera_and_time(data: Buffer) -> tuple[str, float | None]:
    """The body's name, or nothing; and the seconds on the camera's own clock."""
    try:
        image = read_metadata(data)
    except TruewhiteError:  # photos are balanced without their metadata too
        return "", None
    exif = image.exifData()

    def text(*keys: str) -> str:
        values = (exif[f"Exif.{key}"].toString() for key in keys if f"Exif.{key}" in exif)
        return " ".join(next(values, "").replace("\0", " ").split())

    make, model = text("Image.Make"), text("Image.Model", "Image.UniqueCameraModel")
    # Many makers repeat their name in the model's.
    name = model if model.lower().startswith(make.lower().split(" ")[0]) else f"{make} {model}".strip()
    serial = exiv2.serialNumber(exif)
    # In CRW files, something else follows the number.
    number = (
        (text("Photo.BodySerialNumber") or (serial.toString() if serial else "")).strip().partition(" ")[0]
    )
    camera = f"{name} #{number}" if name and number.strip("0") else name
    with suppress(ValueError):
        taken = datetime.strptime(
            text("Photo.DateTimeOriginal", "Image.DateTimeOriginal"), "%Y:%m:%d %H:%M:%S"
        )
        fraction = text("Photo.SubSecTimeOriginal")
        return camera, taken.replace(tzinfo=UTC).timestamp() + float(
            f"0.{fraction if fraction.isdecimal() else 0}"
        )
    return camera, None
