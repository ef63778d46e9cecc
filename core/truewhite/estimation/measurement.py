"""What a method says about a photo's light, before anything is decided."""

from dataclasses import dataclass

import numpy as np

from truewhite.color import Array
from truewhite.color.difference import angular_error

FINEST = 1.0  # degrees: half a step of a model's grid, within which its belief says nothing


@dataclass(frozen=True, eq=False)
class Belief:
    """How likely a model finds each light."""

    lights: Array  # (n, 3), in the photo's RGB
    probabilities: Array  # (n,)
    is_centred_on_white: bool

    def uncertainty_of(self, light: Array) -> float:
        """The degrees around this light that hold nine tenths of the belief."""
        angles = angular_error(self.lights, light)
        order = np.argsort(angles)
        return max(float(np.interp(0.9, np.cumsum(self.probabilities[order]), angles[order])), FINEST)


@dataclass(frozen=True, eq=False)
class Measurement:
    """Its fields mean what those of `Estimate` do."""

    method: str
    light: Array | None  # in the photo's RGB, at any scale; if None, the note says why
    note: str | None = None
    uncertainty: float | None = None
    belief: Belief | None = None
    model: str | None = None
    calibration: str | None = None
    group: int | None = None
