import json

import pandas as pd
import pytest

from untaught.core.errors import InputError, LimitError
from untaught.core.messages import Assumption

PEOPLE = {"age": [31.5, None, 45.0, 27.0], "town": ["Ely", 'a "[{" b\\', None, "Zoë"], "n": [1, 2, 3, 4]}


@pytest.mark.parametrize("indent", [0, 2])
@pytest.mark.parametrize("orient", [None, "index", "split", "records", "table", "values"])
def test_every_orient_of_pandas(read, orient, indent):
    cells = read(pd.DataFrame(PEOPLE).to_json(orient=orient, indent=indent)).cells.drop("index", strict=False)
    assert [column.to_list() for column in cells] == list(PEOPLE.values())
    assert cells.columns == (["x0", "x1", "x2"] if orient == "values" else list(PEOPLE))


@pytest.mark.parametrize("orient", ["columns", "index", "split"])
def test_an_index_of_names_is_a_column(read, orient):
    table = read(pd.DataFrame(PEOPLE, index=list("abcd")).to_json(orient=orient))
    assert table.cells.to_dict(as_series=False) == {"index": list("abcd"), **PEOPLE}
    assert not table.notes


@pytest.mark.parametrize("orient", ["columns", "index"])
def test_with_no_clue_the_longer_side_is_assumed_to_be_the_rows(read, orient):
    table = read(pd.DataFrame({"x": [1, 2, 3], "y": [4, 5, 6]}, index=list("abc")).to_json(orient=orient))
    assert table.cells.rows() == [("a", 1, 4), ("b", 2, 5), ("c", 3, 6)]
    assert isinstance(table.notes[0], Assumption)


def test_lists_by_name_and_a_lone_row(read):
    assert read(json.dumps(PEOPLE)).cells.to_dict(as_series=False) == PEOPLE
    assert read('{"a": 1, "b": {"c": 2}}').cells.to_dicts() == [{"a": 1, "b.c": 2}]


@pytest.mark.parametrize(("opening", "closing"), [('{"a":', "}"), ("[", "]")])
def test_deep_nesting_is_refused(read, opening, closing):
    def lines(depth):
        return ('{"x":1,"y":' + opening * (depth - 1) + "1" + closing * (depth - 1) + "}\n") * 2

    assert read(lines(32)).n_rows == 2
    with pytest.raises(LimitError, match="nested 33 deep"):
        read(lines(33))
    assert read((json.dumps({"text": '\\"' + opening * 99}) + "\n") * 2).n_rows == 2


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('{"a": 1}\n{"a": 2,}\n{"a": 3}', "line 2 has"),
        ('// people\n{"a": 1}\n{"a": 2}', 'line 1 has "// people"'),
        ('[{"a": 1},\n{"a": 2},\n{"a":', "line 3 ends too early"),
    ],
)
def test_a_fault_is_given_with_its_line(read, text, said):
    with pytest.raises(InputError, match=said):
        read(text)
