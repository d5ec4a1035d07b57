"""Reviews, rows known to be good, and the second tier."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from untaught import AutoAnomaly, InputError, IsolationForest, apply, find_anomalies
from untaught.tables.roles.results import result_columns


def two_sorts(seed=0):
    """Rows 0 to 3 are far out in a, and 4 to 7 in b. Rows 8 to 27 are a little way out in b."""
    random = np.random.default_rng(seed)
    rows = random.normal(size=(2000, 4))
    rows[:4, 0] += 12
    rows[4:8, 1] += 9
    rows[8:28, 1] = 3.2
    return pl.DataFrame(rows, schema=list("abcd"))


def with_answers(frame, answers):
    return frame.with_columns(fraud=pl.Series([answers.get(row) for row in range(len(frame))], dtype=pl.String))


def test_a_no_clears_its_like_and_a_yes_raises_its_like(tmp_path):
    frame = two_sorts()
    before = find_anomalies(frame).rows
    assert before["flagged"].arg_true().to_list() == list(range(8))
    found = find_anomalies(with_answers(frame, {0: "No", 4: "yes", 8: "yes"}), labels="fraud")
    assert found.rows["flagged"].arg_true().to_list() == [4, 5, 6, 7, 8]
    assert found.rows["anomaly_score"].rank()[9:28].mean() > before["anomaly_score"].rank()[9:28].mean()
    assert found.model.n_rows_held == 3
    found.save(tmp_path)
    assert apply(tmp_path / "model.untaught", frame).rows["anomaly_score"].equals(found.rows["anomaly_score"])
    assert apply(tmp_path / "model.untaught", two_sorts(1)).rows["flagged"].arg_true().to_list() == [4, 5, 6, 7]


def test_blank_labels_change_nothing_and_other_words_are_refused():
    frame = two_sorts()
    blank = find_anomalies(with_answers(frame, {}), labels="fraud").rows
    assert blank["anomaly_score"].equals(find_anomalies(frame).rows["anomaly_score"])
    with pytest.raises(InputError, match='"maybe"'):
        find_anomalies(with_answers(frame, {0: "maybe"}), labels="fraud")


def test_rows_known_to_be_good_vouch_for_their_like(tmp_path):
    found = find_anomalies(two_sorts(), clean=True)
    assert found.n_flagged == 0
    assert found.model.n_rows_held == 2000
    found.save(tmp_path)
    new = pl.DataFrame([[12.0, 0, 0, 0], [0, 0, 25, 0]], schema=list("abcd"), orient="row")
    assert apply(tmp_path / "model.untaught", new).rows["flagged"].to_list() == [False, True]


def test_novelty_sees_the_holes_among_good_rows():
    random = np.random.default_rng(0)
    centres = random.normal(size=(60, 6))
    good, new = (centres[random.integers(60, size=1000)] + random.normal(0, 0.05, (1000, 6)) for _ in range(2))
    new[:100] = random.normal(0, 0.5, (100, 6))
    detector = AutoAnomaly(novelty=True, random_state=0).fit(good)
    assert roc_auc_score(np.arange(1000) < 100, -detector.score_samples(new)) > 0.999
    assert (detector.predict(new)[100:] == 1).all()


def test_rows_that_are_odd_in_many_columns_at_once_are_worth_a_look():
    random = np.random.default_rng(0)
    rows = random.normal(size=(2000, 10)) + random.normal(size=(2000, 1))
    assert not find_anomalies(pl.DataFrame(rows)).rows["worth_a_look"].any()
    rows[:100] *= 1.8
    found = find_anomalies(pl.DataFrame(rows)).rows
    assert not (found["worth_a_look"] & found["flagged"]).any()
    assert found["worth_a_look"][:100].sum() > 30
    assert (IsolationForest(random_state=0).fit_predict(rows)[:100] == -1).sum() > 30
    assert result_columns(found.columns) == {"anomaly_score", "flagged", "reason", "worth_a_look"}


def test_the_forest_knows_a_wild_value_among_four():
    forest = IsolationForest(random_state=0).fit([[-1.1], [0.3], [0.5], [100]])
    assert forest.predict([[0.1], [0], [90]]).tolist() == [1, 1, -1]


def test_fresh_rows_are_ordinary_after_a_fit_on_as_many_columns_as_rows():
    rows = np.random.default_rng(1).normal(size=(600, 100))
    assert (AutoAnomaly(random_state=0).fit(rows[:100]).predict(rows[100:]) == -1).mean() < 0.02


def test_answers_by_row_number_are_those_of_a_column():
    frame = pl.DataFrame(np.random.default_rng(0).standard_t(3, (300, 3)))
    by_column = find_anomalies(with_answers(frame, {0: "no", 4: "yes", 8: "yes"}), labels="fraud").rows
    assert find_anomalies(frame, real=[9, 5], fine=1).rows.equals(by_column.drop("fraud"))
    assert not find_anomalies(frame).rows["flagged"][4]
    with pytest.raises(InputError, match="real must be from 1 to 300; got 301"):
        find_anomalies(frame, real=301)
    with pytest.raises(InputError, match="Row 5 is given to both"):
        find_anomalies(frame, real=5, fine=5)
