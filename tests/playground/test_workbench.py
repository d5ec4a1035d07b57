import gzip
import json
import pickle
import re
import shlex
import sqlite3
from contextlib import closing
from html import unescape
from pathlib import Path

import numpy as np
import pytest

import untaught
from tests.playground import tables
from untaught import simulate
from untaught.cli.flags import as_typed
from untaught.commands.options.declaration import declared
from untaught.playground.controls import CHOICES, FILES, READING
from untaught.playground.workbench import bench, results
from untaught.playground.workbench.questions import QUESTIONS
from untaught.playground.workbench.work import Work
from untaught.tables import limits


@pytest.fixture(scope="module")
def birds(server):
    return server.upload((Path(untaught.__file__).parent / "data" / "penguins.csv").read_bytes(), "my penguins.csv")


def option(server, step, name, *texts, question="explore"):
    return server.change(step, "option", name, texts, question=question)


def ask(server, step, question):
    return server.change(step, "question", None, question)


def command_of(server, step):
    return server.ask("work/command", step=step)["command"]


def names_of(server, step):
    return {key: name for key, name in server.show(step)["result"]["slices"].items() if name}


def assert_same_files(server, command, step, files):
    """Type the lines that the page shows, beside these files."""
    for name, content in files.items():
        Path(name).write_bytes(content)
    html = server.show(step)["result"]["html"]
    *earlier, last = unescape(re.search(r'(?s)<pre id="command">(.*?)</pre>', html)[1]).splitlines()
    for line in [*earlier, f"{last} --out out"]:
        command(*shlex.split(line)[1:])
    offered = [name for name in re.findall(r'data-download="(.*?)"', html) if not name.endswith(".xlsx")]
    assert sorted(offered) == sorted(path.name for path in Path("out").glob("[!.]*"))
    for name in offered:
        download = server.client.post("/api/work/download", json={"step": step, "file": name})
        assert download.content == Path("out", name).read_bytes(), name
        assert str(server.temporary).encode() not in download.content


@pytest.mark.parametrize(
    "changes",
    [
        [],
        [
            ("role", "species", "ignored"),
            ("weight", "year", 0),
            ("weight", "sex", 0.25),
            ("option", "outcome", ["island"]),
        ],
        [("option", "k", ["2"]), ("option", "separator", [","]), ("name", "group 1", "Big = 'odd'")],
        [("option", "k", ["1"])],
        [("question", None, "reduce"), ("weight", "sex", 2)],
        [("question", None, "rules"), ("role", "year", "ignored")],
        [
            *(("option", "k", ["3"]), ("name", "group 2", "Kept"), ("edit", "split", ["group 0"])),
            ("edit", "merge", ["segment 0", "segment 1"]),
        ],
        [("option", "k", ["2"]), ("edit", "inside", ["group 0"]), ("name", "group 0", "Within")],
    ],
    ids=["plain", "columns", "named", "one group", "reduce", "rules", "edited", "opened"],
)
def test_the_downloads_are_the_files_of_the_command_that_is_shown(server, birds, command, penguins, changes):
    step = birds
    for change in changes:
        step = server.change(step, *change, question="explore")
    assert_same_files(server, command, step, {"my penguins.csv": penguins.read_bytes()})


@pytest.mark.parametrize(
    ("question", "words"),
    [
        (None, "rfm log.csv --customer customer --date date --amount amount"),
        ("rules", "rules log.csv --basket invoice --item product"),
        ("recommend", "recommend log.csv --user customer --item product --date date"),
    ],
)
def test_a_sales_log_gets_its_own_questions_with_the_columns_filled_in(server, command, question, words):
    step = server.upload(tables.sales_log(), "log.csv")
    step = ask(server, step, question) if question else step
    assert command_of(server, step) == f"untaught {words}"
    assert_same_files(server, command, step, {"log.csv": tables.sales_log()})


def test_customers_are_merged_and_named(server, command):
    step = server.change(server.upload(tables.sales_log(), "log.csv"), "edit", "merge", ["segment 0", "segment 1"])
    assert_same_files(
        server, command, server.change(step, "name", "segment 0", "Most"), {"log.csv": tables.sales_log()}
    )


