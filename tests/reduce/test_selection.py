import numpy as np
import pytest

from untaught.reduce.selection import select_columns


def rebuilt(rows, coordinates):
    rows = rows - rows.mean(axis=0)
    fitted = rows[:, coordinates] @ np.linalg.lstsq(rows[:, coordinates], rows)[0]
    return (fitted**2).sum() / (rows**2).sum()


@pytest.mark.parametrize("shape", [(80, 12), (15, 40)])
def test_each_choice_is_the_best_by_regression(shape):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(shape[0], 4)) @ rng.normal(size=(4, shape[1])) + rng.normal(size=shape) + 100
    found, chosen = select_columns(rows, 6), []
    for column, share in zip(found.columns, found.shares, strict=True):
        chosen.append(max(range(shape[1]), key=lambda at: rebuilt(rows, [*chosen, at])))
        assert (column, share) == (chosen[-1], pytest.approx(rebuilt(rows, chosen)))
    assert len(chosen) == 6


def test_a_category_is_chosen_whole_and_copies_and_constants_never():
    rng = np.random.default_rng(0)
    kinds, noise = rng.integers(3, size=90), rng.normal(0, 0.1, 90)
    rows = np.c_[np.ones(90), np.eye(3)[kinds], kinds == 0, noise, noise]
    found = select_columns(rows, 5, np.array([0, 1, 4, 5, 6]))
    assert found.columns.tolist() == [1, 3]
    assert found.shares == pytest.approx([rebuilt(rows, [1, 2, 3]), 1])
