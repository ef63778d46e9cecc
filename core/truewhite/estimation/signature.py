"""A few numbers that sum up a picture's colours. Pictures whose colours are alike were lit alike."""

import numpy as np

from truewhite.color import Array
from truewhite.estimation.chroma import to_chroma, to_working_space
from truewhite.estimation.sample import Grid, Sample
from truewhite.estimation.sampling import sample_photo
from truewhite.formats.reading import Photo

_GRID = Grid(32, 32, 4)
_FEWEST = 32  # usable samples
_RANKS = (np.arange(8) + 0.5) / 8
_ANGLES = np.arange(4) * np.pi / 4
# Lights vary less from green to magenta than from blue to orange, so that axis counts double.
_DIRECTIONS = np.array([np.cos(_ANGLES), 2 * np.sin(_ANGLES)])

Signature = tuple[float, ...]
UNKNOWN: Signature = (np.nan,) * len(_RANKS) * len(_ANGLES)  # it is like no other


def signature_of(photo: Photo | Sample) -> Signature | None:
    """Quantiles of its chroma along four directions, so neither framing nor exposure matters much.

    None if too little of it has a colour.
    """
    sample = photo if isinstance(photo, Sample) else sample_photo(photo, grid=_GRID)
    every = slice(None, None, max(1, len(sample.rgb) // _GRID.rows))
    colors = sample.rgb[every, every][sample.usable[every, every]] @ to_working_space(sample.info).T
    if len(colors) < _FEWEST:
        return None
    along = np.sort(to_chroma(np.maximum(colors, 1e-6)) @ _DIRECTIONS, axis=0)
    return tuple(along[(_RANKS * len(along)).astype(int)].round(4).ravel().tolist())


def unlikeness(first: Array, second: Array) -> float:
    """Of two signatures, in chroma. It is a median, which a passer-by hardly moves."""
    return float(np.median(np.abs(first - second)))
