"""Writing sensor data as a DNG: to hand LibRaw a piece of mosaic, and to make samples."""

from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
import tifffile
from numpy.typing import ArrayLike

from truewhite.color import Array
from truewhite.formats.raw.dng import DngTag
from truewhite.formats.tiff_structure import Tag

Tags = Mapping[int, tuple[str, ArrayLike | str | bytes]]
"""For each tag, a tifffile type code and the values. Fractions ("2i", "2I") are given as plain numbers."""


def write_dng(file: Path | IO[bytes], data: Any, pattern: Array | None, tags: Tags, **options: Any) -> None:
    """`data` and `options` are those of `tifffile.imwrite`. Without a pattern, it is a linear DNG."""
    entries: dict[int, tuple[str, Any]] = {
        Tag.MAKE: ("s", "Truewhite"),
        Tag.MODEL: ("s", "Simulated"),
        DngTag.CAMERA_MODEL: ("s", "Truewhite Simulated"),
        Tag.DNG_VERSION: ("B", (1, 4, 0, 0)),
        DngTag.BACKWARD_VERSION: ("B", (1, 1, 0, 0)),
    }
    if pattern is not None:
        entries[DngTag.PATTERN_SHAPE] = ("H", pattern.shape)
        entries[DngTag.PATTERN] = ("B", pattern)
        entries[DngTag.PLANE_COLORS] = ("B", range(pattern.max() + 1))
    extras = [_entry(tag, code, value) for tag, (code, value) in {**entries, **tags}.items()]
    photometric = tifffile.PHOTOMETRIC.LINEAR_RAW if pattern is None else tifffile.PHOTOMETRIC.CFA
    if pattern is None:
        options = {"planarconfig": "contig", **options}
    tifffile.imwrite(
        file, data, photometric=photometric, subfiletype=0, metadata=None, extratags=extras, **options
    )


def _entry(tag: int, code: str, value: Any) -> Any:
    if isinstance(value, str | bytes):
        return int(tag), 7 if code == "undefined" else code, len(value), value, True
    numbers = np.ravel(value).tolist()
    stored = [part for n in numbers for part in (round(n * 100_000), 100_000)] if code[0] == "2" else numbers
    return int(tag), code, len(numbers), stored, True
