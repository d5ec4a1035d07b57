"""Hundreds of groups."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from untaught.verdict import islands
from untaught.verdict.auto import auto_cluster


def scattered(n_rows, k, n_columns=8):
    rng = np.random.default_rng(0)
    truth = np.arange(n_rows) % k
    return rng.normal(20 * rng.normal(size=(k, n_columns))[truth]), truth


def on_a_grid(side, apart):
    truth = np.arange(30 * side**2) % side**2
    return np.random.default_rng(0).normal(apart * np.c_[np.divmod(truth, side)]), truth


@pytest.mark.parametrize("made", [scattered(3000, 300), on_a_grid(15, 9)], ids=["scattered", "on a grid"])
def test_groups_far_apart_are_all_found(made):
    rows, truth = made
    fit = auto_cluster(rows)
    assert adjusted_rand_score(truth, fit.labels) > 0.99
    assert fit.verdict.sentence == f"The {truth.max() + 1} groups are distinct: there are gaps between them."


def test_with_k_they_are_joined():
    rows, truth = scattered(2500, 250)
    labels = auto_cluster(rows, k=240).labels
    assert labels.max() + 1 == 240
    assert len(set(zip(truth, labels, strict=True))) == 250


def test_past_the_limit_there_are_at_least_so_many(monkeypatch):
    monkeypatch.setattr(islands, "MOST_ISLANDS", 100)
    assert "at least 100" in auto_cluster(scattered(1500, 150)[0]).verdict.sentence


def test_more_touching_groups_than_pieces_are_at_least_so_many():
    rng = np.random.default_rng(0)
    rows = rng.normal(3 * rng.normal(size=(150, 10))[np.arange(9000) % 150])
    assert "at least" in auto_cluster(rows).verdict.sentence


@pytest.mark.parametrize("n_columns", [1, 2, 10])
def test_chance_clumps_are_no_islands(n_columns):
    assert islands.find_islands(np.random.default_rng(0).random((3000, n_columns))) is None
