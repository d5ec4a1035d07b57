"""From the lines of a log to each customer's recency, frequency and amount."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from untaught.core.arrays import Array, Indices, Labels, Vector
from untaught.core.order import changes
from untaught.tables.table import Column, ColumnSpec, Table

FIGURES = ("recency_days", "frequency", "amount", "average_amount")
KEPT_DIGITS = 12  # of a customer's turnover: what is below is the sum's rounding, and would keep a refund from 0


@dataclass(frozen=True)
class Sales:
    """Lines with a customer and a date. `customers` are places in `names`, and `days` count from 1970."""

    names: pl.Series
    customers: Labels
    days: Labels
    amounts: Vector
    is_purchase: Array

    def within(self, first: int, last: int) -> "Sales":
        """The lines of these days, both included."""
        kept = (self.days >= first) & (self.days <= last)
        if kept.all():
            return self
        return Sales(self.names, self.customers[kept], self.days[kept], self.amounts[kept], self.is_purchase[kept])

    def totals(self) -> Vector:
        """The net amount for each of `names`."""
        net = np.bincount(self.customers, self.amounts, len(self.names))
        turnover = np.bincount(self.customers, np.abs(self.amounts), len(self.names))
        digits = KEPT_DIGITS - np.ceil(np.log10(np.where(turnover > 0, turnover, 1)))
        scale = 10.0 ** digits.clip(0, 300)
        return np.rint(net * scale) / scale + 0.0

    def visits(self) -> tuple[Indices, Indices]:
        """The customer and the day of each day with a purchase, by customer and then by day."""
        customers = self.customers[self.is_purchase]
        days = self.days[self.is_purchase]
        if not len(days):
            return np.empty(0, np.int64), np.empty(0, np.int64)
        first = int(days.min())
        n_days = int(np.ptp(days)) + 1
        keys = customers.astype(np.int64) * n_days + (days - first)
        keys = np.sort(keys[changes(keys)])  # an invoice's lines mostly come together
        customers, days = np.divmod(keys[changes(keys)], n_days)
        return customers, days + first


@dataclass(frozen=True)
class Figures:
    """One entry for each customer with a purchase. `usual_gap` is the median wait between two of them, in days."""

    customers: Indices
    recency_days: Indices
    frequency: Indices
    amount: Vector
    usual_gap: float

    def __len__(self) -> int:
        return len(self.customers)

    @property
    def average_amount(self) -> Vector:
        return self.amount / self.frequency

    def of(self, some: Indices) -> "Figures":
        """Those of some customers."""
        return Figures(
            self.customers[some], self.recency_days[some], self.frequency[some], self.amount[some], self.usual_gap
        )

    def frame(self, names: pl.Series) -> pl.DataFrame:
        """What rows.csv holds, but for the segment."""
        figures = {name: getattr(self, name) for name in FIGURES}
        return pl.DataFrame({"customer": names.gather(self.customers), **figures})

    def table(self, names: pl.Series, unit: str) -> Table:
        """The same as a typed table, with no guess made."""
        cells = self.frame(names)
        columns = [Column(ColumnSpec("customer", "ignored", ""), cells["customer"])]
        for name in FIGURES:
            spec = ColumnSpec(name, "number", "", unit=unit if name.endswith("amount") else "")
            columns.append(Column(spec, cells[name].cast(pl.Float64)))
        return Table(cells, tuple(columns))


def figures_of(sales: Sales, as_of: int) -> Figures:
    """Frequency counts days with a purchase, and the amount is net of returns."""
    customers, days = sales.visits()
    is_last = np.diff(customers, append=-1) != 0
    ends = np.flatnonzero(is_last)
    gaps = np.diff(days)[~is_last[:-1]]
    usual_gap = float(np.median(gaps)) if len(gaps) else 0.0
    buyers = customers[ends]
    return Figures(buyers, as_of - days[ends], np.diff(ends, prepend=-1), sales.totals()[buyers], usual_gap)
