"""Series: each kind of episode, clean series, and a history that goes on."""

import numpy as np
import polars as pl
import pytest

from untaught import apply, find_anomalies


def hourly(first=0, n=1500, seed=0):
    hours = first + np.arange(n)
    load = 100 + hours / 50 + 30 * np.sin(2 * np.pi * hours / 24) + np.random.default_rng(seed).normal(0, 3, n)
    return pl.DataFrame({"time": np.datetime64("2025-01-06", "ms") + hours.astype("m8[h]"), "load": load.round(1)})


def changed(frame, rows, change, column="load"):
    values = frame[column].to_numpy().copy()
    values[rows] = change(values[rows])
    return frame.with_columns(pl.Series(column, values, nan_to_null=True))


@pytest.mark.parametrize(
    ("kind", "rows", "change", "words"),
    [
        ("spike", slice(690, 691), lambda own: own + 40, "at 2025-02-03 18:00, where about"),
        ("shift", slice(690, None), lambda own: own + 35, "and stays there"),
        ("frozen", slice(690, 710), lambda own: own[0], "for 20 readings from 2025-02-03 18:00"),
        ("missing", slice(690, 720), lambda _: np.nan, "no load for 30 hours"),
        ("stretch", slice(690, 730), lambda own: own - 13, "averages"),
    ],
)
def test_each_kind_is_one_episode(kind, rows, change, words):
    (episode,) = find_anomalies(changed(hourly(), rows, change)).anomalies.episodes
    assert episode.kind == kind
    assert abs(episode.rows[0] - 691) <= 8 * (kind == "stretch")
    assert words in episode.sentence


def test_rows_that_are_not_there_are_told_of_on_the_next_one():
    frame = hourly()
    rows = find_anomalies(pl.concat([frame[:690], frame[720:]])).rows
    assert rows["flagged"].arg_true().to_list() == [690]


@pytest.mark.parametrize(("day", "times"), [(132, 10), (130, 0.01)])
def test_a_tenfold_sunday_and_a_day_of_nothing(day, times):
    days = np.datetime64("2024-01-01") + np.arange(365)
    sales = np.where(np.arange(365) % 7 == 6, 100, 1200) * np.random.default_rng(0).normal(1, 0.15, 365)
    frame = changed(pl.DataFrame({"day": days, "sales": sales.round()}), day, lambda own: own * times, "sales")
    assert find_anomalies(frame).rows["flagged"].arg_true().to_list() == [day]


@pytest.mark.parametrize("seed", range(3))
def test_clean_series_and_working_days_have_no_flag(seed):
    random = np.random.default_rng(seed)
    days = np.busday_offset("2022-01-03", np.arange(600))
    assert find_anomalies(pl.DataFrame({"day": days, "price": 100 + random.normal(size=600).cumsum()})).n_flagged == 0
    assert find_anomalies(hourly(seed=seed)).n_flagged == 0


def test_each_key_is_its_own_series_in_any_order_and_time_can_be_switched_off():
    small = changed(hourly(), 690, lambda own: own + 40).with_columns(site=pl.lit("small"))
    both = pl.concat([small, hourly(seed=1).with_columns(pl.col("load") * 20, site=pl.lit("large"))])
    both = both.sample(fraction=1, shuffle=True, seed=0)
    found = find_anomalies(both, within="site", show="site")
    assert found.rows.filter("flagged").select(both.columns).equals(small[690])
    assert found.anomalies.bands[0].whose == "site small"
    assert "series-1" in found.figures
    assert find_anomalies(both, within="site", time="none").n_flagged == 0


def test_the_band_holds_the_ordinary_readings():
    (band,) = find_anomalies(changed(hourly(), 690, lambda own: own + 40)).anomalies.bands
    low, _, high = band.expected
    assert np.flatnonzero((band.values < low) | (band.values > high)).tolist() == [690]


def test_apply_goes_on_day_by_day_and_after_a_long_pause(tmp_path):
    fitted = find_anomalies(hourly())
    fitted.save(tmp_path)
    assert apply(tmp_path / "model.untaught", hourly()).rows.equals(fitted.rows)
    model = fitted
    for day in range(5):
        model = apply(model, hourly(1500 + 24 * day, 24, seed=day))
        assert model.n_flagged == 0
    for first, n in ((1620, 24), (1620 + 8760, 24), (1620 + 8760, 500)):
        later = changed(hourly(first, n, seed=9), 10, lambda own: own + 45)
        assert apply(model, later).rows["flagged"].arg_true().to_list() == [10]
