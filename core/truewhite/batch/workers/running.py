"""Running a plan on an Executor: this machine's, or a cluster's."""

from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from numbers import Integral, Real

from truewhite.batch.jobs import Job
from truewhite.batch.workers.local import on_this_machine
from truewhite.errors import UsageError
from truewhite.results import Result
from truewhite.storage.atomic import remove_abandoned_parts

_AHEAD = 1024  # jobs handed out beyond the oldest unfinished one


@dataclass(frozen=True)
class Resources:
    jobs: int | None = None  # the cores to use
    memory: float | None = None  # GB
    scheduler: str | None = None  # of a Dask cluster

    def __post_init__(self) -> None:
        if self.jobs is not None and not (isinstance(self.jobs, Integral) and self.jobs >= 0):
            raise UsageError("jobs must be a whole number of cores")
        if self.memory is not None and not (isinstance(self.memory, Real) and 0 <= float(self.memory) <= 1e6):
            raise UsageError("memory must be a number of GB")
        if not isinstance(self.scheduler, str | None):
            raise UsageError("scheduler must be an address, such as tcp://HOST:8786")
        if self.scheduler is not None and (self.jobs or self.memory):
            raise UsageError("a cluster's workers set their own cores and memory")


def run(plan: Sequence[Job | Result], resources: Resources) -> Generator[Result, None, None]:
    """The result of each item, in the plan's order."""
    count = sum(isinstance(item, Job) for item in plan)
    if resources.scheduler is None:
        place = on_this_machine(count, resources.jobs, resources.memory)
    else:
        from truewhite.batch.workers.cluster import on_cluster

        place = on_cluster(resources.scheduler)
    pending: deque[Future[Result] | Result] = deque()
    try:
        with place as (executor, run_job):
            for item in plan:
                pending.append(executor.submit(run_job, item) if isinstance(item, Job) else item)
                if len(pending) > _AHEAD:
                    yield _outcome(pending.popleft())
            yield from map(_outcome, pending)
    finally:
        for folder in {item.output.parent for item in plan if item.output}:
            remove_abandoned_parts(folder)


def _outcome(item: Future[Result] | Result) -> Result:
    return item if isinstance(item, Result) else item.result()
