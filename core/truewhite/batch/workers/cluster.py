"""Running jobs on a Dask cluster whose workers see the same files under the same names."""

import asyncio
import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from truewhite.batch.jobs import Job
from truewhite.batch.result import Result
from truewhite.batch.workers.local import Worker
from truewhite.batch.workers.machine import MemoryBudget, default_memory
from truewhite.errors import TruewhiteError, missing_extra
from truewhite.storage.cameras import Gains, read_cameras

try:
    from distributed import Client, get_worker
except ImportError:
    raise missing_extra("--scheduler", "cluster") from None

_TIMEOUT = 20  # seconds for the scheduler to answer, and again for it to have a worker
_own = threading.local()  # in Dask's workers: each of their threads keeps a process of ours


@contextmanager
def on_cluster(address: str) -> Iterator[tuple[Executor, Callable[[Job], Result]]]:
    for name in ("distributed", "distributed.client"):  # they would print tracebacks
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=_TIMEOUT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise TruewhiteError(f"found no Dask scheduler at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_TIMEOUT)
        except TimeoutError:
            raise TruewhiteError(f"the scheduler at {address} has no workers") from None
        try:
            # A function of the standard library, which a worker without Truewhite can run too.
            versions = set(client.run(version, "truewhite").values())
        except OSError as error:
            raise TruewhiteError(f"a worker at {address} does not answer: {error}") from error
        except ImportError:
            versions = set()
        if versions != {version("truewhite")}:
            raise TruewhiteError(f"every worker at {address} needs Truewhite {version('truewhite')}")
        yield _Executor(client, address), partial(_run_there, Path.cwd(), read_cameras())


class _Executor(Executor):
    """Dask's own can wait for ever once its scheduler is gone."""

    def __init__(self, client: Client, address: str) -> None:
        self._client, self._loop = client, client.sync(_running_loop)
        self._lost = TruewhiteError(f"lost the cluster at {address}; the same command resumes")

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Future[Any]:
        if self._client.status != "running":
            raise self._lost
        task = self._client.submit(function, *arguments, pure=False, **named)
        # On the client's own loop: a thread that waited for the task could outlive it, and never end.
        return asyncio.run_coroutine_threadsafe(self._outcome(task), self._loop)

    async def _outcome(self, task: Any) -> Any:
        try:
            return await task
        except (OSError, CancelledError) as error:
            raise self._lost from error
        except Exception as error:
            is_lost = self._client.status != "running"
            raise self._lost if is_lost else TruewhiteError(f"the cluster gave up: {error!r}") from error


async def _running_loop() -> asyncio.AbstractEventLoop:
    return asyncio.get_running_loop()


@cache
def _budget() -> MemoryBudget:
    return MemoryBudget(min(default_memory(), get_worker().memory_manager.memory_limit or default_memory()))


def _run_there(folder: Path, cameras: dict[str, Gains], job: Job) -> Result:
    """With the folder and the calibrated cameras of the machine that runs the batch."""
    if not hasattr(_own, "worker"):
        _own.worker = Worker(threads=1)
    try:
        model = job.finding.model and folder / job.finding.model
        finding = replace(job.finding, model=model, cameras=tuple(cameras.items()))
    except TruewhiteError as error:
        return Result(job.path, "failed", message=str(error))
    there = replace(job, path=folder / job.path, output=job.output and folder / job.output, finding=finding)
    result: Result = _own.worker.run(there, _budget())
    return replace(result, path=job.path, output=result.output and job.output)
