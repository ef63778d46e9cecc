"""Developing sensor data: gains, demosaicing, the camera's matrix, and one fixed tone curve."""

import math
from itertools import product

import cv2
import numpy as np

from truewhite.color import Array
from truewhite.color.spaces import SPACES
from truewhite.color.tone import tone
from truewhite.correction.demosaic import MARGIN, demosaic, is_bayer
from truewhite.correction.options import LinearRendering, Rendering
from truewhite.correction.tiles import encode_by_table, encoding_table, for_each
from truewhite.errors import TruewhiteError
from truewhite.formats.orientation import is_sideways, stored_view
from truewhite.formats.picture import Encoding, Picture, space_encoding
from truewhite.formats.raw.sensor import Raw

BASELINE = 0.7  # stops; cameras expose middle grey about this far under 18%, to keep highlights
_TILE = (288, 768)
_LIBRAW_TILE = (984, 984)  # with the margin, four of LibRaw's own


def develop(raw: Raw, light: Array, rendering: Rendering, threads: int) -> Picture:
    """The upright picture in the rendering's space, with `light`, in the file's RGB, made white."""
    space, white_level = SPACES[rendering.space], 2**rendering.bits - 1
    gains, to_balanced_rgb, white = _balancing(raw, light, rendering.exposure)
    matrix = space.from_xyz() @ raw.matrices.balanced_to_xyz(light) @ to_balanced_rgb * min(white, 1)
    table = encoding_table(
        lambda linear: space.curve.encode(tone(linear[:, :1], white)),
        white_level,
        np.min_scalar_type(white_level),
    )
    return Picture(_render(raw, gains, matrix, table, threads), space_encoding(space), white_level)


def develop_linear(raw: Raw, light: Array, rendering: LinearRendering, threads: int) -> Picture:
    """The balanced picture in the file's own RGB. Its highest stored value is where the sensor clips."""
    gains, to_balanced_rgb, white = _balancing(raw, light, rendering.exposure)
    if rendering.white_level:
        white = 2**rendering.exposure / (rendering.white_level * gains[1])
    pixels = _render(
        raw, gains, to_balanced_rgb, encoding_table(np.sqrt, 65535, np.dtype(np.uint16)), threads
    )
    to_xyz = raw.matrices.balanced_to_xyz(light)
    return Picture(pixels, Encoding(to_xyz, lambda x: x**2 * white, lambda x: (x / white) ** 0.5), 65535)


def exposure_of(raw: Raw, light: Array) -> tuple[float, float]:
    """What `develop` multiplies balanced values by before its tone curve, and the result where they clip."""
    gains, _, white = _balancing(raw, light, 0)
    return float(white * gains[0] * _sensor_light(raw, light)[0]), white


def _balancing(raw: Raw, light: Array, exposure: float) -> tuple[Array, Array, float]:
    """The gains that put white's clipping at 1, the matrix on to the file's RGB, and how bright that 1 is."""
    sensor_light = _sensor_light(raw, light)
    gains = (sensor_light[1] if len(sensor_light) == 3 else sensor_light.max()) / sensor_light
    # Above the level at which the first colour clips, the others would tint the highlights.
    ceiling = float(gains.min() * raw.saturation * raw.opcodes.least_gain)
    # Only the user's own exposure may take that level below white.
    white = max(1.0, ceiling * 2 ** (BASELINE + raw.exposure)) * 2**exposure
    return gains / ceiling, raw.to_rgb * sensor_light / light[:, None], white


def _render(raw: Raw, gains: Array, matrix: Array, table: Array, threads: int) -> Array:
    """Tile by tile: apply the gains, clip at 1, demosaic, apply the matrix, and encode by the table."""
    pattern, margin, period, largest = None, 0, (1, 1), _TILE
    if raw.pattern is not None:
        pattern, margin, period = np.roll(raw.pattern, MARGIN, (0, 1)), MARGIN, raw.pattern.shape
        largest = _TILE if is_bayer(pattern) else _LIBRAW_TILE
    tops, lefts = map(_tile_starts, (raw.rows, raw.columns), period, largest, strict=True)
    height, width = tops.step, lefts.step
    if pattern is not None:
        gains = gains[
            np.pad(
                pattern,
                [(0, size + 2 * margin - p) for size, p in zip((height, width), period, strict=True)],
                "wrap",
            )
        ]
    gains = gains.astype(np.float32)

    shape = len(raw.rows), len(raw.columns)
    upright = np.empty((*(shape[::-1] if is_sideways(raw.orientation) else shape), 3), table.dtype)
    pixel = np.dtype(f"V{3 * table.itemsize}")  # turning whole pixels is faster than turning channels
    stored = stored_view(upright.view(pixel)[..., 0], raw.orientation)

    def work(corner: tuple[int, int]) -> None:
        top, left = corner
        rows = _inside(np.arange(top - margin, top + height + margin), raw.data.shape[0], period[0])
        columns = _inside(np.arange(left - margin, left + width + margin), raw.data.shape[1], period[1])
        block = raw.linear(rows, columns)
        raw.correct_shading(block, rows, columns)
        block = np.multiply(block, gains, order="C")
        flat = block.reshape(len(block), -1)
        cv2.threshold(cv2.patchNaNs(flat), 1, 1, cv2.THRESH_TRUNC, dst=flat)
        linear = cv2.transform(block if pattern is None else demosaic(block, pattern), matrix)
        colors = encode_by_table(linear, table).view(pixel)[..., 0]
        y, x = top - raw.rows.start, left - raw.columns.start
        target = stored[max(y, 0) : y + height, max(x, 0) : x + width]
        target[...] = colors[max(-y, 0) :, max(-x, 0) :][: target.shape[0], : target.shape[1]]

    for_each(work, product(tops, lefts), threads)
    if raw.stretch == (1, 1):
        return upright
    down, across = raw.stretch[:: -1 if is_sideways(raw.orientation) else 1]
    return cv2.resize(upright, None, fx=across, fy=down, interpolation=cv2.INTER_CUBIC)


def _tile_starts(span: range, period: int, largest: int) -> range:
    """Tiles of one size, in whole periods of the pattern, that cover `span` with little to spare."""
    start = span.start - span.start % period
    count = math.ceil((span.stop - start) / largest)
    return range(start, span.stop, period * math.ceil((span.stop - start) / count / period))


def _sensor_light(raw: Raw, light: Array) -> Array:
    """The light in the sensor's own colours, of which there may be four."""
    if raw.to_rgb.shape == (3, 3):
        return light
    colors: Array = raw.sensor.matrix() @ np.linalg.solve(raw.matrices.matrix(), light)
    if colors.min() <= 0:
        raise TruewhiteError("the light is too saturated to be made white; try a lower strength")
    return colors


def _inside(positions: Array, size: int, period: int) -> Array:
    """Positions past the edge move back by whole periods, so each keeps its colour."""
    beyond = size - period + (positions - size) % period
    return np.where(positions < 0, positions % period, np.where(positions >= size, beyond, positions))
