from datetime import UTC, datetime
from decimal import Decimal

import pandas as pd
import pytest

from untaught.tables.read import read_table

pa = pytest.importorskip("pyarrow")
pq = pytest.importorskip("pyarrow.parquet")


@pytest.fixture(params=["file", "folder"])
def values_of(request, tmp_path):
    def read(table, name="a"):
        pq.write_table(table, tmp_path / "t.parquet")
        return read_table(tmp_path / "t.parquet" if request.param == "file" else tmp_path).cells[name].to_list()

    return read


@pytest.mark.parametrize("zone", ["+05:30", "-03:30", "+02:00"])
def test_a_zone_that_is_an_offset(values_of, zone):
    moments = [datetime(2023, 3, day, 22, 15, tzinfo=UTC) for day in (1, 2)]
    assert values_of(pa.table({"a": pa.array(moments, pa.timestamp("ms", zone))})) == moments


@pytest.mark.parametrize("others", [{}, {"b": [1, 2, 3]}])
def test_decimals_of_many_digits(values_of, others):
    amounts = pa.array([Decimal("1.25"), None, Decimal("-3e20")], pa.decimal256(76, 38))
    assert values_of(pa.table({"a": amounts, **others})) == [1.25, None, -3e20]


@pytest.mark.parametrize("frequency", ["Y", "Y-JUN", "Q", "Q-MAR", "M", "2M", "W", "W-TUE", "D", "h", "min", "s"])
def test_a_period_is_its_start(values_of, frequency):
    periods = pd.period_range("1969-11-05", periods=9, freq=frequency)
    table = pa.Table.from_pandas(pd.DataFrame({"a": periods.insert(0, pd.NaT)}))
    assert values_of(table) == [None, *periods.start_time]
