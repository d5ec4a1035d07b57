import csv
from datetime import timedelta

import polars as pl
import pytest

from untaught.store.csv_file import write_csv


def written(frame, tmp_path):
    write_csv(frame, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "-", "-1e3+cmd|' /C x'!A0", "+1\n=2"])
@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical])
def test_formulas_stay_text_in_cells_and_headers(tmp_path, text, dtype):
    assert written(pl.DataFrame([pl.Series(text, [text], dtype)]), tmp_path) == [["'" + text]] * 2


@pytest.mark.parametrize("cell", ["-1", "+5", "-1,234.5", "-1.5e-3", "-.5", "-$20", "-12 %", 'a,"b"\nc', "é", "007"])
def test_numbers_and_other_text_are_written_as_they_were(tmp_path, cell):
    assert written(pl.DataFrame({"a": [cell], "n": [-2.5]}), tmp_path)[1] == [cell, "-2.5"]


def test_an_empty_table_keeps_its_header(tmp_path):
    assert written(pl.DataFrame(schema={"a": pl.String, "b": pl.Int64}), tmp_path) == [["a", "b"]]


def test_odd_names_and_types_are_written(tmp_path):
    frame = pl.DataFrame([pl.Series("*", [[1, 2]]), pl.Series("^a.*$", [timedelta(hours=1)]), pl.Series("a", [True])])
    assert written(frame, tmp_path) == [["*", "^a.*$", "a"], ["[1, 2]", "1:00:00", "true"]]
