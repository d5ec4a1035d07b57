import subprocess
import sys

import psutil
import pytest

from untaught.commands import compiling_ahead
from untaught.commands.compiling_ahead import STEPS_OF, CompilingAhead

LISTING = """
import sys, untaught
from untaught.commands.compiling_ahead import run_steps
from untaught.kernels.cache import KernelCache

load = KernelCache.load_overload
KernelCache.load_overload = lambda self, *asked: sys.stdout.write(f"{self._name} {asked[0]}\\n") and load(self, *asked)
"""


def kernels_of(code):
    return set(subprocess.check_output([sys.executable, "-c", LISTING + code], text=True).splitlines())


@pytest.fixture
def started(monkeypatch):
    """The processes that are started on a machine of three cores."""
    processes = []
    start = subprocess.Popen
    monkeypatch.setattr(compiling_ahead, "n_cores", lambda: 3)
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: processes.append(start(*a, **k)) or processes[-1])
    return processes


def test_the_toy_table_compiles_the_very_kernels_that_a_real_one_needs(penguins):
    ahead = kernels_of(f"run_steps({STEPS_OF['explore']})")
    needed = kernels_of(f"untaught.explore({str(penguins)!r})")
    costly = {"nearest.find_nearest", "lloyd.assign.assign_squared", "mixture.expect", "eclat.eclat"}
    assert costly <= {line.split()[0] for line in ahead & needed}
    assert len(ahead - needed) <= len(ahead) / 5


def test_each_step_goes_to_one_spare_core_and_no_process_is_left(started):
    with CompilingAhead(STEPS_OF["explore"]) as ahead:
        assert not started
        ahead.start()
        ahead.start()
    assert [process.args[4:] for process in started] == [["neighbours", "rules"], ["means", "mixture"]]
    assert not any(psutil.pid_exists(process.pid) for process in started)


def test_a_process_ends_when_its_parent_s_pipe_closes(started):
    with CompilingAhead(["mixture"] * 20_000) as ahead:
        ahead.start()
        for process in started:
            process.stdin.close()
        assert [process.wait(30) for process in started] == [0, 0]
