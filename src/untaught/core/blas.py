"""Holding BLAS to one thread, so that its sums have one order and its idle threads do not spin against the pool."""

import os
from collections.abc import Generator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

import numpy as np  # noqa: F401  (loads the BLAS that the controller must find)
from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)
_lock = Lock()
_limit = ExitStack()
_holders = 0


def _renew_lock() -> None:
    global _lock
    _lock = Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)


@contextmanager
def serial_blas() -> Generator[None]:
    """Run NumPy's matrix products on the calling thread. The setting is process-wide, so callers are counted."""
    global _holders
    with _lock:
        if _holders == 0:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if _holders == 0:
                _limit.close()
