import numpy as np
import pytest
import sklearn.cluster
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from tests.neighbors.shapes import KINDS, NORMS, tables
from tests.samples import UNIX_TIME, blobs, same_partition
from untaught.cluster.dbscan import dbscan
from untaught.cluster.hdbscan import hdbscan
from untaught.neighbors.space import make_space


@pytest.mark.parametrize("selection", ["eom", "leaf"])
@pytest.mark.parametrize(("most", "single"), [(None, False), (100, False), (None, True)])
@pytest.mark.parametrize("kind", ["cloud", "groups"])
def test_matches_scikit_learn_where_nothing_ties(kind, most, single, selection):
    rows = KINDS[kind](np.random.default_rng(1), (600, 2))
    options = {"max_cluster_size": most, "allow_single_cluster": single}
    ours = hdbscan(make_space(rows), 8, 1, selection=selection, **options)
    theirs = sklearn.cluster.HDBSCAN(8, 1, cluster_selection_method=selection, copy=True, **options).fit(rows)
    assert same_partition(ours.labels, theirs.labels_)
    np.testing.assert_allclose(ours.strengths, theirs.probabilities_)


def test_merge_heights_and_groups_match_scikit_learn_on_public_sets(public_data):
    agreement = []
    for path in sorted((public_data / "clusters").glob("*.npz")):
        rows = np.load(path)["X"].astype(float)
        rows = rows[:: 1 + len(rows) // 1500]
        ours, theirs = hdbscan(make_space(rows), 15), sklearn.cluster.HDBSCAN(15, copy=True).fit(rows)
        np.testing.assert_allclose(ours.linkage[:, 2], theirs._single_linkage_tree_["value"], err_msg=path.stem)
        agreement.append(adjusted_rand_score(ours.labels, theirs.labels_))
    assert np.quantile(agreement, 0.1) > 0.95  # scikit-learn settles tied merges by row order


@given(tables(), st.sampled_from([*NORMS, "hamming"]), st.sampled_from(["eom", "leaf"]), st.booleans())
def test_row_order_changes_nothing(rows, metric, selection, single):
    options = {"min_cluster_size": min(6, len(rows)), "selection": selection, "allow_single_cluster": single}
    shuffle = np.random.default_rng(0).permutation(len(rows))
    fit, shuffled = (hdbscan(make_space(each, metric), **options) for each in (rows, rows[shuffle]))
    assert np.array_equal(fit.model.predict(rows), fit.labels)
    assert np.array_equal(fit.labels[shuffle], shuffled.labels)
    assert np.array_equal(fit.strengths[shuffle], shuffled.strengths)
    assert np.array_equal(fit.outlier_scores[shuffle], shuffled.outlier_scores)
    assert np.array_equal(fit.strengths > 0, fit.labels >= 0)
    assert ((fit.outlier_scores >= 0) & (fit.outlier_scores <= 1)).all()


def test_offset_and_units_change_nothing():
    rows = np.round(blobs(gap=3)[0] * 3)
    labels = hdbscan(make_space(rows), 10).labels
    assert np.array_equal(hdbscan(make_space(rows + UNIX_TIME), 10).labels, labels)
    assert np.array_equal(hdbscan(make_space(rows * 2.0**-90), 10).labels, labels)


@pytest.mark.parametrize(("epsilon", "n_groups"), [(0, 4), (3, 4), (3.5, 2), (1000, 2)])
def test_epsilon_keeps_near_groups_together(epsilon, n_groups):
    rows = np.add.outer([0, 7, 50, 57], np.arange(5.0)).reshape(-1, 1)
    labels = hdbscan(make_space(rows), 4, 2, epsilon=epsilon).labels
    assert same_partition(labels, np.repeat(np.arange(n_groups), 20 // n_groups))


def test_three_groups_that_part_at_once_stay_three():
    rows = np.add.outer([0, 20, 40], np.arange(5.0)).reshape(-1, 1)
    assert same_partition(hdbscan(make_space(rows), 4, 2, epsilon=99).labels, np.repeat(range(3), 5))


@pytest.mark.parametrize("selection", ["eom", "leaf"])
def test_an_even_grid_has_no_groups(selection):
    grid = np.indices((20, 20)).reshape(2, -1).T
    assert (hdbscan(make_space(grid), 5, 3, selection=selection).labels == -1).all()


def test_piles_are_groups_and_leave_other_members_their_strength():
    assert same_partition(hdbscan(make_space(np.repeat(np.eye(3), 9, axis=0))).labels, np.repeat(range(3), 9))
    rows, groups = blobs(50)
    rows[:15] = 0
    fit = hdbscan(make_space(rows), 10)
    assert same_partition(fit.labels, groups)
    assert (fit.strengths[:15] == 1).all()
    assert fit.strengths.min() > 0.01


def test_outlier_scores_compare_a_row_with_the_densest_spot_of_its_group():
    rows = np.array([[0], [1], [2], [6], [100], [102], [104], [304]])
    np.testing.assert_allclose(hdbscan(make_space(rows), 3, 1).outlier_scores, [0, 0, 0, 0.75, 0, 0, 0, 0.995])


def test_a_cut_is_dbscan_without_border_rows():
    space = make_space(blobs(gap=4)[0])
    flat, cut = dbscan(space, 0.4, 5), hdbscan(space, 5).cut(0.4, 1)
    assert same_partition(cut[flat.core_rows], flat.labels[flat.core_rows])