def test_links_and_baskets_are_known_for_what_they_are(server, command):
    assert_same_files(server, command, step := server.upload(tables.links()), {"table.csv": tables.links()})
    assert command_of(server, step) == "untaught communities table.csv --source source --target target"
    baskets = "tea,milk\njam\nbread,egg,jam\nmilk,tea,egg,bread\n" * 30
    assert command_of(server, server.upload(baskets)) == "untaught rules table.csv"
    grid = "x,y,side\n" + "".join(f"{at % 19},{at * 7 % 23},{'in' if at % 3 else 'out'}\n" for at in range(60))
    assert command_of(server, server.upload(grid)) == "untaught explore table.csv"


def test_a_question_waits_for_the_columns_that_it_needs(server, birds):
    assert server.show(ask(server, birds, "rfm"))["wanted"] == 'Choose "Customer", "Date" and "Amount" to begin.'


def test_new_rows_are_placed_by_an_uploaded_model(server, birds, command, penguins):
    model = server.client.post("/api/work/download", json={"step": birds, "file": "model.untaught"}).content
    step = server.upload(model, "m.untaught", use="model", step=birds)
    assert command_of(server, step) == "untaught apply m.untaught 'my penguins.csv'"
    assert_same_files(server, command, step, {"m.untaught": model, "my penguins.csv": penguins.read_bytes()})
    assert "is not an untaught model" in server.send(b"a,b", "m.untaught", use="model", step=birds).json()["error"]


def test_marks_reorder_the_list_and_are_in_the_command(server, command):
    def flagged(step):
        summary = server.client.post("/api/work/download", json={"step": step, "file": "summary.json"}).json()
        return {row["row"] for row in summary["anomalies"]["rows"] if row["flagged"]}

    first = ask(server, server.upload(tables.two_sorts()), "anomalies")
    marked = server.change(server.change(first, "mark", 1, "fine"), "mark", 5, "real")
    assert (flagged(first), flagged(marked)) == ({*range(1, 9)}, {5, 6, 7, 8})
    assert_same_files(server, command, marked, {"table.csv": tables.two_sorts()})
    assert command_of(server, server.change(marked, "mark", 1, "")) == "untaught anomalies table.csv --real 5"


def test_a_file_that_is_read_in_pieces_gives_the_command_s_files_too(command, monkeypatch):
    monkeypatch.setattr(limits, "LARGE_ROWS", 100)
    monkeypatch.setattr(limits, "SAMPLE_ROWS", 500)
    simulate.make("mixed", 1500).to_frame().write_csv(path := Path("table.csv").absolute())
    held, work = bench.Bench(), Work(path, "")
    run = held.run(held.plan(work, in_worker), in_worker)
    assert len(run.result.map.rows) < 1500
    work = Work(path, "", names=run.slices.renamed((), "group 0", "First"))
    results.as_written(run, work, as_typed).save("page")
    command(*shlex.split(results.command_for(run, work, as_typed))[1:], "--out", "out")
    for name in ("report.html", "rows.csv", "model.untaught"):
        assert Path("page", name).read_bytes() == Path("out", name).read_bytes(), name


def in_worker(job):
    return pickle.loads(pickle.dumps(job()))


def test_a_result_that_was_dropped_is_made_again_alike(penguins, monkeypatch):
    monkeypatch.setattr(bench, "MOST_RESULTS_KEPT", 1)
    held = bench.Bench()
    plans = [held.plan(Work(penguins, "", question=name), in_worker) for name in ("explore", "reduce")]
    first = held.run(plans[0], in_worker)
    assert held.run(plans[0], in_worker) is first
    held.run(plans[1], in_worker)
    again = held.run(plans[0], in_worker)
    assert again is not first
    assert again.result.rows.equals(first.result.rows)


