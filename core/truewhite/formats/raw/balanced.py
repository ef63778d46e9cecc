"""Sensor data that the camera has balanced already: small RAW sizes, multiple exposures and a few old bodies.

The gains go into the file's matrices, as a DNG's analog balance does. As shot, the light is then (1, 1, 1),
and it keeps its temperature.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from tifffile import PHOTOMETRIC

from truewhite.color import Array
from truewhite.color.camera_matrices import natural_white
from truewhite.errors import TruewhiteError
from truewhite.formats import tiff_structure
from truewhite.formats.file_types import is_dng
from truewhite.formats.info import GainsInData
from truewhite.formats.raw.maker_tags import maker_directory, maker_of
from truewhite.formats.raw.sensor import Raw
from truewhite.formats.source import Buffer
from truewhite.formats.tiff_structure import Directory, Tag

_NIKON_GAINS, _NIKON_MERGED_GAINS, _NIKON_EXPOSURES = 0x0C, 0x3B, 0xB0
_CANON_EXPOSURES, _PENTAX_SETTINGS = 0x4021, 0x205
_NEF = 34713  # a kind of compression
_SUNLIGHT = 5500  # kelvin; it is assumed where the gains are lost
_GREEN_SENSOR = 1.25  # sensors record daylight's green at 1.4 to 2.2 times the mean of red and blue
_SAMPLES = 48  # cells each way


def with_applied_gains(photo: Raw, data: Buffer) -> Raw:
    """The photo as it is, unless its data is balanced."""
    recorded = photo.recorded_light
    if len(photo.sensor.matrix()) != 3:
        return photo
    has_equal_gains = recorded is not None and len(recorded) == 3 and bool(np.ptp(recorded) == 0)
    kind, lights = None, list[Array]()
    if not is_dng(data):
        with suppress(TruewhiteError):
            kind, lights = _by_tags(photo, data, has_equal_gains)
    if not kind and not (has_equal_gains and _looks_balanced(photo)):
        return photo
    known = [light for light in (*lights, recorded) if light is not None and _is_real(light)]
    light = known[0] if known else photo.sensor.matrix(_SUNLIGHT) @ natural_white(_SUNLIGHT)
    matrices = tuple(matrix * (light[1] / light)[:, None] for matrix in photo.sensor.matrices)
    return replace(
        photo,
        sensor=replace(photo.sensor, matrices=matrices),
        model_matrices=photo.model_matrices or photo.sensor,
        recorded_light=np.ones(3),
        gains_in_data=(kind or "applied") if known else "lost",
    )


def _by_tags(photo: Raw, data: Buffer, has_equal_gains: bool) -> tuple[GainsInData | None, list[Array]]:
    """Whether the file says that it is balanced, by LibRaw's rules, and the lights that it may be for."""
    make, note = maker_of(data), maker_directory(data)
    is_tiff = data[:4] in tiff_structure.PLAIN_STARTS
    pictures = tiff_structure.directories(data) if is_tiff and photo.pattern is None else ()
    is_balanced, lights = False, []
    if make == "SONY":
        is_balanced = any(map(_is_sony_ycbcr, pictures))
    elif make == "NIKON":
        stated = map(note.numbers, (_NIKON_MERGED_GAINS, _NIKON_GAINS)) if note else ()
        lights = [1 / np.take(gains, (0, 2, 1)) for gains in stated if len(gains) > 2 and min(gains[:3]) > 0]
        if any(map(_is_small_nef, pictures)):
            return "undone", lights
        is_multiple = note is not None and note.value(_NIKON_EXPOSURES)[4:8] in (b"\1\0\0\0", b"\0\0\0\1")
        is_balanced = is_multiple or (has_equal_gains and any(map(_is_real, lights)))
    elif make == "CANON" and note:
        is_balanced = has_equal_gains and any(note.integers(_CANON_EXPOSURES)[1:2])
    elif make in ("PENTAX", "RICOH") and note:
        settings = note.value(_PENTAX_SETTINGS)
        is_balanced = 11 <= len(settings) < 25 and settings[10] % 2 == 1
    return "applied" if is_balanced else None, lights


def _is_sony_ycbcr(directory: Directory) -> bool:
    """A preview has only 8 bits."""
    return directory.integer(Tag.PHOTOMETRIC) == PHOTOMETRIC.YCBCR and directory.integer(Tag.BITS) >= 12


def _is_small_nef(directory: Directory) -> bool:
    """It has three bytes for each pixel."""
    size = 3 * directory.integer(Tag.WIDTH) * directory.integer(Tag.HEIGHT)
    return directory.integer(Tag.COMPRESSION) == _NEF and directory.integer(Tag.STRIP_BYTES) == size


def _is_real(light: Array) -> bool:
    """Equal gains tell nothing."""
    return len(light) == 3 and bool(0 < light.min() < light.max() < 30 * light.min())


def _looks_balanced(photo: Raw) -> bool:
    """Equal gains may also be a placeholder. Then nearly all of the picture has the sensor's green."""
    sensor_green = _greenness(photo.sensor.daylight())
    if photo.sensor.matrix_is_unknown or not sensor_green > _GREEN_SENSOR:
        return False
    pattern = np.zeros((1, 1), int) if photo.pattern is None else photo.pattern
    rows, columns = (
        np.ravel(np.linspace(span[0], span.stop - period, _SAMPLES, dtype=int)[:, None] + np.arange(period))
        for span, period in zip((photo.rows, photo.columns), pattern.shape, strict=True)
    )
    colors = photo.linear(rows, columns)
    if photo.pattern is not None:
        sites = pattern[rows % len(pattern)][:, columns % pattern.shape[1]]
        cells = (_SAMPLES, len(pattern), _SAMPLES, pattern.shape[1])
        colors = np.dstack(
            [colors.reshape(cells).mean((1, 3), where=(sites == c).reshape(cells)) for c in range(3)]
        )
    usable = colors[(colors.min(axis=-1) > 0.002) & (colors.max(axis=-1) < 0.9)]
    return len(usable) > 0 and bool(np.quantile(_greenness(usable.T), 0.25) < np.sqrt(sensor_green))


def _greenness(colors: Array) -> Array:
    """It is much the same from lamplight to shade."""
    red, green, blue = np.maximum(colors, 1e-6)
    return np.asarray(green / np.sqrt(red * blue))
