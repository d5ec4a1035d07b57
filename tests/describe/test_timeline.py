"""Shares over time against Polars' own counts, and trends against chance."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from untaught.describe.timeline import timeline_of
from untaught.tables.table import Column, ColumnSpec


def dates(days):
    return Column(ColumnSpec("day", "date", ""), pl.Series([date(2024, 1, 1) + timedelta(int(day)) for day in days]))


@pytest.mark.parametrize(("span", "unit"), [(10, "day"), (100, "week"), (500, "month"), (9000, "year")])
def test_the_unit_suits_the_span(span, unit):
    assert timeline_of(dates(np.arange(span)), np.arange(span) % 2).unit == unit


def test_shares_are_those_of_each_period_among_rows_with_a_slice():
    rng = np.random.default_rng(0)
    column = dates(rng.integers(0, 366, 900))
    labels = rng.integers(-1, 3, 900)
    frame = pl.DataFrame({"month": column.values.dt.month(), "label": labels}).filter(pl.col("label") >= 0)
    expected = frame.group_by("month").agg((pl.col("label") == 2).mean()).sort("month")["label"]
    assert np.allclose(timeline_of(column, labels).shares[2], expected, atol=1e-4)


def test_one_day_is_no_timeline():
    assert timeline_of(dates(np.zeros(50)), np.arange(50) % 2) is None


def test_a_planted_trend_is_found_and_chance_is_not():
    rng = np.random.default_rng(0)
    days = rng.integers(0, 365, 2000)
    column = dates(days)
    assert sum(any(timeline_of(column, rng.integers(0, 40, 2000)).trends) for _ in range(200)) <= 6
    labels = np.where(rng.random(2000) < days / 3650, 0, rng.integers(1, 40, 2000))
    assert timeline_of(column, labels).trends == ("rising", *[""] * 39)
