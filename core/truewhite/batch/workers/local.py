"""Running jobs on this machine. Each goes to a process of ours, so a decoder's crash costs only that file."""

import subprocess
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from queue import SimpleQueue
from typing import Any

from truewhite.batch.jobs import Job
from truewhite.batch.result import Result
from truewhite.batch.viewing import Viewing
from truewhite.batch.workers.machine import (
    MOST_THREADS,
    WORKER_OVERHEAD,
    MemoryBudget,
    core_count,
    default_memory,
)
from truewhite.batch.workers.packing import pack, unpack
from truewhite.batch.workers.starting import start_worker
from truewhite.messages import receive, send


class Worker:
    """A process that is started when first needed, and again after a crash."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._process: subprocess.Popen[bytes] | None = None
        self._is_stopped = False
        self._lock = threading.Lock()

    def run(self, job: Job | Viewing, budget: MemoryBudget) -> Any:
        """A job gives a Result. A viewing gives a View, or a Result that says why not."""
        with self._lock:
            if self._is_stopped:
                return Result(job.path, "failed", message="interrupted")
            try:
                process = self._process or start_worker()
            except OSError as error:
                return Result(job.path, "failed", message=f"could not start a worker: {error.strerror}")
            self._process = process
        assert process.stdin and process.stdout
        with ExitStack() as reserved, suppress(OSError, EOFError, ValueError):  # if the process has died
            send(process.stdin, {"task": pack(job, []), "threads": self._threads})
            reply, parts = receive(process.stdout)
            while "memory" in reply:
                reserved.close()
                reserved.enter_context(budget.reserve(reply["memory"]))
                send(process.stdin, reply)
                reply, parts = receive(process.stdout)
            return unpack(reply["result"], parts)
        self.close()
        cause = (
            "was killed, perhaps for lack of memory"
            if process.returncode == -9
            else "crashed or hung on this file"
        )
        return Result(job.path, "failed", message=f"the decoder {cause} (exit status {process.returncode})")

    def stop(self) -> None:
        """End the job in hand, from any thread."""
        with self._lock:
            self._is_stopped = True
            if self._process:
                self._process.kill()

    def close(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process:
            process.communicate()


@contextmanager
def on_this_machine(
    files: int, cores: int | None, memory: float | None
) -> Iterator[tuple[Executor, Callable[[Job | Viewing], Any]]]:
    """An executor, and the function to submit to it with each job."""
    cores, count, size = int(cores or core_count()), 1, 0
    if files > 1:
        size = round(memory * 1e9) if memory else default_memory()
        count = max(1, min(cores, files, size // (3 * WORKER_OVERHEAD)))
    budget = MemoryBudget(size - count * WORKER_OVERHEAD)
    workers = [Worker(threads=min(cores // count, MOST_THREADS)) for _ in range(count)]
    idle: SimpleQueue[Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def run_job(job: Job | Viewing) -> Any:
        worker = idle.get()
        try:
            return worker.run(job, budget)
        finally:
            idle.put(worker)

    executor = ThreadPoolExecutor(count)
    try:
        yield executor, run_job
    finally:
        for worker in workers:
            worker.stop()
        executor.shutdown(cancel_futures=True)
        for worker in workers:
            worker.close()
