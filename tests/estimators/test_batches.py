"""`partial_fit`, and rows that are mapped from a file."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from sklearn import cluster, decomposition
from sklearn.base import clone
from sklearn.utils.estimator_checks import check_estimator

from tests.estimators.test_kmeans import SEEDED_BY_POSITION
from tests.stream.cuts import cuts_of, groups
from untaught import PCA, GaussianMixture, IncrementalPCA, InputError, KMeans, MiniBatchKMeans
from untaught.estimators import in_parts
from untaught.stream import parts

ROWS = groups(6000, 6)


def streamed(model, rows, cuts):
    for batch in np.split(rows, sorted({*cuts} - {0, len(rows)})):
        model.partial_fit(batch)
    return model


@pytest.mark.filterwarnings("ignore")
def test_the_thin_classes_pass_scikit_learns_checks_and_take_its_parameters():
    exceptions = {f"check_sample_weight_equivalence_on_{kind}_data": SEEDED_BY_POSITION for kind in ("dense", "sparse")}
    check_estimator(MiniBatchKMeans(3), expected_failed_checks=exceptions)
    check_estimator(IncrementalPCA())
    MiniBatchKMeans(**cluster.MiniBatchKMeans().get_params()).fit(ROWS)
    IncrementalPCA(**decomposition.IncrementalPCA().get_params()).fit(ROWS)


@pytest.mark.parametrize("n_components", [2, 0.9, None])
@given(cuts=cuts_of(300))
def test_pca_is_exact_for_any_batches(n_components, cuts):
    rows = ROWS[np.argsort(ROWS[:300, 0])] + 1e7
    ours, theirs = streamed(PCA(n_components), rows, cuts), decomposition.PCA(n_components, svd_solver="full").fit(rows)
    for name in (name for name in vars(theirs) if name.endswith("_") and not name.startswith("_")):
        assert_allclose(getattr(ours, name), getattr(theirs, name), rtol=1e-6, atol=1e-6, err_msg=name)


def test_pca_goes_on_after_a_fit_a_look_or_a_pickle():
    model = IncrementalPCA(2, whiten=True).fit(ROWS[:100]).partial_fit(csr_array(ROWS[100:200]))
    assert_allclose(model.transform(ROWS), PCA(2, whiten=True).fit(ROWS[:200]).transform(ROWS), atol=1e-9)
    model = pickle.loads(pickle.dumps(model.partial_fit(ROWS[200:])))
    assert_allclose(model.components_, PCA(2).fit(ROWS).components_)
    assert_allclose(model.var_, ROWS.var(axis=0))
    assert (model.n_samples_seen_, model.fit(ROWS[:50]).n_samples_seen_) == (6000, 50)
    assert_allclose(PCA().fit(ROWS[:3]).partial_fit(ROWS[3:]).components_, PCA().fit(ROWS).components_, atol=1e-9)


def test_pca_keeps_faint_components():
    rows = ROWS * [1e8, 1, 1e-2, 1e4, 1e-4, 1]
    assert_allclose(streamed(PCA(), rows, [7, 900]).explained_variance_, PCA().fit(rows).explained_variance_, rtol=1e-5)


@pytest.mark.parametrize("model", [KMeans(3, random_state=0), PCA(2)], ids=str)
def test_a_bad_batch_is_refused_and_changes_nothing(model):
    expected = streamed(clone(model), ROWS, [500]).transform(ROWS)
    model.partial_fit(ROWS[:500])
    for bad, words in [(ROWS[:9, :5], "features"), (ROWS[:9] * [1, 1, np.nan, 1, 1, 1], "NaN")]:
        with pytest.raises(ValueError, match=words):
            model.partial_fit(bad)
    assert_array_equal(model.partial_fit(ROWS[500:]).transform(ROWS), expected)


@pytest.mark.parametrize("model", [KMeans(metric="manhattan"), PCA("auto"), PCA(7)], ids=str)
def test_what_batches_cannot_give_is_refused(model):
    with pytest.raises(InputError):
        model.partial_fit(ROWS)


@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_each_centre_is_the_running_mean_of_its_rows(form):
    weights = np.random.default_rng(0).random(len(ROWS))
    model = KMeans(5, random_state=0, tol=0).partial_fit(form(ROWS[:1000]), sample_weight=weights[:1000])
    labels = [model.labels_]
    for batch in np.split(np.arange(1000, 6000), 10):
        labels.append(model.predict(ROWS[batch]))
        model.partial_fit(form(ROWS[batch]), sample_weight=weights[batch])
    means = [np.average(ROWS, 0, weights * (np.concatenate(labels) == each)) for each in range(5)]
    assert_allclose(model.cluster_centers_, means)
    assert_array_equal(model.labels_, model.predict(ROWS[batch]))
    assert model.inertia_ == pytest.approx(-model.score(ROWS[batch], sample_weight=weights[batch]))


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("unit", [1, 1e-30])
def test_groups_that_arrive_one_after_another_are_all_found(metric, unit):
    best = KMeans(5, metric=metric, random_state=0).fit(ROWS * unit)
    rows = ROWS[np.argsort(best.labels_, kind="stable")] * unit
    model = streamed(KMeans(5, metric=metric, random_state=0), rows, range(0, 6000, 250))
    assert -model.score(rows) < 1.02 * best.inertia_


@pytest.mark.parametrize(("model", "name"), [(KMeans(3, random_state=0), "labels_"), (PCA(2), "components_")], ids=str)
def test_a_buffer_may_be_reused_and_a_pickle_holds_no_rows(model, name):
    buffer = np.empty((1000, 6))
    for batch in np.split(ROWS, 6):
        buffer[:] = batch
        model.partial_fit(buffer)
        buffer[:] = 0
    assert ROWS[-1].tobytes() not in pickle.dumps(model)
    assert_array_equal(getattr(model, name), getattr(streamed(clone(model), ROWS, range(0, 6000, 1000)), name))


@pytest.mark.parametrize("size", [700, 5000])
def test_pca_adds_up_batches_that_wait_and_those_that_do_not(size):
    rows = groups(11_000, 40)
    model = streamed(PCA(3), rows, [3, *range(0, 11_000, size)])
    assert_allclose(model.explained_variance_, PCA(3).fit(rows).explained_variance_)


def test_batches_of_one_row_and_of_equal_rows():
    model = streamed(KMeans(2), np.array([[0.0], [1], [1], [50], [50], [50], [52]]), [3, 4, 6])
    assert_allclose(np.sort(model.cluster_centers_.ravel()), [2 / 3, 50.5])


@pytest.mark.parametrize(("dtype", "order"), [(np.float32, "C"), (np.int16, "C"), (np.float64, "F")])
@pytest.mark.parametrize("kind", ["k-means", "mixture", "PCA"])
def test_a_large_memory_map_is_never_copied_whole(kind, dtype, order, tmp_path, monkeypatch):
    monkeypatch.setattr(in_parts, "LARGE_MAP", 2**20)
    monkeypatch.setattr(parts, "PART_CELLS", 2**15)
    rows = np.asarray(groups(100_000, 20, 3) * 100, dtype, order)
    np.save(tmp_path / "rows.npy", rows)
    mapped = np.load(tmp_path / "rows.npy", mmap_mode="r")
    model = {"k-means": KMeans(3, init=rows[:3]), "mixture": GaussianMixture(3, means_init=rows[:3]), "PCA": PCA(1)}[
        kind
    ]
    answer, gate = "transform" if kind == "PCA" else "predict", np.require
    expected, largest = getattr(clone(model).fit(rows), answer)(rows), []
    monkeypatch.setattr(np, "require", lambda array, *rest: largest.append(len(array)) or gate(array, *rest))
    assert_allclose(getattr(model.fit(mapped), answer)(mapped), expected, atol=1e-2)
    assert 0 < max(largest) < len(rows) / 20
