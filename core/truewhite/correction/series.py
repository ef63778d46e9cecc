"""Letting the frames of a shoot share their light. Time and memory are linear in the frames.

Lights are chroma (frames, 2) in shooting order, and `uncertainty` (frames,) is in degrees.
"""

from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from truewhite.color import Array
from truewhite.estimation.chroma import ERROR_SPREAD

_SMOOTHING = 10  # frames
_JUMP = 0.06  # in chroma, about two degrees
_LASTING = 5  # frames on each side that tell a jump from a flicker


def pooled_light(lights: Array, uncertainty: Array) -> Array:
    """The confidence-weighted light (2,), with little say for frames that disagree with the rest."""
    if (lights == lights[0]).all():  # as for most scenes and groups, which saves most of the time
        return np.asarray(lights[0])
    light: Array = np.median(lights, axis=0)  # from the mean, one sure frame could win against many
    for _ in range(10):
        distance = (((lights - light) / ERROR_SPREAD) ** 2).sum(axis=1)
        weights = 1 / (uncertainty**2 + distance / 4)
        light = weights @ lights / weights.sum()
    return light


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
