"""What gives a faded print or slide its colours back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import batched, pairwise
from typing import Self

POINTS = 65  # of each curve, evenly spaced from black to white
_LARGEST = 50
_UNCHANGED = (*[step / (POINTS - 1) for step in range(POINTS)] * 3, 1, 0, 0, 0, 1, 0, 0, 0, 1)


@dataclass(frozen=True)
class Restoration:
    """A curve for each channel, and then a matrix. Both work on encoded sRGB, whatever the picture's space.

    Attributes:
        curves: For red, green and blue: what 65 evenly spaced values from 0 to 1 become.
        matrix: Gives the colours their saturation back, and leaves greys grey.

    >>> import truewhite
    >>> restoration = truewhite.find_correction("sample_repairs/print.jpg", faded=True).restoration
    >>> len(restoration.curves), len(restoration.curves[0])
    (3, 65)
    """

    curves: tuple[tuple[float, ...], ...] = field(repr=False)
    matrix: tuple[tuple[float, ...], ...]

    @property
    def numbers(self) -> tuple[float, ...]:
        """The curves, and then the rows of the matrix."""
        return tuple(value for row in (*self.curves, *self.matrix) for value in row)

    @classmethod
    def of(cls, numbers: Sequence[float]) -> Self:
        """From its `numbers`. It raises ValueError if no model could have found them."""
        values = [round(float(value), 4) for value in numbers]
        if len(values) != len(_UNCHANGED) or not all(abs(value) <= _LARGEST for value in values):
            raise ValueError("not a restoration")
        curves = tuple(batched(values[:-9], POINTS, strict=True))
        if any(after < before for curve in curves for before, after in pairwise(curve)):
            raise ValueError("a curve falls")
        return cls(curves, tuple(batched(values[-9:], 3, strict=True)))

    def scaled(self, share: float) -> Self | None:
        """A share of it, from 0 to 1. None if nothing is left."""
        pairs = zip(self.numbers, _UNCHANGED, strict=True)
        return self.of([share * new + (1 - share) * old for new, old in pairs]) if share else None
