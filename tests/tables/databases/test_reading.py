import gc
import json
import pickle
import socket
import sqlite3
import zipfile
from contextlib import closing
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import untaught
from tests.databases import PASSWORD, free_port
from untaught import InputError
from untaught.tables.databases import drivers
from untaught.tables.databases.address import address_of
from untaught.tables.formats import fetched
from untaught.tables.options import ReadOptions
from untaught.tables.read import read_table

ODD = '../it\'s "odd" `%s`; DROP TABLE t; --'
on_servers = pytest.mark.parametrize("database", ["postgres", "mysql"], indirect=True)
on_sqlite = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


def customers(n_rows=300):
    rng = np.random.default_rng(0)
    kinds = rng.integers(3, size=n_rows)
    return pl.DataFrame(
        {
            "id": np.arange(n_rows),
            "spend": [Decimal(f"{each:.2f}") for each in rng.normal(100 + 90 * kinds, 9)],
            "visits": [
                None if at < 210 and at % 2 else int(each) for at, each in enumerate(rng.poisson(9 + 30 * kinds))
            ],
            "plan": np.array(["Frée", "Pro", "it's"])[kinds],
            "since": [date(2020, 1, 1) + timedelta(int(day)) for day in rng.integers(900, size=n_rows)],
        }
    )


def kmeans(source, **options):
    return untaught.find_groups(source, method="kmeans", k=3, map="pca", **options)


def test_the_answer_is_that_of_the_same_rows_in_a_file(database, tmp_path):
    database.load(ODD, frame := customers())
    database.load("t", frame.head(3))
    frame.write_parquet(tmp_path / "t.parquet")
    found, expected = kmeans(database.source, table=ODD), kmeans(tmp_path / "t.parquet")
    assert found.rows["group"].equals(expected.rows["group"])
    assert found.summary["groups"] == expected.summary["groups"]
    assert database.tables() == {ODD, "t"}


def test_a_large_table_goes_in_the_pieces_of_a_file(database, streaming, monkeypatch, tmp_path):
    database.load("t", frame := customers(1500))
    frame.write_parquet(tmp_path / "t.parquet")
    monkeypatch.setattr("untaught.tables.limits.PIECE_CELLS", 2000)
    with streaming(sample=500):
        found, expected = kmeans(database.source, query="SELECT * FROM t ORDER BY id"), kmeans(tmp_path / "t.parquet")
    database.run("DROP TABLE t")
    gc.collect()
    assert found.sampling == expected.sampling is not None
    assert_frame_equal(found.rows["id", "visits", "group"], expected.rows["id", "visits", "group"])


def test_a_connection_is_read_and_left_open(database):
    database.load("t", frame := customers())
    with closing(database.connect()) as connection:
        assert read_table(connection).cells["plan"].equals(frame["plan"])
        with pytest.raises(InputError, match="nothing"):
            read_table(connection, ReadOptions(query="SELECT nothing FROM t"))
        with pytest.raises(InputError, match="reads rows"):
            read_table(connection, ReadOptions(query="/* select */ DELETE FROM t"))
        assert read_table(connection, ReadOptions(query="SELECT id, id FROM t")).cells.shape == (300, 2)


@on_sqlite
def test_an_engine_of_sqlalchemy_and_its_url(database):
    database.load("t", customers())
    engine = pytest.importorskip("sqlalchemy").create_engine(url := f"sqlite:///{database.path}")
    with engine.connect() as connection:
        assert [read_table(source).n_rows for source in (engine, connection, url)] == [300] * 3
    engine.dispose()


def test_a_duckdb_relation():
    with pytest.importorskip("duckdb").connect() as connection:
        relation = connection.sql("SELECT range // 2 AS basket, 'item ' || range % 2 AS item FROM range(40)")
        assert read_table(relation).n_rows == 40
        connection.execute("FROM range(9)").fetchone()
        assert read_table(connection, ReadOptions(query="FROM range(3)")).n_rows == 3
        assert read_table(connection.sql("SELECT 1, INTERVAL 2 DAY")).cells.rows() == [(1, timedelta(2))]
        assert untaught.read_baskets(relation, basket="basket", item="item").baskets.counts.tolist() == [20, 20]


