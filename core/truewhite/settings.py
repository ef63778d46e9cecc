"""What a user can choose. Imports nothing heavy, so the command line starts quickly."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from truewhite.errors import UsageError

METHODS = (
    "auto",
    "as-shot",
    "grey-world",
    "white-patch",
    "shades-of-grey",
    "grey-edge",
    "grey-edge-2",
    "grayness-index",
)
FORMATS = ("tiff", "jpeg", "png")
SPACES = ("srgb", "adobe-rgb", "display-p3", "prophoto", "linear-rec2020")


@dataclass(frozen=True)
class Settings:
    """How the light is found, and how RAW files are developed."""

    method: str = "auto"
    temperature: float | None = None  # kelvin
    tint: float | None = None  # 3000 x Duv; positive is a green light
    grey: tuple[int, int, int, int] | None = None  # x, y, width, height in the upright picture
    format: str = "tiff"
    space: str = "srgb"
    exposure: float = 0.0  # stops

    def __post_init__(self) -> None:
        _check_choice("method", self.method, METHODS)
        _check_choice("format", self.format, FORMATS)
        _check_choice("space", self.space, SPACES)
        _check_range("temperature", self.temperature, 1500, 50000)
        _check_range("tint", self.tint, -150, 150)
        _check_range("exposure", self.exposure, -10, 10)
        if self.tint is not None and self.temperature is None:
            raise UsageError("a tint needs a temperature")
        if sum((self.method != "auto", self.temperature is not None, self.grey is not None)) > 1:
            raise UsageError("give only one of a method, a temperature and a grey rectangle")
        if self.grey is not None:
            if len(self.grey) != 4 or min(self.grey[:2]) < 0 or min(self.grey[2:]) < 1:
                raise UsageError("the grey rectangle is x, y, width, height in pixels, at least 1 by 1")
            object.__setattr__(self, "grey", tuple(round(float(value)) for value in self.grey))


def _check_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise UsageError(f"unknown {name} {value!r}; choose from {', '.join(choices)}")


def _check_range(name: str, value: float | None, low: float, high: float) -> None:
    if value is not None and not (math.isfinite(value) and low <= value <= high):
        raise UsageError(f"{name} must be between {low} and {high}")
