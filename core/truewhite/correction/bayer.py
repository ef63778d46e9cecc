"""Bayer demosaicing: each pixel takes its colour differences from the sides on which they change least.

After Pekkucuksen and Altunbasak, "Gradient based threshold free color filter array interpolation" (2010),
with smaller windows, and with the same weights for red and blue.
"""

import cv2
import numpy as np

from truewhite.color import Array

_Site = tuple[int, int]  # a place in the 2x2 pattern
_Planes = dict[_Site, Array]
_RGB_PIXEL = np.dtype("V12")  # three floats, moved as one
_SIDES = ((0, -1), (0, 1), (-1, 0), (1, 0))
# The missing colour of a row, by Hamilton and Adams, less the pixel's own.
_DIFFERENCE = np.array([[-1, 2, -2, 2, -1]], np.float32) / 4
# From the twelve nearest pixels of one colour to the place diagonally between them.
_DIAGONAL = np.array([[0, -1, -1, 0], [-1, 10, 10, -1], [-1, 10, 10, -1], [0, -1, -1, 0]], np.float32) / 32


def interpolate(block: Array, pattern: Array) -> Array:
    """From a float32 block that starts on a whole period of `pattern`, to (height, width, 3)."""
    width = block.shape[1] // 2

    def beside(planes: _Planes, site: _Site, side: _Site) -> Array:
        """Each pixel's neighbour. The planes are flat for speed: what wraps round stays in the margin."""
        (down, y), (across, x) = divmod(site[0] + side[0], 2), divmod(site[1] + side[1], 2)
        start = (1 + down) * width + across
        return planes[y, x][start : start + block.size // 4]

    differences, weights = zip(_along(block, axis=1), _along(block, axis=0), strict=True)

    def blend(site: _Site, *value_sets: list[Array]) -> list[Array]:
        """For each set of four values, one for each side, their weighted mean."""
        shares = [beside(weights[side[0] != 0], site, side) for side in _SIDES]
        total = shares[0] + shares[1] + shares[2] + shares[3]
        return [
            (shares[0] * a + shares[1] * b + shares[2] * c + shares[3] * d) / total
            for a, b, c, d in value_sets
        ]

    sites = {color: [(y, x) for y in (0, 1) for x in (0, 1) if pattern[y, x] == color] for color in range(3)}
    (red,), (blue,) = sites[0], sites[2]
    planes = _split(block)
    green = {site: beside(planes, site, (0, 0)) for site in planes}
    gaps: list[_Planes] = []  # green less red, and green less blue
    for site, opposite in ((red, blue), (blue, red)):
        along = [differences[side[0] != 0] for side in _SIDES]
        estimates = [
            beside(d, site, (0, 0)) - beside(d, site, side) for d, side in zip(along, _SIDES, strict=True)
        ]
        gap = (blend(site, estimates)[0] / 2).reshape(-1, width)
        green[site] = green[site] + gap.ravel()
        crossed = cv2.filter2D(gap, -1, _DIAGONAL, anchor=(1 + site[1], 1 + site[0]))
        gaps.append({site: _flat(gap), opposite: _flat(crossed)})

    colors = np.empty((len(block) // 2, 2, width, 2), _RGB_PIXEL)
    for site in planes:
        if site in sites[1]:
            to_red, to_blue = blend(site, *([beside(gap, site, side) for side in _SIDES] for gap in gaps))
        else:
            to_red, to_blue = (beside(gap, site, (0, 0)) for gap in gaps)
        channels = [
            channel.reshape(-1, width)
            for channel in (green[site] - to_red, green[site], green[site] - to_blue)
        ]
        colors[:, site[0], :, site[1]] = cv2.merge(channels).view(_RGB_PIXEL)[..., 0]
    return colors.view(np.float32).reshape(*block.shape, 3)


def _along(block: Array, axis: int) -> tuple[_Planes, _Planes]:
    """The colour differences along one axis, and weights that fall as those differences change."""
    difference = cv2.filter2D(block, -1, _DIFFERENCE if axis else _DIFFERENCE.T)
    ahead, behind = (np.s_[1:-1, 2:], np.s_[1:-1, :-2]) if axis else (np.s_[2:, 1:-1], np.s_[:-2, 1:-1])
    change = np.zeros_like(block)
    cv2.absdiff(difference[ahead], difference[behind], dst=change[1:-1, 1:-1])
    roughness = cv2.blur(change, (3, 3)) + np.float32(1e-5)
    return _split(difference), _split(1 / (roughness * roughness))


def _split(image: Array) -> _Planes:
    return {(y, x): _flat(image[y::2, x::2]) for y in (0, 1) for x in (0, 1)}


def _flat(plane: Array) -> Array:
    """A plane in one line, with a spare row at each end."""
    padded = np.empty((len(plane) + 2, plane.shape[1]), np.float32)
    padded[1:-1], padded[0], padded[-1] = plane, 1, 1
    return padded.ravel()
