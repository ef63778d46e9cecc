"""One file's work, and how it and its result are put into a message between processes."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from truewhite.batch.result import Result
from truewhite.checks import as_tuples
from truewhite.correction.correction import Correction
from truewhite.correction.options import DEFAULT_RENDERING, NEUTRAL, AssignedLight, Rendering, Taste
from truewhite.estimation.estimate import Estimate
from truewhite.estimation.mixing import Mixing
from truewhite.estimation.options import Finding
from truewhite.formats.info import PhotoInfo


@dataclass(frozen=True)
class Job:
    path: Path
    finding: Finding
    taste: Taste = NEUTRAL
    rendering: Rendering = DEFAULT_RENDERING
    assigned: AssignedLight | None = None  # takes the place of the finding
    output: Path | None = None  # without one, the photo is only estimated
    overwrite: bool = False
    is_finished: bool = False  # an earlier run made the output, so only the report needs the photo
    with_camera: bool = False  # also read the photo's camera and time
    with_previews: bool = False
    with_signature: bool = False


_TYPES = {
    each.__name__: each
    for each in (
        Job,
        Finding,
        Taste,
        Rendering,
        AssignedLight,
        Result,
        Correction,
        Estimate,
        Mixing,
        PhotoInfo,
    )
}


def pack(value: Any) -> Any:
    """A job or a result as what JSON can hold. A pickle would let a damaged worker run code in its parent."""
    if isinstance(value, Path):
        return {"Path": str(value)}
    if (name := type(value).__name__) in _TYPES:
        return {name: [pack(getattr(value, field.name)) for field in fields(value)]}
    return value


def unpack(value: Any) -> Any:
    if not isinstance(value, dict):
        return as_tuples(value)
    [(name, content)] = value.items()
    return Path(content) if name == "Path" else _TYPES[name](*map(unpack, content))
