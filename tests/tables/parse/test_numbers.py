import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.tables.people import EXPECTED, NAMES, as_csv, column_of, rows, used
from untaught.core.errors import InputError
from untaught.tables.read import read_table

EUROPEAN = str.maketrans(",.", ".,")
SPELLINGS = {
    "plain": "{:.2f}".format,
    "exponent": "{:.14E}".format,
    "thousands": "{:,.2f}".format,
    "decimal comma": lambda value: f"{value:.2f}".translate(EUROPEAN),
    "european": lambda value: f"{value:,.2f} €".translate(EUROPEAN),
    "french": lambda value: f"{value:,.2f}".replace(",", "\u202f").replace(".", ","),
    "swiss": lambda value: f"CHF {value:,.2f}".replace(",", "’"),
    "dollars": "${:,.2f}".format,
    "accounts": lambda value: f"(${-value:,.2f})" if value < 0 else f" ${value:,.2f} ",
    "late minus": lambda value: f"{-value:.2f}-" if value < 0 else f"{value:.2f}",
    "true minus": lambda value: f"{value:.2f}".replace("-", "−"),
    "sign before the currency": lambda value: f"{abs(value):,.2f}{'-' if value < 0 else '+'} €".translate(EUROPEAN),
    "brackets before the percent": lambda value: f"({-value:.2f})%" if value < 0 else f"{value:.2f}%",
    "guarded minus": lambda value: f"{value:.2f}".replace("-", "'-"),
    "marked direction": "\u200e{:.2f}".format,
    "percent": "{:.2f}%".format,
    "unit": "{:.2f} kg".format,
}


@pytest.mark.parametrize("spelling", SPELLINGS)
@settings(max_examples=8)
@given(st.lists(st.integers(-(10**11), 10**11), min_size=20, max_size=40))
def test_a_spelled_number_keeps_its_value(spelling, cents):
    values = [0.25, *(cent / 100 for cent in cents), 1.5]
    assert column_of([SPELLINGS[spelling](value) for value in values], use="x").values.to_list() == values


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("spelling", ["thousands", "accounts", "european"])
def test_other_columns_settle_a_mark_before_three_digits(read, spelling, separator):
    marks = EUROPEAN if spelling == "european" else {}
    text = as_csv([NAMES, *rows(SPELLINGS[spelling], lambda grams: f"{grams:,}".translate(marks))], separator)
    table = read(text, decimal="," if spelling == "european" and separator == "," else None)
    assert used(table) == EXPECTED
    assert "set off thousands" in table.column("weight").spec.note


@pytest.mark.parametrize(("cell", "by_point", "by_comma"), [("1.234", 1.234, 1234), ("1,234", 1234, 1.234)])
def test_an_ambiguous_mark_is_asked_about(read, cell, by_point, by_comma):
    text = f"a;b\nx;{cell}\ny;7\n"
    with pytest.raises(InputError, match=f'"b" has "{cell}".*decimal='):
        read(text)
    assert [used(read(text, decimal=mark))["b"][0] for mark in ".,"] == [by_point, by_comma]
    assert read(text, ignore="b").n_rows == 2


def test_between_commas_the_point_is_the_decimal_mark(read):
    assert used(read('a,b\n1.234,"5,678"\n2.500,"1,000"\n')) == {"a": [1.234, 2.5], "b": [5678, 1000]}


def test_small_amounts_beside_marked_ones_show_thousands(read):
    amounts = [640, 950, *range(1250, 30000, 1730)]
    assert used(read("a;spend\n" + "".join(f"x;{amount:,}\n" for amount in amounts).translate(EUROPEAN))) == {
        "spend": amounts
    }


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["1.5 kg", "300 g", "2 KG", "4kg"], [1.5, 0.3, 2, 4], "kg"),
        (["1 room", "3 rooms", "4 rooms"], [1, 3, 4], "rooms"),
        (["$950", "$1.2k", "$3M"], [950, 1200, 3e6], "$"),
        (["12,34,567", "1,00,000.5"], [1234567, 100000.5], ""),
        (["0.25", "0.5", "75%", "0.1"], [0.25, 0.5, 0.75, 0.1], ""),
        (["<0.5", "1.5", "2.5", "about 4", "3"], [0.5, 1.5, 2.5, 4, 3], ""),
        (["8:30", "1:15 pm", "12:00 AM"], [8.5, 13.25, 0], "h:mm"),
        (["12,-", "1.200,–", "7,50", "3,-- €", "5,25 €", "2 €", "4 €"], [12, 1200, 7.5, 3, 5.25, 2, 4], "€"),
        ([" $-   ", " $  1,200.50 ", " $  (3.00)", "-  $"], [0, 1200.5, -3, 0], "$"),
        (["(2,50) €", "2,50- €", "2,50+", "1 €"], [-2.5, -2.5, 2.5, 1], "€"),
        (["Fr. 12.–", "Fr. 7.50"], [12, 7.5], "Fr."),
        (["－１２．５", "3"], [-12.5, 3], ""),
        (["1.5", "NA", " ", "n/a", "#DIV/0!", "-", "inf", "NaN", "None", "2"], [1.5, *[None] * 8, 2], ""),
    ],
)
def test_values_and_units(cells, values, unit):
    column = column_of(cells)
    assert (column.values.to_list(), column.spec.unit) == (pytest.approx(values), unit)


