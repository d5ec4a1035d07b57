"""A real scheduler and worker processes."""

import os
import shutil
import socket
import time
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import untaught
from tests.clusters import PATIENCE, running_cluster
from tests.stream.cuts import cut, groups
from untaught import PCA, GaussianMixture, InputError, KMeans
from untaught.core.progress import listening
from untaught.stream import scheduler
from untaught.stream.kmeans import kmeans_in_parts
from untaught.stream.parts import in_parts, itself, spilled
from untaught.stream.scheduler import connect

pytest.importorskip("distributed")

import dask
import dask.array as da

from untaught.stream import workers

ROWS = groups(400_000, 8, reach=1)


def listening_on(process):
    return [each.laddr.ip for each in psutil.Process(process).net_connections() if each.status == psutil.CONN_LISTEN]


def test_the_cluster_is_on_loopback_and_we_open_no_port(cluster):
    before = listening_on(os.getpid())
    with connect(cluster.address) as client:
        kmeans_in_parts(cut(ROWS[:100], [50], client), 2)
        assert listening_on(os.getpid()) == before
    assert len(cluster.processes) == 3
    for process in cluster.processes:
        assert set(listening_on(process.pid)) == {"127.0.0.1"}


def test_parts_are_made_on_the_workers_with_kernels_inline(cluster):
    def where():
        from untaught.core.pool import n_workers

        time.sleep(0.01)
        return os.getpid(), n_workers()

    assert set(in_parts([where] * 20, cluster.client).map(itself)) == {(each.pid, 1) for each in cluster.processes[1:]}


def test_held_parts_can_be_set_beside_others_and_are_then_forgotten(cluster):
    lazy = cut(ROWS[:90], [0, 30], cluster.client)
    with lazy.then(np.negative).kept() as kept, spilled(lazy.map(itself), client=cluster.client) as sent:
        for pair in (kept.beside(lazy), sent.beside(kept)):
            assert [(len(one), (one + other).any()) for one, other in pair.map(itself)] == [(0, 0), (30, 0), (60, 0)]
    deadline = time.monotonic() + PATIENCE
    while any(cluster.client.has_what().values()):
        assert time.monotonic() < deadline


def test_an_error_on_a_worker_is_the_same_error(cluster):
    rows = ROWS[:9000].copy()
    rows[8001, 3] = np.inf
    with pytest.raises(InputError, match=r"part 1.*infinity at row 1, column 3"):
        kmeans_in_parts(cut(rows, [8000], cluster.client), 3, init=ROWS[:3])


@pytest.mark.parametrize(
    ("make", "n_passes", "floats_a_part"),
    [
        (lambda n: KMeans(5, init=ROWS[:5], tol=0, max_iter=n), 6, 5 * (8 + 8)),
        (lambda n: GaussianMixture(5, means_init=ROWS[:5], tol=0, max_iter=n), 6, 5 * 9 * 9),
    ],
    ids=["k-means", "mixture"],
)
@pytest.mark.filterwarnings("ignore:The mixture did not converge")
def test_an_iteration_sends_only_summaries(cluster, make, n_passes, floats_a_part):
    def sent_by_fit(n):
        before = bytes_sent(cluster)
        make(n).fit(rows)
        return bytes_sent(cluster) - before

    with dask.config.set(scheduler=cluster.client):
        rows = da.random.default_rng(0).normal(size=ROWS.shape, chunks=(50_000, 8)).persist()
        rows.sum().compute()
        short, long = sent_by_fit(1), sent_by_fit(1 + n_passes)
    assert long < ROWS.nbytes / 20
    assert 8 * floats_a_part < (long - short) / n_passes / rows.npartitions < 8 * floats_a_part + 2000


def bytes_sent(cluster):
    """Results that left the workers, for the scheduler or for each other."""
    return sum(cluster.client.run(lambda dask_worker: dask_worker.transfer_outgoing_bytes_total).values())


