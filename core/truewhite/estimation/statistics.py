"""Estimators that take a norm of the pixels or of their derivatives.

All are cases of one formula: van de Weijer, Gevers and Gijsenij, "Edge-based color constancy" (2007).
Each returns the light (3,) at any scale, and needs some usable pixels. Without edges, the last two give None.
"""

import numpy as np

from truewhite.color import Array
from truewhite.estimation.sample import Sample

_NOISE = 0.1  # edges weaker than this share of the picture's level are noise, which has its own colour


def grey_world(sample: Sample) -> Array:
    """The average surface is grey (Buchsbaum 1980)."""
    return _norm(sample.rgb[sample.usable], 1)


def white_patch(sample: Sample) -> Array:
    """The brightest value of each channel comes from white (Land and McCann 1971)."""
    return np.asarray(sample.rgb[sample.usable].max(axis=0))


def shades_of_grey(sample: Sample, power: float = 6) -> Array:
    """Between the two: bright surfaces count for more (Finlayson and Trezzi 2004)."""
    return _norm(sample.rgb[sample.usable], power)


def grey_edge(sample: Sample, power: float = 2) -> Array | None:
    """The average edge is grey."""
    near, usable = _neighbours(sample)
    strength = np.hypot(near[1][2] - near[1][0], near[2][1] - near[0][1])
    return _edge_norm(strength[usable], sample, power)


def second_order_grey_edge(sample: Sample, power: float = 3) -> Array | None:
    """The average second derivative is grey."""
    near, usable = _neighbours(sample)
    across = near[1][0] - 2 * near[1][1] + near[1][2]
    down = near[0][1] - 2 * near[1][1] + near[2][1]
    mixed = (near[0][0] + near[2][2] - near[0][2] - near[2][0]) / 4
    return _edge_norm(np.sqrt(across**2 + down**2 + 4 * mixed**2)[usable], sample, power)


def _neighbours(sample: Sample) -> tuple[list[list[Array]], Array]:
    """The sample shifted to each place of a 3x3 window, and where the whole window is usable."""
    height, width = sample.usable.shape
    rgb = np.pad(sample.rgb, ((1, 1), (1, 1), (0, 0)), mode="edge")
    usable = np.pad(sample.usable, 1, mode="edge")
    windows = [[np.s_[y : y + height, x : x + width] for x in range(3)] for y in range(3)]
    whole = np.logical_and.reduce([usable[window] for row in windows for window in row])
    return [[rgb[window] for window in row] for row in windows], whole


def _edge_norm(edges: Array, sample: Sample, power: float) -> Array | None:
    if len(edges) == 0:
        return None
    norm = _norm(edges, power)
    return norm if (norm > _NOISE * sample.rgb[sample.usable].mean(axis=0)).all() else None


def _norm(values: Array, power: float) -> Array:
    return np.asarray(np.mean(values**power, axis=0) ** (1 / power))
