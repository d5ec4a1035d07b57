"""model.untaught: a zip of one JSON file and NumPy arrays. There is no pickle, so opening a model never runs code."""

import json
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields, replace
from functools import cache, partial
from itertools import groupby
from operator import attrgetter
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from tokenize import TokenError
from types import NoneType
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import numpy as np

from untaught.core.errors import InputError, LimitError
from untaught.core.limits import require_memory
from untaught.model.table_model import TableModel
from untaught.store.folder import write_folder
from untaught.store.migrations import VERSION, migrated
from untaught.store.savable import STORED_CLASSES, STORED_NAMES
from untaught.store.soundness import require_sound

FORMAT = "untaught model"
INDEX = "model.json"
MOST_INDEX_BYTES = 2**27
MOST_BYTES = 2**32
PARSED_TIMES = 25  # JSON as Python objects, at worst
FEWEST_IN_RUN = 32  # neighbours of one class in a tuple, such as a wide table's columns, are kept field by field
BYTES_AN_OBJECT = 1000

_SCALARS = {NoneType, bool, int, float, str}
_VECTORS = {(1, np.dtype(np.float64))}
_MORE_MEMORY = "Close other programs, or use a larger machine."
_Arrays = dict[int, tuple[int, np.ndarray]]  # by identity: the number of its member, and the array

_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, OSError, TokenError, SyntaxError, MemoryError),
    *(LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RuntimeError),
)


