"""One file's work, and how it and its result travel between processes: as lines of JSON."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from truewhite.results import Estimate, Result
from truewhite.settings import Settings


@dataclass(frozen=True)
class Job:
    path: Path
    settings: Settings
    output: Path | None = None  # None only estimates
    overwrite: bool = False


def to_line(message: Job | Result | int) -> str:
    """A number is a worker's request for that many bytes of memory, or the grant of it."""
    return json.dumps(message if isinstance(message, int) else asdict(message), default=str) + "\n"


def job_from(fields: dict[str, Any]) -> Job:
    return Job(
        Path(fields["path"]), Settings(**fields["settings"]), _path(fields["output"]), fields["overwrite"]
    )


def result_from(fields: dict[str, Any]) -> Result:
    estimate = fields["estimate"]
    if estimate is not None:
        estimate = Estimate(**estimate | {name: tuple(estimate[name]) for name in ("illuminant", "xy")})
    return Result(
        Path(fields["path"]), fields["status"], estimate, _path(fields["output"]), fields["message"]
    )


def _path(text: str | None) -> Path | None:
    return None if text is None else Path(text)
