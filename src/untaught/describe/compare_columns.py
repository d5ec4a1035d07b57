"""What sets some rows apart from the others, in the columns' own units."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from untaught.core.arrays import Indices, Vector
from untaught.core.wording import clipped, number, percent, with_unit
from untaught.features.encoding import CategoryCoder, NumberCoder, measurements, stand_ins
from untaught.findings.groups import Difference
from untaught.tables.table import Column

SLIGHT_SHIFT = 0.2  # in standard deviations: a smaller difference is not worth saying
SLIGHT_EXCESS = 0.08  # the same for a level's share


@dataclass(frozen=True)
class Trait:
    """A difference. Two with the same `signature` are about the same rows, and only one is worth saying.

    `figure` tells apart groups that would have one name.
    """

    difference: Difference
    signature: object
    figure: str = ""


@dataclass(frozen=True, eq=False)
class Backdrop:
    """The rows that some are set against, their average, and the words for them."""

    rows: Indices | slice
    centre: Vector
    words: str = "overall"


class NumberComparer:
    """Compares means or, for skewed amounts, medians."""

    def __init__(self, coder: NumberCoder, column: Column) -> None:
        self._column = column
        self._values = measurements(column)
        self._weight = coder.weight
        observed = self._observed(slice(None))
        median = float(np.median(observed)) if len(observed) else 0.0
        # Medians say little of a column that is mostly zero.
        by_median = coder.scaling.log_knee and median > observed.min(initial=np.inf)
        self._average = np.median if by_median else np.mean
        self._overall = median if by_median or not len(observed) else float(observed.mean())
        self._spread = float(np.abs(observed - median).mean()) if len(observed) else 0.0
        if coder.scaling.log_knee:  # a long tail's spread would round the usual amounts away
            self._spread = min(self._spread, abs(median) / 2) or self._spread
        self._usual = cache(lambda backdrop, average: float(average(self._observed(backdrop.rows))))

    def compare(self, members: Indices, shift: Vector, backdrop: Backdrop) -> Trait | None:
        """`shift` is how far the members' average lies from the backdrop's, on this column's coordinates."""
        if np.linalg.norm(shift) < SLIGHT_SHIFT * self._weight:
            return None
        observed = self._observed(members)
        spec = self._column.spec
        is_blank = not len(observed) or np.isnan(self._values[backdrop.rows]).all()
        if len(shift) == 2 and (abs(shift[1]) > abs(shift[0]) or is_blank):
            return self._compare_stand_ins(members, backdrop)
        if is_blank:
            return None
        # The medians of small counts can agree where their means do not.
        average = self._average if self._average(observed) != self._usual(backdrop, self._average) else np.mean
        here = float(average(observed))
        usual = self._usual(backdrop, average)
        name = clipped(spec.name)
        if self._printed(here) == self._printed(usual):
            return None
        low, high = ("early", "late") if spec.role == "date" or self._is_calendar else ("low", "high")
        side = high if here > usual else low
        if average is self._average and (here - self._overall) * (here - usual) < 0:
            side = "middling"  # low for its group, but not for the table
        figure = with_unit(self._printed(here), spec.unit)
        text = f"{name} {figure}, against {self._printed(usual)} {backdrop.words}"
        text += " (medians)" if average is np.median else ""
        return Trait(Difference(spec.name, f"{side} {name}", text), spec.name, figure)

    @property
    def _is_calendar(self) -> bool:
        return self._column.spec.name.lower() in ("year", "yr", "date", "period", "wave")

    def _observed(self, rows: Indices | slice) -> Vector:
        values = self._values[rows]
        return values[~np.isnan(values)]

    def _compare_stand_ins(self, members: Indices, backdrop: Backdrop) -> Trait:
        flagged = stand_ins(self._column)
        spec = self._column.spec
        negated = flagged[members].mean() < flagged[backdrop.rows].mean()
        holds = flagged != negated
        label = f"{clipped(spec.name)} {'is not' if negated else '='} {spec.stand_in:g}"
        usual = holds[backdrop.rows]
        return share_trait(spec.name, label, (holds[members].sum(), len(members)), (usual.sum(), len(usual)), backdrop)

    def _printed(self, value: float) -> str:
        if self._column.spec.role == "date":
            return str(np.datetime64(round(value * 1440), "m").astype("M8[D]" if self._spread > 3 else "M8[m]"))
        return number(value, self._spread)


class CategoryComparer:
    """Compares the share of the level that is most over-represented."""

    def __init__(self, coder: CategoryCoder, column: Column) -> None:
        self._coder = coder
        self._codes = coder.levels.codes(column.values)
        self._usual = cache(lambda backdrop: self._counts(backdrop.rows))

    def compare(self, members: Indices, shift: Vector, backdrop: Backdrop) -> Trait | None:
        """The same call as for a number."""
        counts = self._counts(members)
        usual = self._usual(backdrop)
        excess = counts / len(members) - usual / usual.sum()
        level = int(excess.argmax())
        if excess[level] < SLIGHT_EXCESS:
            return None
        levels = self._coder.levels
        name = clipped(self._coder.source)
        is_pooled = levels.n_pooled and level == len(levels.names) - 1
        if is_pooled and levels.shares[level] > 0.5:  # where most rows have a rare level, that says nothing
            return None
        label = f"rare {name}" if is_pooled else f"{name} = {clipped(levels.names[level])}"
        shares = (counts[level], len(members)), (usual[level], usual.sum())
        return share_trait(self._coder.source, label, *shares, backdrop)

    def _counts(self, rows: Indices | slice) -> Indices:
        return np.bincount(self._codes[rows], minlength=self._codes.max() + 1)


def share_trait(column: str, label: str, here: tuple[int, int], usual: tuple[int, int], backdrop: Backdrop) -> Trait:
    """`here` and `usual` are each a count of rows, and the rows that it is out of."""
    share = here[0] / here[1]
    text = f"{label} in {percent(share)}, against {percent(usual[0] / usual[1])} {backdrop.words}"
    signature = (int(here[0]), int(usual[0])) if usual[1] > 200 else column  # on few rows, counts agree by chance
    return Trait(Difference(column, label if share > 0.5 else f"often {label}", text), signature, percent(share))
