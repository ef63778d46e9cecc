"""What a user can choose about finding the light."""

import os
from dataclasses import dataclass
from pathlib import Path

from truewhite.checks import Rectangle, as_flag, as_number, as_path, as_rectangle, check_choice
from truewhite.errors import UsageError
from truewhite.estimation.methods import METHODS
from truewhite.storage.cameras import Gains, read_cameras

_MAX_MODEL_SIZE = 100_000_000


@dataclass(frozen=True)
class Finding:
    """How a photo's light is found: by a method, from a temperature, or from a grey rectangle."""

    method: str = "auto"
    temperature: float | None = None  # kelvin
    tint: float | None = None  # 3000 x Duv; positive is a green light
    grey: Rectangle | None = None
    model: Path | None = None  # from `truewhite train`, in place of the shipped one
    calibration: bool = True  # whether `auto` uses what `truewhite calibrate` stored
    assume_cast: bool = False  # `auto` then corrects a rendered picture in full, whatever its doubt
    cameras: tuple[tuple[str, Gains], ...] | None = None  # stands in for this machine's cameras.json
    mixed_light: bool = False  # look for two lights
    second_grey: Rectangle | None = None  # under the other light
    faded: bool = False  # it is a scan of a faded print or slide

    def __post_init__(self) -> None:
        checked = vars(self)  # the class is frozen
        check_choice("method", self.method, METHODS)
        checked["calibration"] = as_flag("calibration", self.calibration)
        checked["assume_cast"] = as_flag("assume_cast", self.assume_cast)
        if self.temperature is not None:
            checked["temperature"] = as_number("temperature", self.temperature, 2000, 50000)
        if self.tint is not None:
            checked["tint"] = as_number("tint", self.tint, -150, 150)
            if self.temperature is None:
                raise UsageError("a tint needs a temperature")
        if self.grey is not None:
            checked["grey"] = as_rectangle("the grey rectangle", self.grey)
        if sum((self.method != "auto", self.temperature is not None, self.grey is not None)) > 1:
            raise UsageError("give only one of a method, a temperature and a grey rectangle")
        if self.model is not None:
            checked["model"] = self._checked_model()
        self._check_repairs()

    def _check_repairs(self) -> None:
        checked = vars(self)
        checked["mixed_light"] = as_flag("mixed_light", self.mixed_light)
        checked["faded"] = as_flag("faded", self.faded)
        if self.second_grey is not None:
            checked["second_grey"] = as_rectangle("the second grey rectangle", self.second_grey)
            checked["mixed_light"] = True
        if self.mixed_light and (self.grey is None) != (self.second_grey is None):
            raise UsageError("mixed light needs two grey rectangles, one under each light, or none")
        if self.mixed_light and not (self.is_auto or self.second_grey):
            raise UsageError("mixed light finds its own lights; leave out the method and the temperature")
        if self.faded and (self.mixed_light or self.model or not self.is_auto):
            raise UsageError(
                "give only one of faded, mixed light, a method, a temperature, a grey rectangle and a model"
            )

    def _checked_model(self) -> Path:
        if not self.uses_model:
            names = ", ".join(name for name, method in METHODS.items() if method.has_model)
            raise UsageError(f"a model goes only with the methods {names}")
        if not os.path.isfile(model := as_path("model", self.model)):
            raise UsageError(f"{model}: no such model file")
        if model.stat().st_size > _MAX_MODEL_SIZE:
            raise UsageError(f"{model}: a model may be at most {_MAX_MODEL_SIZE // 10**6} MB")
        return model

    @property
    def uses_model(self) -> bool:
        return METHODS[self.method].has_model and self.temperature is None and self.grey is None

    @property
    def is_auto(self) -> bool:
        return self.method == "auto" and self.uses_model

    def camera_offsets(self) -> dict[str, Gains]:
        """The calibrated cameras whose offsets apply, by name."""
        if not (self.is_auto and self.calibration):
            return {}
        return read_cameras() if self.cameras is None else dict(self.cameras)
