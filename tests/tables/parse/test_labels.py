import polars as pl
import pytest

from untaught.tables.options import ReadOptions
from untaught.tables.parse import labels
from untaught.tables.read import read_table


@pytest.mark.parametrize(
    "odd", [["c7", " C8", "C9.", "Ｃ10", "2.0", "2", "n/a", "NA", None, "two words"], ["yes", "Y", "no"], ["NA", "EU"]]
)
def test_many_codes_get_the_levels_that_few_would(odd, monkeypatch):
    frame = pl.DataFrame({"code": [*(f"C{at}" for at in range(40)), "C3", *odd]})
    options = ReadOptions(roles={"code": "category"})
    one_by_one = read_table(frame, options).columns[0]
    monkeypatch.setattr(labels, "MANY_SPELLINGS", 10)
    together = read_table(frame, options).columns[0]
    assert together.spec == one_by_one.spec
    assert together.values.equals(one_by_one.values)
