from datetime import date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

from tests.tables.people import used
from untaught.core.errors import InputError
from untaught.tables.read import read_table

DAYS = [datetime(2021, 3, 4), None, datetime(2021, 3, 6)]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (pd.array([5, None, 7], dtype="Int8"), [5, None, 7]),
        (pd.array([0.5, None, np.inf], dtype="Float64"), ["0.5", None, None]),
        (np.array([0.5, np.inf, 2], dtype=np.float16), [0.5, None, 2]),
        (np.array([5, 9, 7], dtype=">i4"), [5, 9, 7]),
        (pd.arrays.SparseArray([0, np.nan, 2.5]), [0, None, 2.5]),
        (pd.array([True, None, False]), ["true", None, "false"]),
        (pd.array(["a", None, "b"], dtype="string"), ["a", None, "b"]),
        (pd.Categorical([30, None, 10]), ["30", None, "10"]),
        (pd.Series([1, pd.NA, "2.5"], dtype=object), [1, None, 2.5]),
        ([Decimal("1.5"), None, Decimal(4)], [1.5, None, 4]),
        ([date(2021, 3, 4), None, date(2021, 3, 6)], DAYS),
        (pd.to_datetime(DAYS).as_unit("s"), DAYS),
        (pd.to_datetime(DAYS).tz_localize("UTC").tz_convert("Asia/Tokyo"), DAYS),
        (pd.to_timedelta([1, None, 2], unit="min"), [60, None, 120]),
    ],
)
def test_pandas_columns(cells, values):
    frame = pd.DataFrame({"x": cells}).set_axis([7, 7, 3])
    before = frame.copy()
    assert used(read_table(frame)) == {"x": values}
    assert frame.equals(before)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (pl.Series(["b", None, "a"], dtype=pl.Enum(["a", "b"])), ["b", None, "a"]),
        (pl.Series([Decimal("1.5"), None, Decimal(4)]), [1.5, None, 4]),
        (pl.Series(DAYS).dt.replace_time_zone("UTC").dt.convert_time_zone("Asia/Tokyo"), DAYS),
        (pl.Series([timedelta(minutes=1), None, timedelta(seconds=1.5)]), [60, None, 1.5]),
        (pl.Series([[1], None, [2, 3]]), [["1"], None, ["2", "3"]]),
    ],
)
def test_polars_columns(cells, values):
    assert used(read_table(pl.LazyFrame({"x": cells}))) == {"x": values}


def test_column_names_of_any_kind():
    values = np.random.default_rng(0).normal(size=(4, 3))
    assert read_table(pd.DataFrame(values, columns=[0, "a", "a"])).cells.columns == ["0", "a", "a_2"]
    levels = pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("b", "")])
    assert read_table(pd.DataFrame(values, columns=levels)).cells.columns == ["a 1", "a 2", "b"]
    odd = ["*", "^a.*$", "count"]
    assert list(used(read_table(pd.DataFrame(values.astype(str), columns=odd)))) == ["*_", "^a.*$_", "count"]


def test_arrays():
    assert used(read_table(np.array([[0, 1.5], [1, np.nan], [0, 4]]))) == {"x0": [0, 1, 0], "x1": [1.5, None, 4]}
    assert used(read_table([["a", 1.125], ["b", None], ["a", 2]])) == {"x0": ["a", "b", "a"], "x1": [1.125, None, 2]}


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (np.zeros(3), "2D"),
        (None, "2D"),
        (np.zeros((0, 2)), "no rows"),
        (pd.DataFrame(), "no columns"),
        (np.eye(2) * 1j, "Complex"),
    ],
)
def test_what_is_no_table_is_refused(source, cause):
    with pytest.raises(InputError, match=cause):
        read_table(source)


def test_an_arrow_table_that_polars_cannot_hold_is_refused():
    pa = pytest.importorskip("pyarrow")
    with pytest.raises(InputError, match="Arrow table cannot be read"):
        read_table(pa.table([[1, 2], [3, 4]], names=["a", "a"]))


def test_a_record_may_hold_empty_objects():
    assert read_table({"a": 1, "b": {}, "c": {"d": {}}}).cells.to_dicts() == [{"a": 1, "b": "{}", "c.d": "{}"}]


@pytest.mark.parametrize("holder", [list, tuple, np.array, pd.Series, pl.Series])
def test_a_series_or_a_list_of_texts_is_a_table(holder):
    texts = ["the parcel came late", "my card was charged twice"]
    assert read_table(holder(texts)).cells.to_dict(as_series=False) == {"text": texts}
    assert read_table(pd.Series(texts, name="comment")).cells.columns == ["comment"]


def test_a_numpy_file(tmp_path):
    def read(array):
        np.save(tmp_path / "a.npy", array)
        return read_table(tmp_path / "a.npy").cells.to_dict(as_series=False)

    assert read(np.array([[1.5, 2], [3, 4]], ">f2", order="F")) == {"vector": [[1.5, 2], [3, 4]]}
    assert read(np.arange(2)) == {"x0": [0, 1]}
    assert read(np.array([(1, "a")], [("n", int), ("kind", "U1")])) == {"n": [1], "kind": ["a"]}
    for array, cause in (np.array([[{}]]), "Python objects"), (np.full((2, 2, 2), "a"), "3 dimensions"):
        with pytest.raises(InputError, match=cause):
            read(array)
