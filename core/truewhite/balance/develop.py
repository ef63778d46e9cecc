"""Developing sensor data: gains, demosaicing, the camera's matrix, and one fixed tone curve."""

from collections.abc import Callable
from functools import partial
from itertools import product

import cv2
import numpy as np

from truewhite.balance import demosaic
from truewhite.balance.tiles import for_each, look_up, root_table
from truewhite.color import Array
from truewhite.color.spaces import RgbSpace
from truewhite.errors import TruewhiteError
from truewhite.files.orientation import is_sideways, stored_view
from truewhite.files.raw.sensor import Raw

BASELINE = 0.7  # stops; cameras expose middle grey about this far under 18%, to keep highlights
KNEE = 0.5  # tones up to this linear level stay in proportion to the light
_TILE = (160, 384)


def develop(
    raw: Raw, light: Array, space: RgbSpace, exposure: float, bits: int = 16, threads: int = 1
) -> Array:
    """The upright picture (height, width, 3) in `space`, with `light`, in the file's RGB, made white."""
    sensor_light = _sensor_light(raw, light)
    gains = sensor_light[1] / sensor_light if len(sensor_light) == 3 else sensor_light.max() / sensor_light
    # Above the level at which the first colour clips, the others would tint the highlights.
    ceiling = float(gains.min() * raw.saturation * raw.opcodes.least_gain)
    to_balanced_rgb = raw.to_rgb * sensor_light / light[:, None]
    matrix = space.from_xyz() @ raw.calibration.balanced_to_xyz(light) @ to_balanced_rgb

    white = ceiling * 2 ** (BASELINE + raw.exposure + exposure)
    dtype = np.dtype(f"u{bits // 8}")
    # The table reaches past white, as saturated colours do, unless the shoulder has flattened them by then.
    reach = max(white, 1.0)
    table = root_table(
        lambda linear: space.curve.encode(_shoulder(linear * reach, white)), 2**bits - 1, dtype
    )
    matrix *= white / reach

    fill, margin, tile = _demosaicer(raw.pattern)
    period = (1, 1) if raw.pattern is None else raw.pattern.shape
    block_gains = (gains / ceiling).astype(np.float32)
    if raw.pattern is not None:
        places = (np.arange(size + 2 * margin) % p for size, p in zip(tile, period, strict=True))
        block_gains = block_gains[np.roll(raw.pattern, margin, (0, 1))[np.ix_(*places)]]

    shape = len(raw.rows), len(raw.columns)
    upright = np.empty((*(shape[::-1] if is_sideways(raw.orientation) else shape), 3), dtype)
    pixel = np.dtype(f"V{3 * dtype.itemsize}")  # turning whole pixels is faster than turning channels
    stored = stored_view(upright.view(pixel)[..., 0], raw.orientation)

    def work(corner: tuple[int, ...]) -> None:
        rows, columns = (
            _inside(np.arange(start - margin, start + size + margin), limit, p)
            for start, size, limit, p in zip(corner, tile, raw.data.shape, period, strict=False)
        )
        block = raw.linear(rows, columns)
        raw.shade(block, rows, columns)
        block *= block_gains
        flat = block.reshape(len(block), -1)
        cv2.patchNaNs(cv2.threshold(flat, 1, 1, cv2.THRESH_TRUNC, dst=flat)[1])
        colors = look_up(cv2.transform(fill(block), matrix), table).view(pixel)[..., 0]
        y, x = corner[0] - raw.rows.start, corner[1] - raw.columns.start
        target = stored[max(y, 0) : y + tile[0], max(x, 0) : x + tile[1]]
        target[...] = colors[max(-y, 0) :, max(-x, 0) :][: target.shape[0], : target.shape[1]]

    spans = zip((raw.rows, raw.columns), period, tile, strict=True)
    for_each(
        work,
        product(*(range(span.start - span.start % p, span.stop, size) for span, p, size in spans)),
        threads,
    )
    if raw.stretch == (1, 1):
        return upright
    down, across = raw.stretch[:: -1 if is_sideways(raw.orientation) else 1]
    return cv2.resize(upright, None, fx=across, fy=down, interpolation=cv2.INTER_CUBIC)


def _sensor_light(raw: Raw, light: Array) -> Array:
    """The light in the sensor's own colours, of which there may be four."""
    if raw.to_rgb.shape == (3, 3):
        return light
    colors: Array = raw.sensor.matrix() @ np.linalg.solve(raw.calibration.matrix(), light)
    if colors.min() <= 0:
        raise TruewhiteError("the light is too saturated to be made white")
    return colors


def _demosaicer(pattern: Array | None) -> tuple[Callable[[Array], Array], int, tuple[int, int]]:
    """The function that fills a block in, the margin it needs, and the size of the tile within."""
    if pattern is None:
        return lambda block: block, 0, _TILE
    if demosaic.is_bayer(pattern):
        return partial(demosaic.bayer, pattern=pattern), demosaic.BAYER_MARGIN, _TILE
    down, across = (
        size * ((demosaic.LIBRAW_BLOCK - 2 * demosaic.LIBRAW_MARGIN) // size) for size in pattern.shape
    )
    shifted = np.roll(pattern, demosaic.LIBRAW_MARGIN, (0, 1))
    return partial(demosaic.libraw, pattern=shifted), demosaic.LIBRAW_MARGIN, (down, across)


def _inside(positions: Array, size: int, period: int) -> Array:
    """Positions past the edge move back by whole periods, so each keeps its colour."""
    beyond = size - period + (positions - size) % period
    return np.where(positions < 0, positions % period, np.where(positions >= size, beyond, positions))


def _shoulder(linear: Array, white: float) -> Array:
    """Roll the tones above the knee off smoothly, so that `white` just reaches 1."""
    if white <= 1:
        return linear
    over, most = np.maximum(linear - KNEE, 0) / (1 - KNEE), (white - KNEE) / (1 - KNEE)
    return np.asarray(np.minimum(linear, KNEE) + (1 - KNEE) * over / (1 + over * (1 - 1 / most)))
