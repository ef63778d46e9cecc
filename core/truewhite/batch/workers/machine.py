"""How much of this machine a batch may use."""

import os
import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

WORKER_OVERHEAD = 150_000_000  # bytes that a worker takes for its libraries and models
MOST_THREADS = 4  # on one photo; more would only wait for memory
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def core_count() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def threads_for_one() -> int:
    """For a command that works on one photo."""
    return min(core_count(), MOST_THREADS)


def default_memory() -> int:
    """Two thirds of what is free, in bytes."""
    import psutil  # noqa: PLC0415  # slow, and a single photo has no need of it

    free = psutil.virtual_memory().available
    for limit in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            free = min(free, int(Path(limit).read_text()))
    return free * 2 // 3


class MemoryBudget:
    """Files start in turn as their memory becomes free. One that needs more than all of it runs alone."""

    def __init__(self, size: int) -> None:
        self._size, self._used = size, 0
        self._waiting: deque[object] = deque()
        self._changed = threading.Condition()

    @contextmanager
    def reserve(self, size: int) -> Iterator[None]:
        turn = object()
        with self._changed:
            self._waiting.append(turn)
            self._changed.wait_for(
                lambda: self._waiting[0] is turn and (not self._used or self._used + size <= self._size)
            )
            self._waiting.popleft()
            self._used += size
            self._changed.notify_all()
        try:
            yield
        finally:
            with self._changed:
                self._used -= size
                self._changed.notify_all()
