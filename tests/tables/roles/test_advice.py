import shlex
from itertools import product

import numpy as np
import polars as pl
import pytest

import untaught
from untaught.cli.main import main
from untaught.tables.read import read_table
from untaught.tables.roles.advice import better_questions


def sales(n_rows=600):
    rng = np.random.default_rng(0)
    orders = np.sort(rng.integers(200, size=n_rows))
    columns = {"Order No": 5000 + orders, "Customer ID": 100 + orders % 60, "product": rng.integers(25, size=n_rows)}
    columns |= {"day": np.datetime64("2024-01-01") + orders, "qty": rng.integers(1, 5, n_rows)}
    return pl.DataFrame(columns | {"unit price": rng.lognormal(size=n_rows).round(2)})


def commands(frame):
    return [advice.command for advice in better_questions(read_table(frame))]


def test_a_sales_log_gets_commands_that_run_as_printed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sales().write_csv("my sales.csv")
    printed = [line.strip() for line in str(untaught.explore("my sales.csv")).splitlines() if "    untaught " in line]
    assert printed == [
        "untaught rfm 'my sales.csv' --customer 'Customer ID' --date day --amount 'unit price' --quantity qty",
        "untaught rules 'my sales.csv' --basket 'Order No' --item product",
    ]
    for command in printed:
        with pytest.raises(SystemExit) as ended:
            main(shlex.split(command)[1:])
        assert not ended.value.code


def test_ratings_suggest_recommendations():
    frame = sales().select(user="Customer ID", movie="product", stars="qty")
    assert commands(frame) == ["untaught recommend FILE --user user --item movie"]


@pytest.mark.parametrize("names", [("source", "target"), ("id_1", "id_2"), ("user", "friend")])
def test_a_list_of_links_suggests_communities(names):
    ends = np.random.default_rng(0).integers(50, size=(200, 2))
    assert commands(pl.DataFrame(ends, schema=list(names))) == ["untaught communities FILE"]


def test_links_with_nothing_to_measure_are_refused_with_the_command():
    ends = np.random.default_rng(0).integers(400, size=(900, 2)).astype(str)
    with pytest.raises(untaught.InputError, match="untaught communities"):
        untaught.explore(pl.DataFrame(np.char.add("p", ends), schema=["boss", "worker"]))


def test_a_frequency_table_is_called_one():
    cells = pl.DataFrame(list(product("abc", "xyz")), schema=["hair", "eyes"], orient="row")
    (advice,) = better_questions(read_table(cells.with_columns(Freq=np.arange(9) ** 2)))
    assert "Freq counts the cases with each combination of hair and eyes" in advice.sentence


def test_ordinary_tables_get_no_advice():
    assert commands(sales().unique("Customer ID")) == []
    assert commands(pl.DataFrame(np.random.default_rng(0).integers(50, size=(200, 2)), schema=["x", "y"])) == []


@pytest.mark.parametrize(
    "names",
    [
        ("customer", "day", "paid"),
        ("Kundennummer", "Datum", "Betrag"),
        ("N° client", "Date", "Montant TTC"),
        ("ID do cliente", "Data", "Valor"),
        ("Billing Email", "Created (UTC)", "Order Total"),
        ("asiakas", "pvm", "hinta"),
    ],
)
def test_a_sales_log_is_known_in_any_language(names):
    log = sales().select("Customer ID", "day", "unit price")
    log.columns = list(names)
    (command,) = commands(log)
    assert shlex.split(command)[3:] == ["--customer", names[0], "--date", names[1], "--amount", names[2]]


def test_the_reading_options_are_carried_over(tmp_path):
    sales().write_csv(tmp_path / "log.txt", separator="\t", date_format="%d/%m/%Y")
    advice = untaught.explore(tmp_path / "log.txt", separator="tab", dates="dmy", where="qty > 0").findings.advice
    flags = " --separator tab --dates dmy --where 'qty > 0'"
    assert [each.command.endswith(flags) for each in advice] == [True, True]


def test_daily_readings_of_sensors_are_no_sales():
    days = np.datetime64("2024-01-01") + np.arange(900) // 30
    levels = np.random.default_rng(0).lognormal(size=900).round(2)
    assert commands(pl.DataFrame({"probe": [f"p{at % 30}" for at in range(900)], "day": days, "ozone": levels})) == []
