import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

from tests.samples import blobs, same_partition
from untaught.cluster.kmeans import METRICS
from untaught.cluster.sweep import sweep


@pytest.mark.parametrize("metric", METRICS)
def test_silhouettes_equal_scikit_learn(metric):
    rows = blobs(80, 3, 4, gap=3)[0]
    found = sweep(rows, [5, 2, 3], metric=metric)
    assert (found.ks, found.sampled) == ((1, 2, 3, 5), False)
    want = [np.nan] + [silhouette_score(rows, found.fit(k).labels, metric=metric) for k in (2, 3, 5)]
    np.testing.assert_allclose(found.silhouettes, want)


def test_the_elbow_curve_is_as_low_as_separate_fits():
    rows = np.random.default_rng(0).lognormal(size=(1500, 4))
    found = sweep(rows, range(2, 11))
    separate = [KMeans(k, random_state=0).fit(rows).inertia_ for k in found.ks]
    assert found.inertias[0] == pytest.approx(rows.var(axis=0).sum() * len(rows))
    assert (np.diff(found.inertias) < 0).all()
    assert np.mean(found.inertias / separate) < 1.005


def test_many_rows_are_sampled_for_the_silhouette():
    rows, labels = blobs(25_000, gap=12)
    found = sweep(rows, range(2, 6))
    assert found.sampled
    assert same_partition(found.fit(3).labels, labels)
    assert found.silhouettes[2] == pytest.approx(silhouette_score(rows[::30], labels[::30]), abs=0.005)


def test_equal_rows_have_no_silhouette():
    found = sweep(np.ones((9, 2)), [2, 3])
    assert np.isnan(found.silhouettes).all()
    assert not found.inertias.any()
