import gzip
import json
import pickle
import shlex
import shutil
from functools import partial
from pathlib import Path

import pytest

from untaught import simulate
from untaught.cli.flags import as_typed
from untaught.commands.options.by_command import ExploreOptions
from untaught.playground.app import DOWNLOADS, MOST_RUNS_KEPT
from untaught.playground.choices import Choices
from untaught.playground.fields import Fields
from untaught.playground.own_file import explore_upload
from untaught.tables import limits


@pytest.fixture
def table(server, penguins):
    return server.upload(penguins.read_bytes(), "my penguins.csv")


@pytest.mark.parametrize(
    ("choices", "names"),
    [
        ({}, {}),
        ({"roles": {"species": "ignored"}, "weights": {"year": 0, "sex": 0.25}}, {"0": "Big = 'odd'", "1": " "}),
        ({"k": 2, "reading": {"separator": ",", "encoding": "utf-8", "header": 1}}, {"1": "Small"}),
        ({"k": 1}, {}),
    ],
)
def test_the_downloads_are_the_files_of_the_command_that_is_shown(server, table, command, penguins, choices, names):
    run = server.explore(table, **choices)["run"]
    shutil.copy(penguins, "my penguins.csv")
    command(*shlex.split(server.ask("file/names", run=run, names=names)["command"])[1:], "--out", "out")
    for name in DOWNLOADS:
        download = server.client.post("/api/file/download", json={"run": run, "names": names, "file": name})
        assert download.content == Path("out", name).read_bytes(), name
        assert str(server.temporary).encode() not in download.content


@pytest.mark.parametrize(
    "content",
    [b"", b"a,b\n1,2\n", b"<html></html>", bytes(range(256)) * 9, gzip.compress(b"a,b\n" * 99)[:-9], b"PAR1\0\0PAR1"],
    ids=["empty", "one row", "a page", "binary", "cut short", "no Parquet"],
)
def test_a_bad_file_gets_the_command_line_s_message(server, command, content):
    Path("table.csv").write_bytes(content)
    printed = command("explore", "table.csv", expect=2).err.replace("--encoding", '"Encoding"')
    assert f"Error: {server.explore(server.upload(content))['error']}\n" == printed


def test_a_file_that_is_read_in_pieces_gives_the_command_s_files_too(command, monkeypatch):
    monkeypatch.setattr(limits, "LARGE_ROWS", 100)
    monkeypatch.setattr(limits, "SAMPLE_ROWS", 500)
    simulate.make("mixed", 1500).to_frame().write_csv(path := Path("table.csv").absolute())
    explored = pickle.loads(pickle.dumps(explore_upload(path, Choices())))
    assert len(explored.result.map.rows) < 1500
    result = explored.named(Fields({"names": {"0": "First"}}), partial(as_typed, ExploreOptions))
    result.save("page")
    command(*shlex.split(result.command_line)[1:], "--out", "out")
    for name in DOWNLOADS:
        assert Path("page", name).read_bytes() == Path("out", name).read_bytes(), name


def test_a_table_with_nothing_to_use_still_shows_its_columns(server):
    table = server.upload("id\n" + "".join(f"{at}\n" for at in range(60)))
    refused = server.explore(table)
    assert [(column["name"], column["role"]) for column in refused["columns"]["shown"]] == [("id", "ignored")]
    assert "No column" in refused["error"]
    assert "run" in server.explore(table, roles={"id": "number"})


def test_no_cell_and_no_option_leads_to_another_file(server, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("swordfish " * 30)
    table = server.upload("path,x\n" + "".join(f"{secret},{at % 7}\n" for at in range(40)), str(secret))
    answer = server.explore(table, roles={"path": "category"}, reading={"text_model": str(secret)})
    assert answer["command"] == "untaught explore secret.txt --as path=category"
    assert "swordfish" not in json.dumps(answer)
    assert "must be one of" in server.explore(table, roles={"path": "image"})["error"]
    assert "no longer holds" in server.ask("file/explore", 400, table=str(secret))["error"]
    assert "must be one of" in server.ask("file/download", 400, run=answer["run"], file=str(secret))["error"]


def test_the_preview_is_the_map_that_the_run_will_draw(server, table):
    run, weights = server.explore(table)["run"], {"body_mass_g": 3}
    preview = server.ask("file/preview", run=run, weights=weights)
    traces = server.explore(table, weights=weights)["charts"]["map"]["data"]
    assert sorted(preview["points"]) == sorted(
        [x, y] for each in traces for x, y in zip(each["x"], each["y"], strict=True)
    )


def test_only_groups_that_stay_the_same_have_heirs(server, table):
    three = server.explore(table, k=3)
    assert server.explore(table, k=3, run=three["run"])["heirs"] == {"0": 0, "1": 1, "2": 2}
    assert server.explore(table, k=2, run=three["run"])["heirs"] == {"1": 1}


def test_a_run_that_is_hung_up_on_never_finishes(server, table):
    oldest, *_ = [server.explore(table)["run"] for _ in range(MOST_RUNS_KEPT)]
    large = server.upload(simulate.make("mixed", 50_000).to_frame().write_csv())
    with server.client.stream("POST", "/api/file/explore", json={"table": large}) as response:
        assert "stage" in json.loads(next(response.iter_lines()))
    assert "error" in server.explore(server.upload(b""))  # it waits for its turn
    server.ask("file/names", run=oldest)  # one more finished run would have pushed it out
