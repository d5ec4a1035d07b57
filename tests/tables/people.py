"""A small clean table, and ways to look at what was read."""

import csv
import io
from datetime import datetime, timedelta

import numpy as np
import polars as pl

from untaught.tables.options import ReadOptions
from untaught.tables.read import read_table

N_ROWS = 40
_random = np.random.default_rng(0)
NAMES = ["customer", "plan", "joined", "spend", "weight"]
EXPECTED = {
    "plan": _random.choice(["Basic", "Crème brûlée", "Team plus"], N_ROWS).tolist(),
    "joined": [datetime(2021, 1, 1) + timedelta(days) for days in _random.integers(700, size=N_ROWS).tolist()],
    "spend": (_random.normal(size=N_ROWS) * 3000).round(2).tolist(),
    "weight": _random.integers(1000, 5000, N_ROWS).tolist(),
}


def rows(spend=str, weight=str, joined=lambda day: f"{day:%Y-%m-%d}"):
    """The data rows, with each column spelled by a function."""
    return [
        [f"C{at:03}", plan, joined(day), spend(amount), weight(grams)]
        for at, (plan, day, amount, grams) in enumerate(zip(*EXPECTED.values(), strict=True))
    ]


def as_csv(lines, separator=",", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n", **dialect).writerows(lines)
    return text.getvalue()


def used(table):
    return {column.spec.name: column.values.to_list() for column in table.columns if column.spec.role != "ignored"}


def column_of(cells, name="x", **options):
    """One column, read from beside another so that it is not the first."""
    frame = pl.DataFrame({"other": np.linspace(0.5, 9.25, len(cells)) ** 3, name: cells})
    return read_table(frame, ReadOptions(**options)).column(name)
