"""What a worker process does with one job."""

from dataclasses import replace

import truewhite.correction
from truewhite import batch, estimation
from truewhite.batch.jobs import Job
from truewhite.batch.planning import is_done
from truewhite.batch.result import Result, Status
from truewhite.correction.correction import Correction
from truewhite.correction.decide import measure_and_decide
from truewhite.errors import NothingToBalance, TruewhiteError, one_line_errors
from truewhite.estimation.measure import read_to_measure
from truewhite.formats.file_types import type_of
from truewhite.formats.reading import Photo, read_with_camera
from truewhite.formats.source import Reserve, open_source
from truewhite.storage.outputs import open_output


def run_job(job: Job, reserve: Reserve, threads: int) -> Result:
    """Another run may finish the same copy at any time, and then a failure of ours does not count."""
    if not is_done(job):
        result = _attempt(job, reserve, threads)
        if result.status != "failed" or not is_done(job):
            return result
    if job.with_previews:
        return _attempt(replace(job, is_finished=True), reserve, threads)
    return Result(job.path, "finished", output=job.output)


def _attempt(job: Job, reserve: Reserve, threads: int) -> Result:
    previews, signature, notes, unchanged = None, None, list[str](), False

    def watch(photo: Photo, correction: Correction) -> None:
        nonlocal previews
        if job.with_previews and not previews:
            previews = truewhite.correction.before_and_after(photo, correction, job.rendering.exposure)

    try:
        with one_line_errors(), open_source(job.path, reserve, threads) as source:
            if job.finding.is_auto and not job.assigned:
                estimation.model.start_loading(is_raw=type_of(source.path, source.data) == "raw")
            if job.output and not job.is_finished:
                with open_output(job.output, job.overwrite, source) as out:
                    correction, notes, unchanged = batch.write_copy(source, job, out, watch)
            else:
                photo = read_with_camera(source) if job.with_camera else read_to_measure(source, job.finding)
                watch(photo, correction := measure_and_decide(photo, job.finding, job.taste, job.assigned))
                signature = estimation.signature.signature_of(photo) if job.with_signature else None
    except NothingToBalance as error:
        return Result(job.path, "skipped", message=str(error))
    except TruewhiteError as error:
        return Result(job.path, "failed", message=str(error))
    status: Status = "finished" if job.is_finished else "corrected" if job.output else "estimated"
    message = "; ".join(filter(None, (correction.estimate.note, *notes))) or None
    return Result(job.path, status, correction, job.output, message, unchanged, previews, signature)
