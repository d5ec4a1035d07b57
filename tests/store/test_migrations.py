import re
import sys
from dataclasses import dataclass, field
from zipfile import ZipFile

import pytest

import untaught
from tests.store import damage
from tests.store.kept_models import KINDS, model_file, new_rows
from untaught import InputError
from untaught.core.stored import stored_as
from untaught.store import migrations, savable
from untaught.tables.table import ColumnSpec


@dataclass(frozen=True)
class Successor:
    """What a later release might make of `Pretrained`: another name, a renamed field, a new one and a check."""

    title: str = field(metadata=stored_as("name"))
    digest: str
    revision: str = "main"

    def is_sound(self):
        return self.digest != "wrong"


@pytest.fixture
def open_pretrained(monkeypatch):
    from untaught.store.model_file import _rebuilt

    monkeypatch.setitem(sys.modules, "later", sys.modules[__name__])
    monkeypatch.setitem(savable.STORED_CLASSES, "Pretrained", "later.Successor")
    return lambda version, **fields: _rebuilt({"class": "Pretrained", "fields": fields}, version, None)


def test_a_class_and_its_fields_can_be_renamed_and_added_to(open_pretrained):
    assert open_pretrained(1, name="mini", digest="0") == Successor("mini", "0", "main")


def test_a_renamed_class_keeps_its_check(open_pretrained):
    with pytest.raises(ValueError, match="does not agree"):
        open_pretrained(1, name="mini", digest="wrong")


def test_only_older_files_are_migrated(open_pretrained, monkeypatch):
    monkeypatch.setitem(migrations.MIGRATIONS[1], "Pretrained", lambda fields: {**fields, "revision": "old"})
    assert open_pretrained(1, name="mini", digest="0").revision == "old"
    assert open_pretrained(2, name="mini", digest="0").revision == "main"


@pytest.mark.parametrize("change", [lambda fields: fields.pop("name"), lambda fields: fields.update(unknown=1)])
def test_a_needed_field_that_is_missing_or_an_unknown_one_is_damage(change, tmp_path):
    index, members = damage.members_of(model_file("kmeans"))
    assert isinstance(untaught.load(damage.write(tmp_path / "whole", index, members)).specs[0], ColumnSpec)
    change(index["model"]["fields"]["specs"][0]["fields"])
    with pytest.raises(InputError, match="damaged"):
        untaught.load(damage.write(tmp_path / "changed", index, members))


@pytest.mark.parametrize("kind", ["explore", "rfm", "text", "labels-neighbours", "anomalies-within"])
def test_an_old_model_that_is_saved_again_gives_the_same_rows(kind, tmp_path):
    old = untaught.load(model_file(kind))
    untaught.save(old, tmp_path / "again")
    assert damage.members_of(tmp_path / "again")[0]["version"] == migrations.VERSION
    assert untaught.load(tmp_path / "again").apply(new_rows(kind)).equals(old.apply(new_rows(kind)))


def test_the_kept_files_hold_every_stored_class():
    held = set()
    for kind in KINDS:
        with ZipFile(model_file(kind)) as archive:
            held |= set(re.findall(r'"class": "(\w+)"', archive.read("model.json").decode()))
    assert held == savable.STORED_CLASSES.keys()
