"""What a method says about a photo's light, before anything is decided."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from truewhite.color import Array
from truewhite.color.difference import angular_error
from truewhite.estimation.light_map import LightMap
from truewhite.estimation.mixing import NO_MIXING, Mixing

FINEST = 1.0  # degrees: half a step of a model's grid, within which its belief says nothing


@dataclass(frozen=True, eq=False)
class Belief:
    """How likely a model finds each light."""

    lights: Array  # (n, 3), in the photo's RGB
    probabilities: Array  # (n,)
    is_centred_on_white: bool
    enough: float = 0.9  # the share of it that holds the true light nine times in ten

    def uncertainty_of(self, light: Array) -> float:
        """The degrees around this light that hold `enough` of the belief."""
        angles = angular_error(self.lights, light)
        order = np.argsort(angles)
        return max(float(np.interp(self.enough, np.cumsum(self.probabilities[order]), angles[order])), FINEST)


def chance_of(log_odds: float) -> float:
    return float(1 + np.tanh(log_odds / 2)) / 2


class Chances(NamedTuple):
    """What the scene model makes of a rendered picture, each from 0 to 1."""

    has_cast: float  # a tint that is meant, like a sunset's, is no cast
    is_missed: float  # that if it has one, the full correction leaves it visibly wrong


class TwoLights(NamedTuple):
    overall: Array  # the one light that comes nearest, in the photo's RGB
    light_map: LightMap
    chance: float  # that the photo really has two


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
    mixing: Mixing = NO_MIXING
    risk: float | None = None
    chances: Chances | None = None
    mood: float | None = None
    two_lights: TwoLights | None = None
