import numpy as np
import polars as pl
import pytest
from sklearn.cluster import KMeans

from tests.samples import blobs
from untaught import InputError, judge, simulate
from untaught.verdict.auto import auto_cluster


def k_means(rows, k):
    return KMeans(k, random_state=0).fit_predict(rows)


def dip(pair):
    """The fewest rows in the middle third of the profile, as a share of the lower side's most."""
    counts = np.sum([pair.profile.first, pair.profile.second, pair.profile.others], axis=0)
    return counts[7:14].min() / min(counts[:10].max(), counts[11:].max())


@pytest.mark.parametrize("n_columns", [1, 2, 50])
def test_k_means_on_one_gaussian_is_none(n_columns):
    rows = simulate.make("gaussian", 600, n_columns).rows
    verdict = judge(rows, k_means(rows, 3))
    assert verdict.kind == "none"
    assert {pair.kind for pair in verdict.pairs} == {"cut"}


@pytest.mark.parametrize("name", ["balls", "rings", "spirals"])
def test_true_labels_have_gaps_that_their_profiles_show(name):
    made = simulate.make(name)
    verdict = judge(made.rows, made.labels)
    assert verdict.kind == "distinct"
    assert len(verdict.pairs) >= made.n_groups - 1
    assert all(pair.kind == "gap" and pair.strength > 2 and dip(pair) < 0.2 for pair in verdict.pairs)


def test_true_labels_of_a_blend_overlap():
    made = simulate.arrows(0.6, each=300)
    verdict = judge(made.rows, made.labels)
    assert (verdict.kind, [pair.kind for pair in verdict.pairs]) == ("overlapping", ["blend"] * 3)


@pytest.mark.parametrize("k", [2, 3, 40])
def test_labels_unrelated_to_real_groups_are_none(k):
    verdict = judge(blobs()[0], np.random.default_rng(0).integers(k, size=300))
    assert verdict.kind == "none"
    assert "do not follow" in verdict.sentence


def test_k_means_across_rings_is_none():
    rows = simulate.make("rings").rows
    assert judge(rows, k_means(rows, 2)).kind == "none"


@pytest.mark.parametrize("tip", [0.08, 0.15])
def test_a_border_that_slices_the_tips_off_real_groups_is_real_only_in_part(tip):
    made = simulate.make("moons")
    x = made.rows[:, 0]
    sliced = (made.labels == 0) & (x > np.quantile(x[made.labels == 0], 1 - tip))
    verdict = judge(made.rows, made.labels | sliced)
    assert (verdict.kind, verdict.pairs[0].kind) == ("overlapping", "cut")
    assert "only in part" in verdict.sentence


def test_a_few_mislabelled_rows_leave_a_gap_a_gap():
    rows, truth = blobs(n_groups=2)
    assert judge(rows, truth ^ (np.arange(200) % 15 == 0)).kind == "distinct"


def test_two_groups_cut_into_five_have_gaps_and_cuts_in_the_right_places():
    rows, truth = blobs(300, n_groups=2, gap=8)
    labels = k_means(rows, 5)
    verdict, home = judge(rows, labels), [truth[labels == label][0] for label in range(5)]
    assert verdict.kind == "overlapping"
    assert {pair.kind for pair in verdict.pairs} == {"gap", "cut"}
    assert all((pair.kind == "cut") == (home[pair.first] == home[pair.second]) for pair in verdict.pairs)


def test_labels_that_join_real_groups_are_still_distinct():
    rows, truth = blobs()
    assert judge(rows, truth > 0).kind == "distinct"


def test_labels_of_any_type_keep_their_names_and_noise_is_left_out():
    rows, truth = blobs()
    names = [[None, -1][at % 2] if at % 7 == 0 else "abc"[label] for at, label in enumerate(truth)]
    assert [(pair.first, pair.second) for pair in judge(rows, names).pairs] == [("a", "b"), ("b", "c")]
    assert [(pair.first, pair.second) for pair in judge(rows, pl.Series(truth * 10.0)).pairs] == [(0, 10), (10, 20)]


@pytest.mark.parametrize("labels", [np.zeros(300), np.full(300, -1), np.arange(300)], ids=["one", "noise", "singles"])
def test_fewer_than_two_groups_is_none_but_says_what_the_rows_hold(labels):
    verdict = judge(blobs()[0], labels)
    assert (verdict.kind, verdict.pairs) == ("none", ())
    assert "the rows form 3" in verdict.sentence


def test_too_few_rows_and_wrong_labels():
    rows, truth = blobs(4)
    assert judge(rows, truth).sentence.startswith("Too few rows")
    with pytest.raises(InputError, match="one label a row"):
        judge(rows, truth[1:])


def test_a_fit_gives_the_verdict_that_judge_gives():
    made = simulate.make("unequal")
    fit = auto_cluster(made.rows)
    assert judge(made.rows, fit.labels) == fit.verdict
    assert judge(made.rows, made.rows[:, 0] > 0) == fit.judge(made.rows[:, 0] > 0)


@pytest.mark.parametrize("column", ["butterfly", "bunny"])
def test_fanciful_labellings_are_none(public_data, column):
    frame = pl.read_csv(public_data / "tables" / "butterfly_labelled.csv")
    assert judge(frame["x", "y"].to_numpy(), frame[column]).kind == "none"
