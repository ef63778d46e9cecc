"""Reading the makers' RAW formats through LibRaw."""

import io
from typing import Any

import numpy as np
import rawpy

from truewhite.color import Array
from truewhite.color.camera_matrices import CameraMatrices
from truewhite.color.spaces import SRGB
from truewhite.errors import TruewhiteError
from truewhite.formats.decoders import decoder_errors
from truewhite.formats.file_types import is_phase_one
from truewhite.formats.raw import raf
from truewhite.formats.raw.containers import declared_size
from truewhite.formats.raw.frame import camera_frame
from truewhite.formats.raw.maker_tags import canon_exposure
from truewhite.formats.raw.masked_border import checked_black
from truewhite.formats.raw.sensor import (
    BYTES_PER_PIXEL,
    Raw,
    can_demosaic,
    monochrome_error,
    one_period,
    unknown_camera,
)
from truewhite.formats.source import Source, Truncated

MAX_FILE_SIZE = 2_000_000_000
# Linear camera colours, with nothing balanced, brightened or turned.
UNTOUCHED: dict[str, Any] = {
    "output_color": rawpy.ColorSpace.raw,
    "output_bps": 16,
    "gamma": (1, 1),
    "user_wb": [1, 1, 1, 1],
    "user_flip": 0,
    "no_auto_bright": True,
    "adjust_maximum_thr": 0,
}
_UNDECODED = "damaged: the sensor data does not decode"
_ORIENTATIONS = (1, 2, 4, 3, 5, 8, 6, 7)  # by LibRaw's flip


def read(source: Source) -> Raw:
    handle = _unpack(source)
    if handle.num_colors == 1:
        raise monochrome_error()
    sizes, colors = handle.sizes, handle.num_colors
    multipliers = np.array(handle.camera_whitebalance[:colors])
    common: dict[str, Any] = {
        "sensor": _camera_matrices(handle),
        "recorded_light": 1 / multipliers if multipliers.min() > 0 else None,
        "orientation": _ORIENTATIONS[sizes.flip % 8],
        "exposure": raf.exposure(source.data) + canon_exposure(source.data),
    }
    is_diagonal = sizes.height > sizes.raw_height or sizes.width > sizes.raw_width
    filters = None if is_diagonal or handle.raw_type == rawpy.RawType.Stack else _filters(handle)
    if is_diagonal or is_phase_one(source.data) or (filters is not None and not can_demosaic(filters)):
        # Only LibRaw knows these sensors' geometry or black level, so it also demosaics them.
        with decoder_errors(_UNDECODED):
            data: Array = handle.postprocess(**UNTOUCHED)
        whole = range(data.shape[0]), range(data.shape[1])
        return Raw(data, None, np.zeros((1, 1, 1), np.float32), np.array(65535), *whole, **common)

    rows, columns = camera_frame(sizes, source.data)
    top, left = min(sizes.top_margin, rows.start), min(sizes.left_margin, columns.start)
    area = (
        slice(top, max(sizes.top_margin + sizes.height, rows.stop)),
        slice(left, max(sizes.left_margin + sizes.width, columns.stop)),
    )
    rows, columns = (range(span.start - at, span.stop - at) for span, at in ((rows, top), (columns, left)))
    with decoder_errors(_UNDECODED):
        stored, levels = handle.raw_image, np.array(handle.black_level_per_channel, np.float32)
    if filters is None:
        data, pattern, black = stored[area][..., :colors], None, levels[None, None, :colors]
    else:
        filters = np.roll(filters, (sizes.top_margin - top, sizes.left_margin - left), (0, 1))
        # With three colours, LibRaw numbers the second green 3.
        data, pattern = stored[area], np.where(filters == colors, 1, filters)
        black = checked_black(levels[filters], handle.white_level, stored, area, max(filters.shape))
    white, linear_limit = handle.white_level, min(handle.camera_white_level_per_channel or [0])
    if (white + black.max()) / 2 < linear_limit < white:
        white = linear_limit
    if white <= black.max():
        raise TruewhiteError("damaged: the white level is not above black")
    return Raw(
        data, pattern, black, np.array(white), rows, columns, pixel_aspect=sizes.pixel_aspect, **common
    )


def _unpack(source: Source) -> rawpy.RawPy:
    size = len(source.data)
    if size > MAX_FILE_SIZE:
        raise TruewhiteError(f"over the limit of {MAX_FILE_SIZE // 10**9} GB for a RAW file")
    needed = declared_size(source.data)
    handle, is_open = rawpy.RawPy(), False
    try:
        source.file.seek(0)
        handle.open_buffer(source.file)  # by name, LibRaw cannot open every path
        is_open = True
        source.reserve_for(handle.sizes.raw_width, handle.sizes.raw_height, BYTES_PER_PIXEL + 8)
        handle.unpack()
        # Some cameras overstate the size of their data. Then the missing bytes make no difference.
        if needed > size and (needed > 3 * size or _depends_on_padding(source, handle, needed - size)):
            raise Truncated(source.data, needed)
    except rawpy.LibRawError as error:
        if needed > size:
            raise Truncated(source.data, needed) from None
        raise TruewhiteError(_cause(error, is_open)) from None
    return handle


def _depends_on_padding(source: Source, handle: rawpy.RawPy, missing: int) -> bool:
    with rawpy.imread(io.BytesIO(source.data[:] + b"\x55" * missing)) as padded:
        return not np.array_equal(handle.raw_image, padded.raw_image)


def _cause(error: rawpy.LibRawError, is_open: bool) -> str:
    if isinstance(error, rawpy.LibRawTooBigError | rawpy.LibRawUnsufficientMemoryError):
        return "too large for LibRaw to decode"
    if not is_open:
        return "not a RAW file that LibRaw knows; if the camera is new, convert it to DNG first"
    if isinstance(error, rawpy.LibRawFileUnsupportedError | rawpy.LibRawNotImplementedError):
        return "the decoder (LibRaw) cannot read this kind of compression; convert it to DNG first"
    if isinstance(error, rawpy.LibRawIOError):
        return "truncated or damaged: the sensor data ends early"
    return _UNDECODED


def _filters(handle: rawpy.RawPy) -> Array:
    """One period of colour numbers, from the visible corner. rawpy's own pattern starts in the margin."""
    top, left = handle.sizes.top_margin, handle.sizes.left_margin
    with decoder_errors(_UNDECODED):
        filters = np.array([[handle.raw_color(top + y, left + x) for x in range(48)] for y in range(48)])
    return one_period(filters)


def _camera_matrices(handle: rawpy.RawPy) -> CameraMatrices:
    colors = handle.num_colors
    matrix = handle.rgb_xyz_matrix[:colors].astype(float)
    if np.linalg.matrix_rank(matrix) == 3:
        return CameraMatrices((matrix,))
    # Next best is the maker's matrix from colours balanced for daylight to sRGB.
    to_srgb, daylight = handle.color_matrix[:, :colors], np.array(handle.daylight_whitebalance[:colors])
    if np.linalg.matrix_rank(to_srgb) == 3 and daylight.min() > 0:
        matrix = np.linalg.pinv(to_srgb) @ SRGB.from_xyz() / daylight[:, None]
        return CameraMatrices((matrix,), matrix_is_unknown=bool(np.ptp(daylight) == 0))
    if colors == 4:
        raise TruewhiteError("LibRaw has no colour matrix for this four-colour camera")
    return unknown_camera()
