"""The photos that public calls take: a path, an array, or what `read` returned."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from truewhite.api.arguments import checks_arguments, path_of
from truewhite.checks import PathLike
from truewhite.color import Array
from truewhite.color.spaces import SRGB
from truewhite.correction.camera_look import with_look
from truewhite.errors import UsageError, one_line_errors
from truewhite.formats.picture import UNTAGGED_FLOAT, Picture, space_encoding
from truewhite.formats.raw.sensor import Raw
from truewhite.formats.reading import Photo, opened, read_photo, read_with_camera
from truewhite.formats.source import Source

PhotoLike = PathLike | Array | Photo


@checks_arguments()
def read(photo: PathLike | Array) -> Photo:
    """Decode a photo once, to give it to several calls.

    Args:
        photo: A file of a type in `SUFFIXES`, or an RGB or RGBA array of (height, width, 3 or 4). Arrays
            of uint8 and uint16 are sRGB, and floats are linear sRGB with white at 1.

    Returns:
        The photo. Its `size` is the upright (width, height) in pixels, and its `info` is a `PhotoInfo`.

    >>> import truewhite
    >>> photo = truewhite.read("sample_images/astronaut_tungsten.dng")
    >>> photo.size, photo.info.is_raw, photo.info.camera
    ((512, 512), True, 'Truewhite Simulated')
    """
    with opened_photo(photo, read_with_camera, "camera") as found:
        # The caller's array may change later, and so may the file that uncompressed sensor data is a view of.
        if isinstance(found, Raw):
            return replace(found, data=found.data.copy())
        return found if path_of(photo) else replace(found, pixels=found.pixels.copy())


@contextmanager
def opened_photo(
    photo: PhotoLike, reader: Callable[[Source], Photo] = read_photo, look: str = "plain"
) -> Iterator[Photo]:
    """Errors inside the block name the photo's file, if it has one."""
    if path := path_of(photo):
        with opened(path) as source:
            yield with_look(reader(source), source, look)
    else:
        with one_line_errors():
            yield photo if isinstance(photo, Photo) else _as_picture(photo)


def _as_picture(array: object) -> Picture:
    try:
        pixels = np.asarray(array)
    except (TypeError, ValueError) as error:
        raise UsageError(f"expected a path or an array: {error}") from None
    if pixels.ndim != 3 or pixels.shape[2] not in (3, 4) or pixels.size == 0:
        given = f"an array of {pixels.shape}" if pixels.dtype.kind in "uif" else f"a {type(array).__name__}"
        raise UsageError(f"expected one path, or an array of (height, width, 3 or 4), not {given}")
    alpha = 3 if pixels.shape[2] == 4 else None
    if pixels.dtype.kind == "f" and pixels.itemsize <= 8:
        return Picture(pixels, UNTAGGED_FLOAT, 1, alpha)
    if pixels.dtype.kind != "u" or pixels.itemsize > 2:
        raise UsageError(
            f"expected an array of uint8, uint16, or floats of up to 64 bits, not of {pixels.dtype}"
        )
    return Picture(pixels, space_encoding(SRGB), np.iinfo(pixels.dtype).max, alpha)
