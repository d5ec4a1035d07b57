"""From anything that holds baskets to their encoding."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Any, Literal, get_args

import numpy as np
import polars as pl

from untaught.core.arrays import Array, Indices, is_sparse, refuse_dask
from untaught.core.errors import InputError, OptionError, require_choice
from untaught.core.messages import Assumption, Message, option
from untaught.core.wording import clipped, counted, listed
from untaught.rules.baskets import Baskets, from_array, from_codes, from_lists, from_matrix
from untaught.rules.read import forms
from untaught.rules.read.from_table import coded, from_columns
from untaught.rules.read.lines import Lines, basket_cells, open_lines
from untaught.rules.read.long_form import LongForm, column_named, split_lists
from untaught.rules.read.owners import read_owners
from untaught.tables.formats.fetched import Fetched, fetched
from untaught.tables.formats.frames import collected
from untaught.tables.formats.sources import read_records
from untaught.tables.grid import Grid, Records
from untaught.tables.layout.records import take_records
from untaught.tables.options import NO_OPTIONS, ReadOptions
from untaught.tables.parse.labels import as_strings, read_labels
from untaught.tables.plain import plain_columns
from untaught.tables.read import read_table
from untaught.tables.roles.panel import find_design
from untaught.tables.row_filter import kept_rows
from untaught.tables.table import ColumnSpec, Table

Form = Literal["auto", "lines", "long", "matrix", "table"]
NO_ITEMS = {"text": "Free text gives no items.", "vector": "A vector gives no items."}


@dataclass(frozen=True)
class Reading:
    """Baskets, and how they were read.

    Attributes:
        n_rows: The rows of the source, which in long form are more than the baskets.
        specs: How each column was read, for a table or long form.
        column_of: For a table, each item's place among the columns that were used.
        owners: The number of each basket's customer, or of each row's subject, where a column says.
    """

    baskets: Baskets
    form: Form
    n_rows: int
    notes: tuple[str, ...] = ()
    specs: tuple[ColumnSpec, ...] = ()
    column_of: Indices | None = field(default=None, repr=False)
    owners: Indices | None = field(default=None, repr=False)


def read_baskets(
    source: Any,
    *,
    basket: str | Sequence[str] | None = None,
    item: str | None = None,
    form: Form = "auto",
    options: ReadOptions = NO_OPTIONS,
) -> Reading:
    """Read baskets once, for any number of searches.

    Parameters
    ----------
    source : path, DataFrame, matrix or iterable of lists
        A file, a pandas or Polars frame, a matrix, or lists of items.
    basket : str or None, default=None
        In long form, the column that says which basket a row belongs to.
    item : str or None, default=None
        In long form, the column of items. Without `basket`, a column whose cells are lists of items.
    form : {"auto", "lines", "long", "matrix", "table"}, default="auto"
        "lines" has a basket a row, "long" an item a row, "matrix" a column for each item, and "table" is an ordinary
        table, whose numbers are cut into thirds. "auto" tells them apart, and says so in the notes.
    options : ReadOptions, default=ReadOptions()
        What is known about the file and its columns.

    Returns
    -------
    Reading
        The `baskets`, and notes on how they were read. `frequent_itemsets` and `association_rules` take it.

    Examples
    --------
    >>> import polars as pl
    >>> from untaught import read_baskets
    >>> log = pl.DataFrame({"receipt": [1, 1, 2], "bought": ["bread", "jam", "bread"]})
    >>> read_baskets(log, basket="receipt", item="bought").baskets.counts
    array([2, 1])
    """
    refuse_dask(source)
    source = fetched(collected(source), options)
    basket = basket_columns(basket, item, form)
    if isinstance(source, str | PathLike | Fetched) or hasattr(source, "columns"):
        return _read_rows(source, basket, item, "long" if item else form, options)
    if item or form in ("long", "table") or options != NO_OPTIONS:
        raise InputError("Lists and matrices have no named columns. Pass a frame or a file, or leave out the options.")
    reading = source if isinstance(source, Reading) else None
    return reading or Reading(baskets := _from_memory(source, form), "lines", len(baskets))


def basket_columns(basket: str | Sequence[str] | None, item: str | None, form: Form) -> tuple[str, ...]:
    """The names in `basket`. Options that do not go together are refused."""
    require_choice(option("form"), form, get_args(Form))
    if (basket or item) and form not in ("auto", "long"):
        raise OptionError(
            "{basket} and {item} name the columns of long form, so they do not go with {form:{given}}.", given=form
        )
    if basket and not item:
        raise OptionError("{basket} needs {item} too: the column that says what was in the basket.")
    return (basket,) if isinstance(basket, str) and basket else tuple(basket or ())


def headings_of_lines(top: Grid, form: Form, options: ReadOptions) -> int | None:
    """How many rows come before the first basket, if each line is one; otherwise None."""
    rows = forms.top_rows(top)
    n_headings = forms.count_headings(rows) if options.header is None else options.header
    examined = rows[options.header - 1 if options.header else n_headings :]  # a named header is a clue
    if form != "lines" and not (form == "auto" and forms.is_basket_a_line(examined, top.lengths)):
        return None
    _require_no_columns(options)
    return forms.count_headings(rows, are_baskets=True) if options.header is None else n_headings


def is_padded(cells: pl.DataFrame, options: ReadOptions) -> bool:
    """Whether a frame's rows are lists of items. Options that name columns say that they are not."""
    return not (options.use or options.ignore or options.roles) and forms.is_padded(cells)


