import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import untaught
from untaught.cluster.latent_classes import LatentClasses
from untaught.features.origin import Origin
from untaught.metrics.agreement import best_jaccards
from untaught.steps.consensus import agreed_cut
from untaught.steps.cutting import cut_segments


def cloud(rng, n_rows=800):
    return pl.DataFrame(rng.normal(size=(n_rows, 4)).round(3))


def survey(rng, n_rows=800):
    """Answers on one smooth trait."""
    scores = rng.normal(size=(n_rows, 1)) + rng.normal(size=(n_rows, 8))
    return pl.DataFrame({f"q{at}": np.where(column > 0, "yes", "no") for at, column in enumerate(scores.T)})


def credit(seed, share):
    """Borrowers, of whom a `share` are in arrears: the tail of a continuum, with no gap before it."""
    rng = np.random.default_rng(seed)
    n_rows = 2000
    means = np.repeat(rng.normal(size=(n_rows, 2)), 4, axis=1) + rng.normal(0, 0.5, (n_rows, 8))
    is_late = rng.random(n_rows) < share
    arrears = rng.normal(size=(n_rows, 3)) + (is_late * rng.exponential(3, n_rows))[:, None]
    return pl.DataFrame(np.c_[means, arrears])


@pytest.mark.parametrize("make", [cloud, survey])
def test_segments_depend_on_neither_the_order_of_the_rows_nor_the_seed(make):
    rng = np.random.default_rng(0)
    table = make(rng)
    order = rng.permutation(len(table))
    first = untaught.explore(table).rows["segment"]
    assert first.n_unique() >= 3
    assert adjusted_rand_score(first[order], untaught.explore(table[order], seed=1).rows["segment"]) > 0.99


def test_answers_are_cut_by_latent_classes_which_a_saved_model_keeps(tmp_path):
    table = survey(np.random.default_rng(1))
    found = untaught.explore(table)
    assert isinstance(found.model.parts[1].cuts[0], LatentClasses)
    found.save(tmp_path)
    assert untaught.apply(tmp_path / "model.untaught", table).rows["segment"].equals(found.rows["segment"])


def test_stability_is_high_where_one_cut_is_best_and_low_where_any_would_do():
    rows = np.random.default_rng(2).normal(size=(900, 6))
    origins = [Origin(str(at), "number", str(at)) for at in range(6)]

    def stability(rows):
        return agreed_cut(rows, origins, cut_segments(rows, 3, seed=0).centroids, 0.03).stability

    assert stability(rows * [9, 1, 1, 1, 1, 1]).min() > 0.8
    assert stability(rows).max() < 0.65


def test_stability_is_shown_with_what_it_does_not_prove():
    rng = np.random.default_rng(3)
    found = untaught.explore(rng.normal(size=(600, 3)) + 12 * (rng.random((600, 1)) < 0.25))
    assert [group["stability"] for group in found.summary["groups"]] == [1, 1]
    assert all(0 < segment["stability"] <= 1 for segment in found.summary["segments"])
    assert min(segment.stability for segment in found.segments) < 0.95
    for shown in (" ".join(found.to_text(verbose=True).split()), found._repr_html_()):
        assert "stability 1.00" in shown
        assert "no proof of a gap" in shown


def test_best_jaccards_equal_those_of_sets():
    first, second = np.random.default_rng(4).integers(4, size=(2, 50))
    sets = [[set(np.flatnonzero(labels == label)) for label in range(4)] for labels in (first, second)]
    expected = [max(len(one & other) / len(one | other) for other in sets[1]) for one in sets[0]]
    assert best_jaccards(first, second) == pytest.approx(expected)


def test_a_refit_keeps_a_small_segment_that_is_still_there():
    earlier = untaught.explore(credit(0, 0.2))
    small = earlier.segments[-1]
    table = credit(1, 0.07)
    still = untaught.apply(earlier.model, table).rows["segment"].to_numpy() == small.id
    assert 0.005 < still.mean() < 0.03
    assert best_jaccards(still.astype(int), untaught.explore(table).rows["segment"].to_numpy())[1] < 0.5
    kept = untaught.explore(table, like=earlier.model).rows["segment"].to_numpy() == small.id
    assert (kept & still).sum() > 0.8 * (kept | still).sum()
