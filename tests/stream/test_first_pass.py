"""A file in pieces against the same file read whole."""

import bz2
import csv
import gc
import gzip
import io
import itertools
import zipfile

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal, assert_series_equal

from untaught.core.errors import InputError
from untaught.store.csv_file import csv_bytes
from untaught.stream.first_pass import first_pass_over
from untaught.stream.parts import itself
from untaught.stream.values import values_alone
from untaught.tables.formats.row_boundaries import row_start
from untaught.tables.options import NO_OPTIONS
from untaught.tables.read import read_table

N_ROWS = 3000
HEADER = "shop,sold,price,day,remark"
ROWS = [
    f"{'Zoë' if at > 2500 else 'North' if at % 3 else 'south'},{at % 97 - 9},{at * 7 % 1013 / 8},"
    f"{at // 110 + 1:02}/{at % 12 + 1:02}/2021,{'abc'[at % 3] if at % 50 else ''}"
    for at in range(N_ROWS)
]


def text(rows=ROWS, header=HEADER, **changed):
    return "\n".join([header, *(changed.get(f"at_{at}", row) for at, row in enumerate(rows)), ""])


def zipped(content):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("table.csv", content)
    return packed.getvalue()


def parquet(content):
    pl.read_csv(content.encode()).write_parquet(packed := io.BytesIO(), row_group_size=700)
    return packed.getvalue()


SAVED = {
    "plain": text().encode(),
    "no last line end": text().strip().encode(),
    "windows": text().replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": text().replace("\n", "\r").encode(),
    "late accents": text().encode("cp1252"),
    "utf-16": text().replace(",", "\t").encode("utf-16"),
    "gzip": gzip.compress(text().encode("cp1252")),
    "bzip2": bz2.compress(text().encode()),
    "zip": zipped(text()),
    "parquet": parquet(text()),
    "european": text().replace(",", ";").replace(".", ",").encode(),
    "headless": "\n".join(ROWS).encode(),
    "titles and totals": f"Sales\n\n{text(at_900='', at_1700=HEADER)}Total,9,9,,\n\nSource: the tills\n".encode(),
    "short rows": text(at_1500="North,4").encode(),
    "lines in cells": text([row + '"one\n""two"",\n3,4,5"' if row[-1] == "," else row for row in ROWS]).encode(),
    "inches": text([row + ' 5"' * (at % 7 == 0) for at, row in enumerate(ROWS)]).encode(),
    "formulas": text(at_1200="=1+1,-4,-2e-3,01/02/2021,-", at_2000="North,-1+1,5,01/02/2021,@a").encode(),
    "odd numbers": text(at_1000="North, 12 ,inf,01/02/2021,a", at_1900="North,n/a,$3.50,soon,a").encode(),
}


@pytest.fixture
def surveyed(tmp_path, streaming):
    def survey(content, seed=0):
        path = content
        if isinstance(content, bytes):
            (path := tmp_path / "table.csv").write_bytes(content)
        with streaming(sample=600, piece=6000):
            return first_pass_over(path, NO_OPTIONS, seed=seed)

    return survey


@pytest.mark.parametrize("name", SAVED)
def test_pieces_give_the_whole_files_table(surveyed, tmp_path, name):
    survey, whole = surveyed(SAVED[name]), read_table(tmp_path / "table.csv")
    assert len(survey.cells) > 1
    assert_frame_equal(pl.concat(survey.cells.map(itself)), whole.cells)
    assert_frame_equal(survey.sample.cells, whole.cells[survey.rows])
    assert sorted(survey.sample.notes) == sorted(whole.notes)
    table, pieces = survey.read(NO_OPTIONS, values_alone, "")
    assert table.specs == whole.specs
    for spec in (spec for spec in whole.specs if spec.role != "ignored"):
        values = pl.concat([piece.column(spec.name).values for piece in pieces.map(itself)])
        assert_series_equal(values, whole.column(spec.name).values, check_exact=True)
    written = b"".join(survey.lines.map(csv_bytes, itertools.repeat(False)))
    assert written == csv_bytes(whole.cells, False)