@on_sqlite
def test_a_column_whose_type_changes_far_down(database):
    database.run("CREATE TABLE t (late, number, mixed)")
    with closing(database.connect()) as connection:
        connection.executemany("INSERT INTO t VALUES (?, ?, ?)", [(None, 1, 2)] * 250 + [(7, 1.5, "n/a")])
    assert read_table(database.source).cells[[0, -1]].rows() == [(None, 1.0, "2"), (7, 1.5, "n/a")]


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_the_types_of_postgresql(database):
    query = """SELECT n, CASE WHEN n < 250 THEN n WHEN n = 250 THEN 'NaN' ELSE n / 8.0 END AS exact,
        1e45::numeric + n AS huge, '2021-03-04 08:00+02'::timestamptz AS at, md5('')::uuid AS key,
        '\\x01ff'::bytea AS raw, ARRAY['a', 'b'] AS tags, '{"a": 1}'::jsonb AS more, interval '90 s' AS took
        FROM generate_series(1, 300) n"""
    cells = read_table(database.source, ReadOptions(query=query)).cells
    assert cells["exact"].gather([0, 249, 299]).to_list() == [1, None, 37.5]
    assert cells.row(0)[2:] == (
        str(10**45 + 1),
        datetime.fromisoformat("2021-03-04 06:00Z"),
        "d41d8cd9-8f00-b204-e980-0998ecf8427e",
        "01ff",
        '["a", "b"]',
        '{"a": 1}',
        timedelta(seconds=90),
    )


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_cells_of_postgresql_that_python_has_no_value_for(database):
    query = """SELECT CASE WHEN n < 300 THEN date '2020-12-31' + n ELSE 'infinity' END AS until,
        CASE WHEN n < 300 THEN timestamptz '2021-01-01 00:00Z' + n * interval '1 h' ELSE '-infinity' END AS since,
        CASE WHEN n <= 200 THEN n * 1000 ELSE n * 1e-36 END AS ratio, ARRAY[n / 8.0, 0.5, n] AS place
        FROM generate_series(1, 300) n"""
    table = read_table(database.source, ReadOptions(query=query, use=("until", "since", "ratio", "place")))
    assert {column.spec.name: column.values.gather([0, 298, 299]).to_list() for column in table.columns} == {
        "until": [datetime(2021, 1, 1), datetime(2021, 10, 26), None],
        "since": [datetime(2021, 1, 1, 1), datetime(2021, 1, 13, 11), None],
        "ratio": [1000, 299e-36, 300e-36],
        "place": [[0.125, 0.5, 1], [37.375, 0.5, 299], [37.5, 0.5, 300]],
    }


@pytest.mark.parametrize("database", ["duckdb", "postgres", "mysql"], indirect=True)
def test_a_time_is_a_time_of_day(database):
    database.load("t", frame := pl.DataFrame({"bedtime": [time(at % 24, 30) for at in range(300)]}))
    table = read_table(database.source)
    assert table.cells.equals(frame)
    assert table.specs[0].period == 24


@pytest.mark.parametrize("kind", ["DATE", "TIMESTAMP", "TIMESTAMPTZ"])
def test_the_infinite_dates_of_duckdb_are_missing_and_keep_their_text(kind):
    with pytest.importorskip("duckdb").connect() as connection:
        cells = "'2021-03-04 00:00Z', '2021-03-09 00:00Z', NULL, 'infinity', '-infinity'"
        table = read_table(connection.sql(f"SELECT unnest([{cells}])::{kind} AS until"), ReadOptions(use=("until",)))
    assert table.cells["until"][2:].to_list() == [None, "infinity", "-infinity"]
    assert table.column("until").values.to_list() == [datetime(2021, 3, 4), datetime(2021, 3, 9), None, None, None]


@pytest.mark.parametrize("database", ["mysql"], indirect=True)
def test_times_of_mysql_beyond_a_day_are_hours(database):
    table = read_table(database.source, ReadOptions(query="SELECT sec_to_time(seq * 360) AS t FROM seq_1_to_300"))
    assert table.column("t").numbers == pytest.approx(np.arange(1, 301) / 10)


