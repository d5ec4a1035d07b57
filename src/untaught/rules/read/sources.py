"""From anything that holds baskets to their encoding."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Any, Literal, get_args

import numpy as np
import polars as pl

from untaught.core.arrays import Array, Indices, is_sparse, refuse_dask
from untaught.core.errors import InputError, require_choice, unknown_name
from untaught.core.wording import clipped, counted, listed
from untaught.rules.baskets import Baskets, from_array, from_codes, from_lists, from_matrix
from untaught.rules.read import forms
from untaught.rules.read.from_table import ROLES, coded, from_columns
from untaught.rules.read.lines import Lines, basket_cells, open_lines
from untaught.tables.formats.sources import read_records
from untaught.tables.grid import Grid, Records
from untaught.tables.hints import match_names, name_key
from untaught.tables.layout.records import take_records
from untaught.tables.options import NO_OPTIONS, ReadOptions
from untaught.tables.parse.ids import as_whole_numbers, require_unrounded
from untaught.tables.parse.labels import as_strings, read_labels, read_text
from untaught.tables.parse.numerals import to_numerals
from untaught.tables.read import read_table
from untaught.tables.table import ColumnSpec, Table

Form = Literal["auto", "lines", "long", "matrix", "table"]

LISTED_ITEM = r""""(?:[^"\\]|\\.)*"|'[^']*'|[^\[\],\s][^\[\],]*"""


@dataclass(frozen=True)
class Reading:
    """Baskets, and how they were read.

    Attributes:
        n_rows: The rows of the source, which in long form are more than the baskets.
        specs: How each column was read, for a table or long form.
        column_of: For a table, each item's place among the columns that were used.
    """

    baskets: Baskets
    form: Form
    n_rows: int
    notes: tuple[str, ...] = ()
    specs: tuple[ColumnSpec, ...] = ()
    column_of: Indices | None = field(default=None, repr=False)


def read_baskets(
    source: Any,
    *,
    basket: str | None = None,
    item: str | None = None,
    form: Form = "auto",
    options: ReadOptions = NO_OPTIONS,
) -> Reading:
    """Read baskets once, for any number of searches.

    Args:
        source: Lists of items, a matrix, a pandas or Polars frame, or the path of a file.
        basket: In long form, the column that says which basket a row belongs to.
        item: In long form, the column of items. Without `basket`, a column whose cells are lists of items.
        form: "lines" has a basket a row, "long" an item a row, "matrix" a column for each item, and "table" is an
            ordinary table, whose numbers are cut into thirds. "auto" tells them apart, and says so in the notes.
        options: What is known about the file and its columns.

    >>> log = pl.DataFrame({"receipt": [1, 1, 2], "bought": ["bread", "jam", "bread"]})
    >>> read_baskets(log, basket="receipt", item="bought").baskets.counts
    array([2, 1])
    """
    refuse_dask(source)
    require_form(basket, item, form)
    if isinstance(source, str | PathLike | pl.LazyFrame) or hasattr(source, "columns"):
        return _read_rows(source, basket, item, "long" if item else form, options)
    if item or form in ("long", "table") or options != NO_OPTIONS:
        raise InputError("Lists and matrices have no named columns. Pass a frame or a file, or leave out the options.")
    reading = source if isinstance(source, Reading) else None
    return reading or Reading(baskets := _from_memory(source, form), "lines", len(baskets))


def require_form(basket: str | None, item: str | None, form: Form) -> None:
    """Refuse options that do not go together."""
    require_choice("form", form, get_args(Form))
    if (basket or item) and form not in ("auto", "long"):
        raise InputError(f"--basket and --item name the columns of long form, so they do not go with --form {form}.")
    if basket and not item:
        raise InputError("--basket needs --item too: the column that says what was in the basket.")


def headings_of_lines(top: Grid, form: Form, options: ReadOptions) -> int | None:
    """How many rows come before the first basket, if each line is one; otherwise None."""
    rows = forms.top_rows(top)
    n_headings = forms.count_headings(rows) if options.header is None else options.header
    examined = rows[options.header - 1 if options.header else n_headings :]  # a named header is a clue
    if form != "lines" and not (form == "auto" and forms.is_basket_a_line(examined, top.lengths)):
        return None
    _require_no_columns(options)
    return n_headings


def _require_no_columns(options: ReadOptions) -> None:
    if options.use or options.ignore or options.roles:
        raise InputError("The file has a basket on each line, and so no columns to name. If it has, pass --form table.")


def _from_memory(source: Any, form: Form) -> Baskets:
    if is_sparse(source) or form == "matrix":
        return from_matrix(source if is_sparse(source) else np.asarray(source))
    if isinstance(source, np.ndarray):
        return from_array(source) if form == "auto" else from_lists(source.tolist())
    return from_lists(source.to_list() if hasattr(source, "to_list") else source)


