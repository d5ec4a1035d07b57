import numpy as np
import pytest

from untaught.neighbors.distinct import distinct_rows


@pytest.mark.parametrize(("n_columns", "n_levels"), [(1, 5), (3, 4), (80, 2), (4, 1000), (2, 1)])
def test_matches_numpy(n_columns, n_levels):
    rng = np.random.default_rng(0)
    rows = rng.integers(n_levels, size=(3000, n_columns)).astype(float)[rng.integers(3000, size=5000)]
    _, first, inverse, counts = np.unique(rows, axis=0, return_index=True, return_inverse=True, return_counts=True)
    found = distinct_rows(rows)
    assert np.array_equal(found.first, first)
    assert np.array_equal(found.inverse, inverse)
    assert np.array_equal(found.counts, counts)


def test_missing_cells_and_signed_zeros_are_equal():
    rows = np.array([[np.nan, 1], [0.0, np.nan], [np.nan, 1], [-0.0, np.nan], [np.nan, 0], [0, 3]])
    assert distinct_rows(rows).inverse.tolist() == [3, 1, 3, 1, 2, 0]
