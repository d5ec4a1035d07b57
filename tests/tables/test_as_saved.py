"""Every reader gets the sample's own values back, however the file was saved."""

import json
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from tests.tables.people import used
from tests.tables.saving import CUSTOMERS, ITEMS, SAMPLES, Saving, xlsx_of
from untaught.core.errors import InputError
from untaught.rules.read.sources import read_baskets
from untaught.stream.baskets import read_many_baskets
from untaught.stream.first_pass import first_pass_over
from untaught.stream.values import values_alone
from untaught.tables.logs.edges import read_links, read_weights
from untaught.tables.logs.events import read_log
from untaught.tables.logs.people import read_people
from untaught.tables.options import NO_OPTIONS, ReadOptions
from untaught.tables.parse.ids import read_ids
from untaught.tables.read import read_table, reread

TITLE, DETAILS = (["Sales, by month"], []), (["Report:", "Q3"], ["Printed:", "2024-05-06"], [])
GERMAN = Saving(separator=";", encoding="utf-8-sig", line_end="\r\n", amount="{:,.2f} €", marks=".,", day="%d.%m.%Y")
UNTIDY = {
    "above": TITLE,
    "sloppy": True,
    "units": True,
    "totals": True,
    "gaps": True,
    "repeats": True,
    "missing": "#N/A",
}
SAVINGS = {
    "German": GERMAN,
    "Unicode text": Saving(separator="\t", encoding="utf-16", amount="({:,.2f})", day="%m/%d/%Y", missing="NULL"),
    "old Mac": Saving(separator="|", line_end="\r", amount="{:,.2f}", marks="\xa0,", day="%d %b %Y", sloppy=True),
    "pasted": Saving(above=(["```csv"],), below=(["```"],), day="serial", missing="n/a"),
    "export": Saving(
        "csv.gz",
        encoding="utf-8-sig",
        amount="${:,.2f}",
        above=DETAILS,
        below=([], ["Exported", "2024-05-06"], ["Source: our shop"]),
    ),
    "untidy": replace(GERMAN, **UNTIDY),
    "workbook": Saving("xlsx", sheets=True, **UNTIDY),
    "typed workbook": Saving("xlsx", amount="{:,.2f} kg", day="%d/%m/%Y", above=DETAILS),
    "OpenDocument": Saving("ods", sheets=True, above=TITLE, totals=True),
}


def columns(sample):
    header, rows = SAMPLES[sample]
    rows = [[datetime(*cell.timetuple()[:3]) if isinstance(cell, date) else cell for cell in row] for row in rows]
    return dict(zip(header or "ab", map(list, zip(*rows, strict=True)), strict=True))


def baskets(sample):
    header, rows = SAMPLES[sample]
    if sample == "long":
        return (
            pl.DataFrame(rows, header, orient="row")
            .filter(pl.col("quantity") > 0)
            .group_by("invoice")
            .agg("item")["item"]
            .to_list()
        )
    return rows if sample == "lines" else [np.compress(row, ITEMS).tolist() for row in rows]


def assert_baskets(reading, sample):
    found = reading.baskets
    lists = np.split(found.labels[found.items], np.cumsum(found.sizes)[:-1])
    assert sorted(map(sorted, lists)) == sorted(map(sorted, baskets(sample)))


@pytest.fixture(params=SAVINGS)
def saving(request):
    return SAVINGS[request.param]


def test_a_table_and_new_rows_for_a_model(saving, tmp_path):
    (tmp_path / "clean").mkdir()
    path, clean = saving.save("table", tmp_path), Saving().save("table", tmp_path / "clean")
    table = read_table(path)
    assert used(table) == columns("table")
    assert used(reread(path, read_table(clean).specs)) == used(reread(clean, table.specs)) == columns("table")


def test_a_log(saving, tmp_path):
    log = read_log(saving.save("log", tmp_path), ids=["customer", "item"], date="day", numbers=["paid"])
    assert {name: ids.names[ids.codes].to_list() for name, ids in log.ids.items()} | used(log.table) == columns("log")


def test_people(saving, tmp_path):
    people = read_people(saving.save("people", tmp_path), "customer", read_ids(pl.Series(CUSTOMERS)))
    assert {"customer": people.names.to_list()} | used(people.table) == columns("people")


@pytest.mark.parametrize("sample", ["links", "pairs", "bare_pairs"])
def test_links(saving, tmp_path, sample):
    links = read_links(saving.save(sample, tmp_path))
    weights = read_weights(links, None)
    found = [links.names[links.sources], links.names[links.targets], *([weights.values] if weights else [])]
    assert [each.to_list() for each in found] == list(columns(sample).values())


@pytest.mark.parametrize("sample", ["lines", "long", "matrix"])
def test_baskets(saving, tmp_path, sample):
    assert_baskets(read_baskets(saving.save(sample, tmp_path)), sample)


@pytest.mark.parametrize("saving", [name for name, each in SAVINGS.items() if "csv" in each.suffix], indirect=True)
@pytest.mark.parametrize("sample", ["table", "lines", "long"])
def test_in_pieces(saving, tmp_path, streaming, sample):
    path = saving.save(sample, tmp_path)
    with streaming(piece=3000):
        if sample == "table":
            survey = first_pass_over(path, NO_OPTIONS, seed=0)
            parts = survey.read(NO_OPTIONS, values_alone, "")[1].map(lambda part: pl.DataFrame(used(part)))
            assert pl.concat(parts).to_dict(as_series=False) == columns("table")
        else:
            many = read_many_baskets(path, NO_OPTIONS, basket=None, item=None, form="auto", seed=0, scheduler=None)
            assert_baskets(many.reading, sample)


