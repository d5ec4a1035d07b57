"""segments.sql on real databases, with typed columns, whatever the file's spelling was."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from functools import cache

import numpy as np
import polars as pl
import pytest

import untaught
from untaught.commands.options.shared import DIALECTS

ODD = 'it\'s "odd" `\\`;\n DROP TABLE t; --'
N_ROWS = 150
KINDS = np.arange(N_ROWS) % 3
NUMBERS = [None if at % 13 == 0 else round(900 * kind + 7.25 * at, 2) for at, kind in enumerate(KINDS.tolist())]
PERCENTS = [5 + 7 * at % 90 for at in range(N_ROWS)]
MOMENTS = [datetime(2021, 3, 4) + timedelta(minutes=17 * at) for at in range(N_ROWS)]
DAYS = [None if at % 13 == 0 else date(2020, 1, 1) + timedelta(5 * at) for at in range(N_ROWS)]
CLOCKS = [time(6 + at // 12, 5 * at % 60) for at in range(N_ROWS)]


def picked(*cells):
    return [cells[at % len(cells)] for at in range(N_ROWS)]


def spelled(spell, values):
    return ["n/a" if value is None else spell(value) for value in values]


# What the rules are fitted on, and what the database holds if that differs.
CASES = {
    "numbers": (NUMBERS, None),
    "money": (spelled("${:,.2f}".format, NUMBERS), [each and Decimal(str(each)) for each in NUMBERS]),
    "european": (spelled(lambda each: f"{each:_.2f}".replace(".", ",").replace("_", "."), NUMBERS), NUMBERS),
    "fractions": (spelled("{}%".format, PERCENTS), [each / 100 for each in PERCENTS]),
    "percents": (spelled("{}%".format, PERCENTS), PERCENTS),
    "small fractions": (picked("0.5%", "0.7%", "28%", "29%", "57%"), picked(0.005, 0.007, 0.28, 0.29, 0.57)),
    "days": (spelled("{:%d/%m/%Y}".format, DAYS), DAYS),
    "moments": (MOMENTS, None),
    "clocks": (spelled(lambda each: f"{each.hour}:{each.minute:02}", CLOCKS), CLOCKS),
    "labels": (picked("rose", "rosé", "ROSE ", "O'Neil\\", None, "rosé"), None),
    "flags": (picked("Yes", "No", "No", ""), picked(True, False, False, None)),
    "codes": (picked("1", "2", "7", "7"), picked(*map(Decimal, ("1.00", "2.00", "7.00", "7.00")))),
    "sets": (picked("Bus;Tram", "Bus", "Car;Bike", "Tram;Car", "Bike;Bus;Tram", "Car"), None),
}
ROLES = {"codes": "category", "sets": "set", "small fractions": "number", "labels": "category"}


@cache
def fitted(case, dialect):
    roles = {ODD: ROLES[case]} if case in ROLES else None
    frame = pl.DataFrame({ODD: CASES[case][0]})
    return untaught.find_groups(frame, method="kmeans", k=3, roles=roles, map="pca", sql=True, dialect=dialect)


def assert_as_stated(found, database, table):
    given = [group for (group,) in database.run(f"SELECT\n{found.sql} FROM {database.quoted(table)} ORDER BY n")]
    assert np.mean(np.array(given) == found.rows["group"].to_numpy()) == found.slice_rules.accuracy > 0.8, found.sql


def test_each_kind_of_column_gets_the_stated_accuracy(database):
    for case, (cells, stored) in CASES.items():
        database.load(case, pl.DataFrame({ODD: stored or cells}).with_columns(n=np.arange(N_ROWS)))
        for dialect in [database.dialect] + [None] * (database.dialect != "mysql"):
            assert_as_stated(fitted(case, dialect), database, case)


@pytest.mark.parametrize("database", ["duckdb", "postgres", "mysql"], indirect=True)
def test_single_precision_cells_that_lie_on_a_bound(database):
    rates = pl.DataFrame({"rate": picked(0.5, 0.6, 0.7, 0.8, 0.9, 1.0), "n": np.arange(N_ROWS)})
    database.load("t", rates, rate="FLOAT4")
    options = {"method": "kmeans", "k": 3, "map": "pca", "use": ["rate"], "sql": True, "dialect": database.dialect}
    for source in rates, database.source:
        assert_as_stated(untaught.find_groups(source, **options), database, "t")


@pytest.mark.parametrize("database", ["mysql"], indirect=True)
def test_mysql_refuses_what_was_not_written_for_it(database):
    database.load("t", pl.DataFrame({ODD: NUMBERS}))
    for case in "numbers", "moments", "labels", "sets":
        with pytest.raises(pytest.importorskip("pymysql").ProgrammingError, match="syntax"):
            database.run(f"SELECT\n{fitted(case, None).sql} FROM t")


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_a_time_with_a_zone_does_not_depend_on_the_server_s(database):
    frame = pl.DataFrame({"at": [each.replace(tzinfo=UTC) for each in MOMENTS], "n": np.arange(N_ROWS)})
    database.load("t", frame, at="TIMESTAMPTZ")
    assert_as_stated(untaught.find_groups(database.source, method="kmeans", k=3, use="at", sql=True), database, "t")


@pytest.mark.parametrize("database", ["mysql"], indirect=True)
def test_an_edit_keeps_the_dialect(database):
    database.load("t", pl.DataFrame({ODD: NUMBERS, "n": np.arange(N_ROWS)}))
    edited = untaught.edit(fitted("numbers", "mysql").model, database.source, merge=(0, 1))
    given = [each for (each,) in database.run(f"SELECT\n{edited.sql} FROM t ORDER BY n")]
    assert np.mean(np.array(given) == edited.rows[edited.slice_rules.noun].to_numpy()) == edited.slice_rules.accuracy


def test_the_file_states_its_unit_and_what_it_misses():
    assert "45% is stored as 0.45" in fitted("small fractions", None).sql
    rows = np.random.default_rng(0).normal(size=(400, 4))
    for dialect in DIALECTS:
        text = untaught.find_groups(rows, method="kmeans", k=3, map="pca", dialect=dialect).sql
        assert "another group than untaught apply gives" in text
        assert "--write-table" in text
