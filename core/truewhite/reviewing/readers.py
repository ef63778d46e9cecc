"""Worker processes that always take the most urgent task next."""

import heapq
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from enum import IntEnum
from itertools import count

from truewhite.batch.options import Resources
from truewhite.batch.result import Result
from truewhite.batch.viewing import View, Viewing
from truewhite.batch.workers.local import on_this_machine
from truewhite.batch.workers.machine import core_count
from truewhite.errors import TruewhiteError

_MOST_WORKERS = 3  # unless the user asks for more: each takes about 300 MB
_STILL_WORKING, _STILL_SLIDING = 3.0, 0.3  # seconds after the user's last request

Work = Callable[[], None]


class Urgency(IntEnum):
    WAITED_FOR = 0
    ON_SCREEN = 1
    SOON = 2
    SOME_TIME = 3


class Readers:
    """Tasks that can wait leave a core to the page while the user works, and all while a slider moves."""

    def __init__(self, photos: int, resources: Resources) -> None:
        self._open, self._turns, self._changed = ExitStack(), count(), threading.Condition()
        self._cores = resources.jobs or min(core_count(), _MOST_WORKERS)
        workers = on_this_machine(photos, self._cores, resources.memory)
        self._executor, self._run = self._open.enter_context(workers)
        self._waiting: list[tuple[Urgency, int, int, Work]] = []
        self._running, self._is_closed = 0, False
        self._user_rests_at = self._slider_rests_at = 0.0

    def add(self, work: Work, urgency: Urgency, precedence: int = 0) -> None:
        """`work` may call `view`. Of equally urgent tasks, that with the highest `precedence` goes first."""
        with self._changed:
            if not self._is_closed:
                heapq.heappush(self._waiting, (urgency, -precedence, next(self._turns), work))
                self._executor.submit(self._do_most_urgent)
                self._changed.notify_all()

    def view(self, viewing: Viewing) -> View | Result:
        answer: View | Result = self._run(viewing)
        return answer

    def view_now(self, viewing: Viewing) -> View | Result:
        """From any thread. It waits only for the photos that are being read."""
        answers: list[View | Result] = []
        self.add(lambda: answers.append(self.view(viewing)), Urgency.WAITED_FOR, precedence=1)
        with self._changed:
            self._changed.wait_for(lambda: answers or self._is_closed)
        if not answers:
            raise TruewhiteError("the review has stopped")
        return answers[0]

    def note_user_working(self, is_sliding: bool) -> None:
        self._user_rests_at = time.monotonic() + _STILL_WORKING
        if is_sliding:
            self._slider_rests_at = time.monotonic() + _STILL_SLIDING

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
        self._open.close()

    def _do_most_urgent(self) -> None:
        with self._changed:
            while pause := self._pause():
                self._changed.wait(pause)
            work = heapq.heappop(self._waiting)[-1]
            self._running += 1
        try:
            work()
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify_all()

    def _pause(self) -> float:
        """The seconds for which the next task must give way to the user."""
        if self._is_closed or self._waiting[0][0] == Urgency.WAITED_FOR:
            return 0
        is_last_core = self._running >= max(self._cores - 1, 1)
        return max((self._user_rests_at if is_last_core else self._slider_rests_at) - time.monotonic(), 0)
