"""`apply` from Python."""

from typing import Any

from untaught.commands.apply import run as applying
from untaught.commands.publish_options import ModelSource, model_from
from untaught.commands.result import Result, result_of
from untaught.tables.options import ReadOptions


def apply(
    model: ModelSource,
    source: Any,
    *,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    sheet: str | int | None = None,
    header: int | None = None,
    transpose: bool = False,
    scheduler: str | None = None,
) -> Result:
    """Place new rows with a saved model, and check that they resemble the old ones, as `untaught apply` does.

    Args:
        model: A `model.untaught`, the folder that holds one, a model from `load`, or the result of a fit.
        source: A file, a pandas or Polars frame, or a 2-D array. Its columns are matched by name.
        encoding, separator, decimal, dates, sheet, header, transpose: How to read a file, as in `TableOptions`.
        scheduler: The address of a Dask scheduler, whose workers read the file and place its rows.

    >>> from untaught import explore, simulate
    >>> fitted = explore(simulate.make("rings").rows, names={0: "outer", 1: "inner"})
    >>> new = simulate.make("rings", seed=1).rows
    >>> found = apply(fitted, new)
    >>> found.class_sizes, found.drift.drifted
    ({'outer': 400, 'inner': 200}, False)
    >>> apply(fitted, new * 1000).drift.drifted
    True
    """
    reading = ReadOptions(
        encoding=encoding,
        separator=separator,
        decimal=decimal,
        dates=dates,
        sheet=sheet,
        header=header,
        transpose=transpose,
    )
    return result_of(applying.apply(model_from(model), source, reading, scheduler), source, model)
