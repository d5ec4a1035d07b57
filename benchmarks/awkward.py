"""Whole commands on large or awkward inputs. Each input is written into a folder, and its name is returned."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from benchmarks import commands
from benchmarks.commands import Command

HEADER = commands.HEADER


def payments(folder: Path, n_rows: int) -> str:
    """Copies of one simulated log, each with wallets of its own and times that are a little later."""
    import polars as pl

    from benchmarks import abuse_logs

    log = abuse_logs.payments().drop(abuse_logs.LABELS)
    copies = (
        log.with_columns(wallet=pl.format(f"W{copy}-{{}}", "wallet"), at=pl.col("at") + pl.duration(seconds=977 * copy))
        for copy in range(n_rows // len(log) + 1)
    )
    pl.concat(copies).head(n_rows).sort("at").write_csv(folder / "log.csv", datetime_format="%F %T")
    return "log.csv"


def readings(folder: Path, n_rows: int) -> str:
    """A reading a minute, with a daily cycle and a few spikes."""
    import polars as pl

    minutes = np.arange(n_rows)
    load = 50 + 10 * np.sin(2 * np.pi * minutes / 1440) + np.random.default_rng(0).normal(size=n_rows)
    load[7_000::50_000] += 30
    times = np.datetime64("2024-01-01", "ms") + 60_000 * minutes
    pl.DataFrame({"at": times, "load": load.round(2)}).write_csv(folder / "series.csv", datetime_format="%F %T")
    return "series.csv"


def customers(folder: Path, n_rows: int) -> str:
    """An ID for each row, and four numbers in three groups."""
    import polars as pl

    random = np.random.default_rng(0)
    numbers = random.normal(size=(n_rows, 4)) + random.normal(0, 4, (3, 4))[random.integers(3, size=n_rows)]
    ids = pl.format("C{}", pl.Series(random.permutation(n_rows)))
    pl.DataFrame(numbers.round(3), list("abcd")).with_columns(id=ids).write_csv(folder / "customers.csv")
    return "customers.csv"


def notes(folder: Path, n_files: int) -> str:
    """A file for each note, of a dozen words that follow Zipf's law."""
    random = np.random.default_rng(0)
    words = np.array(["".join(letters) for letters in random.choice(list("abcdefghijklmnoprstu"), (5000, 6))])
    (folder / "notes").mkdir()
    for at, ranks in enumerate((len(words) ** random.random((n_files, 12))).astype(int)):
        (folder / "notes" / f"{at}.txt").write_text(" ".join(words[ranks]))
    return "notes"


def _words(command: str, write: Callable[[Path, int], str], size: int, *options: object) -> Callable[[Path], list]:
    def words(folder: Path) -> list[object]:
        # Linux starts a child's peak memory at its parent's, so the input stays out of this process.
        with ProcessPoolExecutor(1, get_context("spawn")) as apart:
            return [command, apart.submit(write, folder, size).result(), *options]

    return words


WORKLOADS = [
    Command("`anomalies`, a log of 1M rows", _words("anomalies", payments, 10**6, "--within", "wallet"), 5),
    Command("`anomalies`, a series of 1M points", _words("anomalies", readings, 10**6), 3),
    Command("`reduce`, 20,000 tiny files, by word counts", _words("reduce", notes, 20_000, "--text", "words"), 10),
    Command("`explore`, 1M IDs as a category", _words("explore", customers, 10**6, "--as", "id=category"), 10),
    Command("`cluster -k 5000`, 20,000 rows", _words("cluster", customers, 20_000, "-k", 5000), 10),
]
