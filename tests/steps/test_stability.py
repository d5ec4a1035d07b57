import numpy as np
import polars as pl
import pytest

import untaught
from untaught.steps import stability
from untaught.steps.methods.registry import methods_taking
from untaught.steps.stability import method_stability


def figures(rows, **options):
    return [group["stability"] for group in untaught.find_groups(rows, **options).summary["groups"]]


def far_apart():
    rng = np.random.default_rng(0)
    return rng.normal(np.array([[0, 0], [20, 0], [0, 20]]).repeat(60, axis=0))


@pytest.mark.parametrize(
    "method", ["auto", "kmeans", "kmedoids", "mixture", "hierarchical", "dbscan", "optics", "hdbscan"]
)
def test_groups_that_lie_far_apart_come_back_by_every_method(method):
    options = {"k": 3} if method in methods_taking("k") else {"eps": 0.3}
    found = figures(far_apart(), method=method, **options)
    assert len(found) == 3
    assert min(found) > 0.9


@pytest.mark.parametrize("method", ["kmeans", "hierarchical"])
def test_slices_of_a_round_cloud_do_not(method):
    assert max(figures(np.random.default_rng(0).normal(size=(300, 8)), method=method, k=5)) < 0.65


def test_a_group_that_comes_back_as_noise_has_not_come_back():
    labels = np.repeat([-1, 0, 1], 30)
    found = method_stability(labels, lambda some: np.where(labels[some] == 0, 0, -1), is_told_k=False)
    assert found[0] == 1
    assert found[1] < 0.1


def test_density_has_no_figure_past_its_limit(monkeypatch):
    monkeypatch.setattr(stability, "MOST_ROWS_FOR_DENSITY", 100)
    assert untaught.find_groups(far_apart(), method="hdbscan").groups[0].stability is None


@pytest.mark.parametrize("method", ["kmeans", "kmedoids", "mixture", "hierarchical", "dbscan", "optics", "hdbscan"])
@pytest.mark.parametrize("values", [[0.5, 9.5, 4.2], [1.5] * 20 + [2.5, 7.5]], ids=["three rows", "copies"])
def test_a_resample_may_have_too_few_different_rows(method, values):
    options = {"k": 3} if method in methods_taking("k") else {}
    found = untaught.find_groups(pl.DataFrame({"x": values}), method=method, **options)
    assert all(group.stability is None or 0 <= group.stability <= 1 for group in found.groups)
