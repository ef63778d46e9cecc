"""Letting the frames of a shoot share their light. Time and memory are linear in the frames.

Lights are chroma (frames, 2) in shooting order, and `uncertainty` (frames,) is in degrees.
"""

from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from truewhite.color import Array
from truewhite.estimation.chroma import ERROR_SPREAD

_NEW_GROUP = 2.0  # how much squared error, in units of its usual spread, a new group must save
_LONGEST = 48  # frames; longer groups are made by joining
_SMOOTHING = 10  # frames
_JUMP = 0.06  # in chroma, about two degrees
_LASTING = 5  # frames on each side that tell a jump from a flicker


def pooled_light(lights: Array, uncertainty: Array) -> Array:
    """The confidence-weighted light (2,), with little say for frames that disagree with the rest."""
    light: Array = np.median(lights, axis=0)  # from the mean, one sure frame could win against many
    for _ in range(10):
        distance = (((lights - light) / ERROR_SPREAD) ** 2).sum(axis=1)
        weights = 1 / (uncertainty**2 + distance / 4)
        light = weights @ lights / weights.sum()
    return light


def split_into_groups(lights: Array, uncertainty: Array, gaps: Array) -> list[slice]:
    """The split into runs of one light that costs least. `gaps` (frames,) are the seconds before each frame.

    Within seconds the light seldom changes, so a split there must save more. An unknown gap is NaN.
    """
    points, weights = lights / ERROR_SPREAD, uncertainty**-2.0
    moments = np.c_[weights, weights[:, None] * points, weights * (points**2).sum(axis=1)]
    sums = np.r_[np.zeros((1, 4)), moments.cumsum(axis=0)]
    prices = _NEW_GROUP * np.nan_to_num(np.interp(gaps, (5, 60, 600), (4, 2, 1)), nan=1)

    def cost(starts: slice | int, end: int) -> Array:
        total, across, down, squares = (sums[end] - sums[starts]).T
        return np.asarray(squares - (across**2 + down**2) / total)

    best, start_of = np.zeros(len(lights) + 1), np.zeros(len(lights) + 1, int)
    for end in range(1, len(lights) + 1):
        starts = slice(max(0, end - _LONGEST), end)
        costs = best[starts] + prices[starts] + cost(starts, end)
        best[end], start_of[end] = costs.min(), starts.start + costs.argmin()
    edges = [len(lights)]
    while edges[-1] > 0:
        start = int(start_of[edges[-1]])
        if len(edges) > 1:
            end, middle = edges[-2:]
            if cost(start, end) < cost(start, middle) + cost(middle, end) + prices[middle]:
                edges.pop()
        edges.append(start)
    return [slice(*pair) for pair in pairwise(reversed(edges))]


def split_at_jumps(lights: Array) -> list[slice]:
    """The runs between sudden changes that last, such as a lamp being switched on."""
    if len(lights) < 2:
        return [slice(0, len(lights))]
    padded = np.pad(lights, ((_LASTING, _LASTING - 1), (0, 0)), "symmetric")
    medians = np.median(sliding_window_view(padded, _LASTING, axis=0), axis=2)
    changes = medians[_LASTING:] - medians[:-_LASTING]  # at each frame, from before it to it and after
    sizes = np.linalg.norm(changes, axis=1)
    steps = np.diff(lights, axis=0, prepend=lights[:1])
    noise = np.median(np.linalg.norm(steps[1:], axis=1))
    # In a jump, one step makes most of the change. In a fast fade, none does.
    along = (steps * changes).sum(axis=1) / np.maximum(sizes, 1e-9)
    is_jump = (sizes > max(_JUMP, 5 * noise)) & (along > sizes / 2)
    return [slice(*pair) for pair in pairwise([0, *np.flatnonzero(is_jump).tolist(), len(lights)])]


def _around(values: Array, power: int) -> Array:
    """For each frame, the sum of its neighbours' values, each weighted by nearness times offset ** power."""
    offsets = np.arange(-4 * _SMOOTHING, 4 * _SMOOTHING + 1)
    window = np.exp(-((offsets / _SMOOTHING) ** 2) / 2)
    return np.correlate(np.pad(values, offsets[-1]), window * offsets**power)


def running_mean(values: Array, weights: Array) -> Array:
    """Of any values (frames, n), over as many frames as `smoothed_lights` looks at."""
    return np.asarray(
        (np.array([_around(weights * column, 0) for column in values.T]) / _around(weights, 0)).T
    )


def smoothed_lights(lights: Array, uncertainty: Array) -> Array:
    """A line fitted around each frame, looking as far ahead as back, so that a steady change has no lag."""

    def fit(weights: Array) -> Array:
        # A few frames cannot tell a slope from noise, so it is held back a little.
        total, lean, spread = (
            _around(weights, 0),
            _around(weights, 1),
            _around(weights, 2) + 20 * weights.mean(),
        )
        lines = [spread * _around(weights * axis, 0) - lean * _around(weights * axis, 1) for axis in lights.T]
        return np.asarray((lines / (total * spread - lean**2)).T)

    # From a weighted fit, one sure frame could win against its neighbours.
    padded = np.pad(lights, ((_LASTING // 2,) * 2, (0, 0)), "reflect")
    result: Array = np.median(sliding_window_view(padded, _LASTING, axis=0), axis=2)
    for _ in range(3):  # someone walks through the frame
        misses = ((lights - result) ** 2).sum(axis=1)
        result = fit(uncertainty**-2.0 / (1 + misses / (9 * np.median(misses) + 1e-6)))
    return result