def _require_no_columns(options: ReadOptions) -> None:
    if options.use or options.ignore or options.roles:
        raise OptionError(
            "The file has a basket on each line, and so no columns to name. If it has, pass {form:table}."
        )


def _from_memory(source: Any, form: Form) -> Baskets:
    if is_sparse(source) or form == "matrix":
        return from_matrix(source if is_sparse(source) else np.asarray(source))
    if isinstance(source, np.ndarray):
        return from_array(source) if form == "auto" else from_lists(source.tolist())
    return from_lists(source.to_list() if hasattr(source, "to_list") else source)


def _read_rows(source: Any, basket: Sequence[str], item: str | None, form: Form, options: ReadOptions) -> Reading:
    if getattr(source, "shape", (1,))[0] == 0:
        return Reading(from_lists([]), "lines", 0)
    if not basket and form in ("auto", "long") and (lists := _column_of_lists(source, item)) is not None:
        kept = range(len(lists)) if options.where is None else kept_rows(read_records(source), options).arg_true()
        return Reading(from_lists(list(map(lists.to_list().__getitem__, kept))), "long", len(kept))
    expected = [name for name in (*basket, item) if name]
    opened = (read_records if options.transpose or options.where else open_lines)(source, options, expected)
    options = replace(options, transpose=False)
    if isinstance(opened, Lines):
        if (n_headings := headings_of_lines(opened.top, form, options)) is not None:
            return _read_lines(opened.pieces(), n_headings, opened.notes)
        opened = take_records(opened.whole(), options.header, expected)
    elif form == "auto" and is_padded(opened.cells, options):
        form = "lines"
    if form == "lines":
        _require_no_columns(options)
        return _read_lines([pl.DataFrame([as_strings(column) for column in opened.cells])], 0, opened.notes)

    is_file = isinstance(source, str | PathLike | Fetched)
    held, basket, item = find_form(opened.cells, opened.cells, basket, item, form, options)
    if held:
        return _read_matrix(opened, held, {} if is_file else {str(name): name for name in source.columns})
    return _read_long(opened, basket, item, is_file, options) if item else _read_table(opened, options)


def find_form(
    some: pl.DataFrame, first: pl.DataFrame, basket: Sequence[str], item: str | None, form: Form, options: ReadOptions
) -> tuple[Mapping[str, Array] | None, Sequence[str], str | None]:
    """A matrix's columns, or else those of the basket and the item; neither for a table.

    `some` rows may be from all over the source. The `first` follow each other.
    """
    chosen = _chosen_columns(some, options)
    if form in ("auto", "matrix") and not options.roles:
        if held := forms.matrix_columns(chosen, is_sure=form == "matrix"):
            return held, (), None
        if form == "matrix":
            raise InputError("No column holds only 0 and 1, yes and no, or quantities, so this is no matrix.")
    if form in ("auto", "long") and not item:
        basket, item = forms.guess_columns(_chosen_columns(first, options))
    if form == "long" and not item:
        raise OptionError("Name the columns of long form, as in {basket:InvoiceNo} and {item:Description}.")
    return None, basket, item


def _column_of_lists(source: Any, item: str | None) -> Any:
    """A frame's column whose cells are lists, which a table would turn into text."""
    for name in source.columns if hasattr(source, "shape") else ():
        top = source[name].head(forms.EXAMINED_CELLS).to_list() if item in (None, name) else []
        are_lists = any(isinstance(cell, list | tuple | set | np.ndarray) for cell in top)
        if are_lists and (item or not forms.holds_vectors(top)):
            return source[name]
    return None


def _read_lines(pieces: Iterable[pl.DataFrame], n_headings: int, notes: tuple[str, ...]) -> Reading:
    rows, cells, oddities = basket_cells(pieces, n_headings, ends=True)
    baskets, remarks = _from_pairs(*line_items(rows, cells))
    return Reading(baskets, "lines", len(baskets), (*notes, *oddities.notes, lines_note(n_headings), *remarks))


