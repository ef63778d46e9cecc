"""What comes back: plain numbers and text, so that it crosses processes and prints as JSON."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

UNSURE = 8.0  # degrees of uncertainty


@dataclass(frozen=True)
class Estimate:
    """The light that a photo was taken in."""

    method: str
    illuminant: tuple[float, float, float]  # in the file's own linear RGB, green = 1
    xy: tuple[float, float]
    temperature: float  # kelvin
    tint: float  # 3000 x Duv; positive is a green light
    uncertainty: float | None = (
        None  # degrees that the truth is within, nine times in ten; None where unknown
    )
    note: str | None = None  # why the method is not the one asked for
    applied: tuple[float, float, float] | None = (
        None  # the light that is made white, if taste makes it another
    )
    group: int | None = None  # in a series, from 1
    calibration: str | None = None  # the camera body whose stored offset was used

    @property
    def multipliers(self) -> tuple[float, float, float]:
        """The gains that make this light white."""
        red, green, blue = self.illuminant
        return 1 / red, 1 / green, 1 / blue

    @property
    def is_unsure(self) -> bool:
        """Whether the photo deserves a look."""
        return self.uncertainty is not None and self.uncertainty > UNSURE


@dataclass(frozen=True)
class PhotoInfo:
    """What a shoot or an editor needs to know of a photo besides its light."""

    camera: str
    time: float | None  # seconds
    is_raw: bool
    as_shot: list[float] | None
    matrices: list[list[list[float]]]  # these three are those of its Calibration
    temperatures: list[float]
    matrix_is_unknown: bool
    model_matrix: list[list[float]]  # to its three or four colours in daylight, less any tuning for the body
    gamma: float  # of its stored values around middle grey


Status = Literal["estimated", "corrected", "written", "finished", "skipped", "failed"]


@dataclass(frozen=True)
class Result:
    """What became of one file of a batch. "finished" means that an earlier run made its output."""

    path: Path
    status: Status
    estimate: Estimate | None = None
    output: Path | None = None
    message: str | None = None  # the cause of a failure or skip, or something else worth knowing
    capture: PhotoInfo | None = field(default=None, repr=False)
    previews: tuple[str, str] | None = field(default=None, repr=False)  # before and after, for a report
    unchanged: bool = False  # the picture needed no correction, so its copy has the original's pixels
