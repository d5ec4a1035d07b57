import re

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import average_precision_score

from tests.anomaly.cases import N_ROWS, PLANTED, broken_sum, inside_a_ring, tight_clump
from untaught import AutoAnomaly


def fitted(rows):
    return AutoAnomaly(random_state=0).fit(rows)


def flagged(rows):
    return np.flatnonzero(fitted(rows).anomaly_scores_ > 1).tolist()


def numbers_in(text):
    return [float(found.replace(",", "")) for found in re.findall(r"(?<![\w.])-?\d[\d,]*\.?\d*", text)]


@pytest.mark.parametrize("name", PLANTED)
def test_each_kind_of_anomaly_is_ranked_first_and_flagged(name):
    rows, n_planted = PLANTED[name](np.random.default_rng(7))
    scores = fitted(rows).anomaly_scores_
    assert average_precision_score(np.arange(N_ROWS) < n_planted, scores) >= 0.9
    assert (scores[:n_planted] > 1).mean() >= 0.9
    assert (scores[n_planted:] > 1).mean() <= 0.005


def test_each_columns_own_unit_and_offset_change_nothing():
    rows, _ = broken_sum(np.random.default_rng(0))
    moved = rows * [1e-8, 1, 1e6, 3] + [0, 1e7, -5, 0]
    np.testing.assert_allclose(fitted(moved).anomaly_scores_, fitted(rows).anomaly_scores_, atol=0.01)


@pytest.mark.parametrize(("n_columns", "distance", "size"), [(2, 4, 40), (10, 5, 40), (5, 6, 8)])
def test_a_clump_is_one_finding_and_new_rows_can_join_it(n_columns, distance, size):
    rows, _ = tight_clump(np.random.default_rng(0), n_columns, distance, size)
    detector = fitted(rows)
    assert (detector.clump_labels_[:size] == 0).all()
    assert np.count_nonzero(detector.clump_labels_[size:] >= 0) <= 2
    assert detector.explain(rows[:size].mean(axis=0, keepdims=True))[0].startswith("one of a group of")


def test_a_tiny_clump_is_found_in_a_table_larger_than_any_sample():
    rows = np.random.default_rng(0).normal(size=(60_000, 4))
    rows[:15] = 3.5 + 0.02 * rows[:15]
    assert np.flatnonzero(fitted(rows).clump_labels_ >= 0).tolist() == list(range(15))


@pytest.mark.parametrize("shape", ["many small groups", "a far tenth", "mostly zero", "long-tailed counts"])
def test_structure_is_not_an_anomaly(shape):
    random = np.random.default_rng(0)
    noise = random.normal(size=(N_ROWS, 5))
    rows = {
        "many small groups": noise + random.normal(0, 30, (25, 5))[random.integers(25, size=N_ROWS)],
        "a far tenth": noise + 15 * (random.random((N_ROWS, 1)) < 0.1),
        "mostly zero": np.exp(5 + noise) * (random.random(noise.shape) < 0.1),
        "long-tailed counts": random.negative_binomial(1, 0.1, (N_ROWS, 2)),
    }[shape]
    assert len(flagged(rows)) <= 0.002 * N_ROWS


def test_a_missing_cell_breaks_no_relation():
    random = np.random.default_rng(0)
    rows, _ = broken_sum(random)
    rows[20:][random.random((N_ROWS - 20, 4)) < 0.05] = np.nan
    found = flagged(rows)
    assert found[:20] == list(range(20))
    assert len(found) <= 23


def test_a_stray_value_in_a_column_that_never_varies():
    rows = np.c_[np.random.default_rng(0).random((1000, 2)), np.zeros(1000)]
    assert fitted(rows).predict([[0.5, 0.5, 0], [0.5, 0.5, 7]]).tolist() == [1, -1]
    rows[4, 2] = 500
    assert flagged(rows) == [4]
    assert fitted(rows).explain(rows[4:5]) == ["x2 500; nearly every row has 0"]


def test_huge_values_give_finite_scores():
    rows = np.random.default_rng(0).lognormal(size=(500, 3))
    rows[0, 0], rows[1, 1] = 1.7e308, -1.7e308
    detector = fitted(rows)
    assert np.isfinite(detector.anomaly_scores_).all()
    assert (detector.anomaly_scores_[:2] > 1).all()
    assert detector.explain(rows[:1])[0].startswith("x0 1.7e+308")


@pytest.mark.parametrize("shape", [(1, 1), (2, 3), (3, 1), (9, 40), (60, 400)])
def test_tiny_and_wide_tables(shape):
    rows = np.random.default_rng(0).normal(size=shape)
    detector = fitted(rows)
    assert (detector.anomaly_scores_ <= 1).all()
    assert np.isfinite(detector.score_samples(rows + 100)).all()
    assert len(detector.explain(rows)) == len(rows)


@pytest.fixture
def staff():
    random = np.random.default_rng(0)
    job = random.choice(["intern", "clerk", "director"], N_ROWS)
    pay = np.select([job == "intern", job == "clerk"], [15e3, 40e3], 120e3) * random.lognormal(0, 0.08, N_ROWS)
    office = np.where(job == "director", "corner", random.choice(["open", "shared"], N_ROWS))
    town = [f"town {rank}" for rank in random.zipf(1.8, N_ROWS)]
    return pl.DataFrame({"job": job, "salary": pay.round(), "office": office, "town": town})


def test_a_long_tail_of_levels_is_no_anomaly(staff):
    assert flagged(staff) == []


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        (("pirate", 40e3, "open"), r"job pirate; seen in only 1 of 2,001 rows"),
        (("director", 120e3, "shared"), r"job director with office shared; seen in 1 row, where chance would give 2"),
        (("intern", 118e3, "open"), r"salary 118,000; similar rows have [\d,]+ to [12]\d,\d\d\d, given .*job intern"),
    ],
)
def test_mixed_rows_are_flagged_with_their_reason(staff, row, reason):
    frame = pl.concat([staff, pl.DataFrame([(*row, "town 1")], staff.schema, orient="row")])
    assert flagged(frame) == [N_ROWS]
    (given,) = fitted(frame).explain(frame[-1])
    assert re.search(reason, given), given


def test_the_reason_for_a_broken_sum_gives_the_right_total():
    rows, _ = broken_sum(np.random.default_rng(0))
    reason = fitted(rows).explain(rows[:1])[0]
    assert reason.startswith("x3 ")
    assert numbers_in(reason)[:2] == pytest.approx([rows[0, 3], rows[0, :3].sum()], rel=0.01)


def test_the_reason_for_a_lone_row_points_at_real_rows():
    rows, _ = inside_a_ring(np.random.default_rng(0))
    rows[0] = 0.45, 0
    reason = fitted(rows).explain(rows[:1])[0]
    assert re.search(r"x0 0.45; the nearest typical rows have", reason)
    assert 0.8 < numbers_in(reason)[1] < 1
