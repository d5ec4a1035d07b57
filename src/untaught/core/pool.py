"""The block pool. Blocks depend on the data's shape alone and come back in order, so threads never change a result."""

import functools
import os
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar, copy_context
from itertools import chain, count
from threading import Event
from typing import Any, TypeVar

import numpy as np

from untaught.core.blas import serial_blas, thread_limits
from untaught.core.errors import InputError, require_count
from untaught.core.machine import n_cores
from untaught.core.progress import stage

T = TypeVar("T")

MOST_THREADS = 256

_width: ContextVar[int | None] = ContextVar("width", default=None)
_inside_block: ContextVar[bool] = ContextVar("inside_block", default=False)
_interruptions: ContextVar[tuple[Event, ...]] = ContextVar("interruptions", default=())  # of the enclosing tasks
_executor = ThreadPoolExecutor(MOST_THREADS, "untaught")  # threads start only when needed

# glibc gives free memory back to the system once it passes twice the largest array freed so far, and each block would
# then fault its scratch in again. Freeing this array, which is never touched, lets a block reuse 32 MB (mallopt(3)).
np.empty(2**24, np.uint8)


def _renew_executor() -> None:
    global _executor
    _executor = ThreadPoolExecutor(MOST_THREADS, "untaught")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_executor)  # a child inherits the executor, but not its threads


def n_workers() -> int:
    """How many threads `run_blocks` may use here: allocate this many scratch buffers."""
    return 1 if _inside_block.get() else min(_width.get() or n_cores(), MOST_THREADS)


def n_threads() -> int:
    """How many of those it uses now. Another thread may change threadpoolctl's limit, so size no buffer by this."""
    most = n_workers()
    return most if most == 1 or _width.get() else min([most, *thread_limits()])


@contextmanager
def threads(n: int | None) -> Generator[None]:
    """Run untaught's kernels on `n` threads inside the context. Results do not depend on `n`.

    Parameters
    ----------
    n : int or None
        -1 is every core that a container's cap and `OMP_NUM_THREADS` allow, and -2 is all but one. None keeps an
        enclosing setting or, with none, takes those cores within threadpoolctl's limit.

    Yields
    ------
    None

    Examples
    --------
    >>> from untaught import KMeans, threads
    >>> with threads(1):
    ...     KMeans(2).fit([[0], [2], [9]]).inertia_
    2.0
    """
    if n == 0:
        raise InputError("The number of threads (n_jobs) cannot be 0; pass -1 for every core.")
    width = _width.get() if n is None else require_count("The number of threads (n_jobs)", n, -MOST_THREADS)
    token = _width.set(max(n_cores() + 1 + width, 1) if width is not None and width < 0 else width)
    try:
        yield
    finally:
        _width.reset(token)


def run_blocks(work: Callable[[int, int], T], n_blocks: int, name: str | None = None) -> list[T]:
    """Call `work(block, worker)` for each block, and return the results in block order.

    `worker` is below `n_workers()`, and no two running blocks share one. The calling thread takes the first, so a
    single block, or a call from inside a block, never leaves it. With a `name`, each block ticks a progress bar. An
    error or Ctrl-C cancels the blocks that have not started: keep a block well under 0.2 s.
    """
    _stop_if_interrupted()
    if n_blocks == 1:
        return [work(0, 0)]
    results: list[Any] = [None] * n_blocks
    tickets = count(1)
    stopped = False

    def drain(worker: int) -> None:
        nonlocal stopped
        _inside_block.set(True)
        try:
            for block in tickets if worker else chain([0], tickets):
                if stopped or block >= n_blocks:
                    break
                _stop_if_interrupted()
                results[block] = work(block, worker)
                if advance:
                    advance(1)
        except BaseException:
            stopped = True
            raise

    with stage(name, n_blocks) if name and not _inside_block.get() else nullcontext() as advance:
        others = [_executor.submit(copy_context().run, drain, w) for w in range(1, min(n_threads(), n_blocks))]
        try:
            copy_context().run(drain, 0)
        finally:
            started = [other for other in others if not other.cancel()]
            wait(started)
        for other in started:
            other.result()
    return results


def run_rows(work: Callable[[int, int, int], T], n_rows: int, block_rows: int, name: str | None = None) -> list[T]:
    """`run_blocks` over consecutive ranges of rows: calls `work(start, stop, worker)`."""
    return run_blocks(
        lambda block, worker: work(block * block_rows, min((block + 1) * block_rows, n_rows), worker),
        -(-n_rows // block_rows),
        name,
    )


def run_tasks(tasks: Sequence[Callable[[], Any]], name: str | None = None) -> list[Any]:
    """Call long, independent `tasks` side by side, and return their results in order.

    Unlike a block, a task may share out blocks of its own. Ctrl-C stops each at its next one.
    """
    interruption = Event()
    is_nested = _inside_block.get()

    def work(at: int, _: int) -> Any:
        _inside_block.set(is_nested)
        _interruptions.set((*_interruptions.get(), interruption))
        try:
            return tasks[at]()
        except (KeyboardInterrupt, SystemExit):
            interruption.set()
            raise

    try:
        with serial_blas():  # or one task's hold would change how another's sums are rounded
            return copy_context().run(run_blocks, work, len(tasks), name)
    finally:
        interruption.set()


def _stop_if_interrupted() -> None:
    if any(map(Event.is_set, _interruptions.get())):
        raise CancelledError


class unlocked_property(functools.cached_property[T]):
    """A cached property of objects that tasks work on. Python 3.11's lets only one of a class compute at a time."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        super().__init__(compute)
        self.lock = nullcontext()
