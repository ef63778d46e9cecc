"""Two lights in one photo, and where each of them falls."""

import base64
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from truewhite.formats.info import Rgb

SIDE = 44  # cells along each side of the upright photo
_LARGEST_RATIO = 1e6


@dataclass(frozen=True)
class LightMap:
    """A photo is corrected for each of two lights, and the results are blended.

    Attributes:
        ratios: The cooler and the warmer light, each over the correction's own `light`, channel by channel.
        shares: How much of each of 44 x 44 cells has the warmer light: a byte each, in URL-safe base 64.

    >>> import truewhite
    >>> correction = truewhite.find_correction("sample_repairs/two_lights.jpg", mixed_light=True)
    >>> cooler, warmer = correction.light_map.lights(correction.light)
    >>> cooler[0] < warmer[0]
    True
    """

    ratios: tuple[Rgb, Rgb]
    shares: str = field(repr=False)

    @property
    def numbers(self) -> tuple[float, ...]:
        """The two ratios, one after the other."""
        return *self.ratios[0], *self.ratios[1]

    @property
    def cells(self) -> bytes:
        """The shares, row by row, from 0 to 255."""
        return base64.urlsafe_b64decode(self.shares)

    @classmethod
    def of(cls, numbers: Sequence[float], shares: str) -> Self:
        """From six `numbers`. It raises ValueError if no model could have found them."""
        a, b, c, d, e, f = map(float, numbers)
        made = cls(((a, b, c), (d, e, f)), shares)
        is_sound = all(1 / _LARGEST_RATIO <= ratio <= _LARGEST_RATIO for ratio in made.numbers)
        if not is_sound or len(made.cells) != SIDE**2:
            raise ValueError("not a map of two lights")
        return made

    def lights(self, overall: Rgb) -> tuple[Rgb, Rgb]:
        """The cooler and the warmer light of a correction whose `light` is `overall`."""
        red, green, blue = overall
        cooler, warmer = ((red * r, green * g, blue * b) for r, g, b in self.ratios)
        return cooler, warmer

    def scaled(self, share: float) -> Self | None:
        """A share of it, from 0 to 1. None if nothing is left."""
        return self.of([math.pow(ratio, share) for ratio in self.numbers], self.shares) if share else None
