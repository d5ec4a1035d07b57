import sys
from contextlib import closing
from datetime import date, datetime, time
from decimal import Decimal

import polars as pl
import pytest

import untaught
from tests.tables.databases.test_reading import ODD, customers, kmeans, on_sqlite
from untaught import InputError
from untaught.tables.databases.address import address_of
from untaught.tables.databases.writing import write_table


@pytest.fixture(scope="module")
def fitted():
    return kmeans(customers(), names={0: "it's \\N"})


@pytest.mark.parametrize("sample", [5000, 300], ids=["whole", "in pieces"])
def test_the_table_has_the_answers_of_the_same_rows_in_memory(database, fitted, streaming, sample):
    database.load("t", frame := customers(700))
    with streaming(sample=sample, piece=3000):
        found = untaught.apply(fitted, database.source, table="t", write_table=ODD)
    expected = fitted.model.apply(frame)
    names = [name for name in expected.columns if name not in ("spend", "since")]
    written = database.run(f"SELECT {', '.join(map(database.quoted, names))} FROM {database.quoted(ODD)} ORDER BY id")
    assert written == expected[names].rows()
    assert bool(found.sampling) == (sample < 700)
    assert "Wrote 700 rows" in str(found)
    assert database.tables() == {"t", ODD}


def test_values_and_names_come_back_as_they_were(database):
    database.load("t", customers(2))
    cells = {ODD: ["", None], "text": ['a,"b"\n\\.', "\\N 🐧"], "float": [0.1 + 0.2, 1e-300], "flag": [True, None]}
    if database.dialect != "sqlite":
        moment = datetime(2021, 3, 4, 8, 30, 0, 123456)
        cells |= {
            "exact": [Decimal("12345678901234567.89"), None],
            "day": [date(2021, 3, 4), None],
            "at": [moment, None],
        }
    if database.dialect in ("duckdb", "postgres"):
        cells |= {"clock": [time(7, 30), None], "took": [moment - datetime(2021, 1, 1), None]}
    frame = pl.DataFrame(cells)
    assert write_table(address_of(database.source), "new", [frame]) == 2
    assert database.run("SELECT * FROM new") == frame.rows()
    assert database.run(f"SELECT count({database.quoted(ODD)}) FROM new") == [(1,)]


def test_no_table_is_replaced(database, fitted):
    database.load("t", customers(5))
    with pytest.raises(InputError, match="already a table"):
        untaught.apply(fitted, database.source, write_table="T")
    assert database.run("SELECT count(*) FROM t") == [(5,)]


@pytest.mark.parametrize("error", [InputError("Stop."), KeyboardInterrupt()], ids=["error", "ctrl-c"])
def test_a_failure_midway_leaves_no_table(database, error):
    database.load("t", customers(2))

    def frames():
        yield customers(50)
        if database.port:
            assert database.tables() == {"t"}
        raise error

    with pytest.raises(type(error)):
        write_table(address_of(database.source), "new", frames())
    assert database.tables() == {"t"}


def test_through_the_caller_s_connection(database, fitted):
    database.load("t", customers(20))
    with closing(database.connect()) as connection:
        untaught.apply(fitted, connection, table="t", write_table="new")
    assert database.run("SELECT count(*) FROM new") == [(20,)]


@pytest.mark.parametrize("database", ["duckdb", "postgres"], indirect=True)
def test_a_dot_parts_a_name_only_after_a_schema(database, fitted):
    database.load("a.b", customers(20))
    database.run("CREATE SCHEMA shop")
    untaught.apply(fitted, database.source, table="a.b", write_table="shop.new")
    untaught.apply(fitted, database.source, table="shop.new", write_table="c.d")
    new = "shop.shop.new" if database.dialect == "duckdb" else "shop.new"
    assert database.run(f'SELECT count(*) FROM {new} JOIN "c.d" USING (id)') == [(20,)]


@on_sqlite
def test_the_next_step_does_not_write_the_table_again(database, fitted, command):
    database.load("t", customers())
    untaught.save(fitted.model, "model")
    said = command("apply", "model", database.source, "--table", "t", "--write-table", "new").out
    assert "--format xlsx" in said
    assert "--write-table" not in said


@on_sqlite
@pytest.mark.skipif(sys.platform != "linux", reason="needs a folder in which not even root can write")
def test_no_table_is_written_if_the_results_cannot_be(database, fitted, command):
    database.load("t", customers(20))
    untaught.save(fitted.model, "model")
    ran = command("apply", "model", database.source, "--write-table", "new", "--out", "/proc/results", expect=2)
    assert "Cannot write" in ran.err
    assert database.tables() == {"t"}


def test_a_file_has_no_database_to_write_to(fitted, penguins):
    with pytest.raises(InputError, match="come from none"):
        untaught.apply(fitted, penguins, write_table="new")
