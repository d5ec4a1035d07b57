"""The keyword arguments that every function on a table takes."""

from collections.abc import Collection, Mapping, Sequence
from os import PathLike
from typing import Any, TypedDict

from untaught.core.errors import InputError
from untaught.dataset.options import Request
from untaught.features.pretrained import MediaOptions
from untaught.tables.options import ReadOptions


class TableOptions(TypedDict, total=False):
    """Each is the command line option of its name; `roles` is `--as`, and `weights` is `--weight`."""

    use: Sequence[str]
    ignore: Sequence[str]
    roles: Mapping[str, str]
    weights: Mapping[str, float]
    seed: int
    show: Sequence[str]
    no_rows: bool
    map: str
    scheduler: str | None
    encoding: str | None
    separator: str | None
    decimal: str | None
    dates: str | None
    sheet: str | int | None
    header: int | None
    transpose: bool
    text: str
    text_model: str | PathLike[str] | None
    image_model: str | PathLike[str] | None


def request_for(source: Any, options: TableOptions, *, streams: bool = False, without: Collection[str] = ()) -> Request:
    """Sort the options into those for reading and the rest. Only a workflow that `streams` files takes a scheduler.

    The options in `without` could have no effect, and are refused.
    """
    if options.get("scheduler") is not None and not streams:
        raise InputError("This runs in memory, on one machine. Leave out the scheduler.")
    if unknown := sorted(options.keys() - (TableOptions.__annotations__.keys() - set(without))):
        raise TypeError(f"There is no option {unknown[0]!r}.")
    reading: dict[str, Any] = dict(options)
    show = reading.pop("show", ())
    rest = {
        name: reading.pop(name)
        for name in ("weights", "seed", "no_rows", "map", "scheduler")
        if reading.get(name) is not None
    }
    given = {name: value for name, value in reading.items() if value is not None}
    media = {name: given.pop(name) for name in ("text", "text_model", "image_model") if name in given}
    rest["media"] = MediaOptions(**media)
    rest["weights"] = {str(name): weight for name, weight in rest.get("weights", {}).items()}
    rest["show"] = (show,) if isinstance(show, str) else tuple(map(str, show))
    return Request(source, ReadOptions(**given), **rest)


def column_name(given: Any) -> Any:
    """A table's names are text, though pandas numbers the columns that have none."""
    return None if given is None else str(given)
