import numpy as np
import polars as pl
import pytest

from untaught.tables.parse import twins
from untaught.tables.read import read_table, reread


def wide_frame(seed, as_text):
    rng = np.random.default_rng(seed)
    kinds = [
        lambda: rng.normal(8, 2, 60).round(4),
        lambda: rng.random(60).round(2),
        lambda: rng.poisson(30, 60),
        lambda: np.where(rng.random(60) < 0.05, np.nan, rng.normal(size=60)),
        lambda: np.where(rng.random(60) < 0.2, 999, rng.poisson(30, 60)),
        lambda: rng.choice([1, 2, 3, 4, 5, 98, 99], 60),
        lambda: 2021_03_01 + rng.integers(20, size=60),
        lambda: np.full(60, 7),
    ]
    frame = pl.DataFrame({f"g{at}": kinds[at % 8 if at < 64 else at % 4]() for at in range(200)}, nan_to_null=True)
    return frame.cast(pl.String).with_columns(g65=pl.col("g65") + " kg") if as_text else frame


@pytest.mark.parametrize("as_text", [False, True])
def test_twins_are_read_as_they_would_be_alone(as_text, monkeypatch):
    def read():
        table = read_table(wide_frame(0, as_text))
        return table, reread(wide_frame(1, as_text).rename(str.upper), table.specs)

    together = read()
    monkeypatch.setattr(twins, "FEWEST", 1000)
    for found, alone in zip(together, read(), strict=True):
        assert (found.specs, found.notes) == (alone.specs, alone.notes)
        for own, other in zip(found.columns, alone.columns, strict=True):
            assert own.values.equals(other.values, check_names=True, check_dtypes=True)


def test_a_few_of_thousands_of_counts_that_end_in_8_and_9_keep_them():
    counts = np.random.default_rng(0).poisson(20, (100, 1000))
    counts[:, 7] = np.repeat([0, 1, 2, 3, 4, 8, 9], [20, 20, 20, 20, 14, 3, 3])
    assert read_table(counts[:, :200]).columns[7].values.null_count() == 6
    assert read_table(counts).columns[7].values.to_list() == counts[:, 7].tolist()
