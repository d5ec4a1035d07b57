import numpy as np
import pytest
from scipy.sparse import csr_array

import untaught
from benchmarks.components_study import CASES, counts
from untaught.reduce.chance import against_chance


def planted(n_rows, n_columns, n_factors, seed=0):
    rng = np.random.default_rng(seed)
    signal = rng.normal(size=(n_rows, n_factors)) @ rng.normal(size=(n_factors, n_columns))
    return signal + rng.normal(size=signal.shape)


@pytest.mark.parametrize("name", [name for name in CASES if "few columns" not in name])
def test_the_count_is_the_planted_one(name):
    make, truth = CASES[name]
    assert (counts(make, 5) == truth).sum() >= 4


def test_a_category_s_levels_move_together():
    rng = np.random.default_rng(0)
    rows = np.hstack([np.eye(3)[rng.integers(3, size=500)] for _ in range(2)])
    assert against_chance(rows).n_needed > 0
    assert against_chance(rows, np.array([0, 3])).n_needed == 0


def test_a_loud_column_does_not_hide_the_factors_after_it():
    rows = np.c_[planted(400, 20, 2), np.random.default_rng(1).normal(0, 30, 400)]
    assert np.flatnonzero(against_chance(rows).is_real[1:]).tolist() == [0, 1]


def test_offset_unit_storage_and_threads_change_nothing():
    rows = planted(150, 20, 3)
    found = against_chance(rows)
    with untaught.threads(1):
        assert np.array_equal(against_chance(rows).line, found.line)
    for same in rows + 1e8, rows * 1e-200, rows * 1e200, rows.astype(np.float32), csr_array(rows):
        assert against_chance(same).line == pytest.approx(found.line, rel=1e-4)


@pytest.mark.parametrize("rows", [np.ones((9, 3)), np.ones((1, 3)), np.arange(9.0)[:, None], np.eye(2)])
def test_too_little_to_judge_is_none(rows):
    assert against_chance(rows).n_needed == 0


def test_the_automatic_count_of_the_class():
    assert untaught.PCA("auto", random_state=0).fit_transform(planted(300, 40, 5)).shape == (300, 5)
    assert untaught.PCA("auto", random_state=0).fit(planted(300, 10, 0)).n_components_ == 1


@pytest.mark.parametrize("likeness", [0.5, 0.95])
def test_a_subjects_rows_are_one_witness_of_what_they_share(likeness):
    rng = np.random.default_rng(0)
    subjects = np.arange(40).repeat(rng.integers(1, 20, 40))
    shared, own = rng.normal(size=(40, 7))[subjects], rng.normal(size=(len(subjects), 7))
    rows = likeness**0.5 * shared[:, 1:] + (1 - likeness) ** 0.5 * own[:, 1:]
    assert against_chance(rows).n_needed > 0
    found = [against_chance(rows + tie, subjects=subjects).n_needed for tie in (0, shared[:, :1], own[:, :1])]
    assert found == [0, 1, 1]