def line_items(rows: Indices, cells: pl.Series) -> tuple[Indices, pl.Series]:
    """The same, unless each line has one cell that lists its items."""
    if len(rows) == len(np.unique(rows)) and forms.list_separator(cells):
        within, cells = split_lists(cells)
        return rows[within], cells
    return rows, cells


def lines_note(n_headings: int) -> str:
    """How a file of lines was read."""
    skipped = f", after {counted(n_headings, 'row')} of headings" if n_headings else ""
    return f"Each line was read as one basket{skipped}."


def long_reading(long: LongForm, records: Records, baskets: Baskets, n_rows: int, remarks: tuple[str, ...]) -> Reading:
    """With the notes on how `records` were read."""
    notes, specs = long.described(records.cells.columns)
    return Reading(baskets, "long", n_rows, (*records.notes, *notes, *remarks), specs)


def _read_long(records: Records, basket: Sequence[str], item: str, is_file: bool, options: ReadOptions) -> Reading:
    long = LongForm.of(records.cells, basket, item)
    n_rows = records.cells.height
    items, remarks = read_labels(long.items) if is_file and long.items.dtype == pl.String else (long.items, ())
    codes, names = item_codes(items)
    reading = long_reading(long, records, baskets_of(long.rows, codes, names, 0 if basket else n_rows), n_rows, remarks)
    unfit = {column_named(name, records.cells) for name in (item, *options.among(records.cells.columns).ignore)}
    rows = np.where(codes < 0, -1, long.rows) if basket else np.arange(n_rows)
    if not (found := read_owners(records.cells, rows, unfit)):
        return reading
    name, owners = found
    template = '"{name}" is taken for the customer, whose own habits make no rule.'
    if name not in {column_named(own, records.cells) for own in basket}:
        template += " {ignore:{name}} counts every basket alike."
    used = ColumnSpec(name, "category", "Says whose basket it is.")
    specs = tuple(used if spec.name == name and spec.role == "ignored" else spec for spec in reading.specs)
    return replace(reading, notes=(*reading.notes, Assumption(template, name=name)), specs=specs, owners=owners)


def _read_matrix(records: Records, held: Mapping[str, Array], originals: Mapping[str, Any]) -> Reading:
    baskets = from_matrix(np.column_stack(list(held.values())), [originals.get(name, name) for name in held])
    return matrix_reading(records, baskets, held)


def matrix_reading(records: Records, baskets: Baskets, held: Collection[str]) -> Reading:
    """With the notes on how the columns `held` of `records` were read."""
    note = f"Each row was read as one basket, and {counted(len(held), 'column')} as items that it has or lacks."
    if unused := [clipped(name) for name in records.cells.columns if name not in held]:
        note += Message(" Not used: {names}. To use every column, pass {form:table}.", names=listed(unused))
    return Reading(baskets, "matrix", len(baskets), (*records.notes, note))


def _read_table(records: Records, options: ReadOptions) -> Reading:
    table = read_table(records, options)
    reading = table_reading(table, *from_columns(plain_columns(table.columns)))
    design = find_design(table.columns)
    if design.units is None:
        return reading
    note = f'The rows of each "{clipped(design.subject)}" count as one witness, unless a rule also holds among them.'
    return replace(reading, notes=(*reading.notes, note), owners=design.units)


def table_reading(table: Table, baskets: Baskets, column_of: Indices) -> Reading:
    """With the notes on how `table` was read."""
    note = Message(
        "Each cell was read as an item, with numbers cut into thirds. For a sales log, pass {basket} and {item}."
    )
    specs = tuple(
        replace(spec, role="ignored", note=NO_ITEMS[spec.role]) if spec.role in NO_ITEMS else spec
        for spec in table.specs
    )
    return Reading(baskets, "table", len(baskets), (*table.notes, note), specs, column_of)


def _chosen_columns(cells: pl.DataFrame, options: ReadOptions) -> pl.DataFrame:
    options = options.among(cells.columns)
    used, ignored = ({column_named(name, cells) for name in names} for names in (options.use, options.ignore))
    return pl.DataFrame([each for each in cells if each.name not in ignored and (not used or each.name in used)])


def _from_pairs(rows: Array, items: pl.Series) -> tuple[Baskets, tuple[str, ...]]:
    """Baskets from each item's row, with the spellings of one item merged."""
    items, remarks = read_labels(items) if items.dtype == pl.String else (items, ())
    return baskets_of(rows, *item_codes(items)), remarks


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
