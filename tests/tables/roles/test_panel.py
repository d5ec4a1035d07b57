import numpy as np
import polars as pl
import pytest

from untaught.tables.options import NO_OPTIONS, ReadOptions
from untaught.tables.read import read_table
from untaught.tables.roles.panel import find_design

WHO, WHEN = np.divmod(np.arange(120), 6)
SIZES = np.random.default_rng(0).normal(50, 9, 120)


def table_of(options=NO_OPTIONS, **columns):
    return read_table(pl.DataFrame({**columns, "size": SIZES}), options)


@pytest.mark.parametrize(
    "columns",
    [
        {"chick": WHO + 1, "week": WHEN},
        {"city": [f"city {at}" for at in WHO], "year": 2000 + WHEN // 3, "month": WHEN % 3 + 1},
        {"Subject": WHO * 7 + 300},
    ],
)
def test_subjects_are_found_by_a_crossed_time_or_by_name(columns):
    table = table_of(**columns)
    design = find_design(table.columns)
    assert design.subject == next(iter(columns))
    assert len(set(zip(design.subjects, WHO, strict=True))) == len(set(design.subjects)) == 20
    assert table.column(design.subject).spec.role != "number"


def test_an_ignored_subject_and_time_still_show_the_panel():
    table = table_of(ReadOptions(ignore=("firm", "year")), firm=[f"f{at}" for at in WHO], year=1990 + WHEN)
    assert find_design(table.columns).subject == "firm"


def test_classes_and_counts_are_no_subjects():
    rng = np.random.default_rng(1)
    table = table_of(class_id=WHO // 2, pets=np.sort(rng.poisson(4, 120)), year=rng.integers(2000, 2005, 120))
    assert find_design(table.columns).subjects is None
    assert table.column("pets").spec.role == "number"


def test_a_count_that_starts_again_is_a_row_number():
    assert table_of(index=np.arange(120) % 40 + 1).column("index").spec.role == "ignored"


def test_logs_and_squares_are_copies_but_columns_that_only_rise_together_are_not():
    table = table_of(log_size=np.log10(SIZES), squared=SIZES**2 / 100, place=SIZES.argsort().argsort() / 7)
    assert [spec.role for spec in table.specs] == ["ignored", "ignored", "number", "number"]
    assert table.specs[0].note == 'The logarithm of "size".'


def test_a_time_that_no_two_rows_share_crosses_nothing():
    table = table_of(arm=WHO % 2 + 1, age=SIZES[::-1] / 2)
    assert find_design(table.columns).subjects is None
