"""The DNG opcodes that bear on colour and brightness (DNG 1.7, chapter 7). Geometric ones are passed over."""

import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from truewhite.color import Array

_VIGNETTE, _TABLE, _POLYNOMIAL, _GAIN_MAP = 3, 7, 8, 9
_AREA = struct.Struct(">4i4I")


@dataclass(frozen=True)
class _Area:
    top: int = 0
    left: int = 0
    bottom: int = 0
    right: int = 0
    first_plane: int = 0
    planes: int = 4
    row_pitch: int = 1
    column_pitch: int = 1

    def select(self, rows: Array, columns: Array) -> tuple[Any, Any]:
        """The places in `rows` and in `columns` that lie in the area. An empty area means all."""
        if self.bottom <= self.top or self.right <= self.left:
            return slice(None), slice(None)
        down = _places(rows, self.top, self.bottom, self.row_pitch)
        across = _places(columns, self.left, self.right, self.column_pitch)
        return down, across

    def channels(self, values: Array) -> list[tuple[int, Array]]:
        layers = [values] if values.ndim == 2 else list(np.moveaxis(values, -1, 0))
        return list(enumerate(layers))[self.first_plane : self.first_plane + self.planes]


@dataclass(frozen=True, eq=False)
class _GainMap:
    area: _Area
    gains: Array  # (rows, columns, planes)
    origin: tuple[float, float]  # as shares of the picture's height and width
    spacing: tuple[float, float]
    by_color: bool  # its planes are colours, as it is meant for the demosaiced picture

    def at(self, rows: Array, columns: Array, shape: tuple[int, ...], plane: int) -> Array:
        gains = self.gains[..., min(plane, self.gains.shape[2] - 1)]
        for axis, positions in enumerate((rows, columns)):
            last = gains.shape[axis] - 1
            place = np.clip(
                ((positions + 0.5) / shape[axis] - self.origin[axis]) / self.spacing[axis], 0, last
            )
            low = place.astype(int)
            share = np.expand_dims(place - low, 1 - axis).astype(np.float32)
            gains = gains.take(low, axis) * (1 - share) + gains.take(np.minimum(low + 1, last), axis) * share
        return gains


@dataclass(frozen=True)
class Opcodes:
    curves: tuple[tuple[_Area, Callable[[Array], Array]], ...] = ()
    gain_maps: tuple[_GainMap, ...] = ()

    @property
    def least_gain(self) -> float:
        return min([1.0, *(float(gain_map.gains.min()) for gain_map in self.gain_maps)])

    def apply_curves(self, values: Array, rows: Array, columns: Array) -> None:
        for area, curve in self.curves:
            places = _grid(*area.select(rows, columns))
            for _, layer in area.channels(values):
                layer[places] = curve(layer[places])

    def apply_gains(
        self, values: Array, rows: Array, columns: Array, shape: tuple[int, ...], pattern: Array | None
    ) -> None:
        for gain_map in self.gain_maps:
            area = gain_map.area
            down, across = area.select(rows, columns)
            gains = partial(gain_map.at, rows[down], columns[across], shape)
            if gain_map.by_color and pattern is not None:
                colors = pattern[rows[down] % len(pattern)][:, columns[across] % pattern.shape[1]]
                for color in range(pattern.max() + 1)[area.first_plane : area.first_plane + area.planes]:
                    values[_grid(down, across)] *= np.where(colors == color, gains(color), 1)
            else:
                for plane, layer in area.channels(values):
                    layer[_grid(down, across)] *= gains(plane)


def parse(second_list: bytes, third_list: bytes, shape: tuple[int, ...]) -> Opcodes:
    """Read OpcodeList2, which is meant for the linear mosaic, and OpcodeList3, for after demosaicing."""
    curves: list[tuple[_Area, Callable[[Array], Array]]] = []
    gain_maps = []
    for opcodes, is_late in ((second_list, False), (third_list, True)):
        for code, body in _split(opcodes):
            if code == _VIGNETTE:
                gain_maps.append(_vignette(body, shape))
            elif code == _GAIN_MAP:
                gain_maps.append(_gain_map(body, is_late))
            elif code in (_TABLE, _POLYNOMIAL) and not is_late:
                (count,) = struct.unpack_from(">I", body, _AREA.size)
                curve: Callable[[Array], Array]
                if code == _TABLE:
                    table = np.frombuffer(body, ">u2", count, _AREA.size + 4) / 65535
                    curve = partial(_tabulated, table)
                else:
                    curve = partial(
                        _polynomial, np.frombuffer(body, ">f8", count + 1, _AREA.size + 4).tolist()
                    )
                curves.append((_Area(*_AREA.unpack_from(body)), curve))
    return Opcodes(tuple(curves), tuple(gain_maps))


def _split(opcodes: bytes) -> Iterator[tuple[int, bytes]]:
    position = 4
    for _ in range(int.from_bytes(opcodes[:4])):
        code, size = struct.unpack_from(">I8xI", opcodes, position)
        position += 16 + size
        yield code, opcodes[position - size : position]


def _gain_map(body: bytes, by_color: bool) -> _GainMap:
    rows, columns, down, across, top, left, planes = struct.unpack_from(">II4dI", body, _AREA.size)
    gains = np.frombuffer(body, ">f4", rows * columns * planes, _AREA.size + 44).astype(np.float32)
    spacing = (down if rows > 1 else 1.0, across if columns > 1 else 1.0)
    if not (np.isfinite([*spacing, top, left, gains.max()]).all() and min(*spacing, gains.min()) > 0):
        raise ValueError("a gain map is out of range")
    return _GainMap(
        _Area(*_AREA.unpack_from(body)), gains.reshape(rows, columns, planes), (top, left), spacing, by_color
    )


def _vignette(body: bytes, shape: tuple[int, ...]) -> _GainMap:
    """A polynomial in the squared distance from a centre, where the farthest corner is at 1."""
    *terms, centre_x, centre_y = struct.unpack_from(">7d", body)
    steps = np.linspace(0, 1, 129)
    squared = ((steps[:, None] - centre_y) * shape[0]) ** 2 + ((steps - centre_x) * shape[1]) ** 2
    gains = _polynomial([1, *terms], squared / squared.max())
    return _GainMap(_Area(), gains[..., None].astype(np.float32), (0, 0), (steps[1], steps[1]), False)


def _tabulated(table: Array, values: Array) -> Array:
    return np.asarray(np.interp(values * 65535, np.arange(len(table)), table))


def _polynomial(coefficients: list[float], values: Array) -> Array:
    result = np.zeros_like(values)
    for coefficient in reversed(coefficients):
        result = result * values + coefficient
    return result


def _places(positions: Array, start: int, stop: int, pitch: int) -> Any:
    """A slice where they are evenly spaced, as that is several times faster than a list."""
    places = np.flatnonzero(
        (positions >= start) & (positions < stop) & ((positions - start) % max(pitch, 1) == 0)
    )
    steps = np.unique(np.diff(places))
    return slice(places[0], places[-1] + 1, steps[0]) if len(steps) == 1 else places


def _grid(down: Any, across: Any) -> tuple[Any, ...]:
    return (down, across) if isinstance(down, slice) or isinstance(across, slice) else np.ix_(down, across)
