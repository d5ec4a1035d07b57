"""The quick way through a long file that a program wrote: its bytes go to Polars, and never become Python's text."""

from collections.abc import Collection
from dataclasses import replace
from os import PathLike, fsdecode
from pathlib import Path

import numpy as np
import polars as pl

from untaught.core.errors import InputError, LimitError
from untaught.tables.formats.delimited import SEPARATORS, split_text
from untaught.tables.formats.encoding import MARKUP, as_text
from untaught.tables.formats.files import kind_of, open_unpacked, read_bytes
from untaught.tables.formats.json_text import is_json
from untaught.tables.grid import TOP_ROWS, Grid, Records
from untaught.tables.layout.footer import SUMMARY
from untaught.tables.layout.records import data_cells, find_layout, kept_columns, name_cells, take_records
from untaught.tables.limits import require_size
from untaught.tables.options import ReadOptions

TOP_BYTES = 2**16


def clean_records(source: object, options: ReadOptions, expected: Collection[str]) -> Records | None:
    """What `read_records` gives for a long, clean log; None for any other source."""
    if options.where is not None or (grid := _clean_grid(source, options)) is None:
        return None
    last = [cell or "" for cell in grid.cells.row(-1)]
    if grid.cells.to_series(0).has_nulls() or any(not cell.strip(" -") or SUMMARY.fullmatch(cell) for cell in last):
        return take_records(grid, options.header, expected)
    # Under a last line that is whole, there are no totals or footnotes to search for.
    layout = find_layout(grid, options.header, expected)
    cells, oddities = data_cells(grid, layout, ends=False)
    layout = replace(layout, notes=(*layout.notes, *oddities.notes))
    return name_cells(grid, layout, cells, kept_columns(layout, cells)) if cells.height else None


def _clean_grid(source: object, options: ReadOptions) -> Grid | None:
    """The cells of a long UTF-8 file with standard quotes and no title."""
    if not isinstance(source, str | PathLike) or options.encoding or options.sheet is not None:
        return None
    path = Path(fsdecode(source))
    if not path.is_file() or path.stat().st_size < 2 * TOP_BYTES:
        return None
    with open_unpacked(path, path.name) as (stream, file):
        is_packed = stream is not file
        start = stream.read(TOP_BYTES)
    start = start[: start.rfind(b"\n") + 1]
    if kind_of(start) != "text" or b"\0" in start or start.count(b"\r") != start.count(b"\r\n"):
        return None
    try:
        text = as_text(start, path.name, "utf-8")
        if text.count("\n") < TOP_ROWS or MARKUP.match(text) or is_json(text):
            return None
        top = split_text(text, options.separator)
        if top.separator not in SEPARATORS or set(top.lengths) != {top.cells.width}:
            return None
        content = read_bytes(path)[0] if is_packed else path.absolute()
        n_bytes = len(content) if isinstance(content, bytes) else path.stat().st_size
        require_size(n_bytes * top.cells.height // len(start), top.cells.width)
        cells = pl.read_csv(
            content,
            has_header=False,
            separator=top.separator,
            schema=top.cells.schema,
            missing_columns="insert",
            glob=False,
        )
    except LimitError:
        raise
    except (InputError, OSError, pl.exceptions.PolarsError):  # the usual way copes, or says what is wrong
        return None
    return (
        replace(top, cells=cells, short_rows=np.empty(0, np.int64))
        if cells[: top.cells.height].equals(top.cells)
        else None
    )
