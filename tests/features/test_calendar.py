"""A saved model does not expire, and still knows a wrong date and a constant that has changed."""

import datetime as dt

import numpy as np
import polars as pl
import pytest

from untaught import AutoAnomaly, apply, explore, find_anomalies


def orders(first_day, seed=0, n=450):
    random = np.random.default_rng(seed)
    placed = np.datetime64("2024-01-01") + first_day + np.arange(n) // 5
    return pl.DataFrame(
        {
            "placed": placed,
            "delivered": placed + random.integers(1, 6, n),
            "amount": random.normal(50, 8, n).round(2),
            "failed_logins": 0,
            "year": 2024 + first_day // 365,
        }
    )


def with_cell(frame, column, value, row=7):
    return frame.with_columns(frame[column].clone().scatter(row, value))


@pytest.mark.parametrize("fit", [find_anomalies, explore])
def test_later_rows_are_ordinary_and_no_drift(fit):
    fitted = fit(orders(0))
    assert apply(fitted, orders(0)).rows.equals(fitted.rows)
    for first_day in (90, 270, 4000):
        found = apply(fitted, orders(first_day, seed=1))
        assert found.n_flagged <= 2
        assert not found.drift.drifted
    assert apply(fitted, orders(-900, seed=1)).drift.drifted


@pytest.mark.parametrize("year", [2014, 2026, 2042, 2204])
def test_a_mistyped_year_is_unusual_at_the_fit_and_after(year):
    wrong = dt.date(year, 7, 2)
    assert find_anomalies(with_cell(orders(0), "placed", wrong)).rows["flagged"][7]
    rows = apply(find_anomalies(orders(0)), with_cell(orders(180, seed=1), "placed", wrong)).rows
    assert rows["flagged"][7]
    assert str(wrong) in rows["reason"][7]


def test_a_late_delivery_is_still_seen_a_year_on_under_its_true_date():
    later = with_cell(orders(366, seed=1), "delivered", dt.date(2025, 2, 20))
    rows = apply(find_anomalies(orders(0)), later).rows
    assert rows["flagged"].arg_true().to_list() == [7]
    assert "2025-02-20" in rows["reason"][7]
    assert "2024" not in rows["reason"][7]


def test_a_constant_that_changes_is_an_anomaly():
    fitted = find_anomalies(orders(0))
    later = with_cell(orders(366, seed=1), "failed_logins", 40)
    for new in (later, later.with_columns(pl.col("failed_logins").cast(pl.Float64).cast(pl.String))):
        rows = apply(fitted, new).rows
        assert rows["flagged"].arg_true().to_list() == [7]
        assert rows["reason"][7] == "failed_logins is not 0, as it was in every earlier row"
    assert AutoAnomaly(random_state=0).fit(orders(0)).predict(later)[7] == -1
    assert apply(fitted, later.drop("failed_logins")).n_flagged == 0
    assert apply(find_anomalies(orders(0), ignore="failed_logins"), later).n_flagged == 0