def _read_rows(source: Any, basket: str | None, item: str | None, form: Form, options: ReadOptions) -> Reading:
    if getattr(source, "shape", (1,))[0] == 0:
        return Reading(from_lists([]), "lines", 0)
    if not basket and form in ("auto", "long") and (lists := _column_of_lists(source, item)) is not None:
        return Reading(from_lists(lists.to_list()), "long", len(lists))
    expected = [name for name in (basket, item) if name]
    opened = (read_records if options.transpose else open_lines)(source, options, expected)
    options = replace(options, transpose=False)
    if isinstance(opened, Lines):
        if (n_headings := headings_of_lines(opened.top, form, options)) is not None:
            return _read_lines(opened.pieces(), n_headings, opened.notes)
        opened = take_records(opened.whole(), options.header, expected)
    if form == "lines":
        _require_no_columns(options)
        return _read_lines([pl.DataFrame([as_strings(column) for column in opened.cells])], 0, opened.notes)

    is_file = isinstance(source, str | PathLike)
    held, basket, item = find_form(opened.cells, opened.cells, basket, item, form, options)
    if held:
        return _read_matrix(opened, held, {} if is_file else {str(name): name for name in source.columns})
    return _read_long(opened, basket, item, is_file) if item else _read_table(opened, options)


def find_form(
    some: pl.DataFrame, first: pl.DataFrame, basket: str | None, item: str | None, form: Form, options: ReadOptions
) -> tuple[Mapping[str, Array] | None, str | None, str | None]:
    """A matrix's columns, or else those of the basket and the item; neither for a table.

    `some` rows may be from all over the source. The `first` follow each other.
    """
    chosen = _chosen_columns(some, options)
    if form in ("auto", "matrix") and not options.roles:
        if held := forms.matrix_columns(chosen, is_sure=form == "matrix"):
            return held, None, None
        if form == "matrix":
            raise InputError("No column holds only 0 and 1, yes and no, or quantities, so this is no matrix.")
    if form in ("auto", "long") and not item:
        basket, item = forms.guess_columns(_chosen_columns(first, options))
    if form == "long" and not item:
        raise InputError("Name the columns of long form, as in --basket InvoiceNo --item Description.")
    return None, basket, item


def _column_of_lists(source: Any, item: str | None) -> Any:
    """A frame's column whose cells are lists, which a table would turn into text."""
    for name in source.columns if hasattr(source, "shape") else ():
        if item in (None, name) and any(
            isinstance(cell, list | tuple | set | np.ndarray) for cell in source[name].head(5).to_list()
        ):
            return source[name]
    return None


def _read_lines(pieces: Iterable[pl.DataFrame], n_headings: int, notes: tuple[str, ...]) -> Reading:
    rows, cells, oddities = basket_cells(pieces, n_headings, ends=True)
    baskets, remarks = _from_pairs(*line_items(rows, cells), tidied=True)
    return Reading(baskets, "lines", len(baskets), (*notes, *oddities.notes, lines_note(n_headings), *remarks))


def line_items(rows: Indices, cells: pl.Series) -> tuple[Indices, pl.Series]:
    """The same, unless each line has one cell that lists its items."""
    if len(rows) == len(np.unique(rows)) and forms.list_separator(cells):
        within, cells = _split_lists(cells)
        return rows[within], cells
    return rows, cells


def lines_note(n_headings: int) -> str:
    """How a file of lines was read."""
    skipped = f", after {counted(n_headings, 'row')} of headings" if n_headings else ""
    return f"Each line was read as one basket{skipped}."


@dataclass(frozen=True)
class LongForm:
    """Rows that each name an item, or list some.

    Attributes:
        rows: For each of `items`, its basket's place in `keys` or else its row; -1 to leave it out.
        n_unsold: By column of quantities, the rows in which it is not above 0.
    """

    rows: Array
    items: pl.Series
    keys: pl.Series | None = None
    n_blank: int = 0
    n_unsold: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, cells: pl.DataFrame, basket: str | None, item: str) -> "LongForm":
        """With no `basket`, each row is one."""
        items = cells[_column(item, cells)]
        if basket is None:
            return cls(*_split_lists(items))
        keys = cells[_column(basket, cells)]
        if keys.name == items.name:
            raise InputError(f'--basket and --item both name "{keys.name}". They must be two columns.')
        if items.dtype == pl.String:
            require_unrounded(items)
        tidy = as_whole_numbers(read_text(keys)) if keys.dtype in (pl.String, pl.Categorical) else keys
        rows = coded(tidy)[0].copy()
        n_unsold = Counter()
        n_blank = int(((rows < 0) | items.is_null().to_numpy()).sum())
        for name in (name for name in cells.columns if name_key(name) in ("quantity", "qty")):
            unsold = to_numerals([cells[name]])[name].values <= 0
            if name not in (keys.name, items.name) and unsold.any():
                rows[unsold] = -1
                n_unsold[name] = int(unsold.sum())
        return cls(rows, items, tidy.drop_nulls().unique().sort(), n_blank, n_unsold)

    def reading(self, records: Records, baskets: Baskets, n_rows: int, remarks: tuple[str, ...]) -> Reading:
        """With the notes on how `records` were read."""
        item = self.items.name
        notes = list(records.notes)
        uses = {item: "The items."} | dict.fromkeys(self.n_unsold, "Rows in which it is not above 0 were left out.")
        if self.keys is None:
            notes.append(f'Each row was read as one basket, with its items in "{item}".')
        else:
            uses[self.keys.name] = "Says which basket a row belongs to."
            notes.append(f'Rows with the same "{self.keys.name}" were read as one basket, of the items in "{item}".')
        if self.n_blank:
            notes.append(f"Left out {counted(self.n_blank, 'row')} with no basket or no item.")
        for name, count in self.n_unsold.items():
            notes.append(f'Left out {counted(count, "row")}, such as returns, with "{name}" 0 or less.')
        specs = tuple(
            ColumnSpec(name, "category", uses[name]) if name in uses else ColumnSpec(name, "ignored", "Not needed.")
            for name in records.cells.columns
        )
        return Reading(baskets, "long", n_rows, (*notes, *remarks), specs)


