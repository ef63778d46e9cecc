"""What a user can choose. Imports nothing heavy, so the command line starts quickly."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from numbers import Real
from pathlib import Path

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
class Given:
    """A photo's light as settled elsewhere: by its series, a reference photo or a table."""

    method: str
    light: Chromaticity | None  # of the scene, for sensor data
    cast: Chromaticity | None  # what is left of it after the camera's balancing, for a rendered picture
    origin: str | None = None  # the kind of file that it was measured in, if that may differ from the photo's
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
    given: Given | None = None  # stands in for the method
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
        if self.model is not None:
            if not (self.is_auto or self.method in VARIANTS):
                raise UsageError(f"a model goes only with the methods auto, {', '.join(VARIANTS)}")
            object.__setattr__(self, "model", os.fspath(self.model))
            if not os.path.isfile(self.model):
                raise UsageError(f"{self.model}: no such model file")
            if Path(self.model).stat().st_size > _MAX_MODEL_SIZE:
                raise UsageError(f"{self.model}: a model may be at most {_MAX_MODEL_SIZE // 10**6} MB")
        if self.grey is not None:
            if len(self.grey) != 4 or min(self.grey[:2]) < 0 or min(self.grey[2:]) < 1:
                raise UsageError("the grey rectangle is x, y, width, height in pixels, at least 1 by 1")
            object.__setattr__(self, "grey", tuple(round(float(value)) for value in self.grey))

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
        if sum(choice is not None for choice in (self.series, self.reference, self.table)) > 1:
            raise UsageError("give only one of a series, a reference photo and a table")


def shipped_model(kind: str) -> Path:
    return Path(__file__).with_name("models") / f"{kind}.onnx"


def _check_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise UsageError(f"unknown {name} {value!r}; choose from {', '.join(choices)}")
