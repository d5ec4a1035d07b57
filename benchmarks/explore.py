"""`explore` against the notebook that it replaces, each from the start of its process to the exit."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.commands import run_command, run_python
from benchmarks.page import ratio_cell
from benchmarks.workload import public_data

HEADER = ["| Table | `explore` | The recipe | Ratio | ARI: ours, theirs |", "|---|---|---|---|---|"]
RECIPE = Path(__file__).with_name("recipe.py")
N_RUNS = 3  # the first may compile kernels

Labelled = tuple[pl.DataFrame, np.ndarray | None]  # a table, and its true groups if it has any


@dataclass(frozen=True)
class Race:
    """One table for both. They take turns, so that a busy moment slows them alike."""

    name: str
    table: Callable[[], Labelled]
    target: float  # the ratio to reach
    file: str = "table.csv"
    options: tuple[str, ...] = ()

    def write(self, folder: Path) -> np.ndarray | None:
        """Write the table, and return its true groups."""
        table, truth = self.table()
        (table.write_parquet if self.file.endswith(".parquet") else table.write_csv)(folder / self.file)
        return truth

    def row(self) -> str:
        """The best of a few runs of each."""
        # Linux starts a child's peak memory at its parent's, so the tables stay out of this process.
        with TemporaryDirectory() as scratch, ProcessPoolExecutor(1, get_context("spawn")) as apart:
            folder = Path(scratch)
            truth = apart.submit(self.write, folder).result()
            ours, theirs = [], []
            for run in range(N_RUNS):
                ours.append(run_command(["explore", self.file, *self.options, "--out", f"run{run}"], scratch, {}))
                theirs.append(run_python([RECIPE, self.file, "recipe.csv"], scratch, {}))
            results = (folder / "run0" / "rows.csv", folder / "recipe.csv")
            quality = "" if truth is None else ", ".join(apart.map(partial(_agreement, truth), results))
        ratio = min(theirs)[0] / min(ours)[0]
        costs = [f"{seconds:.3g} s, {peak / 1e6:,.0f} MB" for seconds, peak in (min(ours), min(theirs))]
        return f"| {' | '.join([self.name, *costs, ratio_cell(ratio, self.target), quality])} |"


def _agreement(truth: np.ndarray, rows_file: Path) -> str:
    from sklearn.metrics import adjusted_rand_score

    groups = pl.read_csv(rows_file, columns=["group"], infer_schema=False)["group"]
    return f"{adjusted_rand_score(truth, groups.fill_null('').rank('dense').to_numpy()):.2f}"


def _public(path: str, n_rows: int) -> Labelled:
    return pl.read_csv(public_data() / path).sample(n_rows, seed=0), None


def news(n_rows: int) -> Labelled:
    stories, _ = _public("text/ag_news.csv.gz", n_rows)
    return stories.select("text"), stories["topic"].rank("dense").to_numpy()


def measurements(n_rows: int, n_columns: int) -> Labelled:
    """Five groups in columns of different units, of which every third is a skewed amount."""
    rng = np.random.default_rng(0)
    groups = rng.integers(5, size=n_rows)
    values = rng.normal(size=(5, n_columns))[groups] + rng.normal(size=(n_rows, n_columns))
    values[:, ::3] = np.exp(values[:, ::3] / 2)
    values *= 10 ** rng.uniform(0, 3, n_columns)
    return pl.DataFrame(values.round(3), schema=[f"measure_{at}" for at in range(n_columns)]), groups


def embeddings(n_rows: int, n_columns: int) -> Labelled:
    """Unit vectors round eight topics, with a variance that falls slowly from axis to axis, as a language model's."""
    rng = np.random.default_rng(0)
    groups = rng.integers(8, size=n_rows)
    values = 0.7 * rng.normal(size=(8, n_columns))[groups] + rng.normal(size=(n_rows, n_columns))
    values *= (5 + np.arange(n_columns)) ** -0.5
    values = values @ np.linalg.qr(rng.normal(size=(n_columns, n_columns)))[0]
    values /= np.linalg.norm(values, axis=1, keepdims=True)
    return pl.DataFrame(values.astype(np.float32), schema=[f"e{at}" for at in range(n_columns)]), groups


def genes(n_rows: int, n_columns: int) -> Labelled:
    """Logged expression in four tissues, each of which shifts one gene in twenty."""
    rng = np.random.default_rng(0)
    groups = rng.integers(4, size=n_rows)
    shifts = rng.normal(size=(4, n_columns)) * (rng.random((4, n_columns)) < 0.05)
    noise = rng.normal(size=(n_rows, n_columns)) * rng.lognormal(-0.7, 0.4, n_columns)
    values = rng.normal(8, 1.5, n_columns) + 1.5 * shifts[groups] + noise
    return pl.DataFrame(values.round(4), schema=[f"gene_{at}" for at in range(n_columns)]), groups


WORKLOADS = [
    Race("400 mixed rows (telco)", partial(_public, "tables/telco_churn.csv", 400), 2),
    Race("32,000 mixed rows (bank)", partial(_public, "tables/bank_marketing.csv.gz", 32_000), 3),
    Race("700k x 25, simulated", partial(measurements, 700_000, 25), 4),
    Race("2,200 news stories, by word counts", partial(news, 2200), 1.2, options=("--text", "words")),
    Race("15k x 512 embeddings, simulated", partial(embeddings, 15_000, 512), 1.5),
    Race("15k x 512 embeddings, Parquet", partial(embeddings, 15_000, 512), 1.5, "table.parquet"),
    Race("200 x 15,000 genes, simulated", partial(genes, 200, 15_000), 1.5),
    Race("200 x 15,000 genes, Parquet", partial(genes, 200, 15_000), 1.5, "table.parquet"),
    Race("300 x 50,000 genes, simulated", partial(genes, 300, 50_000), 1.5),
]
