"""Each file and object gives the answer that the same rows give in a CSV."""

import io
import json
import sys
from importlib.resources import files
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from polars.testing import assert_frame_equal
from pyarrow import feather

import untaught
from untaught.cli.main import main
from untaught.core.errors import InputError
from untaught.tables import limits
from untaught.tables.formats.files import zstd
from untaught.tables.formats.scan import scan_files
from untaught.tables.options import NO_OPTIONS
from untaught.tables.read import read_table

CSV = Path(str(files("untaught") / "data" / "penguins.csv"))
ROWS = pl.read_csv(CSV, null_values="NA")


def json_folder(path, suffix):
    """As Spark writes it: with no key for a blank, so that one file has no sex."""
    path.mkdir()
    (path / "_SUCCESS").touch()
    for at, part in enumerate((ROWS[:3], ROWS[3:4], ROWS[4:])):
        rows = [{key: cell for key, cell in row.items() if cell is not None} for row in part.to_dicts()]
        rows = [{**row, "bill_length_mm": None} | row if at == 1 else row for row in rows]
        (path / f"part-{at}{suffix}").write_text("".join(json.dumps(row) + "\n" for row in rows))


FILES = {
    "feather": lambda path: feather.write_feather(ROWS.to_arrow(), path, chunksize=50),
    "arrow": lambda path: ROWS.write_ipc(path, compression="zstd"),
    "arrow stream": ROWS.write_ipc_stream,
    "packed arrow": lambda path: path.write_bytes(zstd.compress(ROWS.write_ipc(None).getvalue())),
    "zstd frames": lambda path: path.write_bytes(b"".join(map(zstd.compress, CSV.read_bytes().splitlines(True)))),
    "jsonl folder": lambda path: json_folder(path, ".jsonl"),
    "json folder": lambda path: json_folder(path, ".json"),
}
OBJECTS = {
    "table": ROWS.to_arrow,
    "reader": lambda: ROWS.to_arrow().to_reader(100),
    "lazy": ROWS.lazy,
    "records": ROWS.to_dicts,
    "lists": lambda: ROWS.to_dict(as_series=False),
}


def read(source):
    return [(each.spec.name, each.spec.role, each.values.to_list()) for each in read_table(source).columns]


@pytest.fixture(scope="module")
def found():
    return untaught.find_groups(CSV, k=3)


@pytest.mark.parametrize("write", FILES.values(), ids=FILES)
def test_files(tmp_path, write):
    write(tmp_path / "rows")
    assert read(tmp_path / "rows") == read(CSV)


@pytest.mark.parametrize("make", OBJECTS.values(), ids=OBJECTS)
def test_objects(make, found):
    assert read(make()) == read(CSV)
    assert untaught.apply(found, make()).rows["group"].equals(found.rows["group"])


@pytest.mark.parametrize("name", ["table", "reader", "lazy"])
def test_the_encoder_and_baskets_take_them_too(name):
    make = OBJECTS[name]
    assert (untaught.TableEncoder().fit_transform(make()) == untaught.TableEncoder().fit_transform(ROWS)).all()
    assert untaught.read_baskets(make()).baskets.counts.tolist() == untaught.read_baskets(ROWS).baskets.counts.tolist()


def test_the_classes_for_numbers_take_a_lazy_frame():
    numbers = ROWS.select(pl.selectors.numeric()).drop_nulls()
    assert (untaught.PCA(2).fit_transform(numbers.lazy()) == untaught.PCA(2).fit_transform(numbers)).all()


def test_one_record_gets_the_answer_of_its_row(found):
    expected = found.model.apply(CSV).drop(ROWS.columns)
    for at in (0, 3, 200):  # the fourth is nearly blank
        for record in ROWS.row(at, named=True), pd.read_csv(CSV).convert_dtypes().iloc[at].to_dict():
            assert_frame_equal(found.model.apply(record).drop(ROWS.columns), expected[at])
    with pytest.raises(InputError, match="lacks"):
        found.model.apply({"species": "Adelie"})


def test_a_record_may_hold_objects_and_lists():
    record = {"age": 3, "home": {"town": "Ely"}, "tags": ["a", "b"]}
    assert read_table(record).cells.to_dicts() == [{"age": 3, "home.town": "Ely", "tags": '["a", "b"]'}]


def test_a_large_arrow_file_is_read_in_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PIECE_CELLS", 500)
    FILES["feather"](tmp_path / "rows")
    scan = scan_files(tmp_path / "rows", NO_OPTIONS)
    assert len(list(scan.pieces())) > 3
    assert_frame_equal(scan.whole().cells, ROWS)


@pytest.mark.parametrize("name", ["feather", "arrow stream"])
def test_a_cut_arrow_file_is_refused(tmp_path, name):
    FILES[name](path := tmp_path / "rows")
    path.write_bytes(path.read_bytes()[:-500])
    with pytest.raises(InputError, match="damaged Arrow"):
        read_table(path)


def test_unrelated_json_files_are_not_one_table(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"a": 1, "b": 2}\n')
    (tmp_path / "b.jsonl").write_text('{"c": 1, "d": 2}\n')
    with pytest.raises(InputError, match="same columns"):
        read_table(tmp_path)


def test_an_object_that_one_file_has_only_as_null_is_no_column(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"a": 1, "home": null}\n')
    (tmp_path / "b.jsonl").write_text('{"a": 2, "home": {"town": "Ely"}}\n')
    assert read_table(tmp_path).cells.to_dicts() == [{"a": 1, "home.town": None}, {"a": 2, "home.town": "Ely"}]


def test_standard_input(tmp_path, monkeypatch, found):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(pa.compress(CSV.read_bytes(), "zstd", True))))
    with pytest.raises(SystemExit, match="0"):
        main(["cluster", "-", "-k", "3"])
    assert [path.name for path in tmp_path.iterdir()] == ["stdin-cluster"]
    assert pl.read_csv("stdin-cluster/rows.csv")["group"].to_list() == found.rows["group"].to_list()
    assert "untaught cluster - -k 3" in Path("stdin-cluster/report.html").read_text()
