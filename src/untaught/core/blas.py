"""Other libraries' threads: the limit that a caller has put on them, and holding BLAS to one.

On one thread, its sums have one order and its idle threads do not spin against the pool.
"""

import os
import sys
from collections.abc import Generator
from contextlib import contextmanager
from functools import cache
from threading import Lock

import numpy as np  # noqa: F401  (loads the BLAS that the controller must find)
from threadpoolctl import OpenBLASController, ThreadpoolController

_lock = Lock()
_holders = 0
_before_hold: list[int] = []  # each BLAS library's threads


def _renew_lock() -> None:
    global _lock
    _lock = Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)


def thread_limits() -> list[int]:
    """The threads that BLAS and scikit-learn's OpenMP may use, which is what `threadpoolctl.threadpool_limits` sets."""
    with _lock:
        counts = list(_before_hold) if _holders else _blas_threads()
    limits = [
        count
        for each, count in zip(_libraries("blas").lib_controllers, counts, strict=True)
        if count and os.getenv(f"{each.internal_api.upper()}_NUM_THREADS") != str(count)  # meant for that library alone
    ]
    if "sklearn" in sys.modules:
        limits += [count for each in _libraries("openmp").lib_controllers if (count := each.num_threads)]
    return limits


def _blas_threads() -> list[int]:
    return [each.num_threads for each in _libraries("blas").lib_controllers]


def _set_blas_threads(counts: list[int]) -> None:
    """threadpoolctl heeds only the first thread that set a limit, and the last holder to leave may be another."""
    OpenBLASController.clear_controlling_thread(force=True)
    for each, count in zip(_libraries("blas").lib_controllers, counts, strict=True):
        each.set_num_threads(count)
    OpenBLASController.clear_controlling_thread()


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
            _before_hold[:] = _blas_threads()
            _set_blas_threads([1] * len(_before_hold))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if _holders == 0:
                _set_blas_threads(_before_hold)
