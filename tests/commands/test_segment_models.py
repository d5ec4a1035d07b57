import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.svm import LinearSVC

from tests.supervised.tables import simulated
from untaught import InputError, SegmentedClassifier, segment_models, threads
from untaught.steps.segmented import cross_validate as trial

TASKS = ("regression", "binary", "three classes")


@pytest.fixture
def few_trees(monkeypatch):
    """The boosted trees take much of the time, and have no say in `helps`."""
    monkeypatch.setattr("untaught.supervised.boosting.ROUNDS", 2)


def scores(result):
    return {name: model.score.value for name, model in result.comparison.models.items()}


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("scene", [{}, {"placed_in": 0}, {"n_rows": 2000, "n_columns": 20, "placed_in": 2}])
def test_segments_help_where_slopes_differ(task, scene, few_trees):
    assert segment_models(simulated(1, task, effect=0.8, **scene), "y").helps is True


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("scene", [{}, {"placed_in": 0, "shape": "skewed"}])
def test_they_do_not_where_one_rule_holds(task, scene, few_trees):
    assert segment_models(simulated(1, task, **scene), "y").helps is False


def test_telco(public_data):
    result = segment_models(public_data / "tables/telco_churn.csv", "Churn")
    assert result.helps is False
    assert all(0.835 < score < 0.855 for score in scores(result).values())


def test_a_large_gap_that_is_within_noise_is_not_called_the_same(public_data):
    (note,) = segment_models(public_data / "tables/wholesale.csv", "Grocery").comparison.notes
    assert "worse, though within the folds' noise" in note


def test_a_folds_predictions_owe_nothing_to_its_held_out_rows(monkeypatch):
    frame, folds, fold = simulated(0, n_rows=400, effect=1), [], trial._fold

    def recorded(*arguments):
        folds.append((yield from fold(*arguments)))
        return folds[-1]

    monkeypatch.setattr(trial, "_fold", recorded)
    with threads(1):
        segment_models(frame, "y")
        before = folds[0]
        is_held = pl.Series(np.isin(np.arange(400), before.held))
        is_other = is_held & (pl.int_range(400, eager=True) != before.held[0])
        folds.clear()
        segment_models(
            frame.with_columns(y=pl.col("y") + 9 * is_held.cast(int), maa=pl.col("maa") + is_other.cast(int)), "y"
        )
    after = next(each for each in folds if np.array_equal(each.held, before.held))
    for name in ("overall", "segmented", "trees"):
        np.testing.assert_array_equal(getattr(after, name)[0], getattr(before, name)[0])


def test_copies_of_rows_are_no_evidence():
    result = segment_models(pl.concat([simulated(0, n_rows=150)] * 10), "y")
    assert result.helps is False
    assert scores(result)["boosted_trees"] < scores(result)["global"]


def test_threads_and_units_change_nothing():
    frame = simulated(2, n_rows=400, effect=1)
    with threads(1):
        alone = segment_models(frame, "y")
    assert segment_models(frame, "y").summary == alone.summary
    moved = segment_models(frame.with_columns(pl.col("y") * 1e-7, pl.col("maa") * 1e6 + 1e9), "y")
    assert scores(moved) == pytest.approx(scores(alone), abs=1e-3)


@pytest.mark.parametrize(("task", "model"), [("regression", Ridge()), ("three classes", LogisticRegression())])
def test_the_default_model_is_scikit_learns(task, model, few_trees):
    frame = simulated(0, task, n_rows=400, effect=1)
    ours, theirs = segment_models(frame, "y", segments=3), segment_models(frame, "y", segments=3, model=model)
    assert scores(ours) == pytest.approx(scores(theirs), abs=1e-3)


def test_other_models(few_trees):
    frame = simulated(0, "binary", n_rows=300, placed_in=0, effect=2)
    assert segment_models(frame, "y", model=LinearSVC(), by="plan").comparison.measure == "accuracy"
    assert segment_models(frame, "y", model="tree").comparison.models["global"].title == "One decision tree"


@pytest.mark.parametrize(("no", "yes"), [(1, 2), (9, 10), ("stays", "leaves"), (False, True)])
def test_class_weights_go_by_the_targets_own_labels(no, yes, few_trees):
    frame = simulated(0, n_rows=200)
    frame = frame.with_columns(y=pl.Series([yes if each else no for each in frame["y"].rank() > 150]))
    for label, share in (no, 0.75), (yes, 0.25):
        model = RidgeClassifier(class_weight={label: 1e6}, alpha=1e12)  # always says that label
        assert segment_models(frame, "y", model=model).comparison.models["global"].score.value == pytest.approx(share)


