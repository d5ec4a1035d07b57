"""Turning a table whose things to compare are in its columns, as the samples of a gene table are."""

from collections.abc import Collection
from dataclasses import replace

import polars as pl

from untaught.core.errors import OptionError
from untaught.core.wording import counted, listed
from untaught.tables.grid import TOP_ROWS, Records
from untaught.tables.hints import distinct_names, hint, match_names
from untaught.tables.layout.genes import gene_positions
from untaught.tables.limits import require_size
from untaught.tables.parse.words import NO_VALUE, looks_like_value, quoted, tidy

NAMES_OF_NAMES = ("", "column_1", "gene", "genes", "entrez", "probe", "feature", "name")


def transposed(records: Records, expected: Collection[str] = ()) -> Records:
    """Columns become rows, under an `id`. Records whose columns already have the `expected` names stay as they are.

    >>> genes = pl.DataFrame({"gene": ["TP53", "MYC"], "liver": [1, 2], "lung": [3, 4]})
    >>> transposed(Records(genes)).cells.to_dicts()
    [{'id': 'liver', 'TP53': 1, 'MYC': 2}, {'id': 'lung', 'TP53': 3, 'MYC': 4}]
    """
    cells = records.cells
    if records.has_names and len(match_names(expected, cells.columns)) > len(expected) / 2:
        return records
    labels = [column.name for column in cells if _is_words(column)]
    if not labels and records.has_names and _is_numbered(cells.to_series(0)):
        labels = cells.columns[:1]
    if len(labels) == cells.width:
        raise OptionError("{transpose} needs columns of numbers, one for each thing to compare. This table has none.")
    positions = gene_positions(cells.columns, [name for name in cells.columns if name not in labels])
    body = cells.drop(*labels, *positions)
    require_size(body.width, body.height)
    if not all(dtype.is_numeric() for dtype in body.dtypes):
        body = body.cast(pl.String)
    given = cells[labels[0]].cast(pl.String).fill_null("") if labels else [f"x{at}" for at in range(body.height)]
    (*names, id_name), renamed = distinct_names([*map(tidy, given), "id"])
    turned = body.transpose(column_names=names)
    if records.has_names:
        turned = turned.insert_column(0, pl.Series(id_name, body.columns))
    note = f"Transposed: each of {counted(body.width, 'column')} became a row."
    if labels:
        note += f' "{labels[0]}" names the new columns.'
    if others := [f'"{name}"' for name in labels[1:]]:
        note += f" Left out {listed(others)}, with words in place of numbers."
    if positions:
        note += f" Left out {listed(list(map(quoted, positions)))}: facts about the genes, and no samples."
    fractions = frozenset(names if records.stored_fractions else ())
    notes = (*records.notes, note, *renamed)
    return replace(records, cells=turned, notes=notes, has_names=bool(labels), units={}, stored_fractions=fractions)


def _is_words(column: pl.Series) -> bool:
    if column.dtype.is_numeric() or column.dtype == pl.Boolean:
        return False
    some = column.gather_every(len(column) // TOP_ROWS + 1).cast(pl.String).drop_nulls()
    cells = [cell for cell in map(tidy, some) if cell.lower() not in NO_VALUE]
    return sum(looks_like_value(cell) and not cell[0].isalpha() and "_" not in cell for cell in cells) < len(cells) / 2


def _is_numbered(column: pl.Series) -> bool:
    """Whether a first column of numbers names the rows, as gene numbers do."""
    is_called_so = column.name.casefold() in NAMES_OF_NAMES or hint(column.name) in ("id", "serial", "date")
    return is_called_so and column.n_unique() > 0.9 * len(column)
