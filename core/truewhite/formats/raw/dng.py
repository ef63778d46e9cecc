"""Reading DNG files by their own tags (DNG 1.7).

LibRaw leaves out gain maps, the second calibration and JPEG XL, and takes three times as long to decode.
"""

import struct
from dataclasses import replace
from enum import IntEnum

import imagecodecs
import numpy as np
from numpy.typing import ArrayLike
from tifffile import COMPRESSION, PHOTOMETRIC

from truewhite.color import Array
from truewhite.color.camera_matrices import D65_TEMPERATURE, CameraMatrices
from truewhite.color.xyz import D65
from truewhite.errors import TruewhiteError, unsupported
from truewhite.formats import raw, tiff_pixels, tiff_structure
from truewhite.formats.decoders import decoder_errors
from truewhite.formats.metadata import exif
from truewhite.formats.raw import opcode_lists
from truewhite.formats.raw.masked_border import checked_black
from truewhite.formats.raw.opcodes import Opcodes
from truewhite.formats.raw.sensor import (
    BYTES_PER_PIXEL,
    Raw,
    can_demosaic,
    monochrome_error,
    one_period,
    unknown_camera,
)
from truewhite.formats.source import Source
from truewhite.formats.tiff_structure import Directory, Tag


class DngTag(IntEnum):
    PATTERN_SHAPE = 33421
    PATTERN = 33422
    BACKWARD_VERSION = 50707
    CAMERA_MODEL = 50708
    PLANE_COLORS = 50710
    LAYOUT = 50711
    LINEARIZATION = 50712
    BLACK_SHAPE = 50713
    BLACK = 50714
    BLACK_BY_COLUMN = 50715
    BLACK_BY_ROW = 50716
    WHITE = 50717
    SCALE = 50718
    CROP_ORIGIN = 50719
    CROP_SIZE = 50720
    COLOR_MATRIX = 50721  # for this and the next two, the second calibration's tag follows the first's
    CAMERA_CALIBRATION = 50723
    ILLUMINANT = 50778
    ANALOG_BALANCE = 50727
    AS_SHOT_NEUTRAL = 50728
    AS_SHOT_XY = 50729
    BASELINE_EXPOSURE = 50730
    ACTIVE_AREA = 50829
    CAMERA_SIGNATURE = 50931
    PROFILE_SIGNATURE = 50932
    ROW_INTERLEAVE = 50975
    OPCODES_1 = 51008
    OPCODES_2 = 51009
    OPCODES_3 = 51022
    COLUMN_INTERLEAVE = 52547


# Kelvin, and the EXIF LightSource codes that have it.
_LIGHT_SOURCES = {
    2856: (3, 17),
    2925: (16,),
    3200: (24,),
    3525: (15,),
    4150: (2, 14),
    5003: (13, 23),
    5503: (1, 4, 9, 18, 20),
    6504: (10, 12, 19, 21),
    7504: (11, 22),
}
_GOPRO_COMPRESSION = 9


