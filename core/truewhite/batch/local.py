"""Running jobs on this machine. Each goes to a process of ours, so a decoder's crash costs only that file."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from queue import SimpleQueue

from truewhite.batch.jobs import Job, result_from, to_line
from truewhite.batch.machine import MOST_THREADS, WORKER_OVERHEAD, MemoryBudget, core_count, default_memory
from truewhite.results import Result


class Worker:
    """A process that is started when first needed, and again after a crash."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._process: subprocess.Popen[str] | None = None
        self._is_stopped = False
        self._lock = threading.Lock()

    def run(self, job: Job, budget: MemoryBudget) -> Result:
        with self._lock:
            if self._is_stopped:
                return Result(job.path, "failed", message="interrupted")
            try:
                process = self._process = self._process or self._start()
            except OSError as error:
                return Result(job.path, "failed", message=f"could not start a worker: {error.strerror}")
        assert process.stdin and process.stdout
        with ExitStack() as reserved, suppress(OSError, ValueError):  # the pipes of a process that has died
            process.stdin.write(to_line(job))
            while isinstance(reply := json.loads(process.stdout.readline()), int):
                reserved.close()
                reserved.enter_context(budget.reserve(reply))
                process.stdin.write(to_line(reply))
            return result_from(reply)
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

    def _start(self) -> subprocess.Popen[str]:
        # A new process and no fork, which can deadlock LibRaw's OpenMP.
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
            "OMP_NUM_THREADS": str(self._threads),
            "OPENBLAS_NUM_THREADS": "1",
            "OPENCV_FOR_THREADS_NUM": "1",
            # glibc would hand each tile's memory back to the system and ask for it again.
            "MALLOC_MMAP_THRESHOLD_": str(16 << 20),
            "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
        }
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "truewhite.batch.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            bufsize=1,
            env=environment,
            start_new_session=True,  # Ctrl-C reaches only us, and we stop the workers
        )


@contextmanager
def on_this_machine(
    files: int, cores: int | None, memory: float | None
) -> Iterator[tuple[Executor, Callable[[Job], Result]]]:
    """An executor, and the function to submit to it with each job."""
    cores, count, size = cores or core_count(), 1, 0
    if files > 1:
        size = round(memory * 1e9) if memory else default_memory()
        count = max(1, min(cores, files, size // (3 * WORKER_OVERHEAD)))
    budget = MemoryBudget(size - count * WORKER_OVERHEAD)
    workers = [Worker(threads=min(cores // count, MOST_THREADS)) for _ in range(count)]
    idle: SimpleQueue[Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def run_job(job: Job) -> Result:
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
