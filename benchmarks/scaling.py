"""What more cores would bring: `python -m benchmarks.scaling [WORD ...]`.

A workload runs on one thread with each of the pool's blocks timed, and the blocks are dealt out to 16 cores on paper.
That shows serial code, and steps with too few blocks. It cannot show the GIL or the memory bus, so the speed-up on two
real cores stands beside it.
"""

import heapq
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from unittest.mock import patch

import untaught
from benchmarks import page
from benchmarks.explore import embeddings, measurements
from benchmarks.measure import best_of
from benchmarks.workloads.kmeans import groups
from untaught.core import pool

N_CORES = 16
N_REPLAYS = 3
SECONDS_FOR_REPEATS = 2
HEADER = ["| Workload | One core | Two cores | Serial share | 16 cores, estimated |", "|---|---|---|---|---|"]


def _rows(n_rows: int, n_columns: int, k: int = 8) -> Callable[[], object]:
    return lambda: groups(n_rows, n_columns, k)[0]


WORKLOADS = {
    "k-means, 200k x 64, k=100": (_rows(200_000, 64, 100), untaught.KMeans(100, random_state=0).fit),
    "DBSCAN, 200k x 5": (_rows(200_000, 5), untaught.DBSCAN(0.4).fit),
    "HDBSCAN, 100k x 10": (_rows(100_000, 10), untaught.HDBSCAN(50).fit),
    "Ward, 15k x 10": (_rows(15_000, 10), untaught.AgglomerativeClustering(8).fit),
    "Mixture, 200k x 8": (_rows(200_000, 8), untaught.GaussianMixture(8, random_state=0).fit),
    "Map, 70k x 50": (_rows(70_000, 50), untaught.NeighborMap(random_state=0).fit),
    "`AutoAnomaly`, 1M x 10": (_rows(1_000_000, 10), untaught.AutoAnomaly().fit),
    "`explore()`, 200k x 25": (lambda: measurements(200_000, 25)[0], untaught.explore),
    "`explore()`, 15k x 512": (lambda: embeddings(15_000, 512)[0], untaught.explore),
}


class Replay:
    """A clock that leaves out the time which `N_CORES` would save."""

    def __init__(self) -> None:
        self.saved = 0.0
        self._run_blocks = pool.run_blocks

    def now(self) -> float:
        return time.perf_counter() - self.saved

    def run_blocks(self, work: Callable, n_blocks: int, name: str | None = None) -> list:
        if n_blocks == 1 or pool.n_workers() == 1:
            return self._run_blocks(work, n_blocks, name)
        ends = [0.0] * N_CORES

        def timed(block: int, worker: int) -> object:
            start = self.now()
            result = work(block, worker)
            heapq.heapreplace(ends, ends[0] + self.now() - start)
            return result

        start = time.perf_counter()
        results = self._run_blocks(timed, n_blocks, name)
        seconds = time.perf_counter() - start
        self.saved += sum(ends) - max(*ends, seconds / N_CORES)
        return results

    def play(self, job: Callable[[], object]) -> float:
        """The speed-up of `job`."""
        users = [each for each in list(sys.modules.values()) if vars(each).get("run_blocks") is self._run_blocks]
        with ExitStack() as stack, pool.threads(N_CORES), patch.object(pool, "n_threads", return_value=1):
            for module in users:
                stack.enter_context(patch.object(module, "run_blocks", self.run_blocks))
            start = time.perf_counter()
            job()
            seconds = time.perf_counter() - start
        return seconds / (seconds - self.saved)


def row(name: str) -> str:
    make, fit = WORKLOADS[name]
    data = make()
    fit(data)
    seconds = []
    for n_threads in (1, 2):
        with untaught.threads(n_threads):
            seconds.append(best_of(fit, data, SECONDS_FOR_REPEATS)[0])
    speed_up = max(Replay().play(partial(fit, data)) for _ in range(N_REPLAYS))
    serial = (N_CORES / speed_up - 1) / (N_CORES - 1)  # by Amdahl's law
    return f"| {name} | {seconds[0]:.2g} s | {seconds[0] / seconds[1]:.1f}x | {serial:.0%} | {speed_up:.1f}x |"


if __name__ == "__main__":
    for name in WORKLOADS:
        if not sys.argv[1:] or any(word in name for word in sys.argv[1:]):
            print(line := row(name), flush=True)
            page.record("scaling", list(WORKLOADS), line, HEADER)
