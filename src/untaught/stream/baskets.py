"""The baskets of a large file. A sample and the top settle the form, and each piece then becomes codes."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import attrgetter
from typing import Any

import numpy as np
import polars as pl

from untaught.core.arrays import Array
from untaught.core.errors import InputError
from untaught.core.limits import require_memory
from untaught.core.messages import Message
from untaught.rules.baskets import Baskets, from_codes, from_matrix
from untaught.rules.itemsets import Itemsets
from untaught.rules.read import forms, sources
from untaught.rules.read.from_table import Items, from_columns, items_of
from untaught.rules.read.lines import ITEMS, LineParser, filled_cells, first_lines
from untaught.rules.read.long_form import LongForm
from untaught.rules.read.sources import Form, Reading
from untaught.rules.search import Search
from untaught.rules.sifting import MOST_RULES_TO_TEST, mine_in_memory
from untaught.stream.drawn import compact
from untaught.stream.first_pass import FirstPass, first_pass_over
from untaught.stream.itemsets import MineInParts
from untaught.stream.parts import Parts, itself
from untaught.stream.values import values_alone
from untaught.tables.grid import Records
from untaught.tables.options import ReadOptions
from untaught.tables.parse.labels import as_strings, choose_levels
from untaught.tables.parse.words import quoted
from untaught.tables.plain import plain_columns
from untaught.tables.table import Table

LEAST_TRIED_COUNT = 10  # a lower count in the sample says nothing of how many itemsets all rows have
BYTES_PER_ITEM = 32  # its code, its basket, and the search's lists of which basket holds what


@dataclass(frozen=True)
class ManyBaskets:
    """A table's baskets stay in `parts`, and its `reading` is of the sample. The other forms' are all in `reading`."""

    reading: Reading
    first_pass: FirstPass
    parts: Parts[Baskets] | None = None

    @cached_property
    def totals(self) -> Baskets:
        """All baskets. Of those in parts there are only their number and each item's count: all that a table needs."""
        if self.parts is None:
            return self.reading.baskets
        counts: Any = sum(self.parts.map(attrgetter("counts"), small=True))
        no_items = np.broadcast_to(np.int64(0), self.parts.n_rows + 1), np.empty(0, np.uint32)
        return Baskets(*no_items, self.reading.baskets.labels, counts)

    def mine(self, search: Search, about: int | None) -> Itemsets:
        """A search among `totals`. One that explodes does so on the sample, before any pass is spent on it."""
        if self.parts is None:
            return mine_in_memory(search, about)
        sample = self.reading.baskets
        if (in_sample := math.ceil(search.min_count * len(sample) / self.parts.n_rows)) >= LEAST_TRIED_COUNT:
            mine_in_memory(replace(search, baskets=sample, min_count=in_sample), about)
            search = replace(search, max_results=max(search.max_results, MOST_RULES_TO_TEST))
        mine = MineInParts(self.parts, search.min_count, search.max_length, search.max_results, sample.labels.tolist())
        return mine.itemsets() if about is None else mine.about(sample.labels[about])


@dataclass(frozen=True)
class _Pairs:
    """One piece's items, as places in its own `names`. `long` has the rest, without the items' cells."""

    long: LongForm
    codes: Array
    names: list[Any]
    n_rows: int


def read_many_baskets(
    source: Any,
    options: ReadOptions,
    *,
    basket: str | Sequence[str] | None,
    item: str | None,
    form: Form,
    seed: int,
    scheduler: str | None,
) -> ManyBaskets:
    """As `read_baskets`, for CSV or Parquet files."""
    basket = sources.basket_columns(basket, item, form)
    form = "long" if item else form
    headings = []

    def as_lines(text: str) -> tuple[Records, LineParser] | None:
        top = first_lines(text, options.separator).top
        if (n_headings := sources.headings_of_lines(top, "lines" if headings else form, options)) is None:
            return None
        headings.append(n_headings)
        no_rows = pl.DataFrame(schema={ITEMS: pl.List(pl.String)})
        return Records(no_rows, top.notes, separator=top.separator), LineParser(top.separator, n_headings)

    expected = [name for name in (*basket, item) if name]
    first_pass = first_pass_over(
        source,
        options,
        seed=seed,
        scheduler=scheduler,
        expected=expected,
        other_form=None if options.where else as_lines,
    )
    sample = first_pass.sample
    if headings or form == "lines" or (form == "auto" and sources.is_padded(sample.cells, options)):
        baskets, _, remarks = _gathered(
            first_pass.cells.map(_line_pairs, name="Reading the baskets"), first_pass, False
        )
        notes = *sample.notes, sources.lines_note(sum(headings)), *remarks
        return ManyBaskets(Reading(baskets, "lines", len(baskets), notes), first_pass)
    held, basket, item = sources.find_form(sample.cells, first_pass.top, basket, item, form, options)
    if held:
        baskets = _joined(first_pass.cells.then(partial(_matrix_baskets, list(held))))
        return ManyBaskets(sources.matrix_reading(sample, baskets, held), first_pass)
    if not item:
        return _read_table(first_pass, options)
    pairs = first_pass.cells.map(partial(_long_pairs, basket, item), name="Reading the baskets")
    baskets, long, remarks = _gathered(pairs, first_pass, not basket)
    return ManyBaskets(sources.long_reading(long, sample, baskets, first_pass.cells.n_rows, remarks), first_pass)


