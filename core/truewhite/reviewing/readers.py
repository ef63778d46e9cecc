"""Worker processes that always take the most urgent task next."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from enum import IntEnum
from itertools import count
from queue import Empty, PriorityQueue

from truewhite.batch.options import Resources
from truewhite.batch.result import Result
from truewhite.batch.viewing import View, Viewing
from truewhite.batch.workers.local import on_this_machine
from truewhite.batch.workers.machine import core_count

_MOST_WORKERS = 3  # unless the user asks for more: each takes about 300 MB


class Urgency(IntEnum):
    WAITED_FOR = 0
    ON_SCREEN = 1
    SOON = 2
    SOME_TIME = 3


class Readers:
    def __init__(self, photos: int, resources: Resources) -> None:
        self._open, self._turns = ExitStack(), count()
        cores = resources.jobs or min(core_count(), _MOST_WORKERS)
        self._executor, self._run = self._open.enter_context(on_this_machine(photos, cores, resources.memory))
        self._waiting: PriorityQueue[tuple[tuple[int, ...], Callable[[], None]]] = PriorityQueue()

    def add(self, work: Callable[[], None], urgency: Urgency, precedence: int = 0) -> None:
        """`work` may call `view`. Of equally urgent tasks, that with the highest `precedence` goes first."""
        self._waiting.put(((urgency, -precedence, next(self._turns)), work))
        try:
            self._executor.submit(lambda: self._waiting.get()[1]())
        except RuntimeError:  # it is closed
            self._free_the_waiting()

    def view(self, viewing: Viewing) -> View | Result:
        answer: View | Result = self._run(viewing)
        return answer

    def view_now(self, viewing: Viewing) -> View | Result:
        """From any thread. It waits only for the photos that are being read."""
        answer: Future[View | Result] = Future()
        self.add(lambda: answer.set_result(self.view(viewing)), Urgency.WAITED_FOR)
        return answer.result()

    def close(self) -> None:
        self._open.close()
        self._free_the_waiting()

    def _free_the_waiting(self) -> None:
        """The workers have stopped, so each task ends at once."""
        with suppress(Empty):
            while True:
                rank, work = self._waiting.get_nowait()
                if rank[0] == Urgency.WAITED_FOR:
                    work()
