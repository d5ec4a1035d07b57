import sys
from types import ModuleType

import numpy as np
import pytest
from scipy import sparse

from untaught import InputError
from untaught.core.arrays import as_matrix, as_rows, as_weights

ROWS = np.arange(12.0).reshape(4, 3)


@pytest.mark.parametrize(
    "given",
    [np.asfortranarray(ROWS), ROWS.repeat(2, 1)[:, ::2], ROWS.tolist(), *map(ROWS.astype, [">f8", "u1", "f2", "O"])],
)
def test_any_layout_comes_out_as_one(given):
    matrix = as_matrix(given)
    assert np.array_equal(matrix, ROWS)
    assert matrix.flags.c_contiguous
    assert matrix.dtype in (np.float32, np.float64)
    assert not matrix.flags.writeable


def test_a_good_matrix_is_neither_copied_nor_locked():
    assert np.shares_memory(as_matrix(ROWS), ROWS)
    assert ROWS.flags.writeable


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ([[1, 2], [3, np.nan]], "NaN at row 1, column 1"),
        ([[-np.inf, 2]], "infinity at row 0, column 0"),
        (np.ma.masked_equal([[1, 2], [-999, 4]], -999), "NaN at row 1, column 0"),
        ([1, 2], "Expected 2D"),
        (np.empty((0, 3)), "0 sample"),
        ([["a", "b"]], "must be numbers"),
        (sparse.eye_array(3), "dense rows"),
    ],
)
def test_bad_rows_are_named(given, cause):
    with pytest.raises(InputError, match=cause):
        as_matrix(given)


def test_sparse_duplicates_are_summed_in_a_copy():
    given = sparse.csr_array(([1.0, 2.0], [0, 0], [0, 2]), shape=(1, 2))
    assert as_rows(given).data.tolist() == [3.0]
    assert given.data.tolist() == [1.0, 2.0]


@pytest.mark.parametrize(("weights", "cause"), [([1], "shape"), ([1, -1], "negative"), ([0, 0], "zero for every row")])
def test_bad_weights_are_named(weights, cause):
    with pytest.raises(InputError, match=cause):
        as_weights(weights, 2)


@pytest.mark.parametrize("name", ["scipy.sparse", "numpy.ma"])
def test_rows_pass_while_another_thread_imports_a_module(name, monkeypatch):
    monkeypatch.setitem(sys.modules, name, ModuleType(name))
    assert as_matrix([[1.0, 2.0]]).tolist() == [[1.0, 2.0]]