def read(source: Source) -> Raw:
    directories = list(tiff_structure.directories(source.data))
    for directory in directories:
        directory.check_complete()
    first, main = directories[0], next(filter(_is_sensor_data, directories), None)
    if main is None:
        raise TruewhiteError("damaged: the DNG holds no sensor data")
    is_mosaic, samples = main.integer(Tag.PHOTOMETRIC) == PHOTOMETRIC.CFA, main.integer(Tag.SAMPLES, 1)
    if main.integer(DngTag.LAYOUT, 1) != 1 or (is_mosaic and samples > 1):  # Fujifilm's diagonal sensors
        return replace(raw.libraw.read(source), opcodes=_all_left_out(main))
    if not is_mosaic and samples < 3:
        raise monochrome_error()
    if main.integer(Tag.COMPRESSION) == _GOPRO_COMPRESSION:
        raise unsupported("GoPro's VC-5 compression", is_raw=True)
    stored_size = samples * -(-main.integer(Tag.BITS, 16) // 8)
    source.reserve_for(main.integer(Tag.WIDTH), main.integer(Tag.HEIGHT), BYTES_PER_PIXEL + stored_size)

    data = _decode(source, main)
    try:
        return _describe(first, main, data[..., 0] if is_mosaic else data)
    except (ValueError, IndexError, ZeroDivisionError, struct.error) as error:
        raise TruewhiteError(f"damaged: the DNG's tags do not fit its data ({error})") from None


def _all_left_out(main: Directory) -> Opcodes:
    lists = (main.value(tag) for tag in (DngTag.OPCODES_1, DngTag.OPCODES_2, DngTag.OPCODES_3))
    with decoder_errors("damaged: the DNG's opcodes"):
        return Opcodes(left_out=tuple(opcode.name for each in lists for opcode in opcode_lists.split(each)))


def _is_sensor_data(directory: Directory) -> bool:
    is_raw = directory.integer(Tag.PHOTOMETRIC) in (PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW)
    return is_raw and directory.integer(Tag.SUBFILE_TYPE) == 0


def _decode(source: Source, main: Directory) -> Array:
    page = tiff_pixels.open_page(source, main)
    if len(main.segments()) < np.prod(page.chunked):
        raise TruewhiteError("damaged: some of the sensor data is missing")
    data = tiff_pixels.decode(source, main, page)
    for axis, tag in enumerate((DngTag.ROW_INTERLEAVE, DngTag.COLUMN_INTERLEAVE)):
        if (fields := main.integer(tag, 1)) > 1:
            stored_order = np.argsort(np.arange(data.shape[axis]) % fields, kind="stable")
            data = data.take(np.argsort(stored_order), axis)
    if page.compression in (COMPRESSION.JPEGXL, COMPRESSION.JPEGXL_DNG) and data.dtype == np.uint16:
        _stretch_jpeg_xl(source, main, data)
    return data


def _stretch_jpeg_xl(source: Source, main: Directory, data: Array) -> None:
    """Adobe's reader stretches 10 or 12 bits to 16, and Apple's levels count on that. Others' do not."""
    start, end = main.segments()[0]
    with decoder_errors("damaged JPEG XL"):
        highest = 2 ** imagecodecs.jpegxl_info(source.data[start:end])["bitspersample"] - 1
    table = main.integers(DngTag.LINEARIZATION)
    expected = len(table) - 1 if table else main.integer(DngTag.WHITE, 2 ** main.integer(Tag.BITS) - 1)
    if expected > 2**15 > highest:
        _look_up(data, np.rint(np.linspace(0, 65535, highest + 1)))


def _look_up(data: Array, table: ArrayLike) -> None:
    """In place."""
    curve = np.array(table, np.uint16)
    for y in range(0, len(data), 64):
        data[y : y + 64] = curve.take(data[y : y + 64], mode="clip")


def _describe(first: Directory, main: Directory, data: Array) -> Raw:
    pattern = _pattern(main) if data.ndim == 2 else None
    across, down = main.numbers(DngTag.SCALE) or (1, 1)
    pixel_aspect = across / down if down > 0 and 0.25 <= across / down <= 4 else 1.0
    lists = opcode_lists.Lists(pattern, pixel_aspect)
    data = lists.apply_first(main.value(DngTag.OPCODES_1), data)
    if table := main.integers(DngTag.LINEARIZATION):
        data = data.astype(np.uint16, copy=False)
        _look_up(data, table)
    top, left, bottom, right = main.integers(DngTag.ACTIVE_AREA) or (0, 0, *data.shape[:2])
    stored, area = data, np.s_[top:bottom, left:right]
    data = stored[area]
    height, width = data.shape[:2]
    colors = _linear_colors(first, main) if pattern is None else int(pattern.max()) + 1
    if colors == 1:
        raise monochrome_error()
    if colors not in (3, 4):
        raise unsupported(f"a sensor with {colors} colours", is_raw=True)
    if pattern is not None and not can_demosaic(pattern):
        raise unsupported(f"a colour filter pattern of {pattern.shape[1]} x {len(pattern)}", is_raw=True)

    black_shape = (*(main.integers(DngTag.BLACK_SHAPE) or (1, 1)), *data.shape[2:])
    if not 0 < np.prod(black_shape) <= 4096:
        raise ValueError("black level pattern")
    black = np.resize(np.array(main.numbers(DngTag.BLACK) or [0], np.float32), black_shape)
    full = (
        1
        if data.dtype.kind == "f"
        else 65535
        if DngTag.LINEARIZATION in main
        else 2 ** main.integer(Tag.BITS) - 1
    )
    white = np.resize(main.numbers(DngTag.WHITE) or [full], data.shape[2:])
    if pattern is None:
        data, black, white = data[..., :colors], black[..., :colors], white[:colors]
    elif DngTag.BLACK_BY_ROW not in main and DngTag.BLACK_BY_COLUMN not in main:
        black = checked_black(black, float(white), stored, area, max(pattern.shape))
    if not (white > black.max(axis=(0, 1))).all():
        raise ValueError("the white level is not above black")

    opcodes, kept = lists.read_others(
        main.value(DngTag.OPCODES_2), main.value(DngTag.OPCODES_3), data, (black.min(), white.max())
    )
    x, y = main.integers(DngTag.CROP_ORIGIN) or (0, 0)
    crop_width, crop_height = main.integers(DngTag.CROP_SIZE) or (width, height)
    rows, columns = kept.rows[y : y + crop_height], kept.columns[x : x + crop_width]
    if min(len(rows), len(columns)) < (1 if pattern is None else max(pattern.shape)):
        raise ValueError("the crop is empty")
    calibration = _camera_matrices(first, colors)
    by_row, by_column = (
        np.resize(np.array(main.numbers(tag), np.float32), size) if tag in main else None
        for tag, size in ((DngTag.BLACK_BY_ROW, height), (DngTag.BLACK_BY_COLUMN, width))
    )
    return Raw(
        data=data,
        pattern=pattern,
        black=black,
        white=white,
        rows=rows,
        columns=columns,
        sensor=calibration,
        recorded_light=_recorded_light(first, calibration),
        orientation=exif.orientation_in(first),
        pixel_aspect=pixel_aspect,
        exposure=float(np.clip(sum(first.numbers(DngTag.BASELINE_EXPOSURE)), -20, 20)),
        black_by_row=by_row,
        black_by_column=by_column,
        opcodes=opcodes,
        model_matrices=_camera_matrices(first, colors, is_tuned=False),
    )


def _linear_colors(first: Directory, main: Directory) -> int:
    """A scanner's infrared plane is no colour. The matrix tells, as it has no row for that."""
    return min(main.integer(Tag.SAMPLES), max(3, len(first.numbers(DngTag.COLOR_MATRIX)) // 3))


def _pattern(main: Directory) -> Array:
    """The pattern names colours by code; the matrices have their rows in the order of the plane colours."""
    planes = main.integers(DngTag.PLANE_COLORS) or [0, 1, 2]
    pattern = np.reshape(
        [planes.index(code) for code in main.integers(DngTag.PATTERN)], main.integers(DngTag.PATTERN_SHAPE)
    )
    if pattern.ndim != 2 or max(pattern.shape) > 16 or not np.bincount(pattern.ravel()).all():
        raise ValueError("colour filter pattern")
    return one_period(pattern)


def _camera_matrices(first: Directory, colors: int, is_tuned: bool = True) -> CameraMatrices:
    balance = np.array(first.numbers(DngTag.ANALOG_BALANCE))
    balance = balance if is_tuned and len(balance) == colors and balance.min() > 0 else np.ones(colors)
    is_same_reference = first.value(DngTag.CAMERA_SIGNATURE) == first.value(DngTag.PROFILE_SIGNATURE)
    matrices: dict[float, Array] = {}
    for which in (0, 1):
        numbers, body = (
            np.array(first.numbers(tag + which)) for tag in (DngTag.COLOR_MATRIX, DngTag.CAMERA_CALIBRATION)
        )
        if numbers.size != 3 * colors:
            continue
        matrix = numbers.reshape(colors, 3)
        if is_tuned and body.size == colors**2 and body.any() and is_same_reference:
            matrix = body.reshape(colors, colors) @ matrix
        if np.linalg.matrix_rank(matrix) == 3 and (colors == 3 or (matrix @ D65).min() > 0):
            code = first.integer(DngTag.ILLUMINANT + which)
            temperature = next((t for t, codes in _LIGHT_SOURCES.items() if code in codes), D65_TEMPERATURE)
            matrices.setdefault(temperature, balance[:, None] * matrix)
    if not matrices and colors != 3:
        raise ValueError("a four-colour sensor has no matrix")
    temperatures = tuple(sorted(matrices))
    return (
        CameraMatrices(tuple(matrices[t] for t in temperatures), temperatures)
        if matrices
        else unknown_camera()
    )


def _recorded_light(first: Directory, calibration: CameraMatrices) -> Array | None:
    if neutral := first.numbers(DngTag.AS_SHOT_NEUTRAL):
        return np.array(neutral)
    xy = np.array(first.numbers(DngTag.AS_SHOT_XY))
    return calibration.light(xy) if len(xy) == 2 and xy.min() > 0 else None
