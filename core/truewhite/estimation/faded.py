"""Finding how to restore a faded print or slide."""

import cv2
import numpy as np

from truewhite.color import Array
from truewhite.color.spaces import SRGB
from truewhite.estimation.borders import without_borders
from truewhite.estimation.model import run_on_features, run_scene
from truewhite.estimation.restoration import POINTS, Restoration
from truewhite.estimation.sample import THUMBNAIL
from truewhite.estimation.thumbnail import picked_in_srgb
from truewhite.formats.picture import Picture

CELL, DOT_STEP = 8, 5  # pixels: cells are averaged, and dots are single pixels, which keep the extremes
_VIEWS = 4
_LEAST_RANGE = 0.04  # of encoded values; less is a blank sheet
_MOST_STRAY = 0.008  # of a black and white print's tints from one curve, in encoded values
_MOST_TINT = 0.12  # that the curves leave in such a print; more is a subject of one colour, such as a sky


def find_restoration(scan: Picture) -> Restoration | None:
    """None if it shows nothing."""
    encoded = SRGB.curve.encode(picked_in_srgb(scan).clip(0, 1))
    scale = min(1, max(encoded.shape) / max(scan.size))
    size = [max(1, round(scale * length)) for length in scan.size]
    inside = without_borders(cv2.resize(encoded, size, interpolation=cv2.INTER_AREA))
    picture = _square(inside, THUMBNAIL)
    if np.ptp(np.percentile(picture, (1, 99), axis=(0, 1)), axis=0).max() < _LEAST_RANGE:
        return None
    # Mirrored or moved by a pixel, it has other dots and other features, and their errors partly cancel.
    views = [np.roll(picture[:, :: (-1) ** n], (n, n // 2), (0, 1)) for n in range(_VIEWS)]
    curves, matrix = (np.mean(each, axis=0) for each in zip(*map(_curves_and_matrix, views), strict=True))
    if _is_black_and_white(_through(curves, picture)):
        matrix = np.tile(SRGB.to_xyz()[1], (3, 1))
    return Restoration.of([*np.maximum.accumulate(curves, axis=1).flat, *matrix.flat])


def _curves_and_matrix(picture: Array) -> list[Array]:
    cells, dots = _square(picture, THUMBNAIL // CELL), picture[2::DOT_STEP, 2::DOT_STEP]
    inputs = {"cells": cells.transpose(2, 0, 1), "dots": dots.reshape(-1, 3).T}
    return run_on_features("faded", run_scene(picture, None).features, inputs)


def _square(picture: Array, side: int) -> Array:
    return cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA)


def _through(curves: Array, picture: Array) -> Array:
    steps = np.linspace(0, 1, POINTS)
    return np.dstack([np.interp(picture[..., channel], steps, curves[channel]) for channel in range(3)])


def _is_black_and_white(picture: Array) -> bool:
    """In such a print, however yellow it has gone, a place's tint follows from its tone alone."""
    levels = picture.mean(axis=2)
    tints, powers = (picture - levels[..., None]).reshape(-1, 3), np.vander(levels.ravel(), 6)
    if np.linalg.norm(tints, axis=1).mean() > _MOST_TINT:
        return False
    strays = (tints - powers @ np.linalg.lstsq(powers, tints)[0]).reshape(picture.shape)
    strays = np.linalg.norm(_square(strays, THUMBNAIL // CELL), axis=2)
    return bool(np.percentile(strays, 98) < 2 * _MOST_STRAY and strays.mean() < _MOST_STRAY)
