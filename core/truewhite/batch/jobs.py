"""One file's work, and how it and its result travel between processes: as lines of JSON."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from truewhite.results import Estimate, PhotoInfo, Result
from truewhite.settings import AssignedLight, Settings


@dataclass(frozen=True)
class Job:
    path: Path
    settings: Settings
    output: Path | None = None  # None only estimates
    overwrite: bool = False
    is_finished: bool = False  # an earlier run made the output, so only the report needs the photo
    with_capture: bool = False
    with_previews: bool = False


def to_line(message: Job | Result | int) -> str:
    """A number is a request for so many bytes, or its grant; or, as a worker's first line, its threads."""
    return json.dumps(message if isinstance(message, int) else asdict(message), default=str) + "\n"


def job_from(fields: dict[str, Any]) -> Job:
    settings = _rebuilt(fields["settings"], given=lambda given: AssignedLight(**_tuples(given)))
    return Job(**_rebuilt(fields, path=Path, output=Path, settings=lambda _: Settings(**settings)))


def result_from(fields: dict[str, Any]) -> Result:
    return Result(
        **_rebuilt(
            fields,
            path=Path,
            output=Path,
            estimate=lambda estimate: Estimate(**_tuples(estimate)),
            capture=lambda capture: PhotoInfo(**capture),
            previews=tuple,
        )
    )


def _rebuilt(fields: dict[str, Any], **builders: Callable[[Any], Any]) -> dict[str, Any]:
    return fields | {
        name: build(fields[name]) for name, build in builders.items() if fields[name] is not None
    }


def _tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}
