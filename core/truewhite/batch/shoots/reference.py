"""One photo's measured light, carried to the others."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from truewhite.batch.jobs import Job
from truewhite.batch.result import Result
from truewhite.batch.shoots.shots import may_be_paired, raw_files_of_jpegs, shots_among
from truewhite.correction.assigned import light_of_reference
from truewhite.correction.correction import Correction
from truewhite.correction.options import AssignedLight
from truewhite.errors import TruewhiteError, UsageError
from truewhite.estimation.options import Finding
from truewhite.formats import metadata
from truewhite.formats.source import open_source

Survey = Callable[[Sequence[Path], Finding], list[Result]]


def measure_reference(reference: Path | Correction, finding: Finding, survey: Survey) -> Correction:
    """By the user's grey rectangle, or else by the chart or card in the photo."""
    if finding.temperature is not None or finding.method not in ("auto", "chart"):
        raise UsageError(
            "a reference photo takes the place of a method or a temperature; give only one of them"
        )
    if isinstance(reference, Correction):
        return reference
    [result] = survey([reference], Finding(grey=finding.grey) if finding.grey else Finding("chart"))
    if not result.correction:
        raise TruewhiteError(f"{reference}: {result.message}")
    return result.correction


def light_for(photo: Path, reference: Correction) -> AssignedLight:
    """The reference's light, for one of the other photos."""
    return light_of_reference(reference, None if reference.info.has_camera_matrix else _camera_of(photo))


def from_reference(jobs: list[Job], reference: Correction, survey: Survey) -> list[Job]:
    paired = may_be_paired([job.path for job in jobs]) if reference.info.is_raw else []
    raws = raw_files_of_jpegs(shots_among(survey(paired, Finding("as-shot"))))

    def assigned(job: Job) -> AssignedLight:
        if raw := raws.get(job.path):
            return raw.for_its_jpeg(light_for(raw.path, reference), job.taste)
        return light_for(job.path, reference)

    return [replace(job, assigned=assigned(job)) for job in jobs]


def _camera_of(photo: Path) -> str:
    with suppress(OSError, TruewhiteError), open_source(photo) as source:  # its job will say what is wrong
        return metadata.camera.read_capture(source.data).camera
    return ""
