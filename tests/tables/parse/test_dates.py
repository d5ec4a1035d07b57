from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.tables.people import column_of, used
from untaught.core.errors import InputError
from untaught.tables.logs.timestamps import read_moments
from untaught.tables.parse.stamps import STRAY, scan_dates

PROOF = datetime(2021, 3, 25)
DAYS = ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%y", "%d %B %Y", "%A, %B %d, %Y", "%Y%m%d"]
TIMES = ["%Y-%m-%dT%H:%M:%SZ", "%m/%d/%Y %I:%M:%S %p", "%d.%m.%Y %H:%M:%S", "%a, %d %b %Y %H:%M:%S GMT"]
TIMES += ["%a %b %d %H:%M:%S %Y", "%a %b %d %H:%M:%S +0000 %Y", "%Y%m%d%H%M%S", "%Y%m%dT%H%M%SZ"]


@pytest.mark.parametrize("form", DAYS + TIMES)
@settings(max_examples=8)
@given(st.lists(st.datetimes(datetime(1961, 1, 1), datetime(2049, 12, 31)), min_size=20, max_size=40))
def test_a_spelled_date_reads_as_the_standard_library_reads_it(form, moments):
    moments = [PROOF, *(moment.replace(microsecond=0) for moment in moments)]
    expected = [moment if form in TIMES else datetime(*moment.timetuple()[:3]) for moment in moments]
    assert column_of([f"{moment:{form}}" for moment in moments], "date", use="date").values.to_list() == expected


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        ("2021-03-04T10:00:00.25+05:30", datetime(2021, 3, 4, 4, 30, 0, 250_000)),
        ("2021-03-04 22:00 -0500", datetime(2021, 3, 5, 3)),
        ("4. März 2021", datetime(2021, 3, 4)),
        ("1er juillet 2021", datetime(2021, 7, 1)),
        ("March 4th, 2021", datetime(2021, 3, 4)),
        ("3/24/2021 2:30\u202fPM", datetime(2021, 3, 24, 14, 30)),
        ("Mar  4 2021  2:30PM", datetime(2021, 3, 4, 14, 30)),
        ("4\xa0Mar\xa02021 2:30 p.m.", datetime(2021, 3, 4, 14, 30)),
        ("2021/03/04 2:30:00 PM GMT+1", datetime(2021, 3, 4, 13, 30)),
        ("2021/03/04 2:30:00 PM EST", datetime(2021, 3, 4, 14, 30)),
        ("2021-03-04 14:30:00 +0100 CET", datetime(2021, 3, 4, 13, 30)),
        ("04.03.2021, 14.30 Uhr", datetime(2021, 3, 4, 14, 30)),
        ("24/03/2021 - 14h30", datetime(2021, 3, 24, 14, 30)),
        ("04-MAR-21 02.30.05.000000 PM", datetime(2021, 3, 4, 14, 30, 5)),
        ("04MAR2021:14:30:00", datetime(2021, 3, 4, 14, 30)),
        ("2021. 03. 04.", datetime(2021, 3, 4)),
        ("04MAR2021", datetime(2021, 3, 4)),
        ("2021年3月4日", datetime(2021, 3, 4)),
        ("Mar 2021", datetime(2021, 3, 1)),
        ("2021-03", datetime(2021, 3, 1)),
        ("2021 Q3", datetime(2021, 7, 1)),
        ("44259.5", datetime(2021, 3, 4, 12)),
        ("2021-02-30", None),
        ("unknown", None),
    ],
)
def test_spellings_may_be_mixed(cell, moment):
    assert column_of(["2020-01-01", "2020-01-02", "2020-01-03", cell]).values[-1] == moment


def test_numbers_are_dates_only_under_the_name_of_one():
    for cells in ([44259, 44260], [1614816000, 1614902400], [1614816000000, 1614902400000]):
        assert column_of(cells, "signup_date").values.to_list() == [datetime(2021, 3, 4), datetime(2021, 3, 5)]
        assert column_of(cells, "salary").spec.role == "number"
    assert column_of([44259, 44260], roles={"x": "date"}).values[0] == datetime(2021, 3, 4)


def test_day_and_month_are_never_guessed(read):
    text = "signup,x\n03/04/2021,1.5\n05/06/2021,2\n"
    with pytest.raises(InputError, match=r'"signup" has 03/04/2021 and no day above 12.*dates="dmy" or dates="mdy"'):
        read(text)
    assert [used(read(text, dates=order))["signup"][0].month for order in ("dmy", "mdy")] == [4, 3]
    assert used(read(text, ignore="signup")) == {"x": [1.5, 2]}
    with pytest.raises(InputError, match="both orders"):
        read(text + "25/01/2021,3\n01/25/2021,4\n")


def test_a_late_row_or_another_column_settles_the_order(read):
    assert column_of(["03/04/2021", "05/04/2021"] * 5000 + ["04/25/2021"]).values[0] == datetime(2021, 3, 4)
    table = read("start,end\n03/04/2021,25/04/2021\n05/06/2021,01/07/2021\n")
    assert used(table)["start"][0] == datetime(2021, 4, 3)
    assert "day comes first" in table.column("start").spec.note


def test_a_zone_that_is_only_named_is_noted_and_a_log_keeps_its_clock():
    assert "time zones" in column_of(["2021-03-04 14:30 EST", "2021-03-05 14:30 EDT"]).spec.note
    for cell in ("2021/03/04 11:30:00 PM GMT-8", "2021-03-04 23:30:00 -0800 PST", "04.03.2021 23.30 +01:00"):
        assert read_moments(pl.Series([cell])).values[0] == datetime(2021, 3, 4, 23, 30)


