"""What a review asks of a worker about one photo, and what it gets back."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from truewhite.batch.jobs import Job
from truewhite.batch.result import Result
from truewhite.correction.correction import Correction
from truewhite.correction.small_copy import SmallCopy

THUMBNAIL_SIDE = 400


@dataclass(frozen=True)
class Viewing:
    job: Job
    wanted: Literal["time", "thumbnail", "large", "full"]
    side: int = 0  # of the large copy

    @property
    def path(self) -> Path:
        return self.job.path


@dataclass(frozen=True)
class View:
    """A large copy comes with all that a thumbnail does."""

    time: float | None = None
    result: Result | None = None
    size: tuple[int, int] = (0, 0)
    thumbnail: SmallCopy | None = None
    large: SmallCopy | None = None
    alternatives: tuple[tuple[str, Correction], ...] = ()
    full: bytes | bytearray = b""  # a PNG or JPEG of the whole corrected photo
