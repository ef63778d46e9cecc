"""Sparing highlights in GIMP 3, with one channel mixer that is blended as a pin light.

A pin light compares sRGB-encoded values. It keeps a channel from falling under twice the blended value
less 1, and from rising over twice that value. No gains make that the same as `apply` for every colour,
so they are fitted to the colours that the picture has.
"""

import numpy as np

from truewhite.color import Array
from truewhite.color.spaces import SRGB

_OVER_WHITE = 1.01  # lifts 1 to 1.02, as JPEG coding leaves blown whites a little under 1
_LIFTED = 0.04  # in encoded values; a smaller shortfall may be only the misfit of a look-up profile
_STRICT = 10.0  # the weight of a condition that must hold; the colours together weigh 1
_STEPS = 0.5 ** np.arange(12)


def lift_gains(mixed: Array, wanted: Array, weights: Array, white: Array, limit: float) -> Array:
    """The mixer that brings the linear colours `mixed` (n, 3) nearest to `wanted`, and `white` to 1."""
    gains = np.eye(3) / 2  # blended with half of itself, a channel stays as it is
    wanted = np.clip(wanted, 0, 1)
    # An error hardly shows in a channel that is faint beside the others.
    shows = ((wanted + 0.01) / (wanted + 0.01 + wanted @ SRGB.to_xyz()[1, :, None])) ** 0.6
    shares = shows * np.sqrt(weights / weights.sum())[:, None]
    for channel in np.flatnonzero(white < 1):
        lowest, highest, slope = _range_to_blend(mixed[:, channel], wanted[:, channel])
        gains[channel] = _within_ranges(
            np.vstack([mixed, white, np.eye(3)]),
            np.r_[lowest, _OVER_WHITE, [-limit] * 3],
            np.r_[highest, np.inf, [limit] * 3],
            np.r_[slope * shares[:, channel], [_STRICT] * 4],
            gains[channel],
        )
    return np.clip(gains, -limit, limit)


def _range_to_blend(mixed: Array, wanted: Array) -> tuple[Array, Array, Array]:
    """The lowest and highest linear value whose pin light gives `wanted`, and the slope of its effect."""
    curve = SRGB.curve
    has, needs = curve.encode(np.clip(mixed, 0, 1)), curve.encode(wanted)
    highest = curve.decode((needs + 1) / 2)
    is_lifted = needs > has + _LIFTED
    lowest = np.where(is_lifted, highest, np.where(has > 0, curve.decode(has / 2), -np.inf))
    return lowest, np.where(needs < 1, highest, np.inf), highest ** (1 / curve.gamma - 1)


def _within_ranges(rows: Array, lowest: Array, highest: Array, weights: Array, gains: Array) -> Array:
    """Gains that put `rows @ gains` within its ranges, or nearest by least squares. It is Newton's method."""
    rows, lowest, highest = rows * weights[:, None], lowest * weights, highest * weights
    for _ in range(40):
        values = rows @ gains
        misses = np.clip(values, lowest, highest) - values
        outside = rows[misses != 0]
        move = np.linalg.solve(outside.T @ outside + 1e-6 * np.eye(3), misses @ rows)
        tried = values + _STEPS[:, None] * (rows @ move)
        move *= _STEPS[((np.clip(tried, lowest, highest) - tried) ** 2).sum(axis=1).argmin()]
        gains = gains + move
        if np.abs(move).max() < 1e-5:
            break
    return gains
