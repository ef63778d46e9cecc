"""Reading the opcodes that change values: curves, gain maps, and numbers for each row or column."""

import struct
from collections.abc import Callable

import numpy as np

from truewhite.color import Array
from truewhite.formats.raw.opcodes import Area, Step
from truewhite.formats.raw.warp import Frame, Warp

_AREA = struct.Struct(">4i4I")
_LARGEST = 1e9  # far beyond any real number, and yet no result overflows
_GRID = 129  # points a side, of a gain map that we work out ourselves


def table(body: bytes, frame: Frame, is_linear: bool) -> Step:
    """Linear values run from 0 to 1, and stored ones are whole numbers."""
    full = 65535 if is_linear else 1
    entries = _numbers(body, ">u2") / full
    inputs = np.arange(len(entries))
    return _curve(body, frame, lambda values: np.interp(values * full, inputs, entries))


def polynomial(body: bytes, frame: Frame) -> Step:
    terms = _numbers(body, ">f8", extra=1).tolist()
    return _curve(body, frame, lambda values: _polynomial(terms, values))


def delta(body: bytes, frame: Frame, axis: int, is_linear: bool) -> Step:
    deltas = _numbers(body, ">f4").astype(np.float32)
    # The specification has linear values end at 1, while Adobe's own reader counts these in 16 bits.
    if is_linear and np.abs(deltas).max() > 1:
        deltas /= 65535
    return _by_line(body, frame, axis, np.add, deltas)


def scale(body: bytes, frame: Frame, axis: int) -> Step:
    return _by_line(body, frame, axis, np.multiply, _numbers(body, ">f4").astype(np.float32))


def gain_map(body: bytes, frame: Frame, warp: Warp | None) -> Step:
    rows, columns, down, across, top, left, planes = struct.unpack_from(">II4dI", body, _AREA.size)
    stored = np.frombuffer(body, ">f4", rows * columns * planes, _AREA.size + 44)
    gains = stored.astype(np.float32).reshape(rows, columns, planes)
    spacing = (down if rows > 1 else 1.0, across if columns > 1 else 1.0)
    if not (np.isfinite([*spacing, top, left]).all() and min(spacing) > 0):
        raise ValueError("a gain map is out of range")
    area = Area(*_AREA.unpack_from(body))
    if warp is None:
        return _gains(area, frame, gains, (top, left), spacing)
    shares = _grid_of_shares(frame, warp)
    for_rows, for_columns = (shares.imag - top) / spacing[0], (shares.real - left) / spacing[1]
    (above, below, lower), (before, after, later) = _between(for_rows, rows), _between(for_columns, columns)
    first, second = (
        gains[row, before] * (1 - later[..., None]) + gains[row, after] * later[..., None]
        for row in (above, below)
    )
    return _gains(area, frame, first * (1 - lower[..., None]) + second * lower[..., None])


def vignette(body: bytes, frame: Frame, warp: Warp | None, pixel_aspect: float) -> Step:
    """A polynomial in the squared distance from a centre, where the farthest corner is at 1."""
    *terms, x, y = struct.unpack_from(">7d", body)
    width, height = len(frame.columns) * pixel_aspect, len(frame.rows)
    shares = _grid_of_shares(frame, warp)
    squared = ((shares.real - x) * width) ** 2 + ((shares.imag - y) * height) ** 2
    farthest = (max(x, 1 - x) * width) ** 2 + (max(y, 1 - y) * height) ** 2
    gains = _polynomial([1, *terms], np.minimum(squared / farthest, 1))
    return _gains(Area(), frame, gains[..., None].astype(np.float32))


def _grid_of_shares(frame: Frame, warp: Warp | None) -> Array:
    """An even grid over the sensor, as x + iy in shares of the picture.

    Gains are applied on the sensor. So those that are meant for after a warp are moved back through it.
    """
    steps = np.linspace(0, 1, _GRID)
    if warp is None:
        return np.asarray(steps + 1j * steps[:, None])
    y, x = (span.start - 0.5 + steps * len(span) for span in frame)
    return frame.in_copy(warp.destination(x + 1j * y[:, None]), 1, 1) + (0.5 + 0.5j)


def _gains(
    area: Area,
    frame: Frame,
    gains: Array,
    origin: tuple[float, float] = (0, 0),
    spacing: tuple[float, float] = (1 / (_GRID - 1), 1 / (_GRID - 1)),
) -> Step:
    """`gains` is a grid (rows, columns, planes). Its origin and spacing are shares of the frame."""
    if not (0 < gains.min() <= gains.max() < _LARGEST):
        raise ValueError("a gain map is out of range")

    def change(values: Array, rows: Array, columns: Array, plane: int) -> Array:
        enlarged = gains[..., min(plane, gains.shape[2] - 1)]
        for axis, positions in enumerate((rows, columns)):
            places = ((positions + 0.5) / len(frame[axis]) - origin[axis]) / spacing[axis]
            low, high, share = _between(places, enlarged.shape[axis])
            share = np.expand_dims(share, 1 - axis)
            enlarged = enlarged.take(low, axis) * (1 - share) + enlarged.take(high, axis) * share
        return np.asarray(values * enlarged)

    return Step(area, change, frame, float(gains.min()))


def _between(places: Array, count: int) -> tuple[Array, Array, Array]:
    """The grid's points on either side of each place, and the second one's share."""
    places = np.clip(places, 0, count - 1)
    low = places.astype(int)
    return low, np.minimum(low + 1, count - 1), (places - low).astype(np.float32)


def _curve(body: bytes, frame: Frame, curve: Callable[[Array], Array]) -> Step:
    area = Area(*_AREA.unpack_from(body))
    return Step(area, lambda values, *_: curve(values), frame, float(curve(np.ones(1))[0]))


def _by_line(body: bytes, frame: Frame, axis: int, operation: np.ufunc, numbers: Array) -> Step:
    area = Area(*_AREA.unpack_from(body))
    start, pitch = (area.left, area.column_pitch) if axis else (area.top, area.row_pitch)

    def change(values: Array, rows: Array, columns: Array, plane: int) -> Array:
        own = numbers.take(((rows, columns)[axis] - start) // max(pitch, 1), mode="clip")
        return np.asarray(operation(values, np.expand_dims(own, 1 - axis)))

    return Step(area, change, frame, float(operation(1, numbers.min())))


def _numbers(body: bytes, dtype: str, extra: int = 0) -> Array:
    """The list that follows the area and a count."""
    (count,) = struct.unpack_from(">I", body, _AREA.size)
    numbers = np.frombuffer(body, dtype, count + extra, _AREA.size + 4)
    if not (len(numbers) and np.abs(numbers).max() < _LARGEST):
        raise ValueError("an opcode holds no usable numbers")
    return numbers


def _polynomial(coefficients: list[float], values: Array) -> Array:
    result = np.zeros_like(values)
    for coefficient in reversed(coefficients):
        result = result * values + coefficient
    return result
