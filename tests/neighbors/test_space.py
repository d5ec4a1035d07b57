import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import haversine_distances

from tests.samples import UNIX_TIME
from untaught import InputError
from untaught.neighbors.space import make_space

IN_SCIPY = ["euclidean", "cityblock", "chebyshev", "cosine", "correlation", "hamming", "jaccard"]


def sample(metric, n_rows, n_columns, seed=0):
    rng = np.random.default_rng(seed)
    if metric == "haversine":
        return rng.uniform(-1.5, 1.5, (n_rows, 2)) * [1, 2]
    if metric in ("hamming", "jaccard"):
        return rng.integers(0, 3, (n_rows, n_columns)).astype(float)
    return rng.normal(size=(n_rows, n_columns))


def naive_gower(first, second, ranges, weights, categorical):
    total = shared = 0.0
    for x, y, span, weight, is_category in zip(first, second, ranges, weights, categorical, strict=True):
        if is_category:
            total, shared = total + weight * (not np.array_equal(x, y, equal_nan=True)), shared + weight
        elif not np.isnan(x - y):
            total, shared = total + weight * min(abs(x - y) / span, 1), shared + weight
    return total / shared


@pytest.mark.parametrize("metric", IN_SCIPY)
@given(n_rows=st.integers(1, 150), n_columns=st.integers(2, 20), seed=st.integers(0, 99))
def test_blocks_equal_scipy(metric, n_rows, n_columns, seed):
    rows = sample(metric, n_rows, n_columns, seed)
    some, others = np.random.default_rng(seed).integers(n_rows, size=(2, n_rows))
    space = make_space(rows, metric)
    np.testing.assert_allclose(space.block(some, others), cdist(rows[some], rows[others], metric), atol=1e-12)
    whole = space.block()
    assert np.array_equal(whole, whole.T)
    assert not whole.diagonal().any()


def test_haversine_equals_scikit_learn():
    rows = sample("haversine", 100, 2)
    np.testing.assert_allclose(make_space(rows, "haversine").block(), haversine_distances(rows), atol=1e-12)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "cosine", "correlation", "haversine"])
def test_a_norm_on_the_points_gives_the_distance(metric):
    space = make_space(sample(metric, 50, 4), metric)
    lengths = cdist(space.points, space.points, space.norm.replace("manhattan", "cityblock"))
    np.testing.assert_allclose(space.metric.to_distance(lengths), space.block(), atol=1e-12)
    np.testing.assert_allclose(space.metric.from_distance(space.block()), lengths, atol=1e-12)
    assert space.metric.to_distance(np.inf) == space.metric.from_distance(np.inf) == np.inf


def test_gower_equals_its_definition_on_new_rows_too():
    rng = np.random.default_rng(0)
    rows = np.c_[rng.normal(size=(90, 2)) * [1, 50] - 70, rng.integers(4, size=90) / 10]
    rows[rng.random(rows.shape) < 0.2] = np.nan
    weights, categorical = [1, 2, 0.5], [False, False, True]
    anchors = make_space(rows[:20], "gower", params={"weights": weights, "categorical": categorical}).keep()
    ranges = np.nanmax(rows[:20], axis=0) - np.nanmin(rows[:20], axis=0)
    want = cdist(rows, rows[:20], lambda x, y: naive_gower(x, y, ranges, weights, categorical))
    np.testing.assert_allclose(anchors.block(anchors.queries(rows)), want, atol=1e-12)


def test_gower_rows_that_share_no_column_are_far_apart():
    got = make_space([[1, np.nan], [np.nan, 2], [np.nan, np.nan]], "gower").block()
    assert np.array_equal(got, 1 - np.eye(3))


@pytest.mark.parametrize(("metric", "empty"), [("cosine", 0.0), ("correlation", 0.1)])
def test_a_row_without_direction_is_unlike_every_other(metric, empty):
    got = make_space([[empty] * 3, [empty] * 3, [1, 2, 4], [-3, 0, 1]], metric).block()
    np.testing.assert_allclose(got[0], [0, 0, 1, 1])


def test_an_offset_changes_nothing():
    rows = np.round(sample("euclidean", 70, 3) * 64) / 64
    assert np.array_equal(make_space(rows + UNIX_TIME).block(), make_space(rows).block())


@pytest.mark.parametrize("metric", ["cosine", "precomputed", lambda x, y: 1 - x @ y / np.sqrt(x @ x * (y @ y)) + 1e-15])
def test_anchors_place_new_rows(metric):
    rows, new, kept = sample("cosine", 80, 5), sample("cosine", 30, 5, seed=1), np.arange(3, 80, 7)
    want = cdist(new, rows[kept], "cosine")
    if metric == "precomputed":
        rows, new = cdist(rows, rows, "cosine"), cdist(new, rows, "cosine")
    anchors = make_space(rows, metric).keep(kept)
    index, distance = anchors.nearest(anchors.queries(new))
    assert np.array_equal(index, want.argmin(axis=1))
    np.testing.assert_allclose(distance, want.min(axis=1), atol=1e-12)


def test_anchors_survive_pickling():
    space = make_space(sample("euclidean", 10, 3))
    anchors = space.keep()
    assert np.array_equal(anchors.block(space), pickle.loads(pickle.dumps(anchors)).block(space))


@pytest.mark.parametrize(
    ("alias", "p", "name"),
    [("l1", None, "manhattan"), ("minkowski", None, "euclidean"), ("minkowski", np.inf, "chebyshev")],
)
def test_aliases(alias, p, name):
    assert make_space([[1.0]], alias, p=p).metric.name == name


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        ([[1.0]], {"metric": "euclidian"}, 'Did you mean "euclidean"'),
        ([[1.0]], {"metric": "minkowski", "p": 0}, "p must be a number"),
        ([[1.0]], {"params": {"w": [1]}}, "no parameter 'w'"),
        (np.eye(3), {"metric": "mahalanobis", "params": {"VI": np.eye(2)}}, r"shape \(3, 3\)"),
        ([[1.0, np.nan]], {}, "NaN"),
        ([[1e200]], {}, "too large"),
        ([[1.0, np.inf]], {"metric": "gower"}, "infinity"),
        ([[1.0]], {"metric": "gower", "params": {"weights": [-1]}}, "column weights"),
        ([[51.5, -0.1]], {"metric": "haversine"}, "radians"),
        ([[0.1, 0.2, 0.3]], {"metric": "haversine"}, "two columns"),
        ([[0.0, 1.0]], {"metric": "precomputed"}, "square"),
        ([[0.0, 1.0], [2.0, 0.0]], {"metric": "precomputed"}, "symmetric"),
        ([[1.0, 0.2], [0.2, 1.0]], {"metric": "precomputed"}, "similarities"),
        ([[0.0, -1.0], [-1.0, 0.0]], {"metric": "precomputed"}, "Negative"),
        ([[1.0]], {"metric": lambda x, y: np.nan}, "function returned"),
    ],
)
def test_mistakes_are_named(data, options, words):
    with pytest.raises(InputError, match=words):
        make_space(data, **options).block()