@given(st.lists(st.lists(st.text('a ,"\n', max_size=5), min_size=1, max_size=3), min_size=1, max_size=6), st.booleans())
def test_a_cut_never_falls_inside_a_cell(rows, quotes_all):
    lines, ends = io.StringIO(), []
    for row in rows:
        csv.writer(lines, lineterminator="\n", quoting=csv.QUOTE_ALL if quotes_all else csv.QUOTE_MINIMAL).writerow(row)
        ends.append(lines.tell())
    for at in range(ends[-1]):
        assert row_start(lines.getvalue().encode(), at, b",") == next(end for end in ends if end > at)


def test_the_sample_is_uniform_and_follows_the_seed(surveyed):
    first, again, other = (surveyed(SAVED["plain"], seed).rows for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    assert len(first) == 600
    assert np.abs(np.bincount(first // 750) - 150).max() < 35


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (text(at_2222="a,1,2,3,4,5").encode(), '"table.csv": Line 2,224 has more cells'),
        (text(at_2220='a,1,2,3,"x\ny"', at_2222="a,1,2,3,4,5").encode(), "Line 2,225 has more cells"),
        (text(at_2222='a,1,2,3,"open').encode(), "quote on line 2,224 is never closed"),
        (text(at_0="é,1,2,3,4", at_2222="#").encode().replace(b"#", b"\xff"), 'Line 2,224 of "table.csv" is not utf-8'),
        (text([f"{row}," for row in ROWS], HEADER + ",", at_2222="a,1,2,3,4,5").encode(), "Line 2,224 fills column 6"),
    ],
    ids=["long", "after a cell of two lines", "quote", "bytes", "unnamed"],
)
def test_a_bad_line_is_named(surveyed, content, cause, pack):
    with pytest.raises(InputError, match=cause):
        surveyed(pack(content))


def test_a_packed_file_that_is_cut_short_is_refused(surveyed):
    with pytest.raises(InputError, match="cannot be unpacked"):
        surveyed(SAVED["gzip"][:-500])


def test_a_column_that_varies_only_once_is_not_constant(surveyed):
    survey = surveyed(text([f"{at % 13},{int(at == 2001)}" for at in range(N_ROWS)], "size,alarm").encode())
    assert 2001 in survey.rows
    assert read_table(survey.sample).specs[1].role != "ignored"


def test_a_folder_is_one_table(surveyed, tmp_path):
    whole, folder = pl.read_csv(text().encode(), infer_schema=False), tmp_path / "parts"
    folder.mkdir()
    whole[:1000].write_csv(folder / "part-2.csv")
    whole[1000:2000].select(reversed(whole.columns)).write_parquet(folder / "part-9.parquet")
    whole[:0].write_csv(folder / "part-10.csv")
    (folder / "part-11.csv.gz").write_bytes(gzip.compress("\n".join(ROWS[2000:]).encode()))
    (folder / "_SUCCESS").touch()
    cells = surveyed(folder).cells
    gc.collect()  # the parts outlast their survey
    assert_frame_equal(pl.concat(cells.map(itself)), whole)
    assert_frame_equal(read_table(folder).cells, whole)
    whole.rename({"sold": "units"}).write_csv(folder / "part-12.csv")
    with pytest.raises(InputError, match=r'unlike "part-2.csv", "part-12.csv" lacks "sold" and has "units"'):
        read_table(folder)


def test_folders_can_hold_a_column_and_types_can_differ(tmp_path):
    for year, sizes in (2023, [1, 2]), (2024, [2.5]):
        (tmp_path / f"year={year}").mkdir()
        pl.DataFrame({"size": sizes}).write_parquet(tmp_path / f"year={year}" / "0.parquet")
    assert read_table(tmp_path).cells.rows() == [(1, "2023"), (2, "2023"), (2.5, "2024")]
