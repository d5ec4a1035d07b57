from datetime import datetime

import pandas as pd
import polars as pl
import pytest

from untaught.core.errors import InputError
from untaught.tables.logs.events import read_log
from untaught.tables.logs.people import read_people
from untaught.tables.logs.timestamps import read_moments
from untaught.tables.options import ReadOptions
from untaught.tables.parse.ids import read_ids
from untaught.tables.read import read_table


def spelled(cells):
    ids = read_ids(pl.Series(cells))
    return [ids.names[int(code)] if code >= 0 else None for code in ids.codes]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["007", "7", "ab", "AB", " 7 "], ["007", "7", "ab", "AB", "7"]),
        (["17850.0", "", "NaN", None, "12.0"], ["17850", None, None, None, "12"]),
        (["1.0", "1.1", "1.10", "1"], ["1.0", "1.1", "1.10", "1"]),
        ([17850.0, float("nan"), None, 1.2e16], ["17850", None, None, "12000000000000000"]),
        (["Zoe\u0308 Lee", "Zoë\xa0Lee", "ZOË LEE", "jam.", "jam"], ["Zoë Lee"] * 3 + ["jam"] * 2),
        (["a1", "A1", "xQz", "xqZ", "bQz"], ["a1", "A1", "xQz", "xqZ", "bQz"]),
        (["1e+05", "99999", "３１", "12e45"], ["100000", "99999", "31", "12e45"]),
        (["17,850", "950"], ["17850", "950"]),
        (["NA", "ZA", "BW", "n/a"], ["NA", "ZA", "BW", None]),
        (["Nat", "Al", "Bo", "NA"], ["Nat", "Al", "Bo", None]),
        ([2**62 + 1, 2**62], [str(2**62 + 1), str(2**62)]),
    ],
)
def test_ids_keep_their_spelling(cells, expected):
    assert spelled(cells) == expected


@pytest.mark.parametrize(
    "cells",
    [
        ["1997-01-01", "1997-02-13"],
        ["1997-01-01T00:00:00+09:00", "1997-02-13 00:00-0800"],
        ["01/01/1997", "13/02/1997"],
        ["19970101", "19970213"],
        [19970101, 19970213],
        [19970101.0, 19970213.0],
        [852076800, 855792000],
        ["852076800000", "855792000000"],
        pl.Series([datetime(1997, 1, 1), datetime(1997, 2, 13)]).dt.replace_time_zone("Asia/Tokyo"),
    ],
)
def test_dates_in_their_spellings(cells):
    assert read_moments(pl.Series(cells)).values.to_list() == [datetime(1997, 1, 1), datetime(1997, 2, 13)]


def test_numbers_that_are_no_dates_are_refused():
    with pytest.raises(InputError, match="should hold dates"):
        read_moments(pl.Series("day", range(1, 500)))


def test_a_file_and_a_frame_give_one_log(tmp_path):
    path = tmp_path / "log.csv"
    path.write_text("Sales\n\nWho;Day;Paid\n12.0;20210304;1,5 €\n;20210305;-2 €\n7.0;20210306;3 €\n", encoding="utf-8")
    frame = pd.DataFrame({"who": [12, None, 7], "day": [20210304, 20210305, 20210306], "paid": [1.5, -2, 3]})
    for source in (path, frame):
        log = read_log(source, ids=["who"], date="day", numbers=["paid"])
        assert (log.ids["who"].names.to_list(), log.ids["who"].codes.tolist()) == (["7", "12"], [1, -1, 0])
        assert log.values["paid"].values.to_list() == [1.5, -2, 3]
        assert log.values["day"].values.dt.day().to_list() == [4, 5, 6]


def test_a_pandas_time_keeps_its_own_day():
    frame = pd.DataFrame({"who": ["a"], "day": pd.to_datetime(["2024-01-02 01:00"]).tz_localize("Asia/Tokyo")})
    assert read_log(frame, ids=["who"], date="day").values["day"].values[0] == datetime(2024, 1, 2, 1)
    assert frame["day"].dt.tz is not None


def test_wrong_names_are_refused():
    frame = pl.DataFrame({"customer": ["a"], "paid": [1]})
    with pytest.raises(InputError, match='Did you mean "customer"'):
        read_log(frame, ids=["custmer"])
    with pytest.raises(InputError, match="two jobs"):
        read_log(frame, ids=["paid"], numbers=["Paid"])


