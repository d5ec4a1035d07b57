"""Reading a sales log: which lines count, and for how much."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from untaught.commands.rfm.audit import audited
from untaught.commands.rfm.bookkeeping import Bookkeeping, Lines, booked, resolved
from untaught.commands.rfm.figures import Figures, Sales, figures_of
from untaught.commands.rfm.period import Period
from untaught.core.arrays import Array, Vector
from untaught.core.days import spelled
from untaught.core.errors import InputError, OptionError
from untaught.core.messages import Message
from untaught.core.wording import counted, percent
from untaught.findings.customers import LineCounts
from untaught.tables.logs.events import Log, read_log
from untaught.tables.options import ReadOptions
from untaught.tables.parse.saved import saved_spec
from untaught.tables.table import ColumnSpec

LARGEST_AMOUNT = 1e100  # sums and squares of these stay finite
STRAY_YEARS = 1
STRAY_SHARE = 0.001


@dataclass(frozen=True)
class Accounts:
    """A log's customers over a period. `sales` holds the lines of all days; `notes` say what `books` did."""

    sales: Sales
    period: Period
    figures: Figures
    counts: LineCounts
    remarks: tuple[str, ...]
    books: Bookkeeping
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Ledger:
    """The columns of a sales log and, once fitted, how they were read and over which period. A model holds it."""

    customer: str
    date: str
    amount: str
    quantity: str | None = None
    specs: tuple[ColumnSpec, ...] = ()
    period: Period | None = None
    books: Bookkeeping = field(default_factory=Bookkeeping)
    title = "Customers"

    def read(self, source: Any, reading: ReadOptions) -> Log:
        numbers = [self.amount] if self.quantity is None else [self.amount, self.quantity]
        return read_log(
            source,
            reading,
            ids=[self.customer],
            date=self.date,
            numbers=numbers,
            earlier=self.specs,
            count_repeats=True,
        )

    def fitted(self, log: Log, accounts: Accounts) -> "Ledger":
        """The ledger that reads later logs as this one was read."""
        cells = log.table.cells
        specs = tuple(replace(saved_spec(own, cells[own.spec.name]), name=name) for name, own in log.values.items())
        return replace(self, specs=specs, period=accounts.period, books=accounts.books)

    def prepare(self, source: Any, reading: ReadOptions) -> tuple[pl.DataFrame, tuple[str, ...]]:
        """A new log's customers."""
        accounts, notes = self.later_accounts(self.read(source, reading), reading)
        return accounts.figures.frame(accounts.sales.names), notes

    def later_accounts(self, log: Log, reading: ReadOptions) -> tuple[Accounts, tuple[str, ...]]:
        """With notes. A log that ends within the fitted days, as an extract does, keeps the fitted date."""
        fitted = self.period
        last = int(np.nanmax(self._days(log)))
        is_extract = fitted and fitted.first <= last <= max(fitted.last, fitted.as_of)
        window = fitted.window if fitted else None
        accounts = self.accounts(log, reading, fitted.as_of if fitted and is_extract else None, window)
        period = accounts.period
        why = "the model's date, as this log ends no later than its own" if is_extract else "the log's last date"
        said = f"{counted(len(accounts.figures), 'customer')} as of {spelled(period.as_of)}, {why}."
        cautions = period.cautions(fitted) if fitted and not is_extract else ()
        return accounts, (*log.table.notes, *accounts.notes, said, *accounts.remarks, *cautions)

    def accounts(self, log: Log, reading: ReadOptions, as_of: int | None, window: int | None) -> Accounts:
        """Each customer's figures, and what became of the lines."""
        ids = log.ids[self.customer]
        days = self._days(log)
        lines = Lines(log, reading, self.customer, self.date, self.amount, *self._amounts(log))
        notes: list[str] = []
        books = self.books.within(lines.cells.columns, notes) if self.period else resolved(self.books, lines)
        books = audited(books, lines, notes)
        if books.currencies and not books.currency and not self.period:
            raise OptionError('{rate} needs a column of currencies. Call it "currency".')
        amounts, is_return, is_skipped = booked(books, lines, notes)
        is_purchase = ~is_return
        if self.quantity is not None:
            is_purchase &= log.values[self.quantity].values.to_numpy() != 0
        is_unknown = np.isnan(amounts)
        amounts[is_unknown] = 0
        first = int(np.nanmin(days))
        last = int(np.nanmax(days))
        if as_of is None:
            _refuse_stray_end(days, last, log.spelled[self.date])
        period = Period(first, last, last if as_of is None else as_of, window)
        is_whole = (ids.codes >= 0) & ~np.isnan(days)
        kept = is_whole & ~is_skipped
        sales = Sales(ids.names, ids.codes[kept], days[kept].astype(np.int32), amounts[kept], is_purchase[kept])
        counting = sales.within(period.since, period.as_of)
        figures = figures_of(counting, period.as_of)
        if not len(figures):
            raise _no_purchases(sales, period)
        counts = LineCounts(
            n_used=len(counting.days),
            n_no_customer=ids.n_blank,
            n_no_date=len(days) - ids.n_blank - int(is_whole.sum()),
            n_outside_period=len(sales.days) - len(counting.days),
            n_repeated=log.n_repeated,
            n_returns=int(np.count_nonzero(counting.amounts < 0)),
            n_no_amount=int(np.count_nonzero(is_unknown & kept & (days >= period.since) & (days <= period.as_of))),
            n_returns_only_customers=int(np.count_nonzero(np.bincount(counting.customers))) - len(figures),
            n_skipped=int(is_whole.sum()) - len(sales.days),
        )
        return Accounts(sales, period, figures, counts, _remarks(counts, len(days), figures), books, tuple(notes))

    def _days(self, log: Log) -> Vector:
        return log.values[self.date].values.dt.epoch("d").cast(pl.Float64).to_numpy()

    def _amounts(self, log: Log) -> tuple[Vector, Array]:
        """Each line's amount, which is NaN where it is unknown, and whether it is a return."""
        for name, column in log.values.items():
            if name != self.date and not column.values.count():
                raise InputError(f'Column "{column.spec.name}" is blank in every row. Name a column of numbers.')
        prices = log.values[self.amount].values.to_numpy()
        quantities = np.float64(1) if self.quantity is None else log.values[self.quantity].values.to_numpy()
        with np.errstate(over="ignore"):
            sizes = np.abs(prices * quantities)
        if (is_wild := sizes > LARGEST_AMOUNT).any():
            raise InputError(f"The amount in row {is_wild.argmax() + 1:,} is too large to be money. Correct it.")
        # Some tills write a return with both signs turned, which must not multiply into a sale.
        is_return = (prices < 0) | (quantities < 0)
        return np.negative(sizes, out=sizes, where=is_return), is_return


