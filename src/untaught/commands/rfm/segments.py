"""Customers' figures, encoded, cut and described. The back-test takes the same steps on an earlier log."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from untaught.commands.rfm.figures import FIGURES, Figures
from untaught.commands.rfm.naming import money, name_segments
from untaught.commands.rfm.slicing import CustomerPart, slice_customers
from untaught.core.arrays import Indices, Labels, Vector
from untaught.core.errors import InputError, require_number, unknown_name
from untaught.core.wording import counted, number
from untaught.dataset.dataset import Dataset
from untaught.dataset.options import Request
from untaught.dataset.result_columns import placed_by
from untaught.features.encoding import MOST_WEIGHT
from untaught.findings.customers import CustomerSegment, Spread
from untaught.metrics.clusters import members_of
from untaught.model.table_model import TableModel
from untaught.tables.hints import name_key
from untaught.tables.options import NO_OPTIONS
from untaught.tables.table import Table

# The average is the other two over again, so by default it describes the segments and has no say in them.
WEIGHTS = {"recency_days": 1.0, "frequency": 1.0, "amount": 1.0, "average_amount": 0.0}


@dataclass(frozen=True)
class Segmented:
    """The dataset is of the customers' figures."""

    dataset: Dataset
    part: CustomerPart
    labels: Labels
    segments: tuple[CustomerSegment, ...]
    glossary: dict[str, str]


def figure_weights(request: Request) -> Request:
    """The request with a weight for each figure."""
    weights = dict(WEIGHTS)
    by_key = {name_key(name): name for name in WEIGHTS} | {"recency": "recency_days"}
    for given, weight in request.weights.items():
        if (name := by_key.get(name_key(given))) is None:
            raise unknown_name("figure to weigh called", given, FIGURES)
        weights[name] = require_number(f'The weight of "{given}"', weight, 0, MOST_WEIGHT)
    if not any(weights.values()):
        raise InputError("Every figure has a weight of 0. Leave at least one of them its say.")
    return replace(request, weights=weights)


def segment_customers(
    request: Request, figures: Figures, names: pl.Series, unit: str, asked: int | None, like: TableModel | None = None
) -> Segmented:
    """Skewed figures are logged, as in any table, so that a few large accounts do not take the segments."""
    table = figures.table(names, unit)
    dataset = Dataset.of(replace(request, source=table.cells, reading=NO_OPTIONS, show=()), table)
    before, earlier_names = _earlier(like, table)
    part, labels = slice_customers(dataset.rows, asked, request.seed, before)
    heirs = [] if before is None else [earlier_names[np.bincount(before[own]).argmax()] for own in members_of(labels)]
    heirs = [name if heirs.count(name) == 1 else "" for name in heirs]
    return Segmented(dataset, part, labels, *describe_customers(figures, labels, unit, heirs))


def describe_customers(
    figures: Figures, labels: Labels, unit: str, earlier_names: Sequence[str]
) -> tuple[tuple[CustomerSegment, ...], dict[str, str]]:
    """The segments, and the meaning of the words in their names. An earlier name stays while it is true."""
    members = members_of(labels)
    titles, glossary = name_segments(figures, members, unit, earlier_names)
    return tuple(_described(at, titles[at], own, figures, unit) for at, own in enumerate(members)), glossary


def _earlier(like: TableModel | None, table: Table) -> tuple[Labels | None, tuple[str, ...]]:
    """Where an earlier model put these customers before any edit, and what it calls those segments."""
    if like is None:
        return None, ()
    with like.blaming_the_file():
        rows = like.encode(table)
        unedited = placed_by(like.parts[:1], table, rows)["segment"]
        edited = like.run_parts(table, rows)["segment"]
        homes = [np.bincount(edited[own], minlength=1).argmax() for own in members_of(unedited)]
        return unedited, tuple(like.label_maps[0].descriptions[home] for home in homes)


def share_of(part: float, whole: float) -> float | None:
    """A share of revenue, which means nothing where returns outweigh sales."""
    return float(part / whole) if whole > 0 else None


def _described(label: int, name: str, members: Indices, figures: Figures, unit: str) -> CustomerSegment:
    spreads = {figure: _spread(getattr(figures, figure)[members]) for figure in FIGURES}
    recency, frequency, amount, average = (spreads[figure].median for figure in FIGURES)
    revenue = float(figures.amount[members].sum())
    profile = (
        f"Typically last bought {counted(round(recency), 'day')} ago, on {number(frequency)} "
        f"day{'' if frequency == 1 else 's'} in all, for {money(amount, unit)} ({money(average, unit)} a time)."
    )
    return CustomerSegment(
        label,
        name,
        len(members),
        len(members) / len(figures),
        (),
        None,
        revenue=revenue,
        revenue_share=share_of(revenue, figures.amount.sum()),
        recency_days=spreads["recency_days"],
        frequency=spreads["frequency"],
        amount=spreads["amount"],
        average_amount=spreads["average_amount"],
        profile=profile,
    )


def _spread(values: Vector) -> Spread:
    return Spread(*np.quantile(values, [0.25, 0.5, 0.75]).tolist())
