import io
import json
from dataclasses import is_dataclass
from pkgutil import resolve_name
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import untaught
from untaught import InputError, LimitError
from untaught.store import model_file
from untaught.store.savable import STORED_CLASSES


@pytest.fixture(scope="module")
def saved(penguins, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    untaught.explore(penguins).save(folder)
    return folder / "model.untaught"


def rewritten(saved, change):
    with ZipFile(saved) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    index = json.loads(members["model.json"])
    change(index, members)
    with ZipFile(path := saved.with_name("changed"), "w", ZIP_DEFLATED) as archive:
        for name, content in (members | {"model.json": json.dumps(index)}).items():
            archive.writestr(name, content)
    return path


def test_every_listed_class_exists():
    assert [path for path in STORED_CLASSES.values() if not is_dataclass(resolve_name(path))] == []


def test_saving_what_was_opened_gives_the_same_bytes(saved):
    model_file.save_model(untaught.load(saved.parent), again := saved.with_name("again"))
    assert again.read_bytes() == saved.read_bytes()


def test_runs_of_columns_come_back_as_they_were(tmp_path):
    rng = np.random.default_rng(0)
    numbers = rng.poisson(20, (120, 40)) + 30 * (np.arange(120) % 2)[:, None]
    frame = pl.DataFrame(numbers).insert_column(35, pl.Series("kind", rng.choice(["a", "b"], 120)))
    model = untaught.explore(frame, per_row="none").model
    untaught.save(model, path := tmp_path / "wide")
    with ZipFile(path) as archive:
        assert archive.read("model.json").count(b'"NumberMap"') < 5
    opened = untaught.load(path)
    assert (opened.specs, opened.encoding.coders[:35]) == (model.specs, model.encoding.coders[:35])
    assert opened.apply(frame).equals(model.apply(frame))


def test_a_newer_format_is_refused(saved):
    with pytest.raises(InputError, match="newer untaught"):
        untaught.load(rewritten(saved, lambda index, _: index.update(version=model_file.VERSION + 1)))


def test_a_class_that_is_not_listed_is_refused(saved):
    with pytest.raises(InputError, match="damaged"):
        untaught.load(rewritten(saved, lambda index, _: index["model"].update({"class": "Path"})))


def test_a_pickled_array_is_refused(saved):
    np.save(pickled := io.BytesIO(), np.array([{}], dtype=object), allow_pickle=True)
    with pytest.raises(InputError, match="damaged"):
        untaught.load(rewritten(saved, lambda _, members: members.update({"0.npy": pickled.getvalue()})))


def test_an_oversized_file_is_refused_unread(saved, monkeypatch):
    monkeypatch.setattr(model_file, "MOST_BYTES", 10**6)
    with pytest.raises(LimitError, match="unpacks to"):
        untaught.load(rewritten(saved, lambda _, members: members.update(padding=bytes(10**6))))


@given(where=st.floats(0, 1, exclude_max=True), truncate=st.booleans())
def test_damage_is_refused_or_changes_nothing(saved, where, truncate):
    content = bytearray(saved.read_bytes())
    at = int(where * len(content))
    content[at] ^= 0x55
    (path := saved.with_name("damaged")).write_bytes(content[:at] if truncate else content)
    try:
        model = untaught.load(path)
    except InputError:
        return
    model_file.save_model(model, path)
    assert path.read_bytes() == saved.read_bytes()
