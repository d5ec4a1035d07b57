"""How much of the machine this process may use: a container's caps (cgroups v1 and v2), and `OMP_NUM_THREADS`.

psutil sees no caps. joblib sees the one on cores, but takes longer to import than a small table takes to read.
"""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

MEMBERSHIP = Path("/proc/self/cgroup")
CGROUPS = Path("/sys/fs/cgroup")

# For v2 and v1: the cap, the use, and the lines of memory.stat for cached files, which the kernel drops at need.
_MEMORY_FILES = (
    ("memory.max", "memory.current", ("active_file", "inactive_file")),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", ("total_active_file", "total_inactive_file")),
)
_QUOTA_FILES = (("cpu.max",), ("cpu.cfs_quota_us", "cpu.cfs_period_us"))


def n_cores() -> int:
    """The cores that this process may keep busy."""
    visible = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([visible, _threads_asked() or visible, *_core_caps()])


def free_memory() -> int:
    """The bytes that this process may still take."""
    import psutil

    return max(min([psutil.virtual_memory().available, *_room_under_caps()]), 0)


def pass_limit_to_polars() -> None:
    """Polars sees a container's cap by itself, but has its own variable, which it reads once."""
    if _threads_asked():
        os.environ.setdefault("POLARS_MAX_THREADS", str(n_cores()))


def _threads_asked() -> int:
    """0 for no limit. joblib and Dask set the variable in their workers. A list's first number is the outer level's."""
    outer = os.getenv("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return int(outer) if outer.isdecimal() else 0


@cache
def _core_caps() -> list[int]:
    caps = []
    for folder in _cgroups("cpu"):
        for names in _QUOTA_FILES:
            with suppress(OSError, ValueError):  # the other version's files, or "max"
                quota, period = (int(word) for name in names for word in (folder / name).read_text().split())
                if quota > 0:
                    caps.append(math.ceil(quota / period))
    return caps


def _room_under_caps() -> Iterator[int]:
    for folder in _cgroups("memory"):
        for cap, use, cached in _MEMORY_FILES:
            with suppress(OSError, ValueError):  # as above
                room = int((folder / cap).read_text()) - int((folder / use).read_text())
                with suppress(OSError):  # sandboxes such as gVisor have no such file
                    counts = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                    room += sum(int(counts.get(name, 0)) for name in cached)
                yield room


def _cgroups(controller: str) -> Iterator[Path]:
    """Our group's folder and those above it, as each one's cap holds. In a container, only the top one may exist."""
    with suppress(OSError):  # not Linux
        for line in MEMBERSHIP.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                group = Path(path.lstrip("/"))
                top = CGROUPS / controller if controllers else CGROUPS
                yield from (top / each for each in (group, *group.parents))
