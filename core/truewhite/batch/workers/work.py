"""What a worker process does with one task."""

from dataclasses import asdict, replace

import truewhite.correction
from truewhite import batch, estimation
from truewhite.batch import workers
from truewhite.batch.jobs import Job
from truewhite.batch.planning import is_done
from truewhite.batch.result import Result, Status
from truewhite.batch.viewing import View, Viewing
from truewhite.correction.correction import Correction
from truewhite.correction.decide import measure_and_decide
from truewhite.errors import NothingToBalance, TruewhiteError, one_line_errors
from truewhite.estimation.measure import read_to_measure
from truewhite.formats import metadata
from truewhite.formats.file_types import type_of
from truewhite.formats.reading import Photo, read_photo, read_with_camera
from truewhite.formats.source import Reserve, Source, open_source
from truewhite.storage.outputs import open_output


def run_task(task: Job | Viewing, reserve: Reserve, threads: int) -> Result | View:
    """Another run may finish the same copy at any time, and then a failure of ours does not count."""
    if isinstance(task, Viewing):
        return _attempt(task, reserve, threads)
    if not is_done(task):
        result = _attempt(task, reserve, threads)
        if not (isinstance(result, Result) and result.status == "failed" and is_done(task)):
            return result
    if task.preview_side:
        return _attempt(replace(task, is_finished=True), reserve, threads)
    return Result(task.path, "finished", output=task.output)


def _attempt(task: Job | Viewing, reserve: Reserve, threads: int) -> Result | View:
    try:
        with one_line_errors(), open_source(task.path, reserve, threads) as source:
            return workers.view.view(source, task) if isinstance(task, Viewing) else _run_job(source, task)
    except NothingToBalance as error:
        return Result(task.path, "skipped", message=str(error))
    except TruewhiteError as error:
        return Result(task.path, "failed", message=str(error))


def _run_job(source: Source, job: Job) -> Result:
    previews, signature, notes, unchanged = None, None, list[str](), False

    def watch(photo: Photo, correction: Correction) -> None:
        nonlocal previews
        if job.preview_side and not previews:
            previews = truewhite.correction.before_and_after(
                photo, correction, job.rendering, job.preview_side
            )

    if job.finding.is_auto and not (job.assigned or job.decision):
        estimation.model.start_loading(is_raw=type_of(source.path, source.data) == "raw")
    if job.output and not job.is_finished:
        with open_output(job.output, job.overwrite, source) as out:
            correction, notes, unchanged = batch.write_copy(source, job, out, watch)
        if job.with_camera:
            capture = metadata.camera.read_capture(source.data)
            correction = replace(correction, info=replace(correction.info, **asdict(capture)))
    else:
        photo = read_with_camera(source) if job.with_camera else read_to_measure(source, job.finding)
        correction = measure_and_decide(photo, job.finding, job.taste, job.decision or job.assigned)
        if job.preview_side:
            watch(truewhite.correction.with_look(photo, source, job.rendering.look), correction)
        signature = estimation.signature.signature_of(photo) if job.with_signature else None
    if job.output and job.why_kept and previews:  # the report shows the copy that is there
        with open_source(job.output, source.reserve) as copy:
            previews = previews[0], truewhite.correction.as_it_is(read_photo(copy), job.preview_side)
        return Result(job.path, "skipped", None, job.output, job.why_kept, previews=previews)
    status: Status = "finished" if job.is_finished else "corrected" if job.output else "estimated"
    message = "; ".join(filter(None, (correction.estimate.note, correction.info.note, *notes))) or None
    return Result(job.path, status, correction, job.output, message, unchanged, previews, signature)
