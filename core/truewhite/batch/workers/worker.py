"""A worker process: reads jobs from standard input and writes results to standard output."""

import faulthandler
import json
import os
import sys
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

from truewhite.batch.jobs import Job, job_from, to_line
from truewhite.errors import explain
from truewhite.formats.source import Reserve
from truewhite.results import Result

# A decoder that hangs is stopped after ten minutes, and a second more for each megabyte that it needs.
_PATIENCE = 600


def _load() -> Callable[[Job, Reserve, int], Result]:
    """If a library is missing or broken, every job says so. A crash would put the blame on its photo."""
    try:
        from truewhite.batch.workers.work import run_job
    except Exception as error:
        cause = explain(error)
        return lambda job, reserve, threads: Result(job.path, "failed", message=cause)
    return run_job


def main() -> None:
    # Whatever a library prints must not get among the results.
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    inbox: SimpleQueue[Any] = SimpleQueue()
    run_job = _load()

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
