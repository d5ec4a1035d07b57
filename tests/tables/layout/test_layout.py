import io
from datetime import time

import numpy as np
import pytest
import xlsxwriter

from tests.tables.people import EXPECTED, NAMES, as_csv, rows, used
from untaught.core.errors import InputError, LimitError
from untaught.tables.layout.footer import _adds_up

DATA = rows(spend=float, weight=int)
SUMS = [round(sum(EXPECTED["spend"]), 2), sum(EXPECTED["weight"])]


def subtotal(part):
    return ["Subtotal", "", "", round(sum(row[3] for row in part), 2), sum(row[4] for row in part)]


def as_workbook(*sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "hh:mm"}) as book:
        for lines in sheets:
            sheet = book.add_worksheet()
            for at, line in enumerate(lines):
                sheet.write_row(at, 0, line)
    return content.getvalue()


LAYOUTS = {
    "title": ([["Customers, 2021"], [], NAMES, *DATA], "1 row above"),
    "details": ([["Printed", "2021-03-04"], ["By", "Sales"], NAMES, *DATA], "2 rows above"),
    "comments": ([["# a", "b", "c", "d", "e"], NAMES, *DATA], "1 row above"),
    "group names": ([["Who", "", "", "Values"], NAMES, *DATA], "1 row above"),
    "units": ([NAMES, ["", "", "", "EUR", "(g)"], *DATA], "units"),
    "questions": ([NAMES, ["Who?", "Which plan?", "Since when?", "How much?", "How heavy?"], *DATA], "describes"),
    "survey": (
        [
            NAMES,
            ["Who?", "Which?", "When?", "How much?", "How heavy?"],
            [f'{{"ImportId":"{name}"}}' for name in NAMES],
            *DATA,
        ],
        "Row 3 describes",
    ),
    "total": ([NAMES, *DATA, ["Total", "", "", *SUMS]], "1 row of totals"),
    "total and mean": ([NAMES, *DATA, [], ["TOTAL:", "", "", *SUMS], ["Average", "", "", 1, 2]], "2 rows of totals"),
    "total and more": (
        [NAMES, *DATA, ["Summe", "", "", *SUMS], ["Mittelwert", "", "", 1, 2], ["VAT", "", "", 7], [], ["END"]],
        "4 rows of totals",
    ),
    "bare total": ([NAMES, *DATA, ["", "", "", *SUMS]], "totals"),
    "total in other words": ([NAMES, *DATA, ["Yhteensä", "", "", *SUMS]], "totals"),
    "total on top": ([NAMES, ["All customers", "", "", *SUMS], *DATA], "totals"),
    "subtotals": ([NAMES, *DATA[:9], subtotal(DATA[:9]), *DATA[9:], subtotal(DATA[9:])], "2 rows of totals"),
    "footnotes": ([NAMES, *DATA, [], ["Amounts are net of tax"], ["Source: accounts"]], "2 rows of notes"),
    "period": ([["From", "", "2021-01-01", 5], [], NAMES, *DATA], "1 row above"),
    "second table": ([NAMES, *DATA, [], ["plan", "seats", "fee"], ["Basic", 1, 5], ["Team", 9, 40]], "second table"),
    "blank rows": ([[], NAMES, [], *DATA[:3], ["", " "], [], *DATA[3:], [""] * 5], "2 blank rows"),
    "blank columns": ([["", *line[:2], "", *line[2:]] for line in [NAMES, *DATA]], ""),
    "files joined": ([NAMES, *DATA[:9], NAMES, *DATA[9:]], "repeat of the header"),
}


