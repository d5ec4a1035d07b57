import pickle
from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest

from tests.samples import UNIX_TIME, blobs, same_partition
from untaught import AgglomerativeClustering, InputError, KMedoids, gower_distances
from untaught.features.gower import fit_gower
from untaught.neighbors.space import make_space
from untaught.tables.read import read_table, reread

FRAMES = pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])


def customers(frame):
    rows, labels = blobs(30, 2, 2)
    return frame({"spend": rows[:, 0], "visits": rows[:, 1], "plan": np.where(labels, "plus", "basic")}), labels


@FRAMES
@pytest.mark.parametrize(
    ("cells", "want"),
    [
        ([-40.0, -10.0, 0.0], [0, 0.75, 1]),
        ([1, 2, 5], [0, 0.25, 1]),
        ([UNIX_TIME, UNIX_TIME + 0.25, UNIX_TIME + 1], [0, 0.25, 1]),
        ([1e-30, 2e-30, 5e-30], [0, 0.25, 1]),
        ([7, 7, 7], [0, 0, 0]),
        (["a", "A", "a"], [0, 1, 0]),
        (["01", "1", "02"], [0, 1, 1]),
        ([None, "NA", None], [0, 1, 0]),
        ([True, False, None], [0, 1, 1]),
        (np.array(["2020-01-01", "2020-01-02", "2020-01-05"], "M8[ms]"), [0, 0.25, 1]),
        ([timedelta(1), timedelta(2), timedelta(5)], [0, 0.25, 1]),
    ],
)
def test_each_kind_of_column(frame, cells, want):
    np.testing.assert_allclose(gower_distances(frame({"id": cells}))[0], want)


def test_dtypes_decide():
    codes = pd.DataFrame({"zone": [1, 2, 5]})
    np.testing.assert_allclose(gower_distances(codes.astype("category"))[0], [0, 1, 1])
    np.testing.assert_allclose(gower_distances(codes, categorical=["zone"])[0], [0, 1, 1])
    np.testing.assert_allclose(gower_distances(codes.astype(object))[0], [0, 0.25, 1])
    np.testing.assert_allclose(gower_distances([[1, "a"], [2, "a"], [5, "b"]])[0], [0, 0.125, 1])
    np.testing.assert_allclose(
        gower_distances(pl.DataFrame({"day": [date(2020, 1, n) for n in (1, 2, 5)]}))[0, 1], 0.25
    )


@FRAMES
def test_a_missing_number_drops_out_of_the_mean(frame):
    got = gower_distances(frame({"a": [1.0, np.nan, 3.0], "b": [1.0, 2.0, 5.0], "empty": [np.nan] * 3}))
    np.testing.assert_allclose(got, [[0, 0.25, 1], [0.25, 0, 0.75], [1, 0.75, 0]])


@FRAMES
def test_two_tables_share_ranges_and_match_by_name(frame):
    first, second = frame({"a": [1.0, 11.0], "c": ["x", "y"]}), frame({"c": ["y", "new"], "a": [2, 21]})
    want = (np.array([[0.05, 1], [0.45, 0.5]]) + np.array([[1, 1], [0, 1]])) / 2
    np.testing.assert_allclose(gower_distances(first, second), want)
    np.testing.assert_allclose(gower_distances(second, first), want.T)


def test_weights_by_name_or_position():
    table = pl.DataFrame({"a": [0, 1, 4], "c": ["x", "y", "x"]})
    for weights in ({"c": 3}, [1, 3], pd.Series({"c": 3, "a": 1})):
        np.testing.assert_allclose(gower_distances(table, weights=weights)[0], [0, 3.25 / 4, 1 / 4])


def test_a_large_matrix_equals_numpy():
    rows = blobs(500, 3, gap=1)[0]
    want = (np.abs(rows[:, None] - rows) / np.ptp(rows, axis=0)).mean(axis=2)
    np.testing.assert_allclose(gower_distances(rows), want, atol=1e-14)


def test_a_read_table_is_coded_the_same_in_any_batch():
    cells, _ = customers(pl.DataFrame)
    table = read_table(cells.with_row_index("id"))
    coding = fit_gower(table, {"plan": 2, "visits": 0})
    want = gower_distances(cells.drop("visits"), weights={"plan": 2})
    anchors = make_space(coding.transform(table), coding.metric).keep()
    np.testing.assert_allclose(
        anchors.block(anchors.queries(coding.transform(reread(cells[40:], table.specs)))), want[40:]
    )


@FRAMES
@pytest.mark.parametrize(
    "model", [KMedoids(2, metric="gower", random_state=0), AgglomerativeClustering(metric="gower", linkage="average")]
)
def test_classes_take_mixed_frames(frame, model):
    cells, labels = customers(frame)
    model = pickle.loads(pickle.dumps(model.set_params(metric_params={"weights": {"plan": 0.5}}).fit(cells)))
    assert same_partition(model.labels_, labels)
    assert np.array_equal(model.predict(cells), model.labels_)
    new = frame({"spend": [19.0, np.nan], "visits": [1e9, 0.0], "plan": ["gold", None]})
    assert np.array_equal(model.predict(new), model.labels_[[-1, 0]])
    with pytest.raises(ValueError, match="same order"):
        model.predict(cells[["visits", "spend", "plan"]])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"weights": {"ag": 1}}, 'Did you mean "age"'),
        ({"weights": {"age": 0}}, "not all zero"),
        ({"other": pl.DataFrame({"years": [1]})}, 'no column "age"'),
        ({"other": pl.DataFrame({"age": ["old"]})}, "held numbers"),
        ({"other": pl.DataFrame({"age": [np.inf]})}, "infinity"),
    ],
)
def test_mistakes_are_named(options, words):
    with pytest.raises(InputError, match=words):
        gower_distances(pl.DataFrame({"age": [1, 2]}), **options)


def test_a_matrix_that_cannot_fit_is_refused():
    with pytest.raises(InputError, match="GB of memory"):
        gower_distances(np.arange(1e6)[:, None])
