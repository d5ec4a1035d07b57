import bz2
import gzip
import io
import lzma
import subprocess
import sys
import zipfile

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tables.people import EXPECTED, NAMES, as_csv, rows, used
from untaught.core.errors import InputError, LimitError
from untaught.core.messages import Assumption
from untaught.tables import limits
from untaught.tables.formats import files
from untaught.tables.formats.delimited import split_text
from untaught.tables.read import read_table

CLEAN = as_csv([NAMES, *rows()])


def zipped(**members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


SAME_TABLE = {
    "clean": CLEAN,
    **{encoding: CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")},
    **{f"separator {mark!r}": as_csv([NAMES, *rows()], mark) for mark in ";\t|"},
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "all quoted": as_csv([NAMES, *rows()], quoting=1),
    "padded": CLEAN.replace(",", ", "),
    "padded quotes": as_csv([NAMES, *rows()], quoting=1).replace(",", ", "),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator below the header": ",".join(NAMES) + "\n" + as_csv(rows()).replace("\n", ",\n"),
    "separator hint": "sep=;\n" + as_csv([NAMES, *rows()], ";"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "quick bzip2": bz2.compress(CLEAN.encode(), 1),
    "zstd": files.zstd.compress(CLEAN.encode()),
    "double colons": as_csv([NAMES, *rows()], "\t").replace("\t", "::"),
    "xz": lzma.compress(CLEAN.encode()),
    "zip": zipped(table=CLEAN),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_the_way_a_file_was_saved_changes_nothing(read, form):
    assert used(read(SAME_TABLE[form])) == EXPECTED


@pytest.mark.parametrize("writer", ["write_parquet", "write_ndjson", "write_json", "write_excel"])
def test_other_formats_go_by_content_not_extension(read, writer):
    content = io.BytesIO()
    getattr(pl.DataFrame(EXPECTED), writer)(content)
    assert used(read(content.getvalue())) == EXPECTED


def test_brackets_and_accents_in_the_path(saved):
    table = read_table(saved(CLEAN, "données [2021] *.CSV"))
    assert (table.name, used(table)) == ("données [2021] *.CSV", EXPECTED)


def test_cells_stay_as_they_were_written(read):
    assert read("a,b\n 007 ,1.50\nx,2\n").cells.rows() == [(" 007 ", "1.50"), ("x", "2")]


def test_json_objects_are_flattened_and_a_late_key_is_kept(read):
    lines = ['{"a": NaN, "b": {"c": 1.5}, "tags": ["x"]}'] * 500 + ['{"a": 2, "late": 3}']
    cells = read("\n".join(lines)).cells
    assert cells.columns == ["a", "b.c", "tags", "late"]
    assert [cells.row(0), cells.row(-1)] == [(None, 1.5, '["x"]', None), (2, None, None, 3)]


def test_json_rows_inside_one_object(read):
    assert used(read('{"page": 1, "data": [{"a": 1.5}, {"a": 4}]}')) == {"a": [1.5, 4]}


def test_commas_in_cells_do_not_outvote_tabs(read):
    assert read("a, b\tc\n" + "x, y, z\t1,5\n" * 9).cells.columns == ["a, b", "c"]


@pytest.mark.parametrize("header", ["  x     y", "# Made by a long simulation\n# x y"])
def test_columns_lined_up_with_spaces(read, header):
    assert used(read(header + "\n  1.5  20.5\n 12.5   3.5\n")) == {"x": [1.5, 12.5], "y": [20.5, 3.5]}


@pytest.mark.parametrize("cells", [["1,5", "2,25", "3"], ["New York", "San Jose", "Rome"], ["12 kg", "7 kg", "9 kg"]])
def test_one_column_is_not_split(read, cells):
    assert read("\n".join(["x", *cells])).cells.to_dict(as_series=False) == {"x": cells}


@pytest.mark.parametrize(
    ("line", "cell"),
    [('1,5" pipe,2', '5" pipe'), ('1,"a, \\"b",2', 'a, "b'), ('1,"a\nb",2', "a\nb"), ('1,"a" b,2', "a b")],
)
def test_quotes_swallow_no_row(read, line, cell):
    assert read(f"a,b,c\n{line}\n3,x,4\n{line}\n5,y,6\n").cells["b"].to_list() == [cell, "x", cell, "y"]


@given(st.lists(st.lists(st.text('ab,;" \n1', max_size=4), min_size=3, max_size=3), min_size=1, max_size=6))
def test_splitting_undoes_the_standard_writer(lines):
    lines = [[f"x{cell}" for cell in line] for line in lines]
    assert [list(row) for row in split_text(as_csv(lines), ",").cells.rows()] == lines


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        (" \n\n", "is empty"),
        (",,\n,,\n", "is empty"),
        ("a,b\n", "no rows"),
        (np.random.default_rng(0).bytes(4000), "binary"),
        (gzip.compress(CLEAN.encode())[:-30], "cannot be unpacked"),
        (zipped(a="x", b="y"), "archive of 2 files"),
        ("<!DOCTYPE html>\n<p>Please, sign in</p>", "web page"),
        ("[[1, 2], [3]]", "JSON"),
        (b"PAR1\0\0\0", "damaged Parquet"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "not a workbook"),
        ('{"a": 1}\n{"a": \n', "JSON Lines"),
        ('a,b\n1,2\n3,"four\n5,6\n', "quote on line 3"),
        ("a,b\n" + "1,x\n" * 300 + "2,x,y\n", "Row 302 has more cells"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 else "",
)
def test_a_refusal_names_the_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"no file .*gone"):
        read_table(tmp_path / "gone.csv")


def test_encoding_can_be_named(read):
    content = "a,b\nΩ,1\nΣ,2\n".encode("cp1253")
    assert read(content, encoding="cp1253").cells["a"].to_list() == ["Ω", "Σ"]
    for wrong, cause in [("utf-8", r"Line 2 .*encoding="), ("klingon", "no encoding")]:
        with pytest.raises(InputError, match=cause):
            read(content, encoding=wrong)


@pytest.mark.parametrize("word", ["Größe", "España", "café"])
def test_a_guessed_encoding_is_shown_by_a_word(read, word):
    table = read(f"name,n\n{word},1\nplain,2\n".encode("cp1252"))
    assert isinstance(table.notes[0], Assumption)
    assert f'"{table.cells["name"][0]}"; if that looks wrong, pass encoding.' in table.notes[0]
    assert not read(f"name,n\n{word},1\nplain,2\n").notes


def test_few_accents_are_not_taken_for_thai(read):
    assert read("Name;Größe\nAnna;170\nBernd;182\n".encode("cp1252")).cells.columns == ["Name", "Größe"]


def test_a_table_as_r_writes_it(read):
    cells = read('"size" "site" "kind"\n"1" 2.5 "north, bank" "a"\n"2" NA "a \\"b\\"" "b"\n"3" 4 "c" "a"\n').cells
    assert cells.columns == ["rownames", "size", "site", "kind"]
    assert cells["site"].to_list() == ["north, bank", 'a "b"', "c"]


def test_double_colons_beside_other_marks(read):
    films = (
        "1::Toy Story (1995)::Animation|Comedy\n2::Net, The (1995)::Action|Drama|War\n3::Heat (1995)::Action|Crime\n"
    )
    assert read(films, header=0).cells.row(1) == ("2", "Net, The (1995)", "Action|Drama|War")
    assert read("std::map,1\nstd::set,2\n", header=0).cells.row(0) == ("std::map", "1")
    assert read('a::b\n"x::y"::1\n', separator="::").cells.rows() == [("x::y", "1")]


@given(st.sampled_from(",;\t|"), st.lists(st.sampled_from(["7,5 €", "Lee, Bo", "a;b;c", "a|b", "3"]), min_size=2))
def test_marks_inside_cells_are_no_separators(separator, row):
    names = [f"name{at}" for at in range(len(row))]
    assert split_text(as_csv([names, *[row] * 9], separator)).separator == separator


def test_one_column_of_texts_is_not_split_at_its_semicolons():
    texts = ["text", "Late, again", "It broke; I left", "Fine", "Cheap, but slow", "Good"]
    assert split_text(pl.DataFrame({"text": texts[1:]}).write_csv()).cells.to_series().to_list() == texts


def test_a_vast_line_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINE_LENGTH", 100)
    for content in ("a,b\n1,2\n" + "1," * 60, '{"a": 1}\n{"a": 2}\n{"a": "' + "x" * 100 + '"}'):
        with pytest.raises(LimitError, match="Line 3 is longer"):
            read(content)


def test_limits(read, monkeypatch):
    with pytest.raises(LimitError, match="100,001 columns"):
        read("1," * limits.MAX_COLUMNS + "1")
    for n_rows_above in (1, 500):
        with pytest.raises(LimitError, match="limit"):
            read("a,b\n" + "1,x\n" * n_rows_above + "2," + "x" * (limits.MAX_CELL_BYTES + 1))
    monkeypatch.setattr(files, "UNPACKED_AT_ONCE", 100)
    assert used(read(SAME_TABLE["gzip"])) == EXPECTED
    monkeypatch.setattr(files, "MAX_UNPACKED_BYTES", 1000)
    for form in ("gzip", "xz", "zip"):
        with pytest.raises(LimitError, match="unpacks to more"):
            read(SAME_TABLE[form])


@given(st.lists(st.sampled_from([*',,,;\t\n\n\n" .-#0159ax', "NA", "1,234", "Total", "3/4/21", "\0"]), max_size=60))
def test_any_text_is_read_or_refused(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text("".join(pieces))
    try:
        table = read_table(path)
    except InputError:
        return
    assert {len(column.values) for column in table.columns} == {table.n_rows}


def test_a_plain_file_imports_nothing_heavy(saved):
    heavy = {"pandas", "sklearn", "numba", "scipy", "clevercsv", "fastexcel"}
    code = f"import sys, untaught.tables.read as r; r.read_table(sys.argv[1]); print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code, saved(CLEAN)], text=True).strip() == "set()"
