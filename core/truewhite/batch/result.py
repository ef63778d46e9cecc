"""What became of each file of a batch."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from truewhite.correction.correction import Correction
from truewhite.estimation.estimate import Estimate

Status = Literal["estimated", "corrected", "written", "finished", "skipped", "failed"]


@dataclass(frozen=True)
class Result:
    """What became of one file of a batch.

    Attributes:
        path: The photo.
        status: "written" is for a sidecar, and "finished" means that an earlier run made the output.
        correction: Its correction, if the photo was read.
        output: The copy or the sidecar.
        message: Why it failed or was skipped, or something else that is worth knowing.
        unchanged: The picture needed no correction, so its copy has the original's pixels.
    """

    path: Path
    status: Status
    correction: Correction | None = None
    output: Path | None = None
    message: str | None = None
    unchanged: bool = False
    previews: tuple[str, str] | None = field(default=None, repr=False)  # before and after, for a report
    signature: tuple[float, ...] | None = field(default=None, repr=False)  # of its colours, for a series

    @property
    def estimate(self) -> Estimate | None:
        """Its light, if the photo was read."""
        return self.correction.estimate if self.correction else None
