"""Developing sensor data: gains, demosaicing, the camera's matrix, and one fixed tone curve."""

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import product

import cv2
import numpy as np

from truewhite.color import Array
from truewhite.color.spaces import SPACES
from truewhite.color.tone import tone
from truewhite.correction.demosaic import MARGIN, demosaic, is_bayer
from truewhite.correction.options import LinearRendering, Rendering
from truewhite.correction.shares import Shares, blend
from truewhite.correction.tiles import Corner, encode_by_table, encoding_table, for_each
from truewhite.correction.warping import warped_tile
from truewhite.errors import TruewhiteError
from truewhite.estimation.light_map import LightMap
from truewhite.formats.info import as_rgb
from truewhite.formats.orientation import is_sideways, stored_view
from truewhite.formats.picture import Encoding, Picture, space_encoding
from truewhite.formats.raw.sensor import Raw
from truewhite.formats.raw.warp import Frame

BASELINE = 0.7  # stops; cameras expose middle grey about this far under 18%, to keep highlights
_TILE = (288, 768)
_LIBRAW_TILE = (984, 984)  # with the margin, four of LibRaw's own
_Convert = Callable[[Array, Corner], Array]  # from a demosaiced tile to linear colours


def develop(
    raw: Raw, light: Array, light_map: LightMap | None, rendering: Rendering, threads: int
) -> Picture:
    """The upright picture in the rendering's space, with `light`, in the file's RGB, made white."""
    space, white_level = SPACES[rendering.space], 2**rendering.bits - 1
    lights = np.array(light_map.lights(as_rgb(light)) if light_map else [light])
    gains, white = _exposed(raw, np.array([_gains_for(raw, each) for each in lights]), rendering.exposure)
    matrices = [
        space.from_xyz() @ raw.matrices.balanced_to_xyz(each) @ _to_balanced_rgb(raw, each) * min(white, 1)
        for each in lights
    ]
    convert = _blending(raw, gains, matrices, light_map) if light_map else _by_matrix(matrices[0])
    table = encoding_table(
        lambda linear: space.curve.encode(tone(linear[:, :1], white)),
        white_level,
        np.min_scalar_type(white_level),
    )
    # Of two lights' gains the lower come first, so that no colour clips sooner than it must.
    pixels = _render(raw, gains.min(axis=0), convert, table, threads)
    return Picture(pixels, space_encoding(space), white_level)


def develop_linear(raw: Raw, light: Array, rendering: LinearRendering, threads: int) -> Picture:
    """The balanced picture in the file's own RGB. Its highest stored value is where the sensor clips."""
    gains, white = _exposed(raw, _gains_for(raw, light), rendering.exposure)
    if rendering.white_level:
        white = 2**rendering.exposure / (rendering.white_level * gains[1])
    pixels = _render(
        raw,
        gains,
        _by_matrix(_to_balanced_rgb(raw, light)),
        encoding_table(np.sqrt, 65535, np.dtype(np.uint16)),
        threads,
    )
    to_xyz = raw.matrices.balanced_to_xyz(light)
    return Picture(pixels, Encoding(to_xyz, lambda x: x**2 * white, lambda x: (x / white) ** 0.5), 65535)


def exposure_of(raw: Raw, light: Array) -> tuple[float, float]:
    """What `develop` multiplies balanced values by before its tone curve, and the result where they clip."""
    gains, white = _exposed(raw, _gains_for(raw, light), 0)
    return float(white * gains[0] * _sensor_light(raw, light)[0]), white


def _by_matrix(matrix: Array) -> _Convert:
    return lambda block, corner: cv2.transform(block, matrix)


def _blending(raw: Raw, gains: Array, matrices: list[Array], light_map: LightMap) -> _Convert:
    """Gives a tile what is left of each light's gains, and that light's matrix, and blends the two."""
    given = gains.min(axis=0)
    shares, to_rgb = Shares(raw, light_map), raw.to_rgb / given

    def convert(block: Array, corner: Corner) -> Array:
        cooler, warmer = (
            cv2.transform(_clipped(cv2.transform(block, np.diag(rest))), matrix)
            for rest, matrix in zip(gains / given, matrices, strict=True)
        )
        return blend(cooler, warmer, shares.at(corner, cv2.transform(block, to_rgb)))

    return convert


def _clipped(block: Array) -> Array:
    """At 1, in place."""
    flat = block.reshape(len(block), -1)
    cv2.threshold(cv2.patchNaNs(flat), 1, 1, cv2.THRESH_TRUNC, dst=flat)
    return block


def _to_balanced_rgb(raw: Raw, light: Array) -> Array:
    """The matrix from the sensor's balanced colours to the file's RGB."""
    return np.asarray(raw.to_rgb * _sensor_light(raw, light) / light[:, None])


def _gains_for(raw: Raw, light: Array) -> Array:
    sensor_light = _sensor_light(raw, light)
    return np.asarray((sensor_light[1] if len(sensor_light) == 3 else sensor_light.max()) / sensor_light)


def _exposed(raw: Raw, gains: Array, exposure: float) -> tuple[Array, float]:
    """The gains, scaled to put white's clipping at 1, and how bright that 1 is."""
    # Above the level at which the first colour clips, the others would tint the highlights.
    ceiling = float(gains.min() * raw.saturation * raw.opcodes.least_gain)
    # Only the user's own exposure may take that level below white.
    white = max(1.0, ceiling * 2 ** (BASELINE + raw.exposure)) * 2**exposure
    return gains / ceiling, white


def _render(raw: Raw, gains: Array, convert: _Convert, table: Array, threads: int) -> Array:
    """Tile by tile: apply the gains, clip at 1, demosaic, convert the colours, and encode by the table."""
    pattern, margin, period, largest = None, 0, (1, 1), _TILE
    if raw.pattern is not None:
        pattern, margin, period = np.roll(raw.pattern, MARGIN, (0, 1)), MARGIN, raw.pattern.shape
        largest = _TILE if is_bayer(pattern) else _LIBRAW_TILE
    tops, lefts = map(_tile_starts, (raw.rows, raw.columns), period, largest, strict=True)
    height, width = tops.step, lefts.step
    gains = gains.astype(np.float32)

    @lru_cache(maxsize=1)  # only a warp asks for tiles of several sizes
    def gains_over(height: int, width: int) -> Array:
        if pattern is None:
            return gains
        return np.pad(gains[pattern], [(0, height - period[0]), (0, width - period[1])], "wrap")

    def colors_in(area: Frame) -> Array:
        rows, columns = (
            _inside(np.arange(span.start - margin, span.stop + margin), size, each)
            for span, size, each in zip(area, raw.data.shape, period, strict=False)
        )
        block = raw.linear(rows, columns)
        raw.correct_shading(block, rows, columns)
        block = _clipped(np.multiply(block, gains_over(len(rows), len(columns)), order="C"))
        return block if pattern is None else demosaic(block, pattern)

    shape = len(raw.rows), len(raw.columns)
    upright = np.empty((*(shape[::-1] if is_sideways(raw.orientation) else shape), 3), table.dtype)
    pixel = np.dtype(f"V{3 * table.itemsize}")  # turning whole pixels is faster than turning channels
    stored = stored_view(upright.view(pixel)[..., 0], raw.orientation)

    def work(corner: Corner) -> None:
        top, left = corner
        tile, warp = Frame(range(top, top + height), range(left, left + width)), raw.opcodes.warp
        block = warped_tile(warp, tile, period, colors_in) if warp else colors_in(tile)
        y, x = top - raw.rows.start, left - raw.columns.start
        colors = encode_by_table(convert(block, (y, x)), table).view(pixel)[..., 0]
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
