"""One file's work."""

from dataclasses import dataclass
from pathlib import Path

from truewhite.correction.options import DEFAULT_RENDERING, NEUTRAL, AssignedLight, Rendering, Taste
from truewhite.estimation.options import Finding
from truewhite.storage.decisions import Decision


@dataclass(frozen=True)
class Job:
    path: Path
    finding: Finding
    taste: Taste = NEUTRAL
    rendering: Rendering = DEFAULT_RENDERING
    assigned: AssignedLight | None = None  # takes the place of the finding
    decision: Decision | None = None  # takes the place of that, and of the taste
    was_reviewed: bool = False  # with no decision, the user has taken one back
    output: Path | None = None  # without one, the photo is only estimated
    overwrite: bool = False
    redo_outdated: bool = False  # replace any copy of ours that differs from a new one
    is_finished: bool = False  # an earlier run made the output, so only the report needs the photo
    why_kept: str | None = None  # if that output differs from what this job would make
    with_camera: bool = False  # also read the photo's camera and time
    with_signature: bool = False
    preview_side: int = 0  # of the pictures for a report
