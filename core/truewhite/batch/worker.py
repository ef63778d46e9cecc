"""A worker process: reads jobs from standard input and writes results to standard output."""

import faulthandler
import json
import os
import sys
import threading
from dataclasses import replace
from queue import SimpleQueue
from typing import Any

from truewhite.balance.photo import (
    Outcome,
    applied_light,
    capture_of,
    correct_file,
    estimate_photo,
    read_photo,
)
from truewhite.batch.jobs import Job, job_from, to_line
from truewhite.batch.planning import is_done
from truewhite.errors import NothingToBalance, TruewhiteError, one_line_errors
from truewhite.files.outputs import open_output
from truewhite.files.picture import Picture
from truewhite.files.raw.sensor import Raw
from truewhite.files.source import Reserve, open_source
from truewhite.results import Estimate, Result, Status

# A decoder that hangs is stopped after ten minutes, and a second more for each megabyte that it needs.
_PATIENCE = 600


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
            from truewhite.balance.overview import before_and_after

            previews.append(before_and_after(photo, applied_light(estimate), job.settings.exposure))

    try:
        with one_line_errors(), open_source(job.path, reserve, threads) as source:
            status: Status = "finished" if job.is_finished else "corrected" if job.output else "estimated"
            if job.output and not job.is_finished:
                with open_output(job.output, job.overwrite) as out:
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


def main() -> None:
    # Whatever a library prints must not get among the results.
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    inbox: SimpleQueue[Any] = SimpleQueue()

    def listen() -> None:
        for line in sys.stdin:
            inbox.put(json.loads(line))
        os._exit(0)  # the batch has ended or was killed, so stop even in the middle of a file

    def reserve(size: int) -> None:
        faulthandler.cancel_dump_traceback_later()
        replies.write(to_line(size))
        inbox.get()
        faulthandler.dump_traceback_later(_PATIENCE + size / 1e6, exit=True)

    threading.Thread(target=listen, daemon=True).start()
    threads = inbox.get()
    os.environ["OMP_NUM_THREADS"] = str(threads)  # for LibRaw, which is loaded later
    while True:
        job = job_from(inbox.get())
        faulthandler.dump_traceback_later(_PATIENCE, exit=True)
        result = run_job(job, reserve, threads)
        faulthandler.cancel_dump_traceback_later()
        replies.write(to_line(result))


if __name__ == "__main__":
    main()
