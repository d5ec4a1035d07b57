import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import untaught

CALLEE = "from untaught.kernels.jit import step\n@step\ndef factor():\n    return {}\n"
CALLER = """
from untaught.kernels.callee import factor
from untaught.kernels.jit import kernel
@kernel
def times(x):
    return x * factor()
print(times(7), "warm" if times.stats.cache_hits else "cold")
"""
OUTER = """
import os
from untaught.kernels.jit import kernel
@kernel
def inner(x):
    return x * 2
@kernel
def outer(x):
    return inner(x) + 1
print((outer if "OUTER" in os.environ else inner)(7), len(inner.stats.cache_hits), len(outer.stats.cache_hits))
"""
STRAY = """
import numpy as np
from untaught.kernels.jit import kernel
@kernel
def past_the_end(values):
    return values[len(values)]
try:
    print(past_the_end(np.arange(3)[:2]))
except IndexError:
    print("caught")
"""


@pytest.fixture
def kernels(tmp_path):
    """A copy of the package with one more kernel, whose callee is in another file."""
    copy = shutil.copytree(Path(untaught.__file__).parent, tmp_path / "untaught") / "kernels"
    (copy / "callee.py").write_text(CALLEE.format(2))
    (copy / "caller.py").write_text(CALLER)
    return copy


def start(kernels, cache="cache"):
    root = kernels.parents[1]
    environment = os.environ | {"PYTHONPATH": str(root), "UNTAUGHT_CACHE_DIR": str(root / cache)}
    command = [sys.executable, "-c", "import untaught.kernels.caller"]
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)


def printed(process):
    return process.communicate()[0].split()


def test_first_runs_at_once_then_damage_then_an_edited_callee(kernels):
    assert [printed(run)[0] for run in [start(kernels), start(kernels)]] == ["14", "14"]
    assert printed(start(kernels)) == ["14", "warm"]
    (stored,) = (kernels.parents[1] / "cache").glob("*/*")
    stored.write_bytes(stored.read_bytes()[:-100])
    assert printed(start(kernels)) == ["14", "cold"]
    (kernels / "callee.py").write_text(CALLEE.format(3))
    assert printed(start(kernels)) == ["21", "cold"]


def test_a_kernel_from_the_cache_can_be_compiled_into_another(kernels, monkeypatch):
    (kernels / "caller.py").write_text(OUTER)
    assert printed(start(kernels)) == ["14", "0", "0"]
    monkeypatch.setenv("OUTER", "")
    assert printed(start(kernels)) == ["15", "1", "0"]
    assert printed(start(kernels)) == ["15", "0", "1"]


def test_a_cache_that_cannot_be_written_only_costs_time(kernels):
    assert printed(start(kernels, cache="untaught/py.typed/below-a-file")) == ["14", "cold"]


def test_bounds_checks_catch_a_stray_read_though_the_cache_is_warm(kernels, monkeypatch):
    (kernels / "caller.py").write_text(STRAY)
    monkeypatch.delenv("NUMBA_BOUNDSCHECK", raising=False)
    assert printed(start(kernels)) == ["2"]
    monkeypatch.setenv("NUMBA_BOUNDSCHECK", "1")
    assert printed(start(kernels)) == ["caught"]
