"""Sensor data, with all that is needed to make linear light of it."""

from dataclasses import asdict, dataclass, field, replace
from functools import cached_property

import numpy as np

from truewhite.color import Array
from truewhite.color.camera_matrices import CameraMatrices
from truewhite.color.look import STANDARD_LOOK, Look
from truewhite.color.spaces import LINEAR_REC2020, SRGB
from truewhite.color.temperature import xy_to_temperature
from truewhite.color.xyz import D65
from truewhite.errors import NothingToBalance
from truewhite.formats.info import Capture, GainsInData, PhotoInfo
from truewhite.formats.orientation import is_sideways
from truewhite.formats.raw.clipping import clip_level
from truewhite.formats.raw.opcodes import Opcodes

BYTES_PER_PIXEL = 14  # the mosaic, the developed picture, and that again as it is coded
_PUREST_LIGHT = 100  # its strongest colour over its weakest: a sensor's filters leak more than that


def monochrome_error() -> NothingToBalance:
    return NothingToBalance("a monochrome RAW file has no RGB colour to balance")


def unknown_camera() -> CameraMatrices:
    """Where no matrix is known, the balanced channels are taken for sRGB's."""
    return CameraMatrices((SRGB.from_xyz(),), matrix_is_unknown=True)


def one_period(filters: Array) -> Array:
    """The smallest piece that repeats to make up an array of colour numbers."""
    down, across = (
        next(size for size in range(1, len(f) + 1) if len(f) % size == 0 and (f == np.roll(f, size, 0)).all())
        for f in (filters, filters.T)
    )
    return filters[:down, :across]


def can_demosaic(pattern: Array) -> bool:
    return pattern.shape in ((2, 2), (4, 2), (8, 2)) or (pattern.shape == (6, 6) and pattern.max() == 2)


