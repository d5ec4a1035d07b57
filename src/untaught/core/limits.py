"""Refusing, before it starts, a job that would not fit in memory."""

from untaught.core.errors import LimitError
from untaught.core.machine import free_memory

ALWAYS_FITS = 2**28
MEMORY_SHARE = 0.5


def require_memory(n_bytes: float, job: str, way_out: str) -> None:
    """Refuse a `job` that needs more than half of the free memory. `way_out` is a whole sentence."""
    if n_bytes <= ALWAYS_FITS:
        return
    allowed = free_memory() * MEMORY_SHARE
    if n_bytes > allowed:
        raise LimitError(f"{job} needs {n_bytes / 1e9:,.1f} GB of memory; {allowed / 1e9:,.1f} GB is spare. " + way_out)
