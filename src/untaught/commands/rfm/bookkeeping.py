"""How the lines of a sales log become money: which are refunds, which do not count, and in what currency."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import polars as pl

from untaught.core.arrays import Array, Vector
from untaught.core.errors import OptionError, require_number
from untaught.core.messages import Assumption, Message, option
from untaught.core.wording import counted, listed, number
from untaught.tables.grid import Records
from untaught.tables.hints import column_named, match_names
from untaught.tables.logs.events import Log, read_numbers_of
from untaught.tables.logs.statuses import ANY_CELL, spellings_of
from untaught.tables.options import ReadOptions
from untaught.tables.orders import is_constant_within, order_column
from untaught.tables.parse.words import quoted

UNDO = Message("To take every line as it stands, pass {literal}.")


@dataclass(frozen=True)
class Mark:
    """The lines with this cell in this column are refunds, or are left out."""

    column: str
    cell: str
    effect: Literal["refund", "skip"]
    is_guessed: bool = True


@dataclass(frozen=True)
class Bookkeeping:
    """The conventions of a log. A model holds them, so that later logs are read alike.

    Attributes:
        order: The column of orders, where the amount is the order's total on each of its lines.
        refunded: The column that says how much of a line was paid back.
        currency: The column of currencies. `rates` has what each of `currencies` is worth.
        is_literal: Whether nothing is guessed.
    """

    marks: tuple[Mark, ...] = ()
    order: str | None = None
    refunded: str | None = None
    currency: str | None = None
    currencies: tuple[str, ...] = ()
    rates: tuple[float, ...] = ()
    is_literal: bool = True
    SHAPES = "currencies:c rates:c"

    @classmethod
    def asked(
        cls, refund: Sequence[str], skip: Sequence[str], order: str | None, rate: Mapping[str, float], literal: bool
    ) -> "Bookkeeping":
        """From the options of `rfm`."""
        marks = (*(_mark(text, "refund") for text in refund), *(_mark(text, "skip") for text in skip))
        rates = tuple(float(require_number(option("rate"), each, 1e-12, 1e12)) for each in rate.values())
        return cls(marks, order, None, None, tuple(code.strip().lower() for code in rate), rates, bool(literal))

    @property
    def columns(self) -> list[str]:
        """The columns that the conventions rest on."""
        named = {self.order, self.refunded, self.currency, *(mark.column for mark in self.marks)}
        return sorted(name for name in named if name)

    def within(self, columns: list[str], notes: list[str]) -> "Bookkeeping":
        """As a later log spells the columns. What rests on one that it lacks is dropped."""
        found = match_names(self.columns, columns)
        if lacking := [quoted(name) for name in self.columns if name not in found]:
            template = "This log lacks {names}, by which the model's was corrected. Its amounts are taken as correct."
            notes.append(Assumption(template, names=listed(lacking)))
        marks = tuple(replace(mark, column=found[mark.column]) for mark in self.marks if mark.column in found)
        order, refunded, currency = (found.get(name or "") for name in (self.order, self.refunded, self.currency))
        return replace(self, marks=marks, order=order, refunded=refunded, currency=currency)


def _mark(text: str, effect: Literal["refund", "skip"]) -> Mark:
    column, equals, cell = text.partition("=")
    if not equals:
        raise OptionError(
            '{given} takes a column and a cell, such as type=R; got "{text}".', given=option(effect), text=text
        )
    return Mark(column, cell.strip().lower(), effect, is_guessed=False)


@dataclass(frozen=True)
class Lines:
    """A log, the names that its columns were asked for by, and its signed amounts with NaN for a blank."""

    log: Log
    reading: ReadOptions
    customer: str
    date: str
    amount: str
    amounts: Vector
    is_return: Array

    @property
    def cells(self) -> pl.DataFrame:
        return self.log.table.cells

    @property
    def unused(self) -> list[str]:
        return [name for name in self.cells.columns if name not in self.log.spelled.values()]

    @cached_property
    def order(self) -> str | None:
        """The column of order numbers, if orders have several lines."""
        customer = self.log.spelled[self.customer]
        return order_column(self.cells[[*self.unused, customer]], customer)

    def frame(self, order: str | None) -> pl.DataFrame:
        """Each line's customer, time, amount and order."""
        columns = {
            "customer": self.log.ids[self.customer].codes,
            "time": self.log.values[self.date].values,
            "amount": pl.Series(self.amounts).fill_nan(None),
        }
        return pl.DataFrame(columns | {"order": self.cells[order] if order else np.zeros(len(self.amounts))})

    def filled(self, name: str) -> pl.Series:
        """A column's cells. One that is filled on the first line of an order alone speaks for all its lines."""
        cells = spellings_of(self.cells[name])
        if not cells.has_nulls() or self.order is None:
            return cells
        pairs = pl.DataFrame({"order": self.cells[self.order], "cell": cells})
        if pairs.filter(~pl.col("order").is_first_distinct(), pl.col("order").is_not_null())["cell"].count():
            return cells
        spread = pl.when(pl.col("order").is_null()).then("cell").otherwise(pl.first("cell").over("order"))
        return pairs.select(spread).to_series()

    def marked(self, column: str, cell: str) -> Array:
        """Which lines have this cell."""
        if column == self.log.spelled[self.customer]:
            ids = self.log.ids[self.customer]
            return np.isin(ids.codes, np.flatnonzero((spellings_of(ids.names) == cell).to_numpy()))
        cells = self.filled(column)
        return (cells.is_not_null() if cell == ANY_CELL else cells.eq_missing(cell or None)).to_numpy()

    def numbers(self, name: str) -> Vector:
        """The sizes of another column's amounts, with 0 for a blank."""
        column = read_numbers_of(Records(self.cells), {name: name}, self.reading)[name]
        return column.values.abs().fill_null(0).to_numpy()

    def repeats(self, order: str | None, values: Vector) -> Array:
        """Which lines say what an earlier line of their order did. With no `order`, one is a customer at a time."""
        frame = self.frame(order).with_columns(amount=pl.Series(values))
        if order:
            frame = frame.with_columns(pl.col("time").dt.date())
        return frame.select(~pl.struct(pl.all()).is_first_distinct() & pl.col("order").is_not_null()).to_numpy()[:, 0]