@pytest.mark.parametrize("model", [KMeans(5, random_state=0), GaussianMixture(5, random_state=0), PCA(3)], ids=str)
def test_a_whole_default_fit_leaves_the_rows_on_the_workers(cluster, model):
    with dask.config.set(scheduler=cluster.client):
        before = bytes_sent(cluster)
        model.fit(da.random.default_rng(0).normal(size=(400_000, 8), chunks=(50_000, 8)))
        assert 0 < bytes_sent(cluster) - before < ROWS.nbytes / 20


class AtTheThirdIteration:
    def __init__(self, act):
        self.act, self.n_done = act, 0

    def compiling(self):
        pass

    def stage(self, name, total):
        return nullcontext(self.advance if name == "Moving the centres" else lambda _: None)

    def advance(self, _):
        self.n_done += 1
        if self.n_done == 3:
            self.act()


def test_a_worker_is_killed_in_the_middle_of_a_fit_and_then_the_last(monkeypatch):
    def fit(killed=None):
        with listening(AtTheThirdIteration(killed.kill if killed else lambda: None)):
            return KMeans(6, init=ROWS[:6], tol=0, max_iter=8).fit(rows)

    rows = da.random.default_rng(0).normal(size=(30_000, 8), chunks=(5000, 8))
    with running_cluster() as cluster, dask.config.set(scheduler=cluster.client):
        calm, shaken = fit(), fit(cluster.processes[1])
        assert cluster.processes[1].poll() is not None
        assert_array_equal(shaken.cluster_centers_, calm.cluster_centers_)
        assert_array_equal(shaken.inertia_history_, calm.inertia_history_)
        in_memory = KMeans(6, init=ROWS[:6], tol=0, max_iter=8).fit(rows.compute())
        assert_array_equal(shaken.labels_.compute(), in_memory.labels_)
        assert_allclose(shaken.cluster_centers_, in_memory.cluster_centers_)
        monkeypatch.setattr(workers, "_PATIENCE", 0.3)
        with pytest.raises(InputError, match="has no workers"):
            fit(cluster.processes[2])


@pytest.mark.parametrize("listens", [False, True], ids=["refusing", "silent"])
def test_an_unreachable_scheduler(listens, monkeypatch):
    monkeypatch.setattr(scheduler, "SECONDS_TO_ANSWER", 0.3)
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        if listens:
            held.listen()
        address = f"tcp://127.0.0.1:{held.getsockname()[1]}"
        with pytest.raises(InputError, match=f"No Dask scheduler answers at {address}"), connect(address):
            pass


def test_a_worker_is_no_scheduler(cluster):
    with pytest.raises(InputError, match="No Dask scheduler"), connect(next(iter(cluster.client.nthreads()))):
        pass


@pytest.mark.parametrize("address", ["", "scheduler.json"])
def test_what_is_no_address_starts_no_cluster(address):
    with pytest.raises(InputError, match="not the address"), connect(address):
        pass


def test_workers_that_are_missing_or_have_other_code(tmp_path, monkeypatch):
    require_workers = workers.require_workers
    monkeypatch.setattr(scheduler, "SECONDS_TO_ANSWER", PATIENCE)
    monkeypatch.setattr(workers, "require_workers", lambda client, _: require_workers(client, 0.1))
    other = Path(
        shutil.copytree(Path(untaught.__file__).parent, tmp_path / "untaught", ignore=lambda *_: ["__pycache__"])
    )
    (other / "newer.py").write_text("NEW = True")
    with running_cluster(0) as cluster:
        refused = partial(pytest.raises, InputError)
        with refused(match="has no workers"), connect(cluster.address):
            pass
        cluster.add_worker(os.environ | {"PYTHONPATH": str(tmp_path)})
        cluster.client.wait_for_workers(1, timeout=PATIENCE)
        with refused(match="another version of untaught"), connect(cluster.address):
            pass
        cluster.client.run(lambda: __import__("sys").modules.update(untaught=None))
        with refused(match="does not have untaught"), connect(cluster.address):
            pass
