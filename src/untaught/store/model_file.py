"""model.untaught: a zip of one JSON file and NumPy arrays. There is no pickle, so opening a model never runs code."""

import json
import zlib
from dataclasses import fields, is_dataclass
from importlib import import_module
from os import PathLike
from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

import numpy as np

from untaught.core.errors import InputError, LimitError
from untaught.core.limits import require_memory
from untaught.store.savable import MODULE_OF
from untaught.workflows.model import TableModel

FORMAT, VERSION = "untaught model", 1
INDEX = "model.json"
MOST_INDEX_BYTES, MOST_BYTES = 2**27, 2**32

_DAMAGE = (BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, RuntimeError, OSError, TokenError)


def save_model(model: TableModel, path: Path) -> None:
    """Write `model`. The same model always gives the same bytes."""
    arrays: dict[int, tuple[int, np.ndarray]] = {}
    index = {"format": FORMAT, "version": VERSION, "model": _flattened(model, arrays)}
    with ZipFile(path, "w") as archive:
        archive.writestr(ZipInfo(INDEX), json.dumps(index), ZIP_DEFLATED)
        for number, array in arrays.values():
            with archive.open(ZipInfo(f"{number}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def load(path: str | PathLike[str]) -> TableModel:
    """Open a `model.untaught`, or the one in a folder of results. Its `apply` places the rows of a file or a frame.

    A file that is damaged, too large, or from a newer untaught raises an `InputError`.
    """
    path = Path(path) / "model.untaught" if Path(path).is_dir() else Path(path)
    if not path.is_file():
        raise InputError(f'There is no model file "{path}".')
    try:
        with ZipFile(path) as archive:
            model = _rebuilt(_index(archive, path.name)["model"], archive)
        if not isinstance(model, TableModel):
            raise TypeError(type(model).__name__)
    except InputError:
        raise
    except (*_DAMAGE, MemoryError) as error:
        raise InputError(f'"{path.name}" is not an untaught model, or it is damaged. Make it again.') from error
    return model


def _index(archive: ZipFile, name: str) -> dict[str, Any]:
    size = sum(member.file_size for member in archive.infolist())
    if size > MOST_BYTES or archive.getinfo(INDEX).file_size > MOST_INDEX_BYTES:
        raise LimitError(f'"{name}" unpacks to {size / 1e6:,.0f} MB, which is more than a model may hold.')
    require_memory(size, f'Opening "{name}"', "Close other programs, or use a larger machine.")
    index = json.loads(archive.read(INDEX))
    if index["format"] != FORMAT:
        raise ValueError(index["format"])
    if index["version"] > VERSION:
        raise InputError(f'"{name}" was saved by a newer untaught (format {index["version"]}). Upgrade to open it.')
    return index


def _flattened(value: Any, arrays: dict[int, tuple[int, np.ndarray]]) -> Any:
    if isinstance(value, np.ndarray):
        return {"array": arrays.setdefault(id(value), (len(arrays), value))[0]}  # parts may share one
    if isinstance(value, tuple):
        return [_flattened(item, arrays) for item in value]
    if is_dataclass(value) and MODULE_OF.get(type(value).__name__) == type(value).__module__:
        held = {field.name: _flattened(getattr(value, field.name), arrays) for field in fields(value)}
        return {"class": type(value).__name__, "fields": held}
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    raise TypeError(f"{type(value).__qualname__} cannot be saved: see store/savable.py.")


def _rebuilt(value: Any, archive: ZipFile) -> Any:
    if isinstance(value, list):
        return tuple(_rebuilt(item, archive) for item in value)
    if not isinstance(value, dict):
        return value
    if "array" in value:
        with archive.open(f"{value['array']}.npy") as member:
            return np.lib.format.read_array(member, allow_pickle=False)
    kind = getattr(import_module(MODULE_OF[value["class"]]), value["class"])
    return kind(**{name: _rebuilt(held, archive) for name, held in dict(value["fields"]).items()})