def test_a_name_waits_for_its_rows(server, birds):
    step = option(server, birds, "k", "3")
    for number, name in enumerate("ABC"):
        step = server.change(step, "name", f"group {number}", name)
    two = option(server, step, "k", "2")
    assert names_of(server, two) == {"group 1": "B"}
    assert "No group has the rows of “A”, “C”" in server.show(two)["result"]["html"]
    assert names_of(server, option(server, two, "k", "3")) == {"group 0": "A", "group 1": "B", "group 2": "C"}


def test_the_letters_of_a_name_are_one_step(server, birds):
    step = server.change(server.change(birds, "name", "group 0", "A"), "name", "group 0", "Ab")
    assert server.ask("work/step", step=step)["earlier"] == birds
    assert names_of(server, server.change(step, "name", "group 0", " ")) == {}


def test_another_sheet_keeps_the_roles_and_not_the_names(server):
    step = server.change(server.upload(tables.workbook(), "shop.xlsx"), "weight", "size", 2)
    step = server.change(server.change(step, "role", "Customers only", "ignored"), "name", "group 0", "Loyal")
    before = command_of(server, step)
    assert all(words in before for words in ("--sheet Customers", "only=ignored", "size=2", "Loyal"))
    other = option(server, step, "sheet", "Products")
    assert command_of(server, other) == "untaught explore shop.xlsx --weight size=2 --sheet Products"
    empty = server.show(option(server, other, "sheet", "Notes"))
    assert "is empty" in empty["error"]
    assert 'value="Products"' in empty["form"]
    assert command_of(server, option(server, other, "sheet")) == before


def test_edits_come_back_with_their_settings(server, birds):
    merged = server.change(option(server, birds, "k", "3"), "edit", "merge", ["group 0", "group 2"])
    moved = server.change(merged, "weight", "year", 0)
    assert "Your edits belong to other settings" in server.show(moved)["result"]["html"]
    assert "--merge" in command_of(server, server.change(moved, "weight", "year", 1))


@pytest.mark.parametrize(
    ("change", "words"), [(("weight", "sex", 2), "sex=2"), (("role", "sex", "ignored"), "sex=ignored")]
)
def test_what_was_said_of_a_column_waits_while_it_is_the_outcome(server, birds, change, words):
    step = option(server, server.change(birds, *change), "outcome", "sex")
    assert command_of(server, step) == "untaught explore 'my penguins.csv' --outcome sex"
    assert words in command_of(server, option(server, step, "outcome"))


def test_baskets_that_are_no_table_lead_to_their_question(server):
    step = ask(server, server.upload("tea,milk\njam\nbread,egg,jam\n" * 30), "explore")
    assert server.show(step)["error"].endswith('choose "What goes with what".')


def test_some_rows_are_compared_with_the_rest(server, birds, penguins):
    rows = 1 + np.flatnonzero(["Gentoo" in line for line in penguins.read_text().splitlines()[1:]])
    html = server.ask("work/compare", step=birds, shown=birds, rows=rows.tolist())["html"]
    assert "What sets these 124 rows apart from the rest" in html
    assert "species = Gentoo: 100%, against 0%" in html
    assert "sets this row apart" in server.ask("work/compare", step=birds, shown=birds, rows=[1])["html"]
    assert "from 1 to 344" in server.ask("work/compare", 400, step=birds, shown=birds, rows=[345])["error"]


@pytest.mark.parametrize(
    "content",
    [b"", b"<html></html>", bytes(range(256)) * 9, gzip.compress(b"a,b\n" * 99)[:-9], b"PAR1\0\0PAR1", tables.PDF],
    ids=["empty", "a page", "binary", "cut short", "no Parquet", "PDF"],
)
def test_a_bad_file_gets_the_command_line_s_message_and_is_not_kept(server, command, content):
    Path("table.csv").write_bytes(content)
    printed = command("explore", "table.csv", expect=2).err.replace("pass --encoding", 'set "Encoding"')
    before = server.files()
    answer = server.send(content).json()
    assert f"Error: {answer.get('refusal') or answer['error']}\n" == printed
    assert server.files() == before


