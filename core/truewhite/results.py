"""What comes back: plain numbers and text, so that it crosses processes and prints as JSON."""

from dataclasses import dataclass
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

    @property
    def multipliers(self) -> tuple[float, float, float]:
        """The gains that make this light white."""
        red, green, blue = self.illuminant
        return 1 / red, 1 / green, 1 / blue

    @property
    def is_unsure(self) -> bool:
        """Whether the photo deserves a look."""
        return self.uncertainty is not None and self.uncertainty > UNSURE


Status = Literal["estimated", "corrected", "finished", "skipped", "failed"]


@dataclass(frozen=True)
class Result:
    """What became of one file of a batch. "finished" means that an earlier run made its output."""

    path: Path
    status: Status
    estimate: Estimate | None = None
    output: Path | None = None
    message: str | None = None  # the cause of a failure or skip, or something else worth knowing
