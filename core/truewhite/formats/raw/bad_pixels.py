"""Filling in the pixels that a DNG's opcodes call bad."""

import struct

import numpy as np

from truewhite.color import Array

_NEIGHBOURS = np.array([[-1, 1, 0, 0], [0, 0, -1, 1]])
_AT_A_TIME = 1 << 18
_DEEPEST = 16  # periods of the pattern from a good pixel


def fix_constant(
    data: Array, body: bytes, period: tuple[int, ...], levels: tuple[float, float] | None
) -> None:
    """In place. With the black and white `levels`, the constant is a linear value of 16 bits."""
    (constant,) = struct.unpack_from(">I", body)
    if levels is None:
        _fill(data, data == constant, period)
    else:
        black, white = np.rint(levels).astype(data.dtype)
        _fill(data, data.clip(black, white) == np.rint(np.interp(constant, (0, 65535), levels)), period)


def fix_listed(data: Array, body: bytes, period: tuple[int, ...]) -> None:
    """In place."""
    points, rectangles = struct.unpack_from(">4x2I", body)
    numbers = np.frombuffer(body, ">i4", 2 * points + 4 * rectangles, 12)
    places, is_bad = numbers[: 2 * points].reshape(-1, 2), np.zeros(data.shape, bool)
    is_bad[*places[((places >= 0) & (places < data.shape)).all(axis=1)].T] = True
    for top, left, bottom, right in numbers[2 * points :].reshape(-1, 4).clip(0):
        is_bad[top:bottom, left:right] = True
    if np.count_nonzero(is_bad) > data.size / 4:
        raise ValueError("too many bad pixels")
    for _ in range(_DEEPEST):
        if not _fill(data, is_bad, period):
            break


def _fill(data: Array, is_bad: Array, period: tuple[int, ...]) -> bool:
    """Give each bad pixel the mean of the good ones a period away, and clear its mark. Are any left?"""
    bad, filled = np.flatnonzero(is_bad), []
    for start in range(0, len(bad), _AT_A_TIME):
        places = np.array(np.unravel_index(bad[start : start + _AT_A_TIME], data.shape))
        near = places[..., None] + (_NEIGHBOURS * np.array(period)[:, None])[:, None]
        is_inside = ((near >= 0) & (near < np.array(data.shape)[:, None, None])).all(axis=0)
        near *= is_inside
        is_good = is_inside & ~is_bad[*near]
        counts = is_good.sum(axis=1)
        means = np.where(is_good, data[*near], 0).sum(axis=1)[counts > 0] / counts[counts > 0]
        filled.append(places[:, counts > 0])
        data[*filled[-1]] = means if data.dtype.kind == "f" else np.rint(means)
    for places in filled:
        is_bad[*places] = False
    return sum(places.shape[1] for places in filled) < len(bad)
