"""Keeping the clipped parts of a photo from taking a cast."""

import cv2
import numpy as np

from truewhite.color import Array

BLOWN = (0.86, 0.97)  # between these linear levels in its weakest channel, a pixel goes to blown white
_SCATTER = 0.018  # JPEG coding leaves blown whites this far under 1
_NEARLY_BLOWN = 0.6  # from this level in a sensor's first colour to clip, its others are drawn down to 1
_SQUARE = np.ones((3, 3), np.uint8)  # it reaches that colour from nearly every site of a mosaic


def floor_matrix(matrix: Array, luminance: Array) -> Array:
    """A (3, 3) matrix F such that correcting the linear pixel x by `matrix` leaves no channel under F x - 1.

    A channel at its limit was really brighter, so it is not turned down below the pixel's luminance, and
    that floor sinks with the channel. Only the channels that the correction takes from white have one.
    """
    loss = 1 - matrix.sum(axis=1)
    # The grey level at which each channel starts to clip. Above it, the pixel's luminance falls short too.
    first = 1 / np.maximum(np.linalg.solve(matrix, np.ones(3)), 1)
    shortfall = 2.5 * luminance * (1 - first)
    floor = np.diag(1 - shortfall * first) + np.outer(1 + shortfall, luminance)
    return np.asarray(floor * np.where(loss > 0, 1 + np.minimum(loss / 4, _SCATTER), 0)[:, None])


def spare_highlights(before: Array, after: Array, floor: Array) -> Array:
    """`after` held to its floor. Where all three channels are clipped, the pixel stays as it was."""
    return keep_blown(before, hold_to_floor(before, after, floor))


def hold_to_floor(before: Array, after: Array, floor: Array) -> Array:
    return cv2.max(after, cv2.transform(before, np.hstack([floor, -np.ones((3, 1))])), dst=after)


def keep_blown(before: Array, after: Array) -> Array:
    red, green, blue = cv2.split(before)
    weakest = cv2.min(cv2.min(red, green), blue).ravel()
    places = np.flatnonzero(weakest > BLOWN[0])
    if len(places):
        share = np.minimum((weakest.take(places) - BLOWN[0]) * (1 / (BLOWN[1] - BLOWN[0])), 1)
        for old, new in zip((red, green, blue), after.reshape(-1, 3).T, strict=True):
            values = new[places]
            new[places] = values + share * (old.ravel().take(places) - values)
    return after


def whiten_blown(block: Array, gains: Array) -> Array:
    """Of a balanced mosaic, or of its colours, in place. The colour with the lowest gain clips at 1.

    Where that one clips, the others would tint the highlight, so they stop at 1 too. Elsewhere they are
    true, and keep their values: under tungsten, a blue lamp is far past 1 in blue alone.
    """
    flat = cv2.patchNaNs(block.reshape(len(block), -1))
    if flat.max() <= 1:
        return block
    if block.ndim == 2:
        level = cv2.dilate(block * (gains == gains.min()), _SQUARE)
    else:
        level = np.repeat(block[..., gains.argmin()], block.shape[2], axis=1)
    slope = float(gains.max() / gains.min() - 1) / (1 - _NEARLY_BLOWN)
    level = cv2.threshold(level, 1, 1, cv2.THRESH_TRUNC)[1]
    cv2.min(flat, cv2.addWeighted(level, -slope, level, 0, 1 + slope), dst=flat)
    return block
