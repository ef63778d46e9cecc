"""The part of a rendered picture's correction that no light describes."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from truewhite.formats.info import Matrix, Rgb

_IDENTITY = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
_WHITE = complex(0.3127, 0.3290)  # D65
_NEARLY_WHITE = 0.001  # in xy: as near as a rounded temperature and tint come to it
_LARGEST_GAIN, _THICKEST_VEIL = 8, 0.5


@dataclass(frozen=True)
class Mixing:
    """What a rendered picture needs besides a new white. It is in linear sRGB, whatever the picture's space.

    Attributes:
        matrix: Mixes the channels once the light has been made white. It leaves greys grey.
        veil: A colour that is subtracted before all else: the glow of the water in an underwater photo.

    >>> Mixing(veil=(0.0, 0.1, 0.2)).scaled(0.5).veil
    (0.0, 0.05, 0.1)
    """

    matrix: Matrix = _IDENTITY
    veil: Rgb = (0.0, 0.0, 0.0)

    @property
    def numbers(self) -> tuple[float, ...]:
        """The rows of the matrix, and then the veil."""
        return tuple(value for row in (*self.matrix, self.veil) for value in row)

    @classmethod
    def of(cls, *numbers: float) -> Self:
        """From twelve `numbers`. It raises ValueError if no model could have found them."""
        a, b, c, d, e, f, g, h, i, red, green, blue = map(float, numbers)
        determinant = a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)
        if not (all(abs(value) <= _LARGEST_GAIN for value in numbers) and determinant > 1e-3):
            raise ValueError("not a mixing matrix")
        if not all(0 <= value <= _THICKEST_VEIL for value in (red, green, blue)):
            raise ValueError("not a veil")
        return cls(((a, b, c), (d, e, f), (g, h, i)), (red, green, blue))

    @property
    def does_nothing(self) -> bool:
        """Whether the light is all of the correction."""
        return math.dist(self.numbers, NO_MIXING.numbers) < 1e-6

    def scaled(self, share: float) -> Self:
        """A share of it, from 0 to 1."""
        pairs = zip(self.numbers, NO_MIXING.numbers, strict=True)
        return self.of(*(share * new + (1 - share) * old for new, old in pairs))

    def following(self, old: Iterable[float], new: Iterable[float]) -> Self:
        """The share of it that goes with another light, both as xy. With white, none of it is left."""
        before, after = (complex(*xy) - _WHITE for xy in (old, new))
        if abs(after) < _NEARLY_WHITE:
            return self.scaled(0)
        return self.scaled(min(max((after / before).real, 0), 1)) if before else self


NO_MIXING = Mixing()