@on_sqlite
def test_commands_on_logs_and_a_second_table_beside_them(database, command):
    rng = np.random.default_rng(0)
    days = [date(2021, 1, 1) + timedelta(int(day)) for day in rng.integers(600, size=900)]
    log = {"customer": rng.integers(120, size=900), "item": rng.choice([*"abcdefghijkl"], 900), "day": days}
    database.load("orders", pl.DataFrame(log | {"amount": rng.gamma(3, 20, 900).round(2)}))
    database.load("people", pl.DataFrame({"customer": np.arange(120), "age": rng.integers(18, 80, 120)}))
    for words in (
        "rfm --customer customer --date day --amount amount --people shop.sqlite#people",
        "rules --basket customer --item item",
        "recommend --user customer --item item",
        "communities --source customer --target item",
    ):
        assert "shop.sqlite#orders" in command(*words.split(), "shop.sqlite", "--table", "orders").out
    assert Path("orders-rfm/rows.csv").exists()


def test_mistakes_are_named_and_leave_nothing(database, command, tmp_path):
    database.load("customers", customers(5))
    database.load("orders", customers(5))
    for words, said in {
        (): 'has "customers" and "orders". Name one with --table',
        ("--table", "custmers"): 'Did you mean "customers"?',
        ("--table", "orders", "--query", "SELECT 1"): "Keep one",
        ("--query", "SELECT * FROM orders WHERE id < 0"): "no rows",
        ("--query", "SELECT * FROM nowhere"): "nowhere",
        ("--table", "orders", "--sheet", "1"): "no effect on a database",
    }.items():
        assert said in command("explore", database.source, *words, expect=2).err
    assert not any(path.is_dir() for path in tmp_path.iterdir())


def test_a_file_takes_no_table(command, penguins):
    assert "--table has no effect" in command("explore", penguins, "--table", "t", expect=2).err


def test_reading_cannot_write(database):
    database.load("t", customers(5))
    query = {
        "sqlite": "WITH a AS (SELECT 1) DELETE FROM t RETURNING *",
        "duckdb": "SELECT 1; DELETE FROM t; SELECT 1",
    }.get(database.dialect, "SELECT nextval('s')" if database.dialect == "postgres" else "SELECT nextval(s)")
    if database.port:
        database.run("CREATE SEQUENCE s")
    with pytest.raises(InputError, match=r"(?i)read.?only"):
        read_table(database.source, ReadOptions(query=query))
    assert database.run("SELECT count(*) FROM t") == [(5,)]


@on_servers
@pytest.mark.parametrize("form", ["encoded", "raw", "parameter"])
def test_no_password_is_shown_or_written(database, form, command, tmp_path):
    database.load(ODD, customers())
    scheme, host = database.source.split(":")[0], database.source.rpartition("@")[2]
    url = {"raw": f"{scheme}://ana:{PASSWORD}@{host}", "parameter": f"{scheme}://ana@{host}?password={PASSWORD}"}
    ran = command("cluster", url.get(form, database.source), "--table", ODD, "--method", "kmeans", "-k", 3)
    (folder,) = tmp_path.iterdir()
    with zipfile.ZipFile(folder / "model.untaught") as model:
        written = [*map(Path.read_bytes, folder.iterdir()), *map(model.read, model.namelist())]
    assert folder.name == "it_s_odd_s_DROP_TABLE_t-cluster"
    assert f"{scheme}://ana@{host}".encode() in (folder / "report.html").read_bytes()
    assert json.loads((folder / "summary.json").read_text())["source"] == f"{scheme}://ana@{host}#{ODD}"
    assert not any(part in text for text in (*written, (ran.out + ran.err).encode()) for part in (b"Zq7x", b"3:k#p"))


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_no_password_is_in_a_pickled_result(database):
    database.load("t", customers())
    assert b"Zq7x" not in pickle.dumps(kmeans(database.source))