def days_from(first, n_days, size=300):
    return [first + timedelta(int(day)) for day in np.random.default_rng(0).integers(n_days, size=size)]


@pytest.mark.parametrize("form", ["%y-%m-%d", "%y/%m/%d", "%y.%m.%d", "%d-%m-%y", "%d/%m/%y", "%d.%m.%y", "%m-%d-%y"])
@pytest.mark.parametrize(("year", "n_days"), [(2023, 360), (2010, 360), (2012, 4000), (1996, 3000)])
@pytest.mark.parametrize("arranged", [list, sorted])
def test_a_two_digit_year_is_the_number_that_does_not_behave_as_days(form, year, n_days, arranged):
    days = arranged(days_from(datetime(year, 1, 1), n_days))
    cells = [f"{day:{form}}" for day in days]
    assert column_of(cells).values.to_list() == days
    assert read_moments(pl.Series(cells)).values.to_list() == days


def test_too_few_dates_to_tell_the_year_are_asked_about():
    cells = ["23-08-19", "23-08-20", "23-08-22"]
    with pytest.raises(InputError, match=r'year may come first or last. Pass dates="dmy" or dates="ymd"'):
        column_of(cells)
    assert column_of(cells, dates="ymd").values[0] == datetime(2023, 8, 19)
    assert column_of(cells, dates="dmy").values[0] == datetime(2019, 8, 23)


@pytest.mark.parametrize(
    ("name", "first", "n_years"),
    [("birth_date", 1930, 15), ("DOB", 1922, 60), ("born", 1930, 75), ("x", 1930, 75), ("expires", 2025, 10)],
)
def test_the_century_follows_the_name_and_the_other_years(name, first, n_years):
    days = days_from(datetime(first, 1, 1), 365 * n_years)
    assert column_of([f"{day:%d/%m/%y}" for day in days], name).values.to_list() == days


def test_points_put_the_day_first_unless_a_cell_cannot():
    assert column_of(["03.04.2023", "05.06.2023"]).values[0] == datetime(2023, 4, 3)
    assert column_of(["03.04.2023", "01.18.2023"]).values[0] == datetime(2023, 3, 4)


@pytest.mark.parametrize("form", ["%b-%y", "%B %y", "%b '%y"])
@pytest.mark.parametrize("step", [1, 3])
def test_months_with_two_digit_years(form, step):
    months = [datetime(2021 + at // 12, 1 + at % 12, 1) for at in range(9, 40, step)]
    assert column_of([f"{month:{form}}" for month in months]).values.to_list() == months


@pytest.mark.parametrize("n_days", [9, 20, 365])
def test_days_with_no_year_are_not_taken_for_months(n_days):
    days = days_from(datetime(2023, 3, 20), n_days)
    assert column_of([f"{day:%b-%d}" for day in days]).spec.role != "date"


@pytest.mark.parametrize("labels", [["Set 11", "Set 12", "Set 45"], ["Marketing 23", "Decision 23", "Junior 23"]])
def test_labels_that_begin_as_months_do_are_no_dates(labels):
    assert column_of(labels * 5).spec.role == "category"


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        ("2024-02-29T23:59:59", datetime(2024, 2, 29, 23, 59, 59)),
        ("1066-10-14 09:00:00", datetime(1066, 10, 14, 9)),
        ("2024-02-29 24:00:00", datetime(2024, 3, 1)),
        ("2023-02-29 10:00:00", None),
        ("2023-13-01 10:00:00", None),
        ("2023-01-00 10:00:00", None),
        ("2023-01-01 25:00:00", None),
        ("2023-01-01 10:61:00", None),
        (None, None),
    ],
)
@pytest.mark.parametrize("neighbour", ["2021-03-04 05:06:07", "4 March 2021 05:06:07"])
def test_a_logged_time_is_read_alike_beside_any_form(cell, moment, neighbour):
    stamps = scan_dates(pl.Series([cell, neighbour]))
    assert stamps.by_row(stamps.moments["dmy"]).tolist() == [moment, datetime(2021, 3, 4, 5, 6, 7)]
    assert stamps.evidence.counts[STRAY] == (cell is not None and moment is None)


def test_dates_that_a_spreadsheet_half_converted_are_refused_and_an_honest_mix_is_read():
    days = [datetime(2021, 3, 1) + timedelta(at) for at in range(60)]
    swapped = [f"{day:%Y-%d-%m} 00:00:00" if day.day <= 12 else f"{day:%d/%m/%Y}" for day in days]
    with pytest.raises(InputError, match="swapped day and month"):
        read_moments(pl.Series("day", swapped))
    mixed = [f"{day:%Y-%m-%d}" if day.month == 3 else f"{day:%d/%m/%Y}" for day in days]
    assert read_moments(pl.Series("day", mixed)).values.to_list() == days


def test_codes_that_pass_for_dates_now_and_then_prove_no_order(read):
    with pytest.raises(InputError, match="ambiguous"):
        read("since,sort code\n03/04/2021,20-12-45\n05/06/2021,40-47-84\n07/08/2021,60-83-71\n", use=("since",))


@pytest.mark.parametrize(
    ("first", "step", "role"),
    [(44200, 1 / 24, "date"), (1609718400, 3600, "date"), (1609718400_000, 3600_000, "date"), (44200, 7.25, "number")],
)
def test_a_column_called_time_holds_dates_where_no_duration_would_have_its_numbers(read, first, step, role):
    column = read("order_time\n" + "\n".join(f"{first + at * step:.15g}" for at in (0, 5, 3, 9, 4))).columns[0]
    assert column.spec.role == role
    assert column.values[1] == (datetime(2021, 1, 4, 5) if role == "date" else 44236.25)
