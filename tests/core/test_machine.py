import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import joblib
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from untaught import LimitError, threads
from untaught.core import machine
from untaught.core.blas import serial_blas
from untaught.core.limits import require_memory
from untaught.core.pool import n_threads, n_workers, run_blocks

MB = 2**20


@pytest.fixture
def container(tmp_path, monkeypatch):
    """A function that puts this process, on a machine of 64 cores, into cgroups with the given files."""

    def enter(membership, files):
        for name, text in {"membership": membership, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    monkeypatch.setattr(machine, "MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(machine, "CGROUPS", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    machine._core_caps.cache_clear()
    yield enter
    machine._core_caps.cache_clear()


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        ("0::/", {"cpu.max": "250000 100000"}, 3),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/pod/job", {"pod/cpu.max": "50000 100000", "pod/job/cpu.max": "400000 100000"}, 1),
        ("4:cpu,cpuacct:/docker/1f", {"cpu/cpu.cfs_quota_us": 200000, "cpu/cpu.cfs_period_us": 100000}, 2),
        ("4:cpu:/", {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000}, 64),
    ],
)
def test_the_pool_keeps_to_a_cap_on_cores(container, membership, files, expected):
    container(membership, files)
    assert n_workers() == expected


@pytest.mark.parametrize(
    ("membership", "folder", "names"),
    [
        ("0::/pod/job", "pod", ("memory.max", "memory.current", "inactive_file")),
        ("5:memory:/docker/1f", "memory", ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file")),
    ],
)
def test_a_job_beyond_a_cap_on_memory_is_refused(container, membership, folder, names):
    cap, use, cached = names
    files = {cap: 500 * MB, use: 400 * MB, "memory.stat": f"anon 1\n{cached} {150 * MB}", "job/memory.max": "max"}
    container(membership, {f"{folder}/{name}": text for name, text in files.items()})
    assert machine.free_memory() == 250 * MB
    with pytest.raises(LimitError, match=r"0\.1 GB is spare"):
        require_memory(300 * MB, "The job", "")


@pytest.mark.parametrize(("value", "expected"), [("3", 3), ("4,2", 4), ("999", 64), ("", 64), ("0", 64), ("x", 64)])
def test_the_pool_keeps_to_omp_num_threads_unless_told_a_number(container, monkeypatch, value, expected):
    monkeypatch.setenv("OMP_NUM_THREADS", value)
    assert n_workers() == expected
    with threads(7):
        assert n_threads() == 7


def test_the_pool_keeps_to_threadpoolctl_but_not_to_its_own_hold_on_blas(container, monkeypatch):
    def thread(*_):
        time.sleep(0.002)
        return threading.get_ident()

    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    with threadpool_limits(1):
        assert len(set(run_blocks(thread, 10))) == 1
    with threadpool_limits(2), serial_blas():
        assert n_threads() == 2


def test_blas_gets_its_threads_back_when_the_last_holder_is_another_thread():
    def counts():
        return {each["filepath"]: each["num_threads"] for each in threadpool_info()}

    with threadpool_limits(2), ThreadPoolExecutor(1) as other:
        before = counts()
        hold = serial_blas()
        with serial_blas():
            other.submit(hold.__enter__).result()
        assert 1 in counts().values()
        other.submit(hold.__exit__, None, None, None).result()
        assert counts() == before


def test_the_pool_keeps_to_a_joblib_workers_share(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        assert joblib.Parallel(2)([joblib.delayed(n_workers)()]) == [1]


def test_polars_keeps_to_omp_num_threads():
    environment = {name: value for name, value in os.environ.items() if name != "POLARS_MAX_THREADS"}
    code = "import untaught, polars; print(polars.thread_pool_size())"
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment | {"OMP_NUM_THREADS": "1"})
    assert int(printed) == 1