@pytest.mark.parametrize(
    "cells",
    [
        ["<=50K", ">50K"],
        ["18-24", "25-34", "65+"],
        ["50-", "55-", "60-"],
        ["1st", "2nd", "3rd"],
        ["3G", "4G", "5G"],
        ["K", "1", "2", "3", "4", "5"],
        ["$5", "€7", "£9"],
        ["12 Main", "7 Elm", "9 Oak"],
        ["1.2.3", "1.10.2", "2.0.1"],
    ],
)
def test_labels_with_digits_are_not_numbers(cells):
    assert column_of(cells * 10).values.to_list() == cells * 10


def test_late_cells_are_read_or_reported_never_lost():
    cells = [str(at % 977) for at in range(20_000)] + ["1,234.5", "pending", "$7"]
    column = column_of(cells)
    assert column.values[-3:].to_list() == [1234.5, None, 7]
    assert '1 cell that cannot be read, such as "pending"' in column.spec.note


def test_stacked_columns_keep_their_own_spellings():
    spellings = [["1,5", "2.000"], ["1.5", "2.000"], ["3 kg", "4 kg"], ["5", "NA"]]
    table = read_table(pl.DataFrame({f"g{at}": [*spellings[at % 4], "9"] for at in range(200)}))
    assert list(used(table).values()) == [[1.5, 2000, 9], [1.5, 2, 9], [3, 4, 9], [5, None, 9]] * 50
    assert [spec.unit for spec in table.specs] == ["", "", "kg", ""] * 50


def test_a_column_that_changes_its_decimal_mark_is_not_misread():
    cells = ["1.2345", "3.5", "4.25", "5,7176"]
    column = column_of(cells)
    assert column.values.to_list() == [1.2345, 3.5, 4.25, 5.7176]
    assert 'The other decimal mark is in 1 cell, such as "5,7176".' in column.spec.note
    with pytest.raises(InputError, match=r'both decimal marks.*"2,865".*decimal='):
        column_of([*cells, "2,865"])
    assert column_of([*cells, "2,865"], decimal=".").values[-1] == 2865


@pytest.mark.parametrize("cells", [["471,74 S", "33,61 H"], ["69.16 CR", "272.37"], ["$9.50 Dr", "$2.25 Cr"]])
def test_letters_for_debit_and_credit_are_neither_units_nor_left_out(cells):
    with pytest.raises(InputError, match=r'"x" tells debits from credits by .* minus'):
        column_of(cells * 3)
    assert column_of(["1.5 Cr", "2.25 Cr", "NA"]).values.to_list() == [1.5, 2.25, None]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["$300M", "$14.8B", "$2B", "$5k", "$1.1T", "$7m"], [3e8, 14.8e9, 2e9, 5e3, 1.1e12, 7e6]),
        (["300M", "14.8B", "2B", "1.2m", "900k"], [3e8, 14.8e9, 2e9, 1.2e6, 9e5]),
        (["£3bn", "£40mn", "£1.5 billion", "£20 Million", "£5MM"], [3e9, 4e7, 1.5e9, 2e7, 5e6]),
        (["1,5 Mrd. €", "300 Mio. €", "12m €"], [1.5e9, 3e8, 12e6]),
        (["5m", "12m", "1.5km"], [5, 12, 1500]),
        (["5k", "10k", "800m"], [5000, 10_000, 800]),
        ([*map(str, range(20, 60)), "12B"], [*range(20, 60), None]),
    ],
)
def test_a_letter_multiplies_beside_a_currency_or_other_multiples(cells, numbers):
    assert column_of(cells, "amount").values.to_list() == pytest.approx(numbers)


def test_columns_that_are_not_used_show_the_spelling_too(read):
    text = "income\tscore\tsince\tuntil\n22.240\t1,5\t03/04/2021\t25/04/2021\n31.500\t2,25\t05/06/2021\t26/06/2021\n"
    table = read(text, use=("income", "since"))
    assert table.column("income").values.to_list() == [22240, 31500]
    assert table.column("since").values.dt.month().to_list() == [4, 6]