@dataclass(frozen=True, eq=False, repr=False)
class Raw:
    data: Array  # a mosaic (height, width), or (height, width, colours)
    pattern: Array | None  # the colour numbers of one period of the mosaic
    black: Array  # one period (rows, columns[, colours]) of black levels
    white: Array  # () or (colours,)
    rows: range  # the picture within `data`
    columns: range
    sensor: CameraMatrices  # of the three or four colours
    recorded_light: Array | None  # as shot, not yet checked
    orientation: int = 1  # as in EXIF
    pixel_aspect: float = 1.0  # a pixel's width over its height
    exposure: float = 0.0  # the file's own baseline, in stops
    black_by_row: Array | None = None
    black_by_column: Array | None = None
    opcodes: Opcodes = field(default_factory=Opcodes)
    model_matrices: CameraMatrices | None = None  # `sensor` without a DNG's tuning for the single body
    capture: Capture = field(default_factory=Capture)
    look: Look = STANDARD_LOOK  # until one is fitted to its preview
    known_saturation: float | None = None  # in a small copy, whose own values would not tell it
    matrix_from: str = ""  # `PhotoInfo` explains this and the next
    gains_in_data: GainsInData | None = None

    @cached_property
    def info(self) -> PhotoInfo:
        model_matrix = (self.model_matrices or self.sensor).matrix()
        facts = asdict(self.capture) | {"matrix_from": self.matrix_from, "gains_in_data": self.gains_in_data}
        return PhotoInfo.of(self.matrices, self._as_shot(), True, model_matrix, **facts)

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of the developed picture, in which users measure their rectangles."""
        height, width = round(len(self.rows) * self.stretch[0]), round(len(self.columns) * self.stretch[1])
        return (height, width) if is_sideways(self.orientation) else (width, height)

    @property
    def stretch(self) -> tuple[float, float]:
        """How much rows and columns are enlarged to make the pixels square."""
        return max(1, 1 / self.pixel_aspect), max(1, self.pixel_aspect)

    @cached_property
    def to_rgb(self) -> Array:
        """The (3, colours) matrix to the file's RGB: the sensor's own, or Rec. 2020 for four colours."""
        matrix = self.sensor.matrix()
        if len(matrix) == 3:
            return np.eye(3)
        white = matrix @ D65  # balanced, the four colours weigh alike in the fit
        return np.asarray(LINEAR_REC2020.from_xyz() @ np.linalg.pinv(matrix / white[:, None]) / white)

    @cached_property
    def matrices(self) -> CameraMatrices:
        """Of the file's RGB."""
        return replace(self.sensor, matrices=tuple(self.to_rgb @ matrix for matrix in self.sensor.matrices))

    def _as_shot(self) -> Array | None:
        """The recorded light in the file's RGB, unless it is a placeholder or a light that cannot be."""
        recorded = self.recorded_light
        if recorded is None or len(recorded) != self.to_rgb.shape[1] or not np.isfinite(recorded).all():
            return None
        light: Array = self.to_rgb @ recorded
        if min(recorded.min(), light.min()) <= 0 or light.max() > _PUREST_LIGHT * light.min():
            return None
        # All ones is real only for data that was balanced before it was stored.
        is_placeholder = np.ptp(recorded) == 0 and not self.gains_in_data
        if self.sensor.matrix_is_unknown:
            return None if is_placeholder else light
        tint = xy_to_temperature(self.matrices.chromaticity(light))[1]
        if is_placeholder:
            return light if abs(tint) < 20 else None
        # Water and coloured lamps lack red or blue. Dummy gains lack green: they are all near 1, or inverted.
        lacks_green = tint < -200 and min(light[0], light[2]) > light[1] / 2
        return None if lacks_green else light

    def linear(self, rows: Array, columns: Array) -> Array:
        """The values at these row and column numbers, with black at 0 and the white level at 1."""
        values = _take(self.data, rows, columns).astype(np.float32)
        period = self.black.shape
        values -= (
            self.black.flat[0]
            if self._is_black_even
            else self.black[rows % period[0]][:, columns % period[1]]
        )
        planes = (1,) * (values.ndim - 2)
        if self.black_by_row is not None:
            values -= self.black_by_row[rows].reshape(-1, 1, *planes)
        if self.black_by_column is not None:
            values -= self.black_by_column[columns].reshape(-1, *planes)
        values *= self._scale
        self.opcodes.apply_curves(values, rows, columns)
        return values

    def correct_shading(self, values: Array, rows: Array, columns: Array) -> None:
        """Even out lens shading in the result of `linear`, in place."""
        self.opcodes.apply_shading(values, rows, columns)

    @cached_property
    def saturation(self) -> float:
        """The level at which the sensor clips. Some clip well below their stated white level."""
        if self.known_saturation:
            return self.known_saturation
        frame = self.data[self.rows.start : self.rows.stop, self.columns.start : self.columns.stop]
        columns = np.arange(self.columns.start, self.columns.stop)
        corner = (-self.rows.start, -self.columns.start)
        pattern = None if self.pattern is None else np.roll(self.pattern, corner, (0, 1))
        light = self.sensor.daylight() if self.recorded_light is None else self.recorded_light
        is_balanced = bool(light.max() < 1.1 * light.min())
        return clip_level(
            frame, pattern, lambda rows: self.linear(self.rows.start + rows, columns), is_balanced
        )

    @cached_property
    def _is_black_even(self) -> bool:
        return bool(np.ptp(self.black) == 0)

    @cached_property
    def _scale(self) -> Array:
        deltas = sum(delta.max() for delta in (self.black_by_row, self.black_by_column) if delta is not None)
        scale = np.asarray(1 / (self.white - self.black.max(axis=(0, 1)) - deltas), dtype=np.float32)
        return np.asarray(scale.flat[0]) if np.ptp(scale) == 0 else scale


def _take(data: Array, rows: Array, columns: Array) -> Array:
    if (np.diff(columns) == 1).all():
        return np.asarray(data[rows, columns[0] : columns[-1] + 1])
    first = columns.min()
    return np.asarray(data[rows, first : columns.max() + 1].take(columns - first, axis=1))
