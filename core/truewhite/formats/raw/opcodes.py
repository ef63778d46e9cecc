"""What a DNG's opcodes do to its linear values, a tile at a time. `opcode_lists.py` reads them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from truewhite.color import Array
from truewhite.formats.raw.warp import Frame, Warp

Change = Callable[[Array, Array, Array, int], Array]
"""Given one plane's values, their row and column numbers, and the plane's number, returns the new values."""


class Area(NamedTuple):
    """An empty one means the whole picture."""

    top: int = 0
    left: int = 0
    bottom: int = 0
    right: int = 0
    first_plane: int = 0
    planes: int = 4
    row_pitch: int = 1
    column_pitch: int = 1

    def select(self, rows: Array, columns: Array) -> tuple[Any, Any]:
        """The places in `rows` and in `columns` that lie in the area."""
        if self.bottom <= self.top or self.right <= self.left:
            return slice(None), slice(None)
        down = _places(rows, self.top, self.bottom, self.row_pitch)
        across = _places(columns, self.left, self.right, self.column_pitch)
        return down, across


@dataclass(frozen=True, eq=False)
class Step:
    """One opcode that changes values."""

    area: Area
    change: Change
    frame: Frame  # it counts rows and columns from this one's corner
    least_gain: float = 1.0  # the lowest that it makes of a value of 1
    pattern: Array | None = None  # where it is meant for the demosaiced picture, whose planes are colours

    def apply(self, values: Array, rows: Array, columns: Array) -> None:
        own_rows, own_columns = rows - self.frame.rows.start, columns - self.frame.columns.start
        down, across = self.area.select(own_rows, own_columns)
        where, numbers = _grid(down, across), (own_rows[down], own_columns[across])
        planes = range(self.area.first_plane, min(self.area.first_plane + self.area.planes, 4))
        if (pattern := self.pattern) is None:
            layers = np.unstack(np.atleast_3d(values), axis=-1)
            for plane in range(planes.start, min(planes.stop, len(layers))):
                layers[plane][where] = self.change(layers[plane][where], *numbers, plane)
        else:
            colors = pattern[rows[down] % len(pattern)][:, columns[across] % pattern.shape[1]]
            for color in range(planes.start, min(planes.stop, pattern.max() + 1)):
                part = values[where]
                values[where] = np.where(colors == color, self.change(part, *numbers, color), part)


@dataclass(frozen=True, eq=False)
class Opcodes:
    curves: tuple[Step, ...] = ()  # those that come first: they make the values linear
    shading: tuple[Step, ...] = ()  # the other steps; a value shows whether it is clipped only before them
    warp: Warp | None = None
    left_out: tuple[str, ...] = ()

    @property
    def least_gain(self) -> float:
        return min([1.0, *(step.least_gain for step in self.shading)])

    @property
    def notes(self) -> list[str]:
        """For the user of a developed copy."""
        return [f"DNG opcodes left out: {', '.join(dict.fromkeys(self.left_out))}"] if self.left_out else []

    def apply_curves(self, values: Array, rows: Array, columns: Array) -> None:
        for step in self.curves:
            step.apply(values, rows, columns)

    def apply_shading(self, values: Array, rows: Array, columns: Array) -> None:
        for step in self.shading:
            step.apply(values, rows, columns)


def _places(positions: Array, start: int, stop: int, pitch: int) -> Any:
    """A slice where they are evenly spaced, as that is several times faster than a list."""
    places = np.flatnonzero(
        (positions >= start) & (positions < stop) & ((positions - start) % max(pitch, 1) == 0)
    )
    steps = np.unique(np.diff(places))
    return slice(places[0], places[-1] + 1, steps[0]) if len(steps) == 1 else places


def _grid(down: Any, across: Any) -> tuple[Any, ...]:
    return (down, across) if isinstance(down, slice) or isinstance(across, slice) else np.ix_(down, across)
