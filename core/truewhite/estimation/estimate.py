"""What users are told about a photo's light."""

from dataclasses import dataclass

from truewhite.estimation.mixing import NO_MIXING, Mixing
from truewhite.formats.info import Rgb

UNSURE = 8.0  # degrees of uncertainty
RISKY = 0.15  # the chance of a visibly wrong result
SEEMS_MIXED = 0.95  # the chance of two lights


@dataclass(frozen=True)
class Estimate:
    """The light that a photo was taken in. Colours are in the file's own linear RGB, with green at 1.

    Attributes:
        method: How it was found.
        illuminant: The light. It is white for a rendered picture that is left alone.
        xy: Its CIE 1931 chromaticity.
        temperature: In kelvin.
        tint: 3000 times Duv. A positive tint is a green light.
        uncertainty: The truth is within this many degrees nine times in ten. None if the method cannot tell.
        note: Why the method is not the one that was asked for.
        applied: The light that is made white, if strength, ambience or an offset make it another.
        group: The photo's group in a series, counted from 1.
        calibration: The camera whose stored offset was used.
        measured: The light that the model saw, if it was in doubt and less of the cast is removed.
        model: The kind of model that was used, and the start of its file's SHA-256.
        mixing: What a rendered picture needs besides a new white.
        risk: For a rendered picture, the chance that the result is visibly wrong: over 6 CIEDE2000 off.
        mood: From 0 to 1: how much the light is the subject, as in a sunset. None if the method cannot tell.
        mixed: The chance that the photo has two lights of different colours. None if the method cannot tell.
    """

    method: str
    illuminant: Rgb
    xy: tuple[float, float]
    temperature: float
    tint: float
    uncertainty: float | None = None
    note: str | None = None
    applied: Rgb | None = None
    group: int | None = None
    calibration: str | None = None
    measured: Rgb | None = None
    model: str | None = None
    mixing: Mixing = NO_MIXING
    risk: float | None = None
    mood: float | None = None
    mixed: float | None = None

    @property
    def multipliers(self) -> Rgb:
        """The gains that make this light white."""
        red, green, blue = self.illuminant
        return 1 / red, 1 / green, 1 / blue

    @property
    def is_unsure(self) -> bool:
        """Whether the photo deserves a look."""
        if self.risk is not None:
            return self.risk > RISKY
        return self.uncertainty is not None and self.uncertainty > UNSURE

    @property
    def seems_mixed(self) -> bool:
        """Whether it was corrected for one light, and seems to have two."""
        return self.method == "auto" and (self.mixed or 0) > SEEMS_MIXED