def test_people_are_found_by_the_column_that_holds_the_ids():
    known = read_ids(pl.Series([30, 31, 32, 99]))
    frame = pl.DataFrame({"age": [30, 31, 32, 99, 5], "member": [32.0, 30.0, 30.0, None, 31.0]})
    people = read_people(frame, "customer", known)
    assert people.rows.tolist() == [0, 1, 2, -1]
    assert people.table.column("age").values.to_list() == [31, 5, 30]
    assert people.table.column("member").spec.role == "ignored"
    assert "1 of the log's 4 IDs are not among the people." in people.table.notes


def test_people_who_are_all_strangers_are_refused():
    with pytest.raises(InputError, match="Spell them alike"):
        read_people(pl.DataFrame({"id": [7, 8], "age": [30, 40]}), "id", read_ids(pl.Series(["C7", "C8"])))


@pytest.mark.parametrize(
    ("theirs", "in_log", "rows"),
    [
        ([7, 1008], ["0007", "1008"], [0, 1]),
        (["7", "1.008"], ["7", "1008"], [0, 1]),
        (["ANN@X.ORG", "c7"], ["C7", "ann@x.org"], [0, 1]),
        ([7, 8], ["07", "007", "8"], [1, -1, -1]),
    ],
)
def test_people_are_found_though_a_spreadsheet_respelled_their_ids(theirs, in_log, rows):
    people = read_people(pl.DataFrame({"id": theirs, "age": [30, 40]}), "id", read_ids(pl.Series(in_log)))
    assert people.rows.tolist() == rows


def test_ids_that_a_spreadsheet_rounded_are_refused():
    with pytest.raises(InputError, match=r'"card" has IDs such as "4.53212E\+15".*formatted as text'):
        read_ids(pl.Series("card", ["4.53212E+15", "5.1E+15"]))


@pytest.mark.parametrize("per_second", [1, 10**3, 10**6, 10**9])
def test_unix_time_in_any_unit(per_second):
    assert read_moments(pl.Series([1614902400 * per_second, None])).values.to_list() == [datetime(2021, 3, 5), None]


def test_mixed_currencies_are_refused():
    frame = pl.DataFrame({"who": ["a"] * 6, "paid": ["$5", "$6", "$7", "$8", "€4", "€9"]})
    with pytest.raises(InputError, match='amounts in \\$, but has 2 cells like "€4"'):
        read_log(frame, ids=["who"], numbers=["paid"])


@pytest.mark.parametrize(
    ("start", "line", "end", "encoding"),
    [
        ("", "{},2021-03-04,1.5\n", "", "utf-8"),
        ("\ufeff", '"{}",2021-03-04 10:00:00,"1,234.5"\r\n', "\r\nTotal,,9\r\n", "utf-8"),
        ("Sales\n\n", "{},2021-03-04,2\n", "", "utf-8"),
        ("", "{},2021-03-04,2\n", "Zoë,2021-03-05,3\nwho,day,paid\n \u00a0,,\nJosé,2021-03-05,3\n", "cp1252"),
        ("", '{}, "2021-03-04", "2"\n', "", "utf-8"),
        ("", "{},2021-03-04,2\n", "", "utf-16"),
    ],
)
def test_a_long_file_is_read_as_any_table_is(tmp_path, start, line, end, encoding):
    path = tmp_path / "log.csv"
    path.write_bytes((start + "who,day,paid\n" + "".join(map(line.format, range(9000))) + end).encode(encoding))
    log, table = (
        read_log(path, ids=["who"], date="day", numbers=["paid"]),
        read_table(path, ReadOptions(use=("day", "paid"))),
    )
    assert log.table.cells.equals(table.cells)
    assert log.table.notes == table.notes
    assert log.values["paid"].values.equals(table.column("paid").values)
    assert log.values["day"].values.equals(table.column("day").values)


def test_the_other_columns_of_a_log_settle_its_spelling(saved):
    path = saved(
        "who\tday\tpaid\ttax\tsent\nA\t01/02/2023\t7.382\t12,50\t25/02/2023\nB\t01/03/2023\t2.100\t3,75\t02/03/2023\n"
    )
    log = read_log(path, ids=["who"], date="day", numbers=["paid"])
    assert (log.values["paid"].values[0], log.values["day"].values[0]) == (7382, datetime(2023, 2, 1))


def test_cells_that_are_wrapped_to_keep_their_zeros(saved):
    log = read_log(saved('who,paid\n="007",="1.50"\n"=""012""",2.5\n="007",4\n'), ids=["who"], numbers=["paid"])
    assert (log.ids["who"].names.to_list(), log.values["paid"].values.to_list()) == (["007", "012"], [1.5, 2.5, 4])
