import pandas as pd
import polars as pl
import pytest

from untaught import InputError
from untaught.tables.options import ReadOptions
from untaught.tables.read import read_table

TURNED = ReadOptions(transpose=True)
NUMBERS = ["1.5,2.5,3.25,4.5", "7.5,NA,5.5,9.25", "0.5,0.25,0.75,2.5"]


def lines(header, names):
    return "\n".join([header, *(name + numbers for name, numbers in zip(names, NUMBERS, strict=True))])


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (lines("gene,a1,a2,b1,b2", ["TP53,", "MYC,", "EGFR,"]), "MYC"),
        (lines("a1,a2,b1,b2", ["TP53,", "MYC,", "EGFR,"]), "MYC"),
        ("Expression\n\n" + lines(",a1,a2,b1,b2", ["1007_s_at,", "1053_at,", "117_at,"]), "1053_at"),
        (lines("gene_id,a1,a2,b1,b2", ["7157,", "4609,", "1956,"]), "4609"),
        (lines("gene,about,a1,a2,b1,b2", ["TP53,guard,", "MYC,growth,", "EGFR,receptor,"]), "MYC"),
        (lines("gene,a1,a2,b1,b2", ["MYC,", "MYC,", "id,"]), "MYC_2"),
        (lines("a1,a2,b1,b2", ["", "", ""]), "x1"),
    ],
)
def test_genes_in_rows(tmp_path, text, name):
    (path := tmp_path / "genes.csv").write_text(text)
    table = read_table(path, TURNED)
    assert table.cells.to_series(0).to_list() == ["a1", "a2", "b1", "b2"]
    assert [spec.role for spec in table.specs] == ["ignored", "number", "number", "number"]
    assert table.column(name).values.to_list() == [7.5, None, 5.5, 9.25]


def test_a_row_of_words_becomes_a_category(tmp_path):
    (path := tmp_path / "genes.csv").write_text(
        lines("gene,a1,a2,b1,b2\ntissue,skin,skin,lung,lung", ["A,", "B,", "C,"])
    )
    assert read_table(path, TURNED).column("tissue").values.to_list() == ["skin", "skin", "lung", "lung"]


def test_a_pandas_index_names_the_genes():
    frame = pd.DataFrame({"a": [1.5, 2], "b": [3, 4], "c": [0.5, 9]}, index=["TP53", "MYC"])
    assert read_table(frame, TURNED).column("MYC").values.to_list() == [2, 4, 9]


def test_words_alone_are_refused():
    with pytest.raises(InputError, match="transpose needs columns of numbers"):
        read_table(pl.DataFrame({"a": ["x", "y"], "b": ["u", "v"]}), TURNED)