def test_the_cells_unit_outranks_a_row_that_spells_it_otherwise(read):
    table = read("mass,price\n(kg),(euros)\n4,€5.50\n7,€2\n5,€9\n6,€3.25\n")
    assert (table.column("price").spec.unit, used(table)["price"]) == ("€", [5.5, 2, 9, 3.25])


@pytest.mark.parametrize("name", ["sales.xls", "sales.xlsb"])
def test_excels_binary_formats(name):
    assert used(read_table(Path(__file__).parent / "workbooks" / name)) == {
        "plan": ["Crème", "Basic", "Crème", "Basic"],
        "joined": [datetime(2021, 3, day) for day in (4, 15, 26, 7)],
        "spend": [1.125, -20.5, 3000, 41.25],
        "zip": ["01234", "02139", "01234", "02139"],
    }


LOG = ("--date", "day")
COMMANDS = {
    "explore": ("table",),
    "cluster": ("table", "-k", "3"),
    "validate": ("table", "--labels", "plan"),
    "anomalies": ("table",),
    "reduce": ("table",),
    "segment-models": ("table", "--target", "load"),
    "rules": ("long",),
    "communities": ("links",),
    "rfm": ("log", *LOG, "--customer", "customer", "--amount", "paid", "--people", "people"),
    "recommend": ("log", *LOG, "--user", "customer", "--item", "item", "--people", "people"),
}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_gives_the_clean_files_result(command, tmp_path, name):
    def answers(saving):
        words = [saving.save(word, tmp_path) if word in SAMPLES else word for word in COMMANDS[name]]
        summary = json.loads(command(name, *words, "--json", "--out", saving.suffix).out)
        written = [pl.read_csv(path, infer_schema=False) for path in sorted((tmp_path / saving.suffix).glob("*.csv"))]
        ours = [frame.drop("reason", *SAMPLES["table"][0], strict=False).rows() for frame in written]
        return summary["n_rows"], summary.get("verdict"), summary.get("scores"), ours

    # The workbook has a row of units, and columns that state one unit keep their proportions.
    assert answers(SAVINGS["workbook"]) == answers(Saving(units=True))


def test_the_sheet_with_the_named_columns_is_read_and_people_may_be_on_another(tmp_path):
    path, sheets = tmp_path / "shop.xlsx", {"Stock": "table", "Orders": "log", "Customers": "people"}
    path.write_bytes(xlsx_of({sheet: [SAMPLES[name][0], *SAMPLES[name][1]] for sheet, name in sheets.items()}))
    known = read_log(path, ids=["customer"], date="day").ids["customer"]
    assert used(read_people(f"{path}#Customers", "customer", known).table).keys() == {"town", "income"}
    notes = read_people(path, "customer", known).table.notes
    assert 'In people: Sheet "Orders" was read, of 3; FILE#SHEET picks another.' in notes


def test_a_fault_in_the_people_is_not_blamed_on_the_log(saved):
    with pytest.raises(InputError, match=r"^In people: Row 3 has more cells .* Save it as CSV in UTF-8"):
        read_people(saved("id,town\n1,Bonn\n2,Paris, Texas\n3,Rome\n4,Oslo\n"), "id", read_ids(pl.Series([1, 2])))


@pytest.mark.parametrize(
    ("source", "option"),
    [
        ("csv", {"sheet": 1}),
        ("xlsx", {"separator": ";"}),
        ("frame", {"header": 0}),
        ("folder", {"transpose": True}),
    ],
)
def test_an_option_that_can_have_no_effect_is_refused(tmp_path, source, option):
    (tmp_path / "letter.txt").write_text("Dear all")
    source = {"frame": pl.DataFrame({"a": [1]}), "folder": tmp_path}.get(source, source)
    with pytest.raises(InputError, match=f"^{next(iter(option))} has no effect"):
        read_table(
            Saving(source).save("people", tmp_path) if isinstance(source, str) else source, ReadOptions(**option)
        )


def test_baskets_in_columns_can_be_transposed():
    turned = pl.DataFrame(SAMPLES["matrix"][1], orient="col").insert_column(0, pl.Series("name", ITEMS))
    assert_baskets(read_baskets(turned, options=ReadOptions(transpose=True)), "matrix")


def test_the_ids_of_baskets_are_read_as_ids(saved):
    def long(*lines):
        return read_baskets(saved("\n".join(("order,item", *lines))), basket="order", item="item")

    assert long("101,tea", "101.0,jam", "102,tea", "102,jam").baskets.sizes.tolist() == [2, 2]
    with pytest.raises(InputError, match=r'"order" has IDs .* rounded'):
        long("4.53212E+15,tea", "4.53212E+15,jam", "4.53213E+15,tea")
    with pytest.raises(InputError, match=r'"item" has IDs .* rounded'):
        long("1,4.00638E+12", "1,4.00638E+12", "2,4.00639E+12")


@pytest.mark.parametrize(("price", "options"), [("{},5", NO_OPTIONS), ("{}", ReadOptions(decimal=","))])
def test_a_rare_thousands_point_outside_the_sample(saved, streaming, price, options):
    lines = [f"{price.format(at % 89)};{'1.234' if at == 2777 else at * 7 % 997}\n" for at in range(3000)]
    with streaming(sample=100, piece=3000):
        survey = first_pass_over(saved("price;sold\n" + "".join(lines)), options, seed=0)
        parts = survey.read(options, values_alone, "")[1].map(lambda part: part.column("sold").values)
        assert (pl.concat(parts)[2777], "1.234" in survey.sample.cells["sold"]) == (1234, False)
