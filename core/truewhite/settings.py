"""What a user can choose. Imports nothing heavy, so the command line starts quickly."""

import os
import reprlib
from collections.abc import Collection, Hashable
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

from truewhite.errors import UsageError

VARIANTS = {  # of the published learned methods, for `truewhite train`
    "luminance-table": ("counted",),
    "luminance-net": (
        *("sobel", "coordinates", "highlights", "matching", "frames"),
        *("rgb-input", "rgb-output", "mse-only"),
    ),
    "shufflenet": ("no-eca", "no-hard-sigmoid", "plain-input"),
}
METHODS = (
    "auto",
    "as-shot",
    "grey-world",
    "white-patch",
    "shades-of-grey",
    "grey-edge",
    "grey-edge-2",
    "grayness-index",
    "chart",
    *VARIANTS,
)
SERIES = ("auto", "lock", "smooth")
FORMATS = ("tiff", "jpeg", "png")
SPACES = ("srgb", "adobe-rgb", "display-p3", "prophoto", "linear-rec2020")
PROFILE_METHODS = ("auto", "matrix", "cor-wgan", "r-elm", "rbf", "polynomial", "table")
SPECTRUM_METHODS = (
    *("kernel", "broad-learning", "partial-least-squares", "weighted-regression"),
    *("pseudo-inverse", "pca", "wiener"),
)
DEVICE_CLASSES = {"camera": "input", "scanner": "input", "display": "display", "printer": "output"}
CHARTS = ("colorchecker", "colorchecker-old")
ONLY_FOR_RAW = "only a RAW file takes options for its light and exposure; `truewhite correct` balances others"
_MAX_MODEL_SIZE = 100_000_000
_RANGES = {
    "temperature": (2000, 50000),
    "tint": (-150, 150),
    "exposure": (-10, 10),
    "strength": (0, 1),
    "ambience": (0, 1),
    "temperature_offset": (-200, 200),
    "tint_offset": (-100, 100),
}

Chromaticity = tuple[float, float]


@dataclass(frozen=True)
class AssignedLight:
    """A photo's light as settled elsewhere: by its series, a reference photo or a table."""

    method: str
    light: Chromaticity | None  # of the scene, for sensor data
    cast: Chromaticity | None  # what is left of it after the camera's balancing, for a rendered picture
    origin: str | None = None  # the kind of file, or "another camera", if it may not suit the photo
    applied: Chromaticity | None = None  # the cast to remove, where taste has been seen to already
    uncertainty: float | None = None
    group: int | None = None
    calibration: str | None = None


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
    model: str | os.PathLike[str] | None = None  # from `truewhite train`, in place of the shipped one
    calibration: bool = True  # whether `auto` uses what `truewhite calibrate` stored
    strength: float = 1.0
    ambience: float = 0.0
    temperature_offset: float = 0.0  # mired; positive warms the picture
    tint_offset: float = 0.0  # positive turns the picture towards magenta
    given: AssignedLight | None = None  # stands in for the method
    cameras: dict[str, tuple[float, float]] | None = None  # stands in for this machine's cameras.json

    def __post_init__(self) -> None:
        _check_choice("method", self.method, METHODS)
        _check_choice("format", self.format, FORMATS)
        _check_choice("space", self.space, SPACES)
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            if value is not None or name not in ("temperature", "tint"):
                if not (isinstance(value, Real) and low <= float(value) <= high):
                    raise UsageError(f"{name.replace('_', ' ')} must be a number between {low} and {high}")
                object.__setattr__(self, name, float(value))  # NumPy's numbers would not survive JSON
        if self.tint is not None and self.temperature is None:
            raise UsageError("a tint needs a temperature")
        if sum((self.method != "auto", self.temperature is not None, self.grey is not None)) > 1:
            raise UsageError("give only one of a method, a temperature and a grey rectangle")
        check_flag("calibration", self.calibration)
        object.__setattr__(self, "calibration", bool(self.calibration))
        if self.model is not None:
            if not (self.is_auto or self.method in VARIANTS):
                raise UsageError(f"a model goes only with the methods auto, {', '.join(VARIANTS)}")
            object.__setattr__(self, "model", str(model := as_path("model", self.model)))
            if not os.path.isfile(model):
                raise UsageError(f"{model}: no such model file")
            if model.stat().st_size > _MAX_MODEL_SIZE:
                raise UsageError(f"{model}: a model may be at most {_MAX_MODEL_SIZE // 10**6} MB")
        if self.grey is not None:
            object.__setattr__(self, "grey", _as_rectangle(self.grey))

    @property
    def is_auto(self) -> bool:
        return self.method == "auto" and self.temperature is None and self.grey is None


@dataclass(frozen=True)
class Shoot:
    """What a user can choose for the photos of a batch together."""

    series: str | None = None
    reference: str | os.PathLike[str] | None = None
    reference_method: str | None = None  # how its light is found, if not from a chart or card
    table: str | os.PathLike[str] | None = None  # from `truewhite estimate --csv`
    report: str | os.PathLike[str] | None = None

    def __post_init__(self) -> None:
        if self.series is not None:
            _check_choice("series", self.series, SERIES)
        for name in ("reference", "table", "report"):
            if getattr(self, name) is not None:
                as_path(name, getattr(self, name))
        if sum(choice is not None for choice in (self.series, self.reference, self.table)) > 1:
            raise UsageError("give only one of a series, a reference photo and a table")


def shipped_model(kind: str) -> Path:
    return Path(__file__).with_name("models") / f"{kind}.onnx"


def as_path(name: str, value: object) -> Path:
    if (
        not isinstance(value, str | os.PathLike)
        or not isinstance(text := os.fspath(value), str)
        or "\0" in text
    ):
        raise UsageError(f"{name} must be a path, not {reprlib.repr(value)}")
    return Path(text)


def check_flag(name: str, value: object) -> None:
    """The text "False" would count as true."""
    if not isinstance(value, Hashable) or value not in (True, False):
        raise UsageError(f"{name} must be True or False, not {reprlib.repr(value)}")


def _as_rectangle(value: Any) -> tuple[int, ...]:
    with suppress(TypeError, ValueError, OverflowError):
        x, y, width, height = numbers = tuple(value)
        if min(x, y) >= 0 and min(width, height) >= 1 and not isinstance(value, bytes):
            return tuple(round(float(number)) for number in numbers)
    raise UsageError("the grey rectangle is x, y, width, height in pixels, at least 1 by 1")


def _check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise UsageError(f"unknown {name} {reprlib.repr(value)}; choose from {', '.join(choices)}")
