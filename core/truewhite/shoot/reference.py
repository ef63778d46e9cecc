"""One photo's measured light, carried to the others."""

from collections.abc import Callable, Sequence
from pathlib import Path

from truewhite.batch.jobs import Job
from truewhite.errors import TruewhiteError, UsageError
from truewhite.results import Result
from truewhite.settings import Given, Settings
from truewhite.shoot.surveyed import may_be_paired, raw_files_of_jpegs, shots_among, with_light

Survey = Callable[[Sequence[Path], Settings], list[Result]]


def light_of_reference(
    reference: Path, settings: Settings, survey: Survey, method: str | None = None
) -> Given:
    """From the grey rectangle of `settings`, or else the chart or card in the photo."""
    if settings.temperature is not None or settings.method not in ("auto", "chart"):
        raise UsageError("a reference photo takes the place of a method or a temperature")
    [result] = survey(
        [reference], Settings(grey=settings.grey) if settings.grey else Settings(method or "chart")
    )
    if not (shots := shots_among([result])):
        raise TruewhiteError(f"{reference}: {result.message}")
    own = shots[0].own
    light, cast = (own.xy, shots[0].cast(own.illuminant)) if shots[0].capture.is_sensor else (None, own.xy)
    return Given("reference", light, cast, shots[0].kind)


def from_reference(
    jobs: list[Job], reference: Path, settings: Settings, survey: Survey, method: str | None
) -> list[Job]:
    given = light_of_reference(reference, settings, survey, method)
    paired = may_be_paired([job.path for job in jobs]) if given.light else []
    raws = raw_files_of_jpegs(shots_among(survey(paired, Settings("as-shot"))))
    return [
        with_light(job, raws[job.path].for_its_jpeg(given, settings) if job.path in raws else given)
        for job in jobs
    ]
