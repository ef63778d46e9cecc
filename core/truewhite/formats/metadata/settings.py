"""How the camera was set: its exposure, its flash and its white balance mode."""

import math
import re
from collections.abc import Container

import exiv2

from truewhite.formats.info import EXPOSURE_VALUES, BalanceMode

_SONY = {0}, {0x70}
_OLDER_SONY = {0}, {4}
_PENTAX = {0, 14}, {5}
# Each maker's codes for automatic white balance, and for one that was measured from a card. The first tag
# that a file has counts. ExifTool's tag tables name the codes.
_BALANCE_CODES: dict[str, tuple[Container[int], Container[int]]] = {
    "CanonSi.WhiteBalance": ({0, 23}, {6, 15, 16, 18, 19}),
    "Fujifilm.WhiteBalance": ({0, 1, 2}, range(0xF00, 0xF05)),
    "OlympusCs.WhiteBalance": ({0, 1}, range(256, 260)),  # one-touch; its "custom" is a dialled temperature
    "Panasonic.WhiteBalance": ({1, 19}, {5, 11, 14, 15}),
    "Pentax.WhiteBalance": _PENTAX,
    "PentaxDng.WhiteBalance": _PENTAX,
    "Sony1.WhiteBalance": _SONY,
    "Sony2.WhiteBalance": _SONY,
    "Sony1.WhiteBalance2": _OLDER_SONY,
    "Sony2.WhiteBalance2": _OLDER_SONY,
}
_CANON_FLASH_USED = 0x6000  # the bits for the built-in and an external one
_STANDARD_MODES: dict[float | None, BalanceMode] = {0: "auto", 1: "preset"}


def exposure_value(exif: exiv2.ExifData) -> float | None:
    """EV at ISO 100."""
    seconds, f_number, iso = _seconds(exif), _number(exif, "Photo.FNumber", "Image.FNumber"), _iso(exif)
    # For a lens that tells them nothing, cameras record f/0 or f/1.
    if not (seconds and f_number and iso and seconds > 0 and 1 < f_number <= 128 and iso >= 6):
        return None
    value = math.log2(f_number**2 / seconds * 100 / iso)
    return value if EXPOSURE_VALUES[0] <= value <= EXPOSURE_VALUES[1] else None


def long_crw_exposure(exif: exiv2.ExifData) -> float | None:
    """The seconds, if they are over 1. For CRW, exiv2 derives the time from this tag, and stops at 1 s."""
    code = _number(exif, "CanonSi.ShutterSpeedValue")  # in 1/32 stops, and negative for long times
    if "Exif.Photo.ExifVersion" in exif or code is None or not 0xFE00 <= code <= 0xFFFF:
        return None
    return 2 ** ((0x10000 - code) / 32)


def flash_fired(exif: exiv2.ExifData) -> bool | None:
    if (flash := _number(exif, "Photo.Flash", "Image.Flash")) is not None:
        return flash % 2 == 1 if 0 <= flash < 0x80 else None
    details = _number(exif, "CanonCs.FlashDetails")  # all that a CRW file has
    return None if details in (None, 0xFFFF) else bool(int(details) & _CANON_FLASH_USED)


def balance_mode(exif: exiv2.ExifData, maker_note: exiv2.ExifData) -> BalanceMode | None:
    standard = _STANDARD_MODES.get(_number(exif, "Photo.WhiteBalance"))
    makers = _makers_mode(maker_note)
    if makers == "measured":
        return None if standard == "auto" else makers
    # The standard tag also knows of scene modes that fix the balance, and of new kinds of automatic.
    return standard or makers


def _makers_mode(exif: exiv2.ExifData) -> BalanceMode | None:
    for key in ("Exif.Nikon3.WhiteBalance", "Exif.Nikon1.WhiteBalance"):
        if key in exif and (name := exif[key].toString().strip(" \0").upper()):
            is_measured = re.fullmatch(r"PRE(SET)? ?\d?", name)  # Nikon's word for it
            return "measured" if is_measured else "auto" if "AUTO" in name else "preset"
    for key, (automatic, measured) in _BALANCE_CODES.items():
        if (code := _number(exif, key)) is not None:
            return "measured" if code in measured else "auto" if code in automatic else "preset"
    return None


def _seconds(exif: exiv2.ExifData) -> float | None:
    seconds = long_crw_exposure(exif) or _number(exif, "Photo.ExposureTime", "Image.ExposureTime")
    stops = _number(exif, "Photo.ShutterSpeedValue")  # all that some early cameras give
    return 2**-stops if seconds is None and stops and abs(stops) < 20 else seconds


def _iso(exif: exiv2.ExifData) -> float | None:
    """exiv2 knows where else cameras put it, and how they code it."""
    datum = exiv2.isoSpeed(exif)
    if not datum or not (found := re.match(r"\d{1,7}\b", datum.print(exif))):
        return None
    if datum.key() == "Exif.CanonSi.ISOSpeed":  # without what automatic ISO added, in 1/32 stops
        added = ((_number(exif, "CanonSi.AutoISO") or 0) + 0x8000) % 0x10000 - 0x8000
        return int(found[0]) * 2 ** (added / 32) if abs(added) < 320 else None
    return int(found[0])


def _number(exif: exiv2.ExifData, *keys: str) -> float | None:
    """The first value of the first of these tags that holds a number."""
    for key in (f"Exif.{key}" for key in keys):
        if key in exif and exif[key].count():
            value = exif[key].value()
            number: float = value.toFloat(0)
            if value.ok() and math.isfinite(number):
                return number
    return None