def _refuse_stray_end(days: Vector, last: int, column: str) -> None:
    """One mistyped year would make every customer look long gone."""
    is_late = days > last - 365 * STRAY_YEARS
    n_late = np.count_nonzero(is_late)
    if n_late <= STRAY_SHARE * len(days) and (is_dated := ~is_late & ~np.isnan(days)).any():
        before = int(days[is_dated].max())
        if days[is_late].min() - before > 365 * STRAY_YEARS:
            raise InputError(
                f'Column "{column}" ends on {spelled(before)}, but for {counted(int(n_late), "line")} dated up to '
                f"{spelled(last)} (row {int(is_late.argmax()) + 1:,}). "
                + Message("Correct that, or pass {as_of:{day}}.", day=spelled(before))
            )


def _no_purchases(sales: Sales, period: Period) -> InputError:
    if not sales.is_purchase.any():
        return InputError(
            "No line is a purchase with a customer and a date. Negative amounts are returns; if these are purchases, "
            "turn their sign."
        )
    within = "" if period.window is None else f"in the {counted(period.window, 'day')} "
    return InputError(
        f"No customer bought anything {within}up to {spelled(period.as_of)}; the log runs from {spelled(period.first)} "
        f"to {spelled(period.last)}. " + Message("Change {as_of} or {window}.")
    )


def _remarks(counts: LineCounts, n_lines: int, figures: Figures) -> tuple[str, ...]:
    said = (
        (counts.n_no_customer, "line", f"with no customer ({percent(counts.n_no_customer / n_lines)}): left out."),
        (counts.n_no_date, "line", "with no date: left out."),
        (counts.n_outside_period, "line", "outside the period: left out."),
        (counts.n_repeated, "repeated line", "(the same in every column): kept."),
        (counts.n_returns, "line", "of returns: netted."),
        (counts.n_no_amount, "line", "with no amount: counted as 0."),
        (counts.n_returns_only_customers, "customer", "with no purchase, only returns: left out."),
        (int(np.count_nonzero(figures.amount <= 0)), "customer", "with a net amount of zero or less: kept."),
    )
    return tuple(f"{counted(n, noun)} {what}" for n, noun, what in said if n)
