"""A camera's way of rendering tones and colours, as numbers that can cross processes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from truewhite.color import Array
from truewhite.color.spaces import SRGB_CURVE
from truewhite.color.tone import tone

_LEVELS = np.linspace(0, 1, 257)
_OFF_DIAGONAL = ~np.eye(3, dtype=bool)


@dataclass(frozen=True)
class Look:
    """One curve for the three channels of linear Rec. 2020, and then a mixing of them.

    Whatever the numbers are, greys stay grey, black and white stay in place, and no tones change order.
    """

    slopes: tuple[float, ...]  # the logarithm of the curve's, at even steps of sRGB levels
    shares: tuple[float, ...]  # how much each channel takes from each of the other two

    @classmethod
    def of(cls, numbers: Array) -> Self:
        return cls(tuple(numbers[:-6].tolist()), tuple(numbers[-6:].tolist()))

    @property
    def numbers(self) -> Array:
        return np.array(self.slopes + self.shares, float)

    @property
    def mixing(self) -> Array:
        matrix = np.zeros((3, 3))
        matrix[_OFF_DIAGONAL] = self.shares
        return np.asarray(matrix + np.diag(1 - matrix.sum(axis=1)))

    def curve(self, linear: Array, white: float) -> Array:
        """It takes the place of `tone`, and starts from that."""
        steps = np.exp(np.interp(_LEVELS[1:], np.linspace(0, 1, len(self.slopes)), self.slopes))
        levels = np.append(0, np.cumsum(steps)) / steps.sum()
        return SRGB_CURVE.decode(np.interp(SRGB_CURVE.encode(tone(linear, white)), _LEVELS, levels))

    def render(self, linear: Array, white: float) -> Array:
        """Of colours (..., 3) in which 1 is `white`."""
        return np.asarray(self.curve(linear.clip(0, 1), white) @ self.mixing.T)


STANDARD_LOOK = Look(
    (-0.9, -0.1, 0.3, 0.35, 0.25, 0.05, -0.15, -0.35, -0.55), (-0.01, 0.01, -0.01, 0.02, 0.01, 0.01)
)
"""An S-shaped curve like those of cameras' standard styles, which makes colours about a fifth stronger.

The mixing keeps it from turning the hue of skin.
"""
