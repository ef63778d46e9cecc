"""What a user can choose. Imports nothing heavy, so the command line starts quickly."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from numbers import Real
from pathlib import Path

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
_MAX_MODEL_SIZE = 100_000_000
_RANGES = {"temperature": (2000, 50000), "tint": (-150, 150), "exposure": (-10, 10)}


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
    model: str | os.PathLike[str] | None = None  # from `truewhite train`, for `auto` to use

    def __post_init__(self) -> None:
        _check_choice("method", self.method, METHODS)
        _check_choice("format", self.format, FORMATS)
        _check_choice("space", self.space, SPACES)
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            if value is not None or name == "exposure":
                if not (isinstance(value, Real) and low <= float(value) <= high):
                    raise UsageError(f"{name} must be a number between {low} and {high}")
                object.__setattr__(self, name, float(value))  # NumPy's numbers would not survive JSON
        if self.tint is not None and self.temperature is None:
            raise UsageError("a tint needs a temperature")
        if sum((self.method != "auto", self.temperature is not None, self.grey is not None)) > 1:
            raise UsageError("give only one of a method, a temperature and a grey rectangle")
        if self.model is not None:
            if self.method != "auto" or self.temperature is not None or self.grey is not None:
                raise UsageError("a model goes only with the method auto")
            object.__setattr__(self, "model", os.fspath(self.model))
            if not os.path.isfile(self.model):
                raise UsageError(f"{self.model}: no such model file")
            if Path(self.model).stat().st_size > _MAX_MODEL_SIZE:
                raise UsageError(f"{self.model}: a model may be at most {_MAX_MODEL_SIZE // 10**6} MB")
        if self.grey is not None:
            if len(self.grey) != 4 or min(self.grey[:2]) < 0 or min(self.grey[2:]) < 1:
                raise UsageError("the grey rectangle is x, y, width, height in pixels, at least 1 by 1")
            object.__setattr__(self, "grey", tuple(round(float(value)) for value in self.grey))


def _check_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise UsageError(f"unknown {name} {value!r}; choose from {', '.join(choices)}")
