import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_digits, load_wine
from sklearn.metrics import adjusted_rand_score

from tests.samples import UNIX_TIME, blobs, same_partition
from untaught import InputError, simulate, threads
from untaught.verdict.auto import auto_cluster


def agreement(truth, labels):
    return adjusted_rand_score(truth[truth >= 0], labels[truth >= 0])


@pytest.mark.parametrize("name", [name for name in simulate.GROUPED if name != "arrows"])
def test_every_shape_is_found_with_its_number_of_groups(name):
    made = simulate.make(name)
    fit = auto_cluster(made.rows)
    assert fit.verdict.kind == "distinct"
    assert fit.labels.max() + 1 == made.n_groups
    assert agreement(made.labels, fit.labels) > 0.95
    assert np.array_equal(fit.model.predict(made.rows), fit.labels)
    assert (np.diff(np.bincount(fit.labels)) <= 0).all()


def test_dozens_of_touching_groups():
    made = simulate.make("balls", 3000, n_groups=30, scale=0.6)
    assert auto_cluster(made.rows).labels.max() + 1 == 30


def test_groups_among_columns_of_noise():
    made = simulate.make("balls", 500, n_groups=3)
    rows = np.c_[made.rows, np.random.default_rng(0).normal(size=(500, 20))]
    assert agreement(made.labels, auto_cluster(rows).labels) > 0.9


def test_arrows_fade_from_distinct_to_overlapping_to_none():
    def fits(scale, each):
        return [auto_cluster(simulate.arrows(scale, each=each, seed=seed).rows) for seed in range(10)]

    assert sum(fit.labels.max() == 2 for fit in fits(1, 30)) >= 9
    assert sum(fit.verdict.kind == "overlapping" for fit in fits(0.6, 300)) >= 9
    assert all(fit.verdict.kind == "none" for fit in fits(0.25, 30))


@pytest.mark.parametrize(("load", "least"), [(load_wine, 0.8), (load_digits, 0.75)])
def test_real_tables(load, least):
    assert agreement(load().target, auto_cluster(load().data).labels) > least


def test_tissues_and_a_pattern_that_is_none(public_data):
    genes = pl.read_csv(public_data / "tables" / "tissue_genes.csv.gz")
    assert adjusted_rand_score(genes["y"], auto_cluster(genes.drop("y", "rownames").to_numpy()).labels) > 0.8
    assert auto_cluster(pl.read_csv(public_data / "tables" / "butterfly.csv").to_numpy()).verdict.kind == "none"


@settings(max_examples=8)
@given(st.sampled_from(["arrows", "moons", "mixed", "ratings"]), st.integers(0, 100))
def test_neither_row_order_nor_seed_nor_threads_matter(name, seed):
    rows = simulate.make(name, 150, seed=seed).rows
    order, fit = np.random.default_rng(seed).permutation(150), auto_cluster(rows)
    with threads(1):
        shuffled = auto_cluster(rows[order], seed=seed + 1)
    assert np.array_equal(shuffled.guess, fit.guess[order])
    assert (shuffled.verdict.sentence, shuffled.verdict.pairs) == (fit.verdict.sentence, fit.verdict.pairs)


@pytest.mark.parametrize(
    "change",
    [
        lambda rows: rows + UNIX_TIME,
        lambda rows: rows * 1e-200,
        lambda rows: rows * [1e6, 1e-6],
        lambda rows: rows.astype(np.float32),
        lambda rows: np.c_[rows, np.ones(len(rows)), 2 * rows[:, 0]],
        lambda rows: np.round(rows * 2),
    ],
    ids=["offset", "tiny", "units", "float32", "redundant columns", "rounded"],
)
def test_what_must_not_matter(change):
    made = simulate.make("balls", 300, scale=1.5)
    assert same_partition(auto_cluster(change(made.rows)).labels, made.labels)


def test_one_wild_value_hides_nothing():
    rows, truth = blobs()
    rows[0, 0] = 1e12
    assert same_partition(auto_cluster(rows).labels[1:], truth[1:])


def test_confidence_falls_between_groups_and_far_from_all():
    rng = np.random.default_rng(0)
    fit = auto_cluster(np.r_[rng.normal(0, 1, (400, 2)), rng.normal([5, 0], 1, (400, 2))])
    middle, between, far = fit.model.confidence([[0, 0], [2.5, 0], [0, 30]])
    assert (middle > 0.99, 0.4 < between < 0.8, far < 0.05) == (True, True, True)


def test_a_row_is_placed_alike_alone_and_in_a_batch():
    rows = simulate.make("mixed").rows
    fit = auto_cluster(rows)
    assert fit.model.confidence(rows[7:8]) == pytest.approx(fit.confidence[7])
    with pytest.raises(InputError, match="needs 16"):
        fit.model.predict(rows[:, :3])


@pytest.mark.parametrize("n_rows", [1, 2, 15])
def test_too_few_rows_says_so(n_rows):
    fit = auto_cluster(blobs()[0][::20][:n_rows])
    assert (fit.verdict.kind, fit.labels.tolist()) == ("none", [0] * n_rows)
    assert fit.verdict.sentence.startswith("Too few rows")


def test_none_is_not_offered_as_proof():
    assert "not proof" in auto_cluster(simulate.make("box", 1000).rows).verdict.sentence
    assert "only 40 rows" in auto_cluster(simulate.make("gaussian", 40).rows).verdict.sentence
    assert "every row is the same" in auto_cluster(np.ones((50, 3))).verdict.sentence


def test_repeated_rows_count_once_and_keep_their_groups():
    rows, truth = blobs(40)
    fit = auto_cluster(rows.repeat(10, axis=0))
    assert same_partition(fit.labels, truth.repeat(10))
    assert fit.verdict.n_rows == 120


@pytest.mark.parametrize("k", [1, 2, 3, 4, 9])
@pytest.mark.parametrize("name", ["balls", "gaussian", "ratings"])
def test_with_k_there_are_k_groups(name, k):
    rows = simulate.make(name, 300).rows
    fit = auto_cluster(rows, k=k)
    assert np.unique(fit.labels).tolist() == list(range(k))
    assert np.array_equal(fit.model.predict(rows), fit.labels)
    expected = "none" if name != "balls" or k == 1 else "distinct" if k <= 4 else "overlapping"
    assert fit.verdict.kind == expected


def test_with_k_the_model_suits_the_data():
    rings, cloud = simulate.make("rings"), simulate.make("gaussian")
    assert same_partition(auto_cluster(rings.rows, k=2).labels, rings.labels)
    assert auto_cluster(cloud.rows, k=3).method == "k-means"
    with pytest.raises(InputError, match="4 groups of 3 different rows"):
        auto_cluster(np.eye(3).repeat(9, axis=0), k=4)


def test_a_sample_does_not_lose_a_small_group_nor_make_one_of_a_tail():
    rng = np.random.default_rng(0)
    bulk = rng.normal(size=(200_000, 4))
    fit = auto_cluster(np.r_[bulk, rng.normal([8, 8, 0, 0], 1, (60, 4))])
    assert np.bincount(fit.labels).tolist() == [200_000, 60]
    assert "sample" in fit.verdict.notes[0]
    assert auto_cluster(rng.standard_t(3, (50_000, 2))).verdict.kind == "none"


def test_with_k_few_rows_are_cut_along_enough_axes():
    rng = np.random.default_rng(0)
    truth = np.arange(70) % 10
    rows = rng.normal(0.9 * rng.normal(size=(10, 100))[truth])
    assert agreement(truth, auto_cluster(rows, k=10).labels) > 0.9
