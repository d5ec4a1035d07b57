import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import check_estimator

from tests.samples import blobs, same_partition
from untaught import KMedoids

ROWS, LABELS = blobs()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_estimator_checks():
    check_estimator(KMedoids(), on_skip=None)


def test_attributes_agree_with_each_other():
    model = KMedoids(3, metric="cityblock", random_state=0).fit(ROWS)
    distances = cdist(ROWS, ROWS[model.medoid_indices_], "cityblock")
    assert same_partition(model.labels_, LABELS)
    assert np.array_equal(model.cluster_centers_, ROWS[model.medoid_indices_])
    assert np.array_equal(model.labels_, distances.argmin(axis=1))
    np.testing.assert_allclose(model.transform(ROWS), distances)
    np.testing.assert_allclose([model.inertia_, -model.score(ROWS)], distances.min(axis=1).sum())


def test_precomputed_distances_place_new_rows():
    model = KMedoids(3, metric="precomputed", random_state=0).fit(cdist(ROWS, ROWS))
    assert model.cluster_centers_ is None
    assert np.array_equal(model.predict(cdist(ROWS[::9] + 0.1, ROWS)), model.labels_[::9])


def test_set_output():
    got = KMedoids(2).set_output(transform="pandas").fit_transform(pd.DataFrame(ROWS, columns=["a", "b"]))
    assert list(got.columns) == ["kmedoids0", "kmedoids1"]


def test_too_few_distinct_rows_warn():
    with pytest.warns(ConvergenceWarning, match="2 distinct rows"):
        assert KMedoids(3).fit([[0], [0], [1], [1]]).transform([[0]]).shape == (1, 2)
