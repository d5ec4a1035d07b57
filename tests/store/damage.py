"""Model files that open as a zip, but whose contents are changed at random.

`NUMBA_BOUNDSCHECK=1 python -m tests.store.damage SECONDS [SEED]` fuzzes the loader and `apply` with them.
"""

import io
import json
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from pathlib import Path
from zipfile import ZipFile

import numpy as np

import untaught
from tests.store.kept_models import KINDS, model_file, new_rows
from untaught.store.savable import STORED_CLASSES

VALUES = [None, True, -1, 0, 1, 3, 10**9, 10**30, -0.5, 1e308, float("nan"), "", "cosine", "tied", "date", [], [[]], {}]


def members_of(path):
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    return json.loads(members.pop("model.json")), members


def write(path, index, members):
    with ZipFile(path, "w") as archive:
        for name, content in (members | {"model.json": json.dumps(index)}).items():
            archive.writestr(name, content)
    return path


def as_npy(array):
    np.save(content := io.BytesIO(), array)
    return content.getvalue()


def slots(node):
    """Each place in the JSON, as its holder and its key. Of a long list, only the first few."""
    for key in list(node) if isinstance(node, dict) else range(min(len(node), 4)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from slots(node[key])


def changed_array(array, rng):
    axis = rng.integers(array.ndim)
    wild = rng.choice(
        [np.nan, np.inf, -np.inf, 1e300, 0, -1] if array.dtype.kind == "f" else [-2, -(2**31), 2**31 - 1, 99]
    )
    changes = [
        lambda: np.delete(array, slice(0, 1), axis),
        lambda: np.delete(array, slice(None), axis),
        lambda: np.concatenate([array, array], axis),
        lambda: array.T,
        lambda: array.ravel(),
        lambda: array[None],
        lambda: array.sum(),
        lambda: array.astype(rng.choice(["?", "u1", "i4", "i8", "u8", "f2", "f4", "f8", ">f8", "c16", "U3"])),
        lambda: np.where(rng.random(array.shape) < 0.2, np.array(wild).astype(array.dtype), array),
        lambda: np.full_like(array, np.array(wild).astype(array.dtype)),
    ]
    return changes[rng.integers(len(changes))]()


def damage(index, members, rng):
    """One change, in place."""
    places = list(slots(index["model"]))
    holder, key = places[rng.integers(len(places))]
    way = rng.choice(["array", "resize", "value", "swap", "drop", "class"], p=[0.35, 0.25, 0.15, 0.15, 0.07, 0.03])
    arrays = {name: np.load(io.BytesIO(content)) for name, content in members.items()} if way in "array resize" else {}
    if way == "array":
        name = rng.choice(list(arrays))
        members[name] = as_npy(changed_array(arrays[name], rng))
    elif way == "resize":  # all arrays of one object, so that it still agrees with itself
        owners = [holder[key] for holder, key in places if key == "fields"]
        names = [f"{own[key]}.npy" for own, key in slots(owners[rng.integers(len(owners))]) if key == "array"]
        sizes = [size for name in names for size in arrays[name].shape if size] or [1]
        old = rng.choice(sizes)
        kept = np.arange(rng.choice([0, 1, old - 1, old + 1, 40 * old])) % old
        for name in names:
            picks = [kept if size == old else np.arange(size) for size in arrays[name].shape]
            members[name] = as_npy(arrays[name][np.ix_(*picks)]) if len(kept) < 2000 else members[name]
    elif way == "value":
        holder[key] = VALUES[rng.integers(len(VALUES))]
    elif way == "swap":
        other, at = places[rng.integers(len(places))]
        holder[key] = json.loads(json.dumps(other[at]))
    elif way == "drop":
        del holder[key]
    else:
        rng.choice([holder for holder, key in places if key == "class"])["class"] = rng.choice(list(STORED_CLASSES))


def try_one(kind, seed, folder):
    """Whether the damaged file is "refused" or still "works". Anything else raises."""
    index, members = members_of(model_file(kind))
    with warnings.catch_warnings(action="ignore"):
        damage(index, members, np.random.default_rng(seed))
        try:
            found = untaught.apply(write(folder / "damaged", index, members), new_rows(kind))
        except untaught.InputError as error:
            if isinstance(error.__cause__, IndexError) and str(error.__cause__) == "index is out of bounds":
                raise AssertionError("A kernel was given what it cannot take.") from error
            return "refused"
        assert str(found)
        assert found.to_json()
    return "works"


def main(seconds, seed=0):
    outcomes, stop = Counter(), time.monotonic() + seconds
    with tempfile.TemporaryDirectory() as folder:
        while time.monotonic() < stop:
            kind = [*KINDS, *["explore"] * 5][(seed := seed + 1) % (len(KINDS) + 5)]
            try:
                outcomes[try_one(kind, seed, Path(folder))] += 1
            except Exception:
                outcomes["failed"] += 1
                print(kind, seed, traceback.format_exc(-3))
    print(dict(outcomes))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
