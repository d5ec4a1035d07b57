from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest

import untaught
from untaught.core.errors import InputError

openpyxl = pytest.importorskip("openpyxl")

TEXTS = ["=1+1", "+cmd|' /C calc'!A0", "@SUM(1)", "http://example.com", "00123", "{=A1}", "<r><t>&</t></r>", "1e5"]


def sheets(path):
    return {sheet.title: list(sheet.iter_rows()) for sheet in openpyxl.load_workbook(path)}


def values(cells):
    return [cell.value for cell in cells]


def table(n=160):
    rng = np.random.default_rng(0)
    size = (rng.normal(size=n) + 9 * (np.arange(n) % 2)).round(2)
    size[7] = 500
    return pl.DataFrame({"=who": TEXTS * (n // 8), "size": size, "pace": (size.clip(0, 9) + rng.random(n)).round(2)})


def test_one_workbook_has_the_profile_the_rows_and_the_unusual_rows(command):
    table().write_csv("t.csv")
    command("explore", "t.csv", "--outcome", "=who", "--format", "xlsx", "--name", "0==A1", "--out", "out")
    book = sheets("out/rows.xlsx")
    assert list(book) == ["Profile", "Rows", "Unusual rows"]
    cells = [cell for rows in book.values() for row in rows for cell in row]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)
    who, size, *_ = map(values, zip(*book["Rows"], strict=True))
    assert who == ["=who", *table()["=who"]]
    assert size[1:] == table()["size"].to_list()
    assert values(book["Unusual rows"][1])[:3] == [8, "1e5", 500]
    assert values(book["Profile"][1])[:4] == ["(rows)", None, "count", 160]
    assert {cell.fill.fgColor.rgb for cell in book["Profile"][-3][4:]} == {"FFF8D9B4", "FFC9DFF2"}


def test_what_excel_would_change_is_written_as_text(tmp_path):
    frame = table().with_columns(
        id=pl.int_range(160) + 10**17,
        born=date(1850, 1, 2),
        day=date(2020, 1, 2),
        odd=float("nan"),
        kilo=pl.lit("1.250"),
    )
    untaught.find_groups(frame, k=2, use=["size", "pace"]).save(tmp_path, format="xlsx")
    first = values(sheets(tmp_path / "rows.xlsx")["Rows"][2])
    assert first[3:8] == [str(10**17 + 1), "1850-01-02", pd.Timestamp(2020, 1, 2), None, "1.250"]


def test_too_many_rows_are_refused_before_the_work(command, monkeypatch, tmp_path):
    table().write_csv("t.csv")
    found = untaught.find_groups("t.csv", k=2)
    monkeypatch.setattr("untaught.core.sheet_size.MOST_ROWS", 159)
    monkeypatch.setattr("untaught.commands.explore.add_groups", None)
    assert "needs 160. Pass --format csv" in command("explore", "t.csv", "--format", "xlsx", expect=2).err
    with pytest.raises(InputError, match="holds 159 rows"):
        found.save("out", format="xlsx")
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]


def test_a_cell_is_never_cut_short(tmp_path):
    found = untaught.find_groups(table().with_columns(note=pl.lit("x" * 40_000)), k=2)
    with pytest.raises(InputError, match="characters in a cell"):
        found.save(tmp_path, format="xlsx")


def test_pandas_rows_keep_their_index():
    frame = table().to_pandas().set_index(pd.Index([f"c{at // 2}" for at in range(160)], name="who"))
    frame["=who"] = pd.Categorical(frame["=who"], TEXTS, ordered=True)
    found = untaught.find_groups(frame, k=2)
    for result in found.named({0: "first"}), untaught.apply(found, frame):
        pd.testing.assert_frame_equal(result.to_pandas()[frame.columns], frame)
    assert found.to_pandas()["group"].tolist() == found.rows["group"].to_list()