def test_a_segment_may_lack_a_weighted_class(few_trees):
    frame = simulated(0, n_rows=300).with_columns(side=pl.int_range(300) % 2)
    frame = frame.with_columns(y=pl.when(pl.col("y") > 0).then(2).otherwise("side"))
    weighted = LogisticRegression(class_weight={1: 2})
    assert segment_models(frame, "y", model=weighted, by="side").comparison.columns == ("side",)
    model = SegmentedClassifier(weighted, by="side").fit(frame.drop("y"), frame["y"])
    assert sorted(sorted(own.class_weight.items()) for own in model.estimators_) == [[(0, 1), (2, 1)], [(1, 2), (2, 1)]]
    with pytest.raises(InputError, match='no class "3"'):
        segment_models(frame, "y", model=LogisticRegression(class_weight={3: 2}))


def test_few_rows_fall_back_and_say_so():
    result = segment_models(simulated(0, n_rows=40, effect=2), "y")
    assert result.helps is False
    assert all("fewer than 50" in segment.falls_back for segment in result.segments)


def test_two_numbers_are_classes_and_rows_with_no_target_are_still_placed():
    frame = simulated(0, n_rows=200).with_columns(y=pl.when(pl.int_range(200) >= 10).then((pl.col("y") > 0) * 5))
    result = segment_models(frame, "y")
    assert result.comparison.classes == ("0", "5")
    assert "10 rows with no target" in result.comparison.method
    assert result.rows["segment"].count() == 200


def test_a_column_that_gives_the_target_away_is_suspected():
    result = segment_models(simulated(0, n_rows=200).with_columns(twice=pl.col("y") * 2), "y")
    assert result.helps is False
    assert "gives the target away" in str(result).replace("\n", " ")


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("plann", {}, 'Did you mean "plan"'),
        ("y", {"by": "y"}, "cannot rest on the target"),
        ("y", {"by": "maa", "weights": {"maa": 0}}, "a weight of 0"),
        ("y", {"weights": {"y": 2}}, "is the target"),
        ("y", {"segments": 1}, "at least 2"),
        ("y", {"model": "svm"}, "linear, tree, forest"),
        ("y", {"model": Ridge}, "such as Ridge"),
        ("plan", {"model": Ridge()}, "has no numbers"),
        ("same", {}, "nothing to predict"),
        ("rare", {}, "has only 2 rows"),
    ],
)
def test_mistakes_are_named(target, options, message):
    frame = simulated(0, n_rows=100).with_columns(same=1, rare=pl.int_range(100) < 2)
    with pytest.raises(InputError, match=message):
        segment_models(frame, target, **options)


def test_the_command(command, open_report):
    hostile = "<img src=x onerror=alert(1)>"
    simulated(1, effect=1).rename({"y": hostile}).with_columns(
        email=pl.format("p{}@x.org", pl.int_range(1000))
    ).write_csv("t.csv")
    assert "beats one for all" in command("segment-models", "t.csv", "--target", hostile, "--out", "out").out
    assert json.loads(Path("out/summary.json").read_text())["helps"] is True
    assert "@x.org" not in Path("out/report.html").read_text(encoding="utf-8")
    page = open_report("out/report.html", 390)
    assert hostile in page.inner_text("#models h2")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_the_default_model_needs_no_scikit_learn(penguins):
    script = "import sys, untaught; untaught.segment_models(sys.argv[1], 'sex'); print('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script, penguins], capture_output=True, text=True).stdout == "False\n"


def test_a_forest_cannot_score_by_recognising_a_patient(few_trees):
    rng = np.random.default_rng(0)
    patients = np.repeat(np.arange(60), 6)
    traits = rng.normal(size=(60, 4))[patients] + rng.normal(0, 0.02, (360, 4))
    visits = pl.DataFrame(traits, schema=["height", "pulse", "iron", "score"])
    assert max(scores(segment_models(visits, "score", model="forest")).values()) > 0.6
    named = segment_models(visits.with_columns(patient_id=patients), "score", model="forest")
    assert max(scores(named).values()) < 0.2
    assert '"patient_id" stayed in one fold' in named.to_json().replace("\\", "")
