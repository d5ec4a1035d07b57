import json
import shlex
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import untaught
from tests.samples import blobs

SPENDING = ["Fresh", "Milk", "Grocery", "Frozen", "Detergents_Paper", "Delicassen"]


def rows_of(folder="out"):
    return pl.read_csv(Path(folder) / "rows.csv", infer_schema_length=None)


@pytest.fixture
def explore(command):
    return lambda *words: json.loads(command("explore", *words, "--out", "out", "--json").out)


@pytest.fixture
def customers(tmp_path):
    rows, labels = blobs(60, 2, 2, gap=12)
    frame = {"name": [f"Person Nr{at}x" for at in range(120)], "spend": rows[:, 0], "visits": rows[:, 1]}
    (tmp_path / "private").mkdir()
    pl.DataFrame(frame | {"group": np.array(["a", "b"])[labels]}).write_csv(path := tmp_path / "private" / "people.csv")
    return path


def test_the_penguins_come_out_as_their_species(command, penguins):
    printed = command("explore", penguins, "--ignore", "species")
    written = Path("penguins-explore")
    assert {path.name for path in written.iterdir()} == {"report.html", "summary.json", "rows.csv", "model.untaught"}
    rows, summary = rows_of(written), json.loads((written / "summary.json").read_text())
    assert adjusted_rand_score(rows["species"], rows["group"]) > 0.9
    sizes = [group["size"] for group in summary["groups"]]
    assert sizes == sorted(sizes, reverse=True) == np.bincount(rows["group"]).tolist()
    for group in summary["groups"]:
        assert group["name"] in printed.out
        assert len(group["differences"]) == 3
        assert rows["group"][group["typical"]["row"] - 1] == group["id"]


def test_rows_keep_their_cells_and_the_model_reproduces_them(explore, penguins):
    explore(penguins)
    given, written = (pl.read_csv(path, infer_schema=False) for path in (penguins, "out/rows.csv"))
    assert written.select(given.columns).equals(given)
    assert untaught.load("out").apply(penguins).write_csv() == Path("out/rows.csv").read_text()


def test_a_second_run_replaces_nothing_and_the_stated_command_repeats_it(command, customers, monkeypatch):
    monkeypatch.chdir(customers.parent)
    first = json.loads(command("explore", customers, "--weight", "spend=2", "--seed", 3, "--no-rows", "--json").out)
    assert json.loads(command(*shlex.split(first["command_line"])[1:], "--json").out) == first
    for name in ("rows.csv", "model.untaught"):
        assert Path("people-explore", name).read_bytes() == Path("people-explore-2", name).read_bytes()


def test_an_input_column_is_never_overwritten(explore, customers):
    explore(customers)
    assert set(rows_of()["group"]) == {"a", "b"}
    assert set(rows_of()["untaught_group"]) == {0, 1}


def test_what_gets_passed_around_holds_no_names_and_no_folders(explore, customers):
    explore(customers)
    with ZipFile("out/model.untaught") as model:
        passed_around = [
            model.read("model.json").decode(),
            *(Path("out", name).read_text() for name in ("report.html", "summary.json")),
        ]
    for text in passed_around:
        assert "Person Nr" not in text
        assert str(customers.parent) not in text
    assert "Person Nr" in explore(customers, "--show", "name")["groups"][0]["typical"]["cells"]["name"]


def test_no_rows_leaves_out_every_row(explore, customers):
    assert "typical" not in explore(customers, "--no-rows")["groups"][0]
    assert 'id="map"' not in Path("out/report.html").read_text()


def test_noise_gets_no_groups_but_usable_segments(command, explore):
    command("simulate", "gaussian", "--columns", 4)
    summary = explore("gaussian.csv")
    assert summary["verdict"]["kind"] == "none"
    assert set(rows_of()["group"]) == {0}
    assert 3 <= len(summary["segments"]) == rows_of()["segment"].n_unique() <= 8
    assert min(segment["share"] for segment in summary["segments"]) >= 0.03
    assert "cuts through a continuum" in summary["segment_borders"]["sentence"]


def test_segments_nest_inside_groups_and_say_which_borders_are_gaps(explore):
    rows = np.r_[blobs(900, 2, 1)[0], blobs(100, 2, 1)[0] + 12]
    pl.DataFrame(rows).write_csv("lopsided.csv")
    for words, counts in ((), range(3, 9)), (("--segments", 11), [11]):
        summary = explore("lopsided.csv", *words)
        assert len(summary["groups"]) == 2
        assert len(summary["segments"]) in counts
        homes = dict(rows_of().select("segment", "group").unique().iter_rows())
        assert len(rows_of().select("segment", "group").unique()) == len(homes)
        assert homes == {segment["id"]: segment["group"] for segment in summary["segments"]}
        for pair in summary["segment_borders"]["pairs"]:
            assert pair["kind"] == ("cut" if homes[pair["first"]] == homes[pair["second"]] else "gap")


def test_a_weight_decides_between_two_groupings(explore):
    rng = np.random.default_rng(0)
    sides = rng.integers(2, size=(400, 2))
    pl.DataFrame(sides * 9 + rng.normal(size=(400, 2)), schema=["a", "b"]).write_csv("corners.csv")
    for at, name in enumerate("ab"):
        explore("corners.csv", "-k", 2, "--weight", f"{name}=5")
        assert adjusted_rand_score(sides[:, at], rows_of()["group"]) > 0.95


