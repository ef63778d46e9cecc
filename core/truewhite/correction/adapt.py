"""Correcting a rendered picture: a matrix in linear light, which spares blown highlights."""

from collections.abc import Sequence

import cv2
import numpy as np

from truewhite.color import Array
from truewhite.correction.highlights import floor_matrix, hold_to_floor, keep_blown
from truewhite.correction.recolor import Change, on_stored_values, recolor, recolor_cells
from truewhite.correction.shares import Shares, blend
from truewhite.correction.tiles import Corner, linear_values
from truewhite.formats.picture import Picture


def adapt(picture: Picture, veil: Array, matrix: Array, threads: int = 1) -> None:
    """Take the veil off a picture's linear RGB and apply the matrix, in place."""
    transform = on_stored_values(picture, _balancing(picture, veil, _by_matrix(picture, matrix)))
    # Taking a veil off raises the contrast, also between the pixels of a cell.
    if picture.chroma_cell == (1, 1) or veil.any() or picture.alpha or picture.linear_table is None:
        recolor(picture, lambda tile, corner: transform(tile), threads)
    else:
        recolor_cells(picture, transform, threads)


def adapt_to_two_lights(
    picture: Picture, veil: Array, matrices: Sequence[Array], shares: Shares, threads: int
) -> None:
    """As `adapt` with the cooler and the warmer light's matrix, and the results blended."""
    cooler, warmer = (_by_matrix(picture, matrix) for matrix in matrices)
    if picture.encoding.encode is None:  # a look-up profile is only undone for a whole grid of colours
        cooler, warmer = (
            on_stored_values(picture, _balancing(picture, veil, each)) for each in (cooler, warmer)
        )

        def new_colors(tile: Array, corner: Corner) -> Array:
            blended = blend(cooler(tile), warmer(tile), shares.at(corner, linear_values(picture, tile)))
            return blended if picture.is_float else np.rint(blended)
    else:

        def new_colors(tile: Array, corner: Corner) -> Array:
            def by_both(linear: Array) -> Array:
                return blend(cooler(linear), warmer(linear), shares.at(corner, linear))

            return on_stored_values(picture, _balancing(picture, veil, by_both))(tile)

    recolor(picture, new_colors, threads)


def _balancing(picture: Picture, veil: Array, change: Change) -> Change:
    def balance(linear: Array) -> Array:
        if veil.any():
            linear = cv2.transform(linear, np.c_[np.eye(3), -veil] / (1 - veil[:, None]))
        return keep_blown(linear, change(linear)) if _can_clip(picture) else change(linear)

    return balance


def _by_matrix(picture: Picture, matrix: Array) -> Change:
    if not _can_clip(picture):
        return lambda linear: cv2.transform(linear, matrix)
    floor = floor_matrix(matrix, picture.encoding.to_xyz[1])
    return lambda linear: hold_to_floor(linear, cv2.transform(linear, matrix), floor)


def _can_clip(picture: Picture) -> bool:
    """With a look-up profile, highlights are spared in the device's own values."""
    return picture.clip_level == 1 and picture.encoding.encode is not None