@pytest.mark.parametrize("save", [as_csv, lambda lines: as_csv(lines, ";"), as_workbook], ids=[",", ";", "xlsx"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_only_the_data_is_read_and_the_guess_is_noted(read, save, layout):
    lines, note = LAYOUTS[layout]
    table = read(save(lines))
    assert (table.cells.columns, used(table)) == (NAMES, EXPECTED)
    assert note in " ".join(table.notes)


@pytest.mark.parametrize(
    "line",
    [
        ["Total", "Basic", "2021-01-01", 5.5, 1200],
        ["C999", "", "", "", ""],
        ["C999", "Basic", "", "NA", "NA"],
        ["C999", "Basic", "2021-01-01", "refused", "refused"],
        ["", "", "", 5.5, 1200],
    ],
)
def test_an_odd_first_or_last_row_is_still_data(read, line):
    for lines in ([line, *DATA], [*DATA, line]):
        table = read(as_csv([NAMES, *lines]))
        assert (table.cells.columns, table.n_rows) == (NAMES, len(lines))


@pytest.mark.parametrize(
    "names", ["country,2019,2020,2021", "0,1,2,3", "id,1h,2h,6h", "id,name,2020,2021", "m,g,s,l", "x,400,410,420"]
)
def test_names_may_look_like_numbers_or_units(read, names):
    first = (lambda at: f"row {at}") if names[0] in "ci" else (lambda at: at * 1.5)
    table = read(names + "\n" + as_csv([first(at), at * 7 % 5 + 0.5, at / 4, 9 - at] for at in range(12)))
    assert (table.cells.columns, table.n_rows) == (names.split(","), 12)


@pytest.mark.parametrize(
    "text",
    [
        "1.5,2\n3,4.5\n0,1\n",
        "5,3,9\n1,2,3\n4,4,4\n",
        "0,1\n0,4\n2,3\n",
        "5.1,3.5,rose\n4.9,3,rose\n6,2,iris\n",
        "a,x\nb,x\na,y\n",
    ],
)
def test_a_file_with_no_header_loses_no_row(read, text):
    table = read(text)
    assert (table.n_rows, table.cells.columns[:2]) == (3, ["column_1", "column_2"])
    assert "header=1" in table.notes[0]


def test_the_header_can_be_named(read):
    text = "a,b\n\n1,2\n3,4\n"
    assert read(text, header=3).cells.to_dicts() == [{"1": "3", "2": "4"}]
    assert read(text, header=0).n_rows == 3
    with pytest.raises(InputError, match="only 4 rows"):
        read(text, header=9)


def test_missing_and_repeated_names(read):
    assert read(",a,a,a_2\n0,1.5,2,3\n1,4,5,6\n").cells.columns == ["column_1", "a", "a_3", "a_2"]


def test_a_header_that_names_one_column_is_no_title(read):
    assert read("who,,\nAl,1.5,2\nBo,4,5\n").cells.columns == ["who", "column_2", "column_3"]


def test_an_unnamed_index_may_be_the_only_numbers(read):
    table = read(",milk,jam\n0,False,True\n" + "".join(f"{at},True,False\n" for at in range(1, 60)))
    assert (table.cells.columns, table.n_rows) == (["column_1", "milk", "jam"], 60)


def test_a_sum_by_chance_is_no_total(read):
    assert read("a,b\n1,5\n2,7\n3,\n").n_rows == 3


def test_names_on_two_rows(read):
    text = "shop,Sales,,Costs,\n,Q1,Q2,Q1,Q2\nNorth,1,2,3,4.5\nSouth,5,6,7,8\n"
    assert read(text).cells.columns == ["shop", "Sales Q1", "Sales Q2", "Costs Q1", "Costs Q2"]


def test_a_header_without_a_name_for_row_names(read):
    assert read("a,b\nr1,1.5,2\nr2,3,4\n").cells.row(0, named=True) == {"rownames": "r1", "a": "1.5", "b": "2"}


def test_a_short_row_is_noted_and_an_empty_last_cell_is_not(read):
    assert read("a,b,c\n1,2,\n4,5,6\n7,8\n1,2,3\n").notes == (
        "1 row had too few cells (first row 4); the rest are missing.",
    )


def test_a_row_of_units_gives_the_units(read):
    assert [spec.unit for spec in read(as_csv(LAYOUTS["units"][0])).specs] == ["", "", "", "EUR", "g"]


def test_the_sheet_with_the_data_is_found(read):
    book = as_workbook([["Read me"], ["Made in March"]], [NAMES, *DATA], [["x"], [1.5], [2.5]], [])
    assert used(read(book)) == EXPECTED
    assert '"Sheet2"' in read(book).notes[0]
    assert used(read(book, sheet="Sheet3")) == used(read(book, sheet="3")) == {"x": [1.5, 2.5]}
    for sheet, cause in [("Data", "no sheet"), (4, "is empty")]:
        with pytest.raises(InputError, match=cause):
            read(book, sheet=sheet)


def test_a_workbook_keeps_its_numbers_exact(read):
    lines = [
        ["tiny", "stored", "typed", "clock"],
        [1.2345e-12, 1.125, "1,5", time(8, 30)],
        [2e-13, 2.375, "2,25", time(9)],
    ]
    expected = {"tiny": [1.2345e-12, 2e-13], "stored": [1.125, 2.375], "typed": [1.5, 2.25], "clock": [8.5, 9]}
    assert used(read(as_workbook(lines), decimal=",")) == expected


def test_a_cell_in_the_far_corner_of_a_sheet_is_refused(read):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "x")
        sheet.write("XFD1048576", "y")
    with pytest.raises(LimitError, match="row 1,048,576 and column 16,384"):
        read(content.getvalue())


def test_statistics_under_a_total_are_no_data_but_a_full_row_is(read):
    text = "name,sold\nAnn,4\nBo,5\nCy,2\nTotal,11\n"
    assert read(text + "Count,3\nMax,5\n").n_rows == 3
    assert read(text + "Di,7\n").cells["name"].to_list() == ["Ann", "Bo", "Cy", "Di"]
    assert read(text.replace("Total", "Max")).n_rows == 4


def test_a_workbooks_durations_may_pass_a_day(read):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["took", "since"])
        sheet.write_column(1, 0, [0.25, 1, 1.5, 2.125], book.add_format({"num_format": "[h]:mm:ss"}))
        sheet.write_column(1, 1, [1, 44259, 44260, 44290], book.add_format({"num_format": "yyyy-mm-dd"}))
    found = used(read(content.getvalue()))
    assert (found["took"], found["since"][0].year) == ([6, 24, 36, 51], 1900)


@pytest.mark.parametrize("place", [3, 400])
def test_a_lone_total_that_began_in_an_earlier_piece_is_told_from_a_company_called_total(place):
    values = np.random.default_rng(0).normal(20, 50, 1000)
    assert not _adds_up(values, np.array([place]), starts=False)
    values[place] = 20 * 50_000
    assert _adds_up(values, np.array([place]), starts=False)
