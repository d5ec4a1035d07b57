"""One pass over new rows, beside scikit-learn's, and beside the time that the memory alone takes."""

from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from typing import Any

import numpy as np

from benchmarks import page
from benchmarks.measure import measure
from benchmarks.workload import Quality, Workload
from benchmarks.workloads.kmeans import groups

HEADER = ["| Workload | untaught | scikit-learn | Ratio | Memory alone |", "|---|---|---|---|---|"]
TARGET = 2
FITTED_ROWS = 2000
BLOCK_ROWS = 8192
CALLS = {
    "KMeans": ("sklearn.cluster", "predict"),
    "PCA": ("sklearn.decomposition", "transform"),
    "TruncatedSVD": ("sklearn.decomposition", "transform"),
}


@dataclass(frozen=True)
class Pass:
    """A class with `k` clusters or components, and the shape of the new rows."""

    kind: str
    n_rows: int
    n_columns: int
    k: int
    dtype: str

    @property
    def name(self) -> str:
        shape = f"{self.n_rows:,} x {self.n_columns}"
        return f"`{self.kind}.{CALLS[self.kind][1]}`, {shape}, k={self.k}, {self.dtype}"

    def rows(self, n_rows: int) -> np.ndarray:
        return groups(n_rows, self.n_columns, self.k, np.dtype(self.dtype))[0]

    def place(self, module: str, rows: np.ndarray) -> np.ndarray:
        return getattr(_fitted(self, module), CALLS[self.kind][1])(rows)

    def touch(self, rows: np.ndarray) -> np.ndarray:
        """Read every cell and write a result of the right size, on every core, with next to no arithmetic."""
        from untaught.core.pool import run_rows

        out = np.empty(len(rows), np.int32) if self.kind == "KMeans" else np.empty((len(rows), self.k), rows.dtype)
        run_rows(lambda start, stop, _: out[start:stop].fill(rows[start:stop].max()), len(rows), BLOCK_ROWS)
        return out

    def row(self) -> str:
        contenders = partial(self.place, "untaught"), partial(self.place, CALLS[self.kind][0]), self.touch
        workload = Workload(self.name, self.rows, contenders[0], {}, Quality("rows", lambda _, result: len(result)))
        cases = [self.rows(self.n_rows)]
        ours, theirs, memory = (1000 * measure(workload, each, cases).seconds[0] for each in contenders)
        ratio = page.ratio_cell(theirs / ours, TARGET)
        return f"| {self.name} | {ours:.3g} ms | {theirs:.3g} ms | {ratio} | {memory:.3g} ms |"


@cache
def _fitted(job: Pass, module: str) -> Any:
    return getattr(import_module(module), job.kind)(job.k, random_state=0).fit(job.rows(FITTED_ROWS))


WORKLOADS = [
    Pass(kind, 10**6, n_columns, 7, dtype) for kind in CALLS for n_columns, dtype in ((96, "float32"), (32, "float64"))
]
