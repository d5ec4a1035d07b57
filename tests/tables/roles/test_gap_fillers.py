import numpy as np
import polars as pl

from untaught.tables.read import read_table


def test_a_mostly_blank_column_is_data_where_it_fills_anothers_gaps():
    amounts = np.random.default_rng(0).lognormal(3, 1, 600).round(2)
    turns = np.arange(600) % 30
    is_filled = {"Debit": turns != 0, "Credit": turns == 0, "Fee": turns == 1}
    statement = pl.DataFrame({name: np.where(own, amounts, np.nan) for name, own in is_filled.items()})
    assert [spec.role for spec in read_table(statement).specs] == ["number", "number", "ignored"]
