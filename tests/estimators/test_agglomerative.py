import pickle

import numpy as np
import pytest
from scipy.sparse import eye_array
from scipy.spatial.distance import cdist
from sklearn.cluster import AgglomerativeClustering as Peer
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import check_estimator

from tests.samples import blobs, same_partition
from untaught import AgglomerativeClustering, InputError

ROWS, LABELS = blobs(gap=3)


@pytest.mark.parametrize("options", [{}, {"linkage": "average"}, {"linkage": "genie", "metric": "gower"}])
def test_estimator_checks(options):
    check_estimator(AgglomerativeClustering(**options), on_skip=None)


def test_takes_every_parameter_of_scikit_learn():
    assert AgglomerativeClustering().get_params().items() >= Peer().get_params().items()


@pytest.mark.parametrize("linkage", ["ward", "average", "complete", "single"])
@pytest.mark.parametrize("cut", [{"n_clusters": 4}, {"n_clusters": None, "distance_threshold": 0.8}])
def test_attributes_equal_scikit_learn(linkage, cut):
    ours, peer = (kind(linkage=linkage, compute_distances=True, **cut) for kind in (AgglomerativeClustering, Peer))
    assert same_partition(ours.fit_predict(ROWS), peer.fit_predict(ROWS))
    assert np.array_equal(ours.children_, np.sort(peer.children_))
    for name in ("distances_", "n_clusters_", "n_leaves_", "n_connected_components_", "n_features_in_"):
        np.testing.assert_allclose(getattr(ours, name), getattr(peer, name))


def test_recutting_equals_refitting_and_leaves_the_original():
    model = pickle.loads(pickle.dumps(AgglomerativeClustering(2).fit(ROWS)))
    recut, refit = model.recut(5), AgglomerativeClustering(5).fit(ROWS)
    assert np.array_equal(recut.labels_, refit.labels_)
    assert np.array_equal(recut.predict(ROWS + 0.3), refit.predict(ROWS + 0.3))
    assert model.n_clusters == model.n_clusters_ == len(set(model.predict(ROWS))) == 2
    assert model.recut(distance_threshold=1e9).n_clusters_ == 1


def test_precomputed_distances_are_left_alone_and_place_new_rows():
    distances, new = cdist(ROWS, ROWS), ROWS[:40] + 0.3
    model = AgglomerativeClustering(3, metric="precomputed", linkage="average").fit(distances)
    assert np.array_equal(distances, cdist(ROWS, ROWS))
    assert np.array_equal(model.predict(cdist(new, ROWS)), model.labels_[cdist(new, ROWS).argmin(axis=1)])


def test_too_few_distinct_rows_warn():
    with pytest.warns(ConvergenceWarning, match="2 distinct rows"):
        assert AgglomerativeClustering(3).fit([[0], [0], [1], [1]]).n_clusters_ == 2


@pytest.mark.parametrize(
    "options",
    [{"connectivity": eye_array(300), "linkage": "genie"}, {"distance_threshold": 1}, {"linkage": "median"}],
)
def test_bad_parameters_are_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        AgglomerativeClustering(**options).fit(ROWS)
