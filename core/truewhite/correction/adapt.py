"""Correcting a rendered picture: a matrix in linear light, which spares blown highlights."""

from collections.abc import Callable
from functools import lru_cache

import cv2
import numpy as np

from truewhite.color import Array
from truewhite.color.grid import interpolator, nodes_of
from truewhite.color.spaces import SRGB
from truewhite.correction.highlights import floor_matrix, spare_highlights
from truewhite.correction.tiles import encode_by_table, encoding_table, for_each, tiles_of
from truewhite.formats.picture import Picture

_NODES = 33
_Transform = Callable[[Array], Array]
_encoding_table = lru_cache(maxsize=4)(
    encoding_table
)  # a review asks for the same one at every move of a slider


def adapt(picture: Picture, veil: Array, matrix: Array, threads: int = 1) -> None:
    """Take the veil off a picture's linear RGB and apply the matrix, in place."""
    transform = _transform(picture, veil, matrix)

    def work(area: tuple[slice, slice]) -> None:
        tile = picture.pixels[area]
        tile[..., :3] = transform(tile)

    for_each(work, tiles_of(picture.pixels.shape), threads)


def _transform(picture: Picture, veil: Array, matrix: Array) -> _Transform:
    """The function from a tile of stored pixels to its new stored colours."""
    encoding, dtype, white_level = picture.encoding, picture.pixels.dtype, picture.white_level
    can_clip, floor = picture.clip_level == 1, floor_matrix(matrix, encoding.to_xyz[1])
    clearing = np.c_[np.eye(3), -veil] / (1 - veil[:, None])

    def balance(linear: Array) -> Array:
        if veil.any():
            linear = cv2.transform(linear, clearing)
        result = cv2.transform(linear, matrix)
        return spare_highlights(linear, result, floor) if can_clip else result

    encode, to_linear = encoding.encode, picture.linear_table
    if encode is not None and to_linear is not None:
        from_linear = _encoding_table(encode, white_level, dtype)
        return lambda tile: encode_by_table(
            balance(cv2.LUT(np.ascontiguousarray(tile[..., :3]), to_linear)), from_linear
        )

    if encode is None:
        convert = _through_look_up_profile(encoding.decode, veil, matrix)
    else:

        def convert(values: Array) -> Array:
            return encode(balance(np.ascontiguousarray(encoding.decode(values))))

    def transform(tile: Array) -> Array:
        values, divisor = picture.normalised(tile)
        with np.errstate(invalid="ignore", over="ignore"):
            result = convert(values)
            if not picture.is_float:
                return np.asarray(np.rint(np.clip(result, 0, 1) * divisor))
            if not np.isfinite(values).all():  # one channel that is no number must not spread to the others
                result = np.where(np.isfinite(values).all(axis=-1, keepdims=True), result, values)
            largest = np.finfo(dtype).max
            return np.where(np.isfinite(result), np.clip(result * divisor, -largest, largest), result)

    return transform


def _through_look_up_profile(decode: _Transform, veil: Array, matrix: Array) -> _Transform:
    """Scanner profiles only map device values to colours, so solve for the way back on a grid."""
    nodes = nodes_of(_NODES)

    def lightness(linear: Array) -> Array:
        return np.asarray(np.sign(linear) * np.sqrt(np.abs(linear) + 1e-4) - np.sign(linear) * 1e-2)

    wanted, found = lightness((decode(nodes) - veil) / (1 - veil) @ matrix.T), nodes.copy()
    for _ in range(8):  # damped Gauss-Newton
        here, step = lightness(decode(found)), np.where(found > 0.5, -0.02, 0.02)
        slopes = np.stack([(lightness(decode(found + step * axis)) - here) for axis in np.eye(3)], axis=1)
        slopes /= step[..., None]
        normal = slopes @ slopes.swapaxes(1, 2) + 1e-3 * np.eye(3)
        move = np.linalg.solve(normal, slopes @ (wanted - here)[..., None])[..., 0]
        found = np.clip(found + np.clip(move, -0.2, 0.2), 0, 1)
    floor = floor_matrix(np.diag(np.maximum(found[-1] ** 2.2, 0.01)), SRGB.to_xyz()[1])
    found = spare_highlights(nodes[None] ** 2.2, found[None] ** 2.2, floor)[0] ** (1 / 2.2)
    change = interpolator(found - nodes)
    return lambda values: values + change(np.nan_to_num(values))
