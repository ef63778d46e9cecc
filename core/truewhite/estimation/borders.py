"""Finding the picture in a scan: inside the print's border, the slide's mount and the scanner's lid."""

import cv2
import numpy as np

from truewhite.color import Array

_FRAMES = 3  # such as the lid, an album's page and the print's own border
_STRIP = 3  # pixels along a side that tell its colour
_ALIKE = 0.035  # encoded values, in every channel
_EVEN = 0.8  # the share of a frame's side that has one colour; the rest may be writing, or a print's corner
_THINNEST = 7  # pixels; less is dust or the shadow of an edge
_LEAST_PART = 0.15  # of the largest thing in a frame; less is a caption or a date
_SMALLEST = 60  # pixels, for each side of a picture
_STEEPEST = 30  # degrees
_MARGIN = 0.015  # of a picture's side, which is cut off with a frame


def without_borders(scan: Array) -> Array:
    """The picture, straightened. The scan is encoded from 0 to 1, and about 500 pixels long."""
    for _ in range(_FRAMES):
        if min(scan.shape[:2]) <= _SMALLEST or (inside := _inside_frame(scan)) is None:
            break
        scan = inside
    return scan


def _inside_frame(scan: Array) -> Array | None:
    is_content = _content(scan)
    if is_content.all() or not is_content.any():
        return None
    middle, (width, height), angle = cv2.minAreaRect(cv2.findNonZero(is_content.astype(np.uint8)))
    if abs(angle) > 45:
        width, height, angle = height, width, angle - np.copysign(90, angle)
    corners = cv2.boxPoints((middle, (width, height), angle))
    if (
        min(width, height) < _SMALLEST
        or abs(angle) > _STEEPEST
        or not _has_straight_edges(is_content, corners)
    ):
        return None
    size = np.rint(np.array([width, height]) * (1 - 2 * _MARGIN)).astype(int)
    turn = cv2.getRotationMatrix2D((0, 0), -angle, 1)[:, :2]
    to_scan, flags = np.c_[turn, middle - turn @ (size - 1) / 2], cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(scan, to_scan, size.tolist(), flags=flags, borderMode=cv2.BORDER_REFLECT)


def _content(scan: Array) -> Array:
    """The large things that do not have the colour of an even side of the scan."""
    smooth, is_frame = cv2.blur(scan, (3, 3)), np.zeros(scan.shape[:2], np.uint8)
    for strip in (smooth[:_STRIP], smooth[-_STRIP:], smooth[:, :_STRIP], smooth[:, -_STRIP:]):
        color = np.median(strip, axis=(0, 1)).astype(float)
        if (np.abs(strip - color).max(axis=2) < _ALIKE).mean() > _EVEN:
            is_frame[cv2.inRange(smooth, color - _ALIKE, color + _ALIKE) > 0] = 255
    solid = cv2.morphologyEx(~is_frame, cv2.MORPH_OPEN, np.ones((_THINNEST, _THINNEST), np.uint8))
    things: Array = cv2.connectedComponents(solid)[1]
    areas = np.bincount(things.ravel())
    areas[0] = 0  # the frame
    return np.asarray(areas[things] > _LEAST_PART * areas.max())


def _has_straight_edges(is_content: Array, corners: Array) -> bool:
    """Those set a frame apart from a sky or a backdrop. A blown sky may run into the border on some sides."""
    last = np.array(is_content.shape[::-1]) - 1
    inner, filled = corners + 4 * _MARGIN * (corners.mean(axis=0) - corners), []
    for side in range(4):
        middle = (corners[side - 1] + corners[side]) / 2
        if min(*middle, *(last - middle)) > 0.5:  # it is not the scan's own edge
            x, y = np.linspace(inner[side - 1], inner[side], 100).clip(0, last).astype(int).T
            filled.append(is_content[y, x].mean())
    return sum(share > 0.6 for share in filled) >= 2 or max(filled, default=0) > 0.97
