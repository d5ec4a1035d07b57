import io
import json
import shutil
from zipfile import ZipFile

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import untaught
from tests.store import damage
from tests.store.kept_models import EXTRAS, KINDS, model_file, new_rows, write
from untaught import InputError
from untaught.core.extras import has_extra


def needing_its_extra(kind):
    is_lacking = kind in EXTRAS and not has_extra(EXTRAS[kind])
    return pytest.param(kind, marks=pytest.mark.skipif(is_lacking, reason="an extra is not installed"))


EACH_KIND = [needing_its_extra(kind) for kind in KINDS]


@pytest.mark.parametrize("kind", EACH_KIND)
def test_a_kept_file_gives_the_rows_that_it_gave(kind):
    got = pl.read_csv(untaught.apply(model_file(kind), new_rows(kind)).rows.write_csv().encode())
    assert_frame_equal(got, pl.read_csv(model_file(kind).with_suffix(".csv")), abs_tol=2e-3)


@pytest.mark.parametrize("kind", EACH_KIND)
def test_apply_on_the_training_file_reproduces_rows_csv(kind, command, tmp_path):
    table, fit = KINDS[kind]
    old = write(table, 120, 2, "old")
    fit(old).save("fitted")
    summary = json.loads(command("apply", "fitted/model.untaught", old, "--json").out)
    assert (tmp_path / "old-apply/rows.csv").read_bytes() == (tmp_path / "fitted/rows.csv").read_bytes()
    assert not summary["drift"]["drifted"]


def test_no_file_names_a_module():
    for kind in KINDS:
        with ZipFile(model_file(kind)) as archive:
            assert b"untaught." not in archive.read("model.json")


@pytest.mark.parametrize("kind", EACH_KIND)
def test_inconsistent_contents_are_refused_or_harmless(kind, tmp_path):
    assert "refused" in {damage.try_one(kind, seed, tmp_path) for seed in range(12)}


def changed(kind, owner, field, change, folder):
    index, members = damage.members_of(model_file(kind))
    held = next(own for own, key in damage.slots(index["model"]) if key == "class" and own[key] == owner)
    name = f"{held['fields'][field]['array']}.npy"
    members[name] = change(np.load(io.BytesIO(members[name])))
    members[name] = members[name] if isinstance(members[name], bytes) else damage.as_npy(members[name])
    return damage.write(folder / "changed", index, members)


@pytest.mark.parametrize(
    ("kind", "owner", "field", "change"),
    [
        ("explore", "Forest", "features", lambda held: held + 100),
        ("explore", "Forest", "fills", lambda held: np.append(held, 0.0)),
        ("explore", "Spacing", "pick", lambda held: held[:-1]),
        ("explore", "PieceModel", "groups", lambda held: held + 2**30),
        ("explore", "Projection", "axes", lambda held: np.hstack([held, held])),
        ("explore", "Roster", "numbers", lambda held: held * 0),
        ("mixture", "Mixture", "weights", lambda held: held[:1]),
        ("mixture", "Mixture", "means", lambda held: held * np.nan),
        ("kmeans", "Centroids", "centres", lambda held: held.astype(np.int64)),
        ("kmeans", "GroupPart", "ranks", lambda held: held + 5),
        ("kmedoids-gower", "Metric", "ranges", lambda held: held[:1]),
        ("hdbscan", "Anchors", "points", lambda held: held[:, :1]),
        ("reduce", "Components", "mean", lambda held: held[:1]),
        ("text", "Vocabulary", "directions", lambda held: held[:1]),
    ],
)
def test_what_a_kernel_would_overrun_is_refused_on_opening(kind, owner, field, change, tmp_path):
    with pytest.raises(InputError, match="damaged"):
        untaught.load(changed(kind, owner, field, change, tmp_path))


def test_a_header_cannot_ask_for_more_than_the_file_holds(tmp_path):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (10**9, 9)})
    with pytest.raises(InputError, match="damaged") as refusal:
        untaught.load(changed("kmeans", "Centroids", "centres", lambda _: header.getvalue() + bytes(64), tmp_path))
    assert "reshape" in str(refusal.value.__cause__)


def test_the_command_refuses_plainly(command, penguins):
    shutil.copy(penguins, "not-a-model")
    assert "not an untaught model" in command("apply", "not-a-model", penguins, expect=2).err
    assert "There is no model file" in command("apply", "absent", penguins, expect=2).err
