"""Finding the quality at which a copy is about as large as its original.

HEVC, AV1 and VP8 store nothing like a JPEG's tables, from which the same quality could be had again.
"""

from collections.abc import Callable
from math import log, prod

import numpy as np

from truewhite.color import Array

_MARGIN = 1.15  # a second compression adds its faults to the first's, so it gets more room
_BLOCK = 64  # pixels: the codecs' own blocks fit into it, so the seams of a sample cost little
_BLOCKS_ACROSS = 4
_SHARE = 1 / 64  # of a large picture that is tried
_TRIALS = 3
_GOLDEN = (5**0.5 - 1) / 2


def quality_for(size: int, pixels: Array, coded_size: Callable[[Array, int], int], choices: range) -> int:
    """`size` is the original's, in bytes. `coded_size` is tried on a sample, with some of the `choices`."""
    sample = _sample(pixels)
    wanted = log(max(size, 1) * _MARGIN * prod(sample.shape[:2]) / prod(pixels.shape[:2]))
    low, high = choices[0], choices[-1]
    excess: dict[int, float] = {}
    for _ in range(_TRIALS):
        middle = (low + high) // 2
        excess[middle] = log(coded_size(sample, middle)) - wanted
        low, high = (low, middle) if excess[middle] > 0 else (middle, high)
    # Between two near qualities, the logarithm of the size is nearly a straight line.
    first, second = sorted(excess, key=lambda quality: abs(quality - (low + high) / 2))[:2]
    slope = (excess[first] - excess[second]) / (first - second)
    return round(min(max(first - excess[first] / slope, low), high)) if slope > 0 else high


def _sample(pixels: Array) -> Array:
    """Blocks from all over the picture, side by side."""
    down, across = (side // _BLOCK for side in pixels.shape[:2])
    count = _BLOCKS_ACROSS * max(_BLOCKS_ACROSS, round(down * across * _SHARE / _BLOCKS_ACROSS))
    if down * across <= count:
        return pixels
    places = ((int((n + 0.5) / count * down), int((n + 0.5) * _GOLDEN % 1 * across)) for n in range(count))
    blocks = [pixels[y * _BLOCK : (y + 1) * _BLOCK, x * _BLOCK : (x + 1) * _BLOCK] for y, x in places]
    return np.hstack([np.vstack(blocks[column::_BLOCKS_ACROSS]) for column in range(_BLOCKS_ACROSS)])
