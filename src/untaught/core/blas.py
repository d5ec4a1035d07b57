"""Other libraries' threads: the limit that a caller has put on them, and holding BLAS to one.

On one thread, its sums have one order and its idle threads do not spin against the pool.
"""

import os
import sys
from collections.abc import Generator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

import numpy as np  # noqa: F401  (loads the BLAS that the controller must find)
from threadpoolctl import ThreadpoolController

_lock = Lock()
_limit = ExitStack()
_holders = 0
_before_hold: list[int] = []


def _renew_lock() -> None:
    global _lock
    _lock = Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)


def thread_limits() -> list[int]:
    """The threads that BLAS and scikit-learn's OpenMP may use, which is what `threadpoolctl.threadpool_limits` sets."""
    with _lock:
        limits = list(_before_hold) if _holders else _blas_limits()
    if "sklearn" in sys.modules:
        limits += [count for each in _libraries("openmp").lib_controllers if (count := each.num_threads)]
    return limits


def _blas_limits() -> list[int]:
    """A variable such as OPENBLAS_NUM_THREADS is meant for that library alone."""
    return [
        count
        for each in _libraries("blas").lib_controllers
        if (count := each.num_threads) and os.getenv(f"{each.internal_api.upper()}_NUM_THREADS") != str(count)
    ]


@cache
def _libraries(kind: str) -> ThreadpoolController:
    """Those that are loaded at the first call. Finding them takes milliseconds."""
    return ThreadpoolController().select(user_api=kind)


@contextmanager
def serial_blas() -> Generator[None]:
    """Run NumPy's matrix products on the calling thread. The setting is process-wide, so callers are counted."""
    global _holders
    with _lock:
        if _holders == 0:
            _before_hold[:] = _blas_limits()
            _limit.enter_context(_libraries("blas").limit(limits=1))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if _holders == 0:
                _limit.close()