def test_a_table_with_nothing_to_use_still_shows_its_columns(server):
    step = server.upload("id\n" + "".join(f"{at}\n" for at in range(60)))
    refused = server.show(step)
    assert "ignored (auto)" in refused["form"]
    assert "No column" in refused["error"]
    step = server.change(step, "role", "id", "number")
    assert "result" in server.show(step)
    assert "error" in server.show(server.change(step, "role", "id", ""))


def test_a_wrong_value_is_refused_by_the_name_of_its_control(server, birds):
    for text, message in {"x": 'takes a whole number; got "x".', "0": "must be a whole number of at least 1"}.items():
        change = {"kind": "option", "question": "explore", "name": "k", "value": [text]}
        assert f'"Number of groups" {message}' in server.ask("work/change", 400, step=birds, **change)["error"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("use", ["table", "people"])
def test_a_database_is_refused_under_any_name(server, birds, tmp_path, pack, use):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        database.execute("CREATE TABLE sales AS SELECT 1 AS a")
    before = server.files()
    for content in ((tmp_path / "shop.db").read_bytes(), b"\n" * 8 + b"DUCK@" + bytes(99)):
        answer = server.send(pack(content), "shop.csv", use=use, step=birds, anyway="yes").json()
        assert "is a database, and this page opens none" in answer["error"]
    assert server.files() == before


def test_a_file_that_is_both_an_archive_and_a_database_is_refused(server):
    packed = bytearray(gzip.compress(b"a,b\n1,2\n"))
    packed[3] |= 4  # the header has an extra field, whose length and content spell the rest of DuckDB's mark
    extra = bytes(int.from_bytes(b"CK", "little"))
    content = bytes(packed[:8]) + b"DUCK" + extra + bytes(packed[10:])
    assert gzip.decompress(content) == b"a,b\n1,2\n"
    assert "is a database" in server.send(content).json()["error"]


def test_only_the_listed_options_can_be_set(server, birds):
    outward = {"table", "query", "write_table", "where", "scheduler", "like", "friends", "text_model", "image_model"}
    assert outward.isdisjoint(READING | CHOICES)
    for name, question in QUESTIONS.items():
        offered = question.among(READING | CHOICES)
        assert not any(declaration.parse is Path for _, declaration in offered.values())
        assert set(question.leading) <= {*offered, *FILES}
        for hidden in {parameter.name for parameter, _ in declared(question.options)} - set(offered):
            change = {"kind": "option", "question": name, "name": hidden, "value": ["x"]}
            assert "must be one of" in server.ask("work/change", 400, step=birds, **change)["error"]


def test_no_cell_and_no_name_leads_to_another_file(server, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("swordfish " * 30)
    step = server.upload("path,x\n" + "".join(f"{secret},{at % 7}\n" for at in range(40)), str(secret))
    step = server.change(step, "role", "path", "category")
    assert command_of(server, step) == "untaught explore secret.txt --as path=category"
    assert "swordfish" not in json.dumps(server.show(step))
    assert (
        "must be one of" in server.ask("work/change", 400, step=step, kind="role", name="path", value="image")["error"]
    )
    assert "no earlier work" in server.ask("work/show", 400, step=str(secret))["error"]
    assert "must be one of" in server.ask("work/download", 400, step=step, file=str(secret))["error"]


def test_the_preview_is_the_map_that_the_run_will_draw(server, birds, penguins):
    points = server.ask("work/preview", step=birds, name="body_mass_g", value=3)["points"]
    rows = untaught.explore(penguins, weights={"body_mass_g": 3}).rows
    assert sorted(map(tuple, points)) == sorted(rows["map_x", "map_y"].rows())


def test_a_run_that_is_hung_up_on_never_finishes(server):
    step = server.upload(simulate.make("mixed", 50_000).to_frame().write_csv())
    for _ in range(2):  # a result that had been kept would come with no stage before it
        with server.client.stream("POST", "/api/work/show", json={"step": step}) as response:
            assert "form" in json.loads(next(lines := response.iter_lines()))
            assert "stage" in json.loads(next(lines))
        server.upload("a,b\n1,2\n")  # it waits for its turn
