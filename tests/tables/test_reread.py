from datetime import datetime

import numpy as np
import polars as pl
import pytest

from tests.tables.people import EXPECTED, NAMES, as_csv, rows, used
from untaught.core.errors import InputError
from untaught.tables.options import ReadOptions
from untaught.tables.read import read_table, reread

EUROPEAN = str.maketrans(",.", ".,")
SPELLED = rows(
    lambda spend: f"{spend:,.2f} €".translate(EUROPEAN),
    lambda grams: f"{grams:,}".translate(EUROPEAN),
    "{:%d/%m/%Y}".format,
)


def specs_of(**columns):
    return read_table(pl.DataFrame(columns)).specs


def again(specs, **columns):
    return used(reread(pl.DataFrame(columns), specs))


def test_a_row_reads_alone_as_it_did_in_its_file(saved):
    path = saved(as_csv([NAMES, *SPELLED], ";"))
    specs = read_table(path).specs
    assert used(reread(path, specs)) == EXPECTED
    for at, row in enumerate(SPELLED):
        alone = reread(saved(as_csv([NAMES, row], ";")), specs)
        assert used(alone) == {name: [values[at]] for name, values in EXPECTED.items()}


def test_a_later_file_may_be_spelled_and_ordered_otherwise(saved):
    specs = read_table(pl.DataFrame(EXPECTED)).specs
    lines = [[cell.upper() for cell in [*line[:0:-1], "extra"]] for line in [NAMES, *SPELLED]]
    assert used(reread(saved(as_csv([["New customers"], *lines], ";")), specs)) == EXPECTED


def test_a_missing_column_is_named_unless_it_was_ignored():
    specs = specs_of(id=[1, 2, 3], age=[30, 41, 25], town=["a", "b", "a"])
    assert again(specs, town=["c"], age=[None]) == {"age": [None], "town": ["c"]}
    with pytest.raises(InputError, match='lacks "age"'):
        again(specs, id=[4], town=["a"])


def test_labels_match_whatever_their_type():
    specs = specs_of(zip=["01234", "90210", "01234"], flag=[0, 1, 1], area=["NA", "EU", "AS"], sex=["F", "F", "M"])
    expected = {"zip": ["01234"], "flag": ["1"], "area": ["NA"], "sex": [None]}
    assert again(specs, zip=[1234.0], flag=[True], area=["NA"], sex=["NA"]) == expected


def test_units_are_those_of_the_earlier_file():
    assert again(specs_of(x=["1 kg", "2.5 kg"]), x=["300 g", "4", "$5"]) == {"x": [0.3, 4, None]}
    assert again(specs_of(x=[0.2, 0.9]), x=["45%"]) == {"x": [0.45]}
    assert again(specs_of(x=[20, 90]), x=["45%"]) == {"x": [45]}


@pytest.mark.parametrize(
    ("before", "now", "cause"),
    [
        (["25/01/2021", "26/01/2021"], ["03/04/2021", "04/25/2021"], "dates="),
        (["2021-01-25", "2021-01-26"], ["03/04/2021"], "dates="),
        ([1.5, 2.5], ["red", "blue"] * 3, "held numbers before"),
        ([1.5, 2.5], ["1 kg", "300 g"], "mixes"),
        (["20%", "90%"], np.linspace(0, 1, 20), "percents"),
        (["20%", "90%"], [0.45], "percents"),
    ],
)
def test_what_would_be_misread_is_refused(before, now, cause):
    with pytest.raises(InputError, match=cause):
        again(specs_of(x=before), x=now)


def test_an_option_outranks_the_earlier_file():
    specs = specs_of(x=["25/01/2021", "26/01/2021"])
    assert used(reread(pl.DataFrame({"x": ["03/04/2021"]}), specs, ReadOptions(dates="mdy"))) == {
        "x": [datetime(2021, 3, 4)]
    }


def test_stray_words_are_noted():
    assert '"soon"' in reread(pl.DataFrame({"x": ["soon", "3"]}), specs_of(x=[1.5, 2.5])).notes[0]


def test_columns_with_no_names_match_by_position():
    specs = specs_of(id=[1, 2, 3], a=[1.5, 4, 2], b=[7.5, 3, 1])
    assert used(reread(np.array([[9, 8, 7]]), specs)) == {"a": [8], "b": [7]}
    with pytest.raises(InputError, match="2 columns"):
        reread(np.array([[8, 7]]), specs)
    assert again(read_table(np.eye(2)).specs, p=[3], q=[4]) == {"x0": [3], "x1": [4]}


def test_small_percents_are_read_where_they_cannot_be_fractions(saved):
    specs = specs_of(x=["20%", "90%"])
    assert used(reread(saved("x,y\n%,kg\n0.5,3\n0.25,4\n"), specs))["x"] == [0.5, 0.25]
    assert used(reread(pl.DataFrame({"x": [0, 1]}), specs))["x"] == [0, 1]


@pytest.mark.parametrize("words", [["WAHR", "FALSCH"], ["VRAI", "FAUX"], ["VERDADERO", "FALSO"]])
def test_true_and_false_as_excel_saves_them_in_other_languages(words):
    assert used(reread(pl.DataFrame({"x": words}), specs_of(x=["True", "False"] * 3)))["x"] == ["True", "False"]


def test_the_earlier_mark_does_not_settle_a_file_with_another_separator(saved):
    specs = read_table(saved('spend,visits\n"$1,474",20\n$118,3\n$90,7\n')).specs
    later = "spend;visits\n1.474;20\n118;20\n"
    with pytest.raises(InputError, match="decimals or thousands"):
        reread(saved(later), specs)
    assert used(reread(saved(later), specs, ReadOptions(decimal=",")))["spend"] == [1474, 118]
    specs = read_table(saved("spend;visits\n1.25;20\n118;3\n90;7\n")).specs
    assert used(reread(saved(later), specs))["spend"] == [1.474, 118]
