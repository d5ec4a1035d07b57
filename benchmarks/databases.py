"""The commands on a large table in each database, for docs/databases.md: `python -m benchmarks.databases 2M 20M`.

The servers are those of the tests, in temporary folders. 20M rows take up to 12 GB of disk.
"""

import argparse
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks import page
from benchmarks.commands import run_command
from benchmarks.large_files import N_COLUMNS, N_GROUPS, ROWS_AT_A_TIME
from tests import databases
from untaught.tables.databases.address import address_of
from untaught.tables.databases.writing import write_table

PAGE = Path(__file__).parents[1] / "docs" / "databases.md"
SIZES = {"2M": 2_000_000, "20M": 20_000_000}
HEADER = ["| Database, rows | `cluster --method kmeans` | `apply --write-table` |", "|---|---|---|"]


def generated(n_rows: int) -> Iterator[pl.DataFrame]:
    """Five round groups in ten columns."""
    rng = np.random.default_rng(0)
    centres = rng.normal(scale=2.5, size=(N_GROUPS, N_COLUMNS))
    for _ in range(n_rows // ROWS_AT_A_TIME):
        rows = centres[rng.integers(N_GROUPS, size=ROWS_AT_A_TIME)] + rng.standard_normal((ROWS_AT_A_TIME, N_COLUMNS))
        yield pl.DataFrame(rows.round(5), [f"x{at + 1}" for at in range(N_COLUMNS)])


def measured(dialect: str, n_rows: int) -> Iterator[str]:
    """Each command's time and peak memory, without the server's."""
    with ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory())
        servers = cache(lambda kind: stack.enter_context(databases.server(kind)))
        database = databases.empty(dialect, servers, Path(folder))
        database.run("CREATE TABLE other (n INTEGER)")
        write_table(address_of(database.source), "t", generated(n_rows))
        source = database.source, "--table", "t", "--format", "parquet"
        for words in ["cluster", *source, "--method", "kmeans"], ["apply", "t-cluster", *source, "--write-table", "u"]:
            seconds, peak = run_command(words, folder, {})
            yield f"{seconds:.3g} s, {peak / 1e6:,.0f} MB"


def main() -> None:
    """Run each command once at each size, and record it."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="+", choices=SIZES)
    parser.add_argument("--only", nargs="+", choices=databases.DIALECTS, default=databases.DIALECTS)
    parser.add_argument("--no-write", action="store_true", help="print the rows, and leave the docs alone")
    asked = parser.parse_args()
    for size in asked.sizes:
        for dialect in asked.only:
            print(row := f"| {dialect}, {size} | {' | '.join(measured(dialect, SIZES[size]))} |", flush=True)
            if not asked.no_write:
                order = [f"{each}, {at}" for each in databases.DIALECTS for at in SIZES]
                page.record("databases", order, row, HEADER, PAGE)


if __name__ == "__main__":
    main()
