import time
from concurrent.futures import ThreadPoolExecutor

from truewhite.batch.workers.machine import MemoryBudget


def test_files_share_the_budget_and_a_huge_one_runs_alone():
    budget, running, seen = MemoryBudget(100), [], []

    def work(size):
        with budget.reserve(size):
            running.append(size)
            seen.append(list(running))
            time.sleep(0.05)
            running.remove(size)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, [40, 40, 40, 500, 60, 30]))
    assert len(seen) == 6
    assert all(sum(sizes) <= 100 or sizes == [500] for sizes in seen)
    assert max(map(len, seen)) == 2