def resolved(asked: Bookkeeping, lines: Lines) -> Bookkeeping:
    """With the columns as the log spells them. A cell that no line has is a slip."""
    columns = lines.cells.columns
    marks = tuple(replace(mark, column=column_named(mark.column, columns)) for mark in asked.marks)
    for mark in marks:
        if not lines.marked(mark.column, mark.cell).any():
            raise OptionError(
                'No line has "{cell}" in "{column}". Check {given}.',
                cell=mark.cell,
                column=mark.column,
                given=option(mark.effect),
            )
    return replace(asked, marks=marks, order=asked.order and column_named(asked.order, columns))


def booked(books: Bookkeeping, lines: Lines, notes: list[str]) -> tuple[Vector, Array, Array]:
    """Each line's net amount, whether it is a return, and whether it is left out."""
    amounts = lines.amounts.copy()
    is_skipped = np.zeros(len(amounts), bool)
    is_return = lines.is_return.copy()
    for mark in books.marks:
        is_marked = lines.marked(mark.column, mark.cell)
        if mark.effect == "skip":
            is_marked = is_marked & ~is_skipped
            is_skipped |= is_marked
        else:
            is_return |= is_marked
        if is_marked.any():
            notes.append(_marked_note(mark, int(is_marked.sum()), mark.column == lines.log.spelled[lines.customer]))
    amounts[is_return] = -np.abs(amounts[is_return])
    if books.order:
        is_visit = books.order == lines.log.spelled[lines.date]
        is_repeat = lines.repeats(None if is_visit else books.order, np.where(is_skipped, np.nan, amounts))
        is_repeat = is_repeat & ~np.isnan(amounts) & ~is_skipped
        amounts[is_repeat] = 0
        if is_repeat.any():
            template = '"{name}" is the same on each line of an order, so it counts once for each "{key}". {undo}'
            notes.append(Assumption(template, name=lines.log.spelled[lines.amount], key=books.order, undo=UNDO))
    if books.refunded:
        paid_back = np.where(is_return | is_skipped, 0, _paid_back(lines, books.refunded))
        is_own_line = (paid_back > 0) & ~(amounts > 0)
        is_return |= is_own_line
        amounts = np.where(is_own_line, 0, amounts) - paid_back
        if paid_back.any():
            template = '"{name}" is taken for refunds, and its {total} are taken off. {undo}'
            notes.append(Assumption(template, name=books.refunded, total=number(paid_back.sum()), undo=UNDO))
    if books.currency:
        amounts *= _rates(books, lines, is_skipped)
    return amounts, is_return, is_skipped


def _marked_note(mark: Mark, n_lines: int, is_customer: bool) -> str:
    cell = "a cell" if mark.cell == ANY_CELL else quoted(mark.cell)
    which = f'{counted(n_lines, "line")} with {cell} in "{mark.column}"'
    if mark.effect == "refund":
        sentence = f"Took off {which}, as refunds."
    elif not mark.is_guessed:
        sentence = f"Left out {which}."
    else:
        sentence = f"Left out {which}, as {'a placeholder that guests share' if is_customer else 'no sales'}."
    return Assumption("{sentence} {undo}", sentence=sentence, undo=UNDO) if mark.is_guessed else sentence


def _paid_back(lines: Lines, name: str) -> Vector:
    """An order's refund counts once, though each of its lines may repeat it."""
    values = lines.numbers(name)
    if lines.order:
        frame = pl.DataFrame({"order": lines.cells[lines.order], "value": values})
        if is_constant_within(frame.filter((pl.col("value") > 0).any().over("order")), ["order"], "value"):
            return np.where(lines.repeats(lines.order, values), 0, values)
    return values


def _rates(books: Bookkeeping, lines: Lines, is_skipped: Array) -> Vector:
    """What each line's currency is worth. A line that names none is in the main one."""
    assert books.currency
    codes = lines.filled(books.currency)
    present = codes.filter(~is_skipped).drop_nulls().unique().sort().to_list()
    if lacking := [code for code in present if code not in books.currencies]:
        raise OptionError(
            'Column "{name}" has the currency {code}, and amounts in {codes} cannot be added or compared. Say what '
            "each is worth, as in {rate:{code}=1.1}, or leave one out with {skip:{name}={code}}. If all amounts are "
            "already in one currency, pass {literal}. These are options of rfm, and its model keeps them.",
            name=books.currency,
            code=lacking[0].upper(),
            codes=listed(sorted({code.upper() for code in (*present, *books.currencies)})),
        )
    rates = dict(zip(books.currencies, books.rates, strict=True))
    return codes.replace_strict(rates, default=1.0, return_dtype=pl.Float64).to_numpy()
