import multiprocessing
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from untaught import InputError, threads
from untaught.core.pool import n_workers, run_blocks, run_rows, run_tasks


@pytest.mark.parametrize("width", [1, 2, 7])
def test_every_row_is_visited_once_and_results_keep_their_order(width):
    with threads(width):
        parts = run_rows(lambda start, stop, worker: (list(range(start, stop)), worker), 103, 10)
    assert [row for rows, _ in parts for row in rows] == list(range(103))
    assert max(worker for _, worker in parts) < width


def test_blocks_run_at_the_same_time():
    meeting = threading.Barrier(3, timeout=20)
    with threads(3):
        assert sorted(run_blocks(lambda block, worker: meeting.wait(), 3)) == [0, 1, 2]


def test_nested_work_stays_on_its_thread():
    def outer(block, worker):
        return n_workers(), set(run_blocks(lambda *_: threading.get_ident(), 5)) == {threading.get_ident()}

    with threads(4):
        assert run_blocks(outer, 8) == [(1, True)] * 8
        assert n_workers() == 4


@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
def test_an_error_cancels_the_pending_blocks(error):
    started = []

    def work(block, worker):
        started.append(block)
        if block == 3:
            raise error
        time.sleep(0.005)

    with threads(2), pytest.raises(error):
        run_blocks(work, 1000)
    assert len(started) < 500


def test_concurrent_callers_get_their_own_results():
    with ThreadPoolExecutor(6) as callers:
        sums = callers.map(lambda n: sum(run_blocks(lambda block, _: block, n)), range(2, 40))
    assert list(sums) == [n * (n - 1) // 2 for n in range(2, 40)]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_the_pool_works_after_a_fork():
    test_blocks_run_at_the_same_time()
    child = multiprocessing.get_context("fork").Process(target=test_blocks_run_at_the_same_time)
    child.start()
    child.join()
    assert child.exitcode == 0


def test_zero_threads_is_refused():
    with pytest.raises(InputError, match="cannot be 0"), threads(0):
        pass


def test_tasks_run_side_by_side_and_share_out_their_own_blocks():
    meeting = threading.Barrier(2, timeout=30)

    def task(offset):
        meeting.wait()
        return n_workers(), run_blocks(lambda block, _: offset + block, 3)

    with threads(2):
        assert run_tasks([partial(task, 0), partial(task, 10)]) == [(2, [0, 1, 2]), (2, [10, 11, 12])]


def test_an_interrupt_in_one_task_stops_the_other_at_its_next_block():
    started = threading.Event()

    def interrupted():
        assert started.wait(30)
        raise KeyboardInterrupt

    def endless():
        while True:
            run_blocks(lambda *_: started.set(), 1)

    with threads(2), pytest.raises(KeyboardInterrupt):
        run_tasks([interrupted, endless])