@on_servers
def test_no_password_is_in_an_error(database, command, penguins):
    scheme = database.source.split(":")[0]
    host = f"127.0.0.1:{database.port}"
    for words in (
        [f"{scheme}://ana:Zq7x@Zq7x@{host}/shop"],
        [f"{scheme}://ana:Zq7x@127.0.0.1:{free_port()}/shop"],
        [f"{scheme}://ana:Zq7x?Zq7x=Zq7x@{host}/shop"],
        [f"{scheme}://ana@{host}/shop?odd=1&password=Zq7x"],
        [f"{scheme}:/ana:Zq7x@{host}/shop"],
        [f"oracle://ana:Zq7x@{host}/shop"],
        ["host=127.0.0.1 user=ana password=Zq7x"],
        [penguins, database.source],
        [penguins, "--like", database.source],
    ):
        assert "Zq7x" not in command("explore", *words, expect=2).err
    with pytest.raises(InputError) as raised:
        untaught.apply(database.source, penguins)
    assert "Zq7x" not in f"{raised.value} {raised.value!r}"


@on_servers
@pytest.mark.parametrize("password", ["ana", "e"])
def test_stars_in_an_error_do_not_spell_out_a_password(database, password, command):
    scheme = database.source.split(":")[0]
    assert "*" not in command("explore", f"{scheme}://ana:{password}@127.0.0.1:{database.port}/shop", expect=2).err


def test_a_password_that_a_server_repeats_is_masked():
    with (
        pytest.raises(InputError, match=r"no \*\*\* here"),
        drivers.explained(address_of("mysql://a:Zq7x@db/shop"), ""),
    ):
        raise OSError("no Zq7x here")


@pytest.mark.parametrize("database", ["mysql"], indirect=True)
def test_an_unknown_parameter_is_not_part_of_the_name(database, command):
    assert "takes only these parameters" in command("explore", f"{database.source}?ssl-mode=x", expect=2).err


@pytest.mark.parametrize("scheme", ["postgresql", "mysql"])
def test_a_server_that_never_answers(scheme, monkeypatch):
    pytest.importorskip({"postgresql": "psycopg", "mysql": "pymysql"}[scheme])
    monkeypatch.setattr(drivers, "CONNECT_SECONDS", 1)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(InputError, match=r"timeout|timed out"):
        read_table(f"{scheme}://ana@127.0.0.1:{silent.getsockname()[1]}/shop")


@pytest.mark.parametrize("database", ["mysql"], indirect=True)
def test_a_slow_query_is_waited_for(database, monkeypatch):
    monkeypatch.setattr(drivers, "CONNECT_SECONDS", 0.5)
    assert read_table(database.source, ReadOptions(query="SELECT sleep(0.7)")).n_rows == 1


@on_servers
@pytest.mark.filterwarnings("error")
def test_a_dropped_connection_gives_no_part_of_the_rows(database, command, monkeypatch, tmp_path):
    whole = fetched.batches
    is_postgres = database.dialect == "postgres"

    def cut_off(connection, query):
        with closing(whole(connection, query)) as batches:
            yield next(batches)
            own = connection.info.backend_pid if is_postgres else connection.thread_id()
            database.run(f"SELECT pg_terminate_backend({own}, 5000)" if is_postgres else f"KILL {own}")
            yield from batches

    monkeypatch.setattr(fetched, "batches", cut_off)
    rows = "generate_series(1, 100000)" if is_postgres else "seq_1_to_100000"
    ran = command("explore", database.source, "--query", f"SELECT repeat('x', 900) FROM {rows}", expect=2)
    gc.collect()
    assert "The database cannot be read" in ran.err
    assert not any(tmp_path.iterdir())


def test_text_is_not_taken_for_a_database(tmp_path):
    (tmp_path / "t.csv").write_text("species,DUCKS\na,1\nb,2\n")
    assert read_table(tmp_path / "t.csv").n_rows == 2
    with closing(sqlite3.connect(tmp_path / "a#b.db")) as connection:
        connection.execute("CREATE TABLE t AS SELECT 1 AS n")
    assert read_table(tmp_path / "a#b.db").n_rows == read_table(tmp_path / "a#b.db#t").n_rows == 1
