import pickle

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from tests.samples import blobs, same_partition
from untaught import AutoCluster, simulate


@parametrize_with_checks([AutoCluster()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_attributes_where_there_are_groups():
    rows, truth = blobs()
    fit = AutoCluster().fit(rows)
    assert (fit.verdict_.kind, fit.n_clusters_) == ("distinct", 3)
    assert same_partition(fit.labels_, truth)
    assert np.array_equal(fit.guess_, fit.labels_)
    assert np.array_equal(fit.predict(rows), fit.labels_)
    assert np.array_equal(fit.confidence(rows), fit.confidence_)


def test_attributes_where_there_are_none():
    rows = simulate.make("gaussian").rows
    fit = AutoCluster().fit(rows)
    assert (fit.verdict_.kind, fit.n_clusters_) == ("none", 1)
    assert not fit.labels_.any()
    assert not fit.predict(rows + 3).any()
    assert fit.guess_.max() >= 1


def test_pipeline_clone_and_pickle():
    rows, truth = blobs()
    frame = pd.DataFrame(rows, columns=["a", "b"])
    pipeline = make_pipeline(StandardScaler().set_output(transform="pandas"), AutoCluster(random_state=1))
    fitted = pickle.loads(pickle.dumps(clone(pipeline).fit(frame)))
    assert same_partition(fitted.predict(frame), truth)