@pytest.mark.parametrize(
    ("content", "words", "cause"),
    [
        (None, [], "t.csv"),
        (b"", [], "empty"),
        (bytes(range(256)) * 8, [], "binary"),
        (b"a,b\n1,2\n", [], "only 1 row"),
        (b"a,b\n" + b"1,2\n" * 9, [], "No column"),
        (b"a,b\n" + b"1.5,2\n3.5,9\n" * 9, ["-k", 3], "2 distinct rows"),
        (b"a,b\n1.5,2\n3.5,9\n2,2\n", ["-k", 0], "-k must be"),
        (b"age,b\n1.5,2\n3.5,9\n2,2\n", ["--use", "Agee"], 'Did you mean "age"'),
        (b"a,b\n1.5,2\n3.5,9\n2,2\n", ["--weight", "a"], "COL=NUMBER"),
        (b"a,b\n1.5,2\n3.5,9\n2,2\n", ["--as", "a=thing"], "must be one of"),
        (b"a,b\n1.5,2\n3.5,9\n2,2\n", ["--segments", 7], "3 distinct rows"),
        (b"a,b\n1.5,2\n3.5,9\n2,2\n", ["--outcome", "c"], 'no column "c"'),
        (b"a,b\n1.5,2\n3.5,9\n2,2\n", ["--out", "t.csv"], "is a file"),
    ],
)
def test_a_mistake_gets_a_plain_message_and_no_output(command, content, words, cause):
    if content is not None:
        Path("t.csv").write_bytes(content)
    printed = command("explore", "t.csv", *words, expect=2)
    assert cause in printed.err
    assert len(printed.err.splitlines()) <= 2
    assert printed.out == ""
    assert {path.name for path in Path().iterdir()} <= {"t.csv"}


@pytest.mark.parametrize("content", ["a\n1.5\n4\n", "a,b\n1.5,x\n4,y\n2,x\n", "a\n" + "x\ny\nz\n" * 30])
def test_the_smallest_tables_get_an_answer(explore, content):
    Path("t.csv").write_text(content)
    assert explore("t.csv")["verdict"]["kind"] == "none"
    assert rows_of().height == content.count("\n") - 1


def test_cells_cannot_command_the_terminal(command):
    rows, labels = blobs(40, 2, 2)
    pl.DataFrame({"x\x1b[2J": rows[:, 0], "kind": np.array(["\x1b]0;a\x07", "b"])[labels]}).write_parquet("t.parquet")
    printed = command("explore", "t.parquet").out
    assert "[2J" in printed
    assert "\x1b" not in printed


@pytest.mark.parametrize(
    ("words", "absent"),
    [(["--help"], ["numpy"]), (["explore", "{}"], ["sklearn", "pandas", "scipy.stats", "scipy.sparse"])],
)
def test_slow_libraries_are_not_imported(tmp_path, penguins, words, absent):
    line = [sys.executable, "-X", "importtime", "-m", "untaught", *(word.format(penguins) for word in words)]
    log = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    imported = {entry.rpartition("|")[2].strip() for entry in log.splitlines()}
    assert "click" in imported
    assert imported.isdisjoint(absent)


def test_telco(explore, public_data):
    summary = explore(public_data / "tables/telco_churn.csv", "--outcome", "Churn")
    assert summary["columns"]["customerID"]["role"] == "ignored"
    assert summary["columns"]["TotalCharges"]["role"] == "number"
    assert any("restates InternetService = No (repeated in 6 more columns)" in said for said in summary["basis"])
    churn = rows_of().group_by("segment").agg((pl.col("Churn") == "Yes").mean()).sort("segment")["Churn"]
    assert [segment["outcome"]["value"] for segment in summary["segments"]] == pytest.approx(churn.to_list())


@pytest.mark.parametrize("words", [["explore"], ["cluster", "--method", "kmeans"]])
def test_wholesale_spending_reveals_the_channel(command, public_data, words):
    use = [word for name in SPENDING for word in ("--use", name)]
    command(*words, public_data / "tables/wholesale.csv", *use, "-k", 2, "--out", "out")
    assert adjusted_rand_score(rows_of()["Channel"], rows_of()["group"]) >= 0.45


@pytest.mark.parametrize(
    ("name", "kinds", "n_slices"),
    [
        ("bank_marketing.csv.gz", {"distinct", "overlapping"}, range(3, 9)),
        ("builds.csv", {"distinct", "overlapping", "none"}, range(2, 9)),
        ("butterfly.csv", {"none"}, range(3, 9)),
        ("neighbours.csv", {"none"}, [2]),
        ("tissue_genes.csv.gz", {"distinct", "overlapping"}, range(5, 13)),
    ],
)
def test_the_public_tables_need_no_options(explore, public_data, name, kinds, n_slices):
    summary = explore(public_data / "tables" / name)
    assert summary["verdict"]["kind"] in kinds
    assert len({segment["name"] for segment in summary["segments"]}) == len(summary["segments"]) in n_slices
    assert sum(segment["size"] for segment in summary["segments"]) == summary["n_rows"]
