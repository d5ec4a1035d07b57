"""Filled cells neither fake groups nor hide them."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import untaught
from untaught.features.trust import trusted_rows


def with_blanks(rows, blank):
    return pl.DataFrame(np.where(blank, np.nan, rows), schema=list("abcdef"[: rows.shape[1]]), orient="row")


@pytest.mark.parametrize("seed", range(4))
def test_noise_with_blanks_has_no_groups(seed):
    rng = np.random.default_rng(seed)
    rows = rng.random((1000, 2))
    assert untaught.find_groups(with_blanks(rows, rng.random(rows.shape) < 0.3)).verdict.kind == "none"


def test_whole_numbers_with_blanks_beside_categories_have_no_groups():
    rng = np.random.default_rng(0)
    ages = np.where(rng.random(1300) < 0.2, np.nan, rng.normal(40, 10, 1300).round())
    frame = pl.DataFrame({"age": ages, "plan": rng.choice(["a", "b"], 1300), "area": rng.choice(list("nsw"), 1300)})
    assert untaught.find_groups(frame).verdict.kind == "none"


@pytest.mark.parametrize("options", [{}, {"method": "kmeans", "k": 3}])
def test_blanks_add_no_groups_to_real_ones(options):
    rng = np.random.default_rng(1)
    truth = rng.integers(3, size=1000)
    rows = rng.normal(size=(1000, 4)) + np.array([[0, 0, 9, 18], [9, 18, 0, 0], [18, 9, 18, 9]])[truth]
    found = untaught.find_groups(with_blanks(rows, rng.random(rows.shape) < 0.3), **options)
    assert (found.verdict.kind, len(found.groups)) == ("distinct", 3)
    assert adjusted_rand_score(truth, found.rows["group"]) > 0.75
    assert any("with blanks" in sentence for sentence in found.basis)


def test_a_group_to_which_a_column_does_not_apply_is_found():
    rng = np.random.default_rng(2)
    truth = rng.choice(3, 900, p=[0.5, 0.4, 0.1])
    rows = rng.normal(size=(900, 3)) + np.array([[0, 0, 0], [10, 0, 0], [5, 10, 0]])[truth]
    found = untaught.find_groups(with_blanks(rows, np.outer(truth == 2, [False, False, True])))
    assert adjusted_rand_score(truth, found.rows["group"]) > 0.98


def test_blanks_in_a_wide_table_cost_no_evidence():
    rng = np.random.default_rng(3)
    rows = rng.normal(size=(300, 40))
    assert trusted_rows(rows, np.arange(40), rng.random(rows.shape) < 0.25).all()
