"""One photo's measured light, carried to the others."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from truewhite.batch.jobs import Job
from truewhite.batch.shoots.surveyed import Shot, may_be_paired, raw_files_of_jpegs, shots_among, with_light
from truewhite.errors import TruewhiteError, UsageError
from truewhite.formats.source import open_source
from truewhite.results import Result
from truewhite.settings import AssignedLight, Settings

Survey = Callable[[Sequence[Path], Settings], list[Result]]


def measure_reference(reference: Path, settings: Settings, survey: Survey, method: str | None = None) -> Shot:
    """By the grey rectangle of `settings`, or else the chart or card in the photo."""
    if settings.temperature is not None or settings.method not in ("auto", "chart"):
        raise UsageError("a reference photo takes the place of a method or a temperature")
    [result] = survey(
        [reference], Settings(grey=settings.grey) if settings.grey else Settings(method or "chart")
    )
    if not (shots := shots_among([result])):
        raise TruewhiteError(f"{reference}: {result.message}")
    return shots[0]


def light_of_reference(reference: Shot, photo: Path | None = None) -> AssignedLight:
    """The reference's light, for one of the other photos."""
    own, origin = reference.own, reference.kind
    light, cast = (own.xy, reference.cast(own.illuminant)) if reference.capture.is_raw else (None, own.xy)
    if photo and not reference.carries_between_cameras and _camera_of(photo) != reference.capture.camera:
        origin = "another camera"
    return AssignedLight("reference", light, cast, origin)


def from_reference(
    jobs: list[Job], reference: Path, settings: Settings, survey: Survey, method: str | None
) -> list[Job]:
    shot = measure_reference(reference, settings, survey, method)
    paired = may_be_paired([job.path for job in jobs]) if shot.capture.is_raw else []
    raws = raw_files_of_jpegs(shots_among(survey(paired, Settings("as-shot"))))

    def light_for(photo: Path) -> AssignedLight:
        if raw := raws.get(photo):
            return raw.for_its_jpeg(light_of_reference(shot, raw.path), settings)
        return light_of_reference(shot, photo)

    return [with_light(job, light_for(job.path)) for job in jobs]


def _camera_of(photo: Path) -> str:
    from truewhite.formats.metadata.camera import camera_and_time

    with suppress(OSError, TruewhiteError), open_source(photo) as source:  # its job will say what is wrong
        return camera_and_time(source.data)[0]
    return ""
