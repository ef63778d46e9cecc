"""What a worker process does with one job."""

from dataclasses import replace

from truewhite.batch.jobs import Job
from truewhite.batch.planning import is_done
from truewhite.correction.photo import (
    Outcome,
    applied_light,
    capture_of,
    correct_file,
    estimate_photo,
    read_photo,
)
from truewhite.errors import NothingToBalance, TruewhiteError, one_line_errors
from truewhite.formats.picture import Picture
from truewhite.formats.raw.sensor import Raw
from truewhite.formats.source import Reserve, open_source
from truewhite.results import Estimate, Result, Status
from truewhite.storage.outputs import open_output


def run_job(job: Job, reserve: Reserve, threads: int) -> Result:
    if not is_done(job):
        result = _attempt(job, reserve, threads)
        if result.status != "failed" or not is_done(job):
            return result
    if job.with_previews:
        return _attempt(replace(job, is_finished=True), reserve, threads)
    return Result(job.path, "finished", output=job.output)


def _attempt(job: Job, reserve: Reserve, threads: int) -> Result:
    previews: list[tuple[str, str]] = []

    def watch(photo: Raw | Picture, estimate: Estimate) -> None:
        if job.with_previews and not previews:
            from truewhite.correction.preview import before_and_after

            previews.append(before_and_after(photo, applied_light(estimate), job.settings.exposure))

    try:
        with one_line_errors(), open_source(job.path, reserve, threads) as source:
            status: Status = "finished" if job.is_finished else "corrected" if job.output else "estimated"
            if job.output and not job.is_finished:
                with open_output(job.output, job.overwrite, source) as out:
                    outcome, capture = correct_file(source, job.settings, out, watch), None
            else:
                photo = read_photo(source)
                outcome = Outcome(estimate_photo(photo, job.settings, source), [])
                capture = capture_of(photo, source) if job.with_capture else None
                watch(photo, outcome.estimate)
        message = "; ".join(filter(None, (outcome.estimate.note, *outcome.notes))) or None
        preview = next(iter(previews), None)
        return Result(
            job.path, status, outcome.estimate, job.output, message, capture, preview, outcome.unchanged
        )
    except NothingToBalance as error:
        return Result(job.path, "skipped", message=str(error))
    except TruewhiteError as error:
        return Result(job.path, "failed", message=str(error))