def _joined(parts: Parts[Baskets]) -> Baskets:
    """Baskets that share their labels, all in memory."""
    each = []
    for own in parts.map(itself, name="Reading the baskets"):
        if not each:
            _require_room(len(own.items) / len(own) * parts.n_rows)
        each.append(own)
    sizes, items = (np.concatenate([getattr(own, name) for own in each]) for name in ("sizes", "items"))
    return from_codes(sizes, items, each[0].labels)


def _read_table(first_pass: FirstPass, options: ReadOptions) -> ManyBaskets:
    """Numbers are cut where the sample's thirds are. A category has every level that any row has."""
    table, batches = first_pass.read(options, values_alone, "Reading the values")
    columns = plain_columns(table.columns)
    items = [
        items_of(each.spec, pl.Series(each.spec.levels, dtype=pl.String) if each.spec.levels else each.values)
        for each in columns
    ]
    reading = sources.table_reading(table, *from_columns(columns, items=items))
    if first_pass.is_all:
        return ManyBaskets(reading, first_pass)
    parts = first_pass.lease.keep(batches.then(partial(_table_baskets, items)), "Reading the baskets")
    return ManyBaskets(replace(reading, n_rows=parts.n_rows), first_pass, parts)


def _table_baskets(items: Sequence[Items], batch: Table) -> Baskets:
    return from_columns(plain_columns(batch.columns), items=items)[0]


def _matrix_baskets(names: list[str], cells: pl.DataFrame) -> Baskets:
    held = []
    for name in names:
        if (values := forms.quantities(cells[name])) is None:
            spellings = cells[name].drop_nulls().unique(maintain_order=True)
            odd = next((str(cell) for cell in spellings.head(2000) if forms.quantities(pl.Series([cell])) is None), "")
            raise InputError(
                f'Column "{name}" holds quantities or marks in most rows, but also cells such as {quoted(odd)}. '
                + Message("Mend those, or pass {form:table}.")
            )
        held.append(values > 0)
    return from_matrix(np.column_stack(held), names)


def _line_pairs(cells: pl.DataFrame) -> _Pairs:
    if ITEMS in cells.columns:
        found = np.repeat(np.arange(cells.height), cells[ITEMS].list.len().to_numpy()), cells[ITEMS].explode()
    else:
        found = filled_cells([pl.DataFrame([as_strings(column) for column in cells])])
    return _pairs(LongForm(*sources.line_items(*found)), cells.height)


def _long_pairs(basket: Sequence[str], item: str, cells: pl.DataFrame) -> _Pairs:
    return _pairs(LongForm.of(cells, basket, item), cells.height)


def _pairs(long: LongForm, n_rows: int) -> _Pairs:
    keys = None if long.keys is None else compact(long.keys.to_frame()).to_series()
    light = replace(long, rows=long.rows.astype(np.int32), items=long.items.clear(), keys=keys)
    return _Pairs(light, *sources.item_codes(long.items), n_rows)


def _gathered(
    pairs: Iterable[_Pairs], first_pass: FirstPass, keeps_empty: bool
) -> tuple[Baskets, LongForm, tuple[str, ...]]:
    """One numbering for the items of all pieces, and one for their baskets, whose rows may lie far apart."""
    each = []
    spellings = Counter()
    for own in pairs:
        if not each:
            _require_room(len(own.codes) / own.n_rows * first_pass.cells.n_rows)
        each.append(own)
        counts = np.bincount(own.codes + 1, minlength=len(own.names) + 1)[1:]
        spellings.update(dict(zip(own.names, counts.tolist(), strict=True)))
    first = each[0].long
    levels, _, remarks = (
        choose_levels(spellings) if first.items.dtype == pl.String else ({name: name for name in spellings}, None, ())
    )
    names = sorted({level for level in levels.values() if level is not None})
    code_of = {name: code for code, name in enumerate(names)}
    codes = np.concatenate(
        [np.array([*(code_of.get(levels[name], -1) for name in own.names), -1], np.int32)[own.codes] for own in each]
    )
    keys = [own.long.keys for own in each if own.long.keys is not None]
    numbers = (pl.concat(keys).rank("dense") - 1).to_numpy() if keys else np.arange(first_pass.cells.n_rows)
    ends = np.cumsum([len(own) for own in keys] or first_pass.cells.sizes)
    rows = np.concatenate(
        [
            np.append(own, -1).astype(np.int32)[pair.long.rows]
            for own, pair in zip(np.split(numbers, ends[:-1]), each, strict=True)
        ]
    )
    n_unsold = sum((own.long.n_unsold for own in each), Counter())
    long = replace(first, n_blank=sum(own.long.n_blank for own in each), n_unsold=n_unsold)
    del each, keys, numbers
    return sources.baskets_of(rows, codes, names, first_pass.cells.n_rows * keeps_empty), long, remarks


def _require_room(n_items: float) -> None:
    require_memory(
        BYTES_PER_ITEM * n_items, f"A search among about {n_items:,.0f} items", "Save a part of them, and search that."
    )
