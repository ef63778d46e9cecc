"""What a user can choose about a correction, and about developing RAW files."""

from dataclasses import dataclass
from typing import Literal

from truewhite.checks import as_number, check_choice
from truewhite.estimation.mixing import NO_MIXING, Mixing

FORMATS = ("tiff", "jpeg", "png")
SPACES = ("srgb", "adobe-rgb", "display-p3", "prophoto", "linear-rec2020")
LOOKS = ("plain", "camera")
_RANGES = {
    "strength": (0, 1),
    "temperature_offset": (-200, 200),
    "tint_offset": (-100, 100),
}

Chromaticity = tuple[float, float]


@dataclass(frozen=True)
class Taste:
    """How the result should differ from a neutral one."""

    strength: float = 1.0  # how much of the correction to make
    ambience: float | Literal["auto"] = 0.0  # how much of the light's warmth or blue to keep
    temperature_offset: float = 0.0  # mired; positive warms the picture
    tint_offset: float = 0.0  # positive turns the picture towards magenta

    def __post_init__(self) -> None:
        vars(self).update({name: as_number(name, getattr(self, name), *_RANGES[name]) for name in _RANGES})
        if not (isinstance(self.ambience, str) and self.ambience == "auto"):  # an array has no plain ==
            vars(self)["ambience"] = as_number("ambience", self.ambience, 0, 1, or_else="auto")


@dataclass(frozen=True)
class Rendering:
    """How a RAW file is developed. A rendered picture keeps its own space and brightness."""

    format: str | None = None  # see `type_of_copy`
    space: str = "srgb"
    exposure: float = 0.0  # stops
    look: str = "plain"

    def __post_init__(self) -> None:
        if self.format is not None:
            check_choice("format", self.format, FORMATS)
        check_choice("look", self.look, LOOKS)
        check_choice("space", self.space, SPACES)
        vars(self)["exposure"] = as_number("exposure", self.exposure, -10, 10)

    @property
    def bits(self) -> int:
        return 8 if self.format == "jpeg" else 16


@dataclass(frozen=True)
class LinearRendering:
    """For measuring colours: a RAW file stays in its sensor's own RGB, and gets no tone curve."""

    exposure: float = 0.0  # stops
    white_level: float | None = None  # the sensor's green value that becomes 1; else as bright as usual


@dataclass(frozen=True)
class AssignedLight:
    """A light that comes from outside the photo: from its series, a reference photo or a table."""

    method: str
    light: Chromaticity | None  # of the scene, for a RAW file
    cast: Chromaticity | None  # what the camera's own white balance leaves of it, for a rendered picture
    origin: str | None = None  # the kind of photo that it is from, or "another camera", if that may differ
    applied: Chromaticity | None = None  # the cast to remove, if the user's taste is already part of it
    uncertainty: float | None = None
    group: int | None = None
    calibration: str | None = None
    mixing: Mixing = NO_MIXING  # for a rendered picture
    risk: float | None = None
    mood: float | None = None


NEUTRAL, DEFAULT_RENDERING = Taste(), Rendering()
