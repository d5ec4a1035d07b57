"""Any column as numbers, dates and categories, for the code that goes cell by cell: rules, SQL, maps and outcomes."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from untaught.core.arrays import Vector
from untaught.core.disclosure import is_hashed
from untaught.core.wording import clipped
from untaught.tables.table import Column, ColumnSpec

MOST_LABELS = 100  # of a set
HAS = "yes"
N_SECTORS = 24
MINUTES_A_DAY = 1440


@dataclass(frozen=True)
class LabelSpec(ColumnSpec):
    """One `label` of the set `source`, as a category that is `HAS` or blank."""

    source: str = ""
    label: str = ""


def plain_columns(columns: Iterable[Column], most_labels: int = MOST_LABELS) -> list[Column]:
    """A set gives a column for each of its commonest labels. A text, a picture or a vector gives none.

    >>> import polars as pl
    >>> spec = ColumnSpec("travel", "set", "", levels=("Bus", "Tram"))
    >>> [(each.spec.name, *each.values) for each in plain_columns([Column(spec, pl.Series([["Bus"], []]))])]
    [('travel has Bus', 'yes', None), ('travel has Tram', None, None)]
    """
    plain = []
    for column in columns:
        spec = column.spec
        if spec.role == "set":
            plain += (_label_column(column, label) for label in spec.levels[:most_labels])
        elif spec.written_as in ("number", "date", "category"):
            plain.append(replace(column, spec=replace(spec, role=spec.written_as)) if spec.has_scale else column)
    return plain


def _label_column(column: Column, label: str) -> Column:
    source = column.spec.name
    name = f"{source} has {label}"
    spec = LabelSpec(name, "category", "", levels=(HAS,), delimiter=column.spec.delimiter, source=source, label=label)
    return Column(spec, column.values.list.contains(label).replace_strict({True: HAS}, default=None))


def places_of(column: Column) -> Vector:
    """Where each cell lies on its scale or round its circle; NaN for a blank."""
    spec = column.spec
    if not spec.places:
        return column.values.to_numpy() % spec.period
    return column.values.replace_strict(spec.levels, spec.places, default=None).cast(float).to_numpy()


def quietest_place(places: Vector, period: float) -> float:
    """Where to cut a circle so as to part the fewest neighbours."""
    known = places[~np.isnan(places)]
    counts = np.bincount((known * (N_SECTORS / period)).astype(np.int64) % N_SECTORS, minlength=N_SECTORS)
    sectors = np.arange(N_SECTORS)
    apart = np.abs((sectors[:, None] - sectors - 0.5 + N_SECTORS / 2) % N_SECTORS - N_SECTORS / 2)
    return float((np.exp(-apart / 2) * counts).sum(axis=1).argmin() * period / N_SECTORS)


def unrolled(places: Vector, period: float, cut: float) -> Vector:
    """Places round a circle as a line that starts at `cut`: 23:00 and 01:00 are 23 and 25."""
    return (places - cut) % period + cut


def place_name(spec: ColumnSpec, place: float) -> str:
    """A place as the column's cells spell it.

    >>> place_name(ColumnSpec("bedtime", "cyclic", "", unit="h:mm", period=24), 24.5)
    '00:30'
    """
    if spec.places:
        gaps = np.abs(np.array(spec.places) - place)
        gaps = np.minimum(gaps % spec.period, -gaps % spec.period) if spec.period else gaps
        level = spec.levels[at := int(gaps.argmin())]
        return f"step {at + 1} of {len(spec.levels)}" if is_hashed(level) else clipped(level, 40)
    if spec.is_clock:
        return "{:02}:{:02}".format(*divmod(round(place * 60) % MINUTES_A_DAY, 60))
    turned = place % spec.period
    return f"{turned or (spec.period if spec.period in (12, 366) else 0):.3g}"  # there is no month 0
