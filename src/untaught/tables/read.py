"""Reading a file or a frame into a typed table."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from untaught.core.errors import InputError, unknown_name
from untaught.tables.options import NO_OPTIONS, ReadOptions
from untaught.tables.table import Column, ColumnSpec, Table


def read_table(source: Any, options: ReadOptions = NO_OPTIONS) -> Table:
    """Read a file, a frame or a 2-D array, and give each column a role."""
    cells, name = _cells(source)
    for wanted in (*options.use, *options.ignore, *options.roles):
        if wanted not in cells.columns:
            raise unknown_name("column", wanted, cells.columns)
    return Table(cells, tuple(_column(column, _spec(column, options)) for column in cells), (), name)


def reread(source: Any, specs: Sequence[ColumnSpec], options: ReadOptions = NO_OPTIONS) -> Table:
    """Read new rows as an earlier table was read."""
    cells, name = _cells(source)
    used = [spec for spec in specs if spec.role != "ignored"]
    for spec in used:
        if spec.name not in cells.columns:
            raise unknown_name("column", spec.name, cells.columns)
    return Table(cells, tuple(_column(cells[spec.name], spec) for spec in used), (), name)


def _cells(source: Any) -> tuple[pl.DataFrame, str]:
    if isinstance(source, str | PathLike):
        if not (path := Path(source)).is_file():
            raise InputError(f'There is no file "{path}".')
        return pl.read_csv(path, infer_schema=False, glob=False), path.name
    if isinstance(source, pl.DataFrame):
        return source, ""
    if hasattr(source, "columns"):
        return pl.DataFrame({str(name): source[name].to_list() for name in source.columns}, strict=False), ""
    return pl.DataFrame({f"x{index}": column for index, column in enumerate(np.asarray(source).T)}), ""


def _spec(cells: pl.Series, options: ReadOptions) -> ColumnSpec:
    name = cells.name
    if name in options.ignore or (options.use and name not in (*options.use, *options.roles)):
        return ColumnSpec(name, "ignored", "Left out, as you asked.")
    if (role := options.roles.get(name)) in ("number", "category", "text", "ignored"):
        return ColumnSpec(name, role, "As you asked.")
    if _column(cells, ColumnSpec(name, "number", "")).values.count() > 0.9 * cells.count():
        return ColumnSpec(name, "number", "Numbers.")
    if cells.n_unique() == len(cells) and name not in options.use:
        return ColumnSpec(name, "ignored", "Different in every row.")
    return ColumnSpec(name, "category", "Repeated labels.")


def _column(cells: pl.Series, spec: ColumnSpec) -> Column:
    if spec.role == "number":
        return Column(spec, cells.cast(pl.Float64, strict=False).fill_nan(None))
    return Column(spec, cells.cast(pl.String).replace("NA", None))