def _read_long(records: Records, basket: str | None, item: str, is_file: bool) -> Reading:
    long = LongForm.of(records.cells, basket, item)
    n_rows = records.cells.height
    baskets, remarks = _from_pairs(long.rows, long.items, tidied=is_file, n_rows=0 if basket else n_rows)
    return long.reading(records, baskets, n_rows, remarks)


def _read_matrix(records: Records, held: Mapping[str, Array], originals: Mapping[str, Any]) -> Reading:
    baskets = from_matrix(np.column_stack(list(held.values())), [originals.get(name, name) for name in held])
    return matrix_reading(records, baskets, held)


def matrix_reading(records: Records, baskets: Baskets, held: Collection[str]) -> Reading:
    """With the notes on how the columns `held` of `records` were read."""
    note = f"Each row was read as one basket, and {counted(len(held), 'column')} as items that it has or lacks."
    if unused := [clipped(name) for name in records.cells.columns if name not in held]:
        note += f" Not used: {listed(unused)}. To use every column, pass --form table."
    return Reading(baskets, "matrix", len(baskets), (*records.notes, note))


def _read_table(records: Records, options: ReadOptions) -> Reading:
    table = read_table(records, options)
    return table_reading(table, *from_columns([column for column in table.columns if column.spec.role in ROLES]))


def table_reading(table: Table, baskets: Baskets, column_of: Indices) -> Reading:
    """With the notes on how `table` was read."""
    note = "Each cell was read as an item, with numbers cut into thirds. For a sales log, pass --basket and --item."
    specs = tuple(
        replace(spec, role="ignored", note="Free text gives no items.") if spec.role == "text" else spec
        for spec in table.specs
    )
    return Reading(baskets, "table", len(baskets), (*table.notes, note), specs, column_of)


def _column(name: str, cells: pl.DataFrame) -> str:
    if not (found := match_names([name], cells.columns)):
        raise unknown_name("column", name, cells.columns)
    return found[name]


def _chosen_columns(cells: pl.DataFrame, options: ReadOptions) -> pl.DataFrame:
    used, ignored = ({_column(name, cells) for name in names} for names in (options.use, options.ignore))
    return pl.DataFrame([each for each in cells if each.name not in ignored and (not used or each.name in used)])


def _split_lists(cells: pl.Series) -> tuple[Indices, pl.Series]:
    """The items inside each cell, and the number of each one's row."""
    if forms.is_bracketed(cells):
        items = as_strings(cells).str.extract_all(LISTED_ITEM)
        items = items.list.eval(pl.element().str.replace(r"""^["'](.*)["']$""", "$1"))
    elif separator := forms.list_separator(cells):
        items = as_strings(cells).str.split(separator).list.eval(pl.element().str.strip_chars())
    else:
        raise InputError(f'The cells of "{cells.name}" are single items. Name the column of baskets with --basket.')
    sizes = items.list.len().fill_null(0).to_numpy()
    return np.repeat(np.arange(len(items)), sizes), items.filter(sizes > 0).explode()


def _from_pairs(rows: Array, items: pl.Series, *, tidied: bool, n_rows: int = 0) -> tuple[Baskets, tuple[str, ...]]:
    """Baskets from each item's row, which is -1 to leave it out.

    With `tidied`, spellings of one item are merged. With `n_rows`, rows without an item are baskets too.
    """
    remarks = ()
    if tidied and items.dtype == pl.String:
        items, remarks = read_labels(items)
    return baskets_of(rows, *item_codes(items), n_rows), remarks


def item_codes(items: pl.Series) -> tuple[Array, list]:
    """Each item's place among the sorted distinct ones, or -1; and those."""
    return coded(as_strings(items) if items.dtype in (pl.Categorical, pl.Enum) else items)


def baskets_of(rows: Array, codes: Array, names: list, n_rows: int = 0) -> Baskets:
    """From each item's row and code. Either is -1 to leave it out."""
    if not (kept := (rows >= 0) & (codes >= 0)).all():
        rows = rows[kept]
        codes = codes[kept]
    sizes = np.bincount(rows, minlength=n_rows)
    in_order = codes if (rows[1:] >= rows[:-1]).all() else codes[np.argsort(rows, kind="stable")]
    return from_codes(sizes if n_rows else sizes[sizes > 0], in_order, names)