def save_model(model: TableModel, path: Path) -> None:
    """Write `model`. The same model always gives the same bytes."""
    arrays: _Arrays = {}
    index = {"format": FORMAT, "version": VERSION, "model": _flattened(model, arrays)}
    with ZipFile(path, "w") as archive:
        archive.writestr(ZipInfo(INDEX), json.dumps(index), ZIP_DEFLATED, compresslevel=1)
        for number, array in arrays.values():
            with archive.open(ZipInfo(f"{number}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def save(model: TableModel, path: str | PathLike[str]) -> None:
    """Write a model to a file of its own. One that is already there is replaced only once the new one is whole.

    Parameters
    ----------
    model : TableModel
        A result's `model`, or one from `load`.
    path : str or path
        The file to write.

    Examples
    --------
    >>> import tempfile
    >>> from untaught import explore, load, save, simulate
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(explore(simulate.make("rings").rows).model.named({1: "inner"}), f"{folder}/rings.untaught")
    ...     load(f"{folder}/rings.untaught").has_classes
    True
    """
    write_folder(Path(path).parent, {Path(path).name: partial(save_model, model)})


def model_path(path: str | PathLike[str]) -> Path:
    """The file itself, or the model in a folder of results."""
    return Path(path) / "model.untaught" if Path(path).is_dir() else Path(path)


def load(path: str | PathLike[str]) -> TableModel:
    """Open a `model.untaught`, or the one in a folder of results. Its `apply` places the rows of a file or a frame.

    A file that is damaged, too large, or from a newer untaught raises an `InputError`.

    Parameters
    ----------
    path : str or path
        The file, or the folder.

    Returns
    -------
    TableModel
        The model.

    Examples
    --------
    >>> import tempfile
    >>> from untaught import explore, load, save, simulate
    >>> rows = simulate.make("rings").rows
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(explore(rows).model, f"{folder}/rings.untaught")
    ...     len(load(f"{folder}/rings.untaught").apply(rows))
    600
    """
    if not (path := model_path(path)).is_file():
        raise InputError(f'There is no model file "{path}".')
    try:
        with ZipFile(path) as archive:
            index = _index(archive, path)
            model = _rebuilt(index["model"], index["version"], cache(partial(_array, archive)))
        if not isinstance(model, TableModel):
            raise TypeError(type(model).__name__)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f'"{path.name}" is not an untaught model, or it is damaged. Make it again.') from error
    return replace(model, file_name=path.name)


def _index(archive: ZipFile, path: Path) -> dict[str, Any]:
    members = archive.infolist()
    name = path.name
    if sum(each.compress_size for each in members) > path.stat().st_size:
        raise BadZipFile("The members claim more than the file holds.")
    if any(each.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for each in members):
        raise BadZipFile("Other methods cannot be unpacked up to a limit.")
    size = sum(each.file_size for each in members)
    index_size = archive.getinfo(INDEX).file_size
    if size > MOST_BYTES or index_size > MOST_INDEX_BYTES:
        raise LimitError(f'"{name}" unpacks to {size / 1e6:,.0f} MB, which is more than a model may hold.')
    needed = 2 * size + PARSED_TIMES * index_size
    require_memory(needed, f'Opening "{name}"', _MORE_MEMORY)
    with archive.open(INDEX) as member:
        index = json.loads(member.read(index_size))
    if index["format"] != FORMAT or type(index["version"]) is not int or index["version"] < 1:
        raise ValueError(index["format"])
    if index["version"] > VERSION:
        raise InputError(f'"{name}" was saved by a newer untaught (format {index["version"]}). Upgrade to open it.')
    return index


def _array(archive: ZipFile, number: int) -> np.ndarray:
    """NumPy would allocate what a header asks for. Here the bytes come first, and the header only shapes them."""
    info = archive.getinfo(f"{number:d}.npy")
    with archive.open(info) as member:
        if np.lib.format.read_magic(member) != (1, 0):
            raise ValueError(info.filename)
        shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(member)
        if dtype.kind not in "biuf" or dtype.itemsize > 8 or not all(0 <= size <= MOST_BYTES for size in shape):
            raise TypeError(dtype)
        cells = np.frombuffer(member.read(info.file_size), dtype).astype(dtype.newbyteorder("="))
    return cells.reshape(shape, order="F" if is_fortran else "C")


def _flattened(value: Any, arrays: _Arrays) -> Any:
    if isinstance(value, np.ndarray):
        return {"array": arrays.setdefault(id(value), (len(arrays), value))[0]}  # parts may share one
    if isinstance(value, tuple):
        return [item for kind, run in groupby(value, type) for item in _flattened_run(kind, list(run), arrays)]
    kind = type(value)
    if name := _stored_name(kind):
        held = {stored: _flattened(getattr(value, own), arrays) for stored, own in _stored_fields(kind).items()}
        return {"class": name, "fields": held}
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    raise TypeError(f"{kind.__qualname__} cannot be saved: see store/savable.py.")


def _flattened_run(kind: type, run: list[Any], arrays: _Arrays) -> Sequence[Any]:
    """Neighbours of one kind in a tuple. Many objects, or many vectors, become one item that has a "run"."""
    if kind in _SCALARS or (kind is tuple and not any(run)):
        return run
    if len(run) >= FEWEST_IN_RUN and (name := _stored_name(kind)):
        held = {
            stored: _flattened(tuple(map(attrgetter(own), run)), arrays) for stored, own in _stored_fields(kind).items()
        }
        return [{"class": name, "run": held}]
    if len(run) >= FEWEST_IN_RUN and kind is np.ndarray and {(each.ndim, each.dtype) for each in run} == _VECTORS:
        return [{**_flattened(np.concatenate(run), arrays), "run": list(map(len, run))}]
    return [_flattened(item, arrays) for item in run]


def _rebuilt(value: Any, version: int, array: Callable[[int], np.ndarray]) -> Any:
    if isinstance(value, list):
        return tuple(_rebuilt_items(value, version, array)) if value else ()
    if not isinstance(value, dict):
        return value
    if "array" in value:
        return array(value["array"])
    held = {stored: _rebuilt(each, version, array) for stored, each in value["fields"].items()}
    return _built(value["class"], held, version)


def _rebuilt_items(items: list[Any], version: int, array: Callable[[int], np.ndarray]) -> Iterator[Any]:
    for item in items:
        if type(item) in _SCALARS:
            yield item
        elif "run" not in item or isinstance(item, list):
            yield _rebuilt(item, version, array)
        elif "array" in item:
            yield from np.split(array(item["array"]), np.cumsum(item["run"][:-1]))
        else:
            columns = [_rebuilt(each, version, array) for each in item["run"].values()]
            require_memory(BYTES_AN_OBJECT * len(columns[0]), "Opening the model", _MORE_MEMORY)
            for held in zip(*columns, strict=True):
                yield _built(item["class"], dict(zip(item["run"], held, strict=True)), version)


def _built(name: str, held: dict[str, Any], version: int) -> Any:
    kind = _class_at(STORED_CLASSES[name])
    own = _stored_fields(kind)
    built = kind(**{own[stored]: each for stored, each in migrated(name, held, version).items()})
    require_sound(built)
    return built


@cache
def _class_at(path: str) -> Any:
    return resolve_name(":".join(path.rsplit(".", 1)))


def _stored_name(kind: type) -> str | None:
    return STORED_NAMES.get(f"{kind.__module__}.{kind.__qualname__}")


@cache
def _stored_fields(kind: Any) -> dict[str, str]:
    """Each field's Python name, by the name that files know it by."""
    return {stored: field.name for field in fields(kind) if (stored := field.metadata.get("stored_as", field.name))}
