"""What the columns of `Cells` are called, and how their values are printed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from untaught.anomaly.rarity import BLANK
from untaught.core.arrays import Matrix, Vector
from untaught.core.disclosure import revealed, shared_in
from untaught.core.sorted_columns import SortedColumns, by_columns
from untaught.core.wording import clipped, number, with_unit
from untaught.tables.plain import place_name
from untaught.tables.table import ColumnSpec

MINUTES_A_DAY = 1440
MOST_ROWS = 50_000  # for the range of a column
_LAST_MINUTE = 2**32


@dataclass(frozen=True)
class NumberName:
    """A number, a date in days since 1970, or a date's time of day in hours, counted on from `day_start`.

    For `content`, such as a text or a vector, it is how many times less like its nearest rows it is than is usual.
    A column with a `scale` gives its places; a circle's are counted on from `day_start` too.
    """

    source: str
    kind: Literal["number", "date", "time", "content"]
    least: float = 0.0
    most: float = 0.0
    whole: bool = False
    unit: str = ""
    day_start: float = 0.0
    scale: ColumnSpec | None = None

    @property
    def label(self) -> str:
        """What a sentence calls it."""
        return clipped(self.source) + {"time": " at", "content": " unfamiliarity"}.get(self.kind, "")

    def cell(self, value: float) -> str:
        """The label and a row's own value."""
        if self.scale or self.kind in ("date", "time"):
            return f"{self.label} {self._moment(value)}"
        is_short = len(f"{value:.12g}".strip("-0.")) <= 8  # as someone typed it, and not the result of a division
        text = f"{value:z,.12g}" if is_short else number(value, min(abs(value), self.most - self.least) / 10)
        return f"{self.label} {with_unit(text.replace(',', '') if self._is_year else text, self.unit)}"

    def span(self, ends: Vector, *, estimated: bool = True) -> str:
        """A range of values. An estimate is kept within the means of the five lowest and highest."""
        low, high = (float(end) for end in np.sort(ends.clip(self.least, self.most) if estimated else ends))
        if self.scale or self.kind in ("date", "time"):
            texts = [self._moment(end) for end in (low, high)]
        else:
            spreads = [
                max(min(high - low, abs(end) or np.inf) or abs(end) / 10, 10 * self.whole) for end in (low, high)
            ]
            texts = [
                with_unit(number(end, spread), self.unit) for end, spread in zip((low, high), spreads, strict=True)
            ]
        return texts[0] if texts[0] == texts[1] else " to ".join(texts)

    @property
    def _is_year(self) -> bool:
        return self.whole and self.least > 1000 and self.most < 2200

    def _moment(self, value: float) -> str:
        if self.scale:
            return place_name(self.scale, value)
        if self.kind == "time":
            return "{:02}:{:02}".format(*divmod(round(value * 60) % MINUTES_A_DAY, 60))
        minute = np.datetime64(round(np.clip(value * MINUTES_A_DAY, -_LAST_MINUTE, _LAST_MINUTE)), "m")
        return str(minute.astype("M8[D]") if self.whole else minute).replace("T", " ")


@dataclass(frozen=True)
class CategoryName:
    """A category, and its levels by code. A rare one is kept as a hash."""

    source: str
    levels: tuple[str, ...]
    is_constant: bool = False  # the reader left it out, as it had one value

    def shown_by(self, values: Iterable[str]) -> "CategoryName":
        """With the names of the rare levels that are among `values`."""
        return replace(self, levels=revealed(self.levels, values))

    def cell(self, code: int) -> str:
        """The column's name and a row's level."""
        if code == BLANK:
            return f"no {clipped(self.source)}"
        return f"{clipped(self.source)} {clipped(self.levels[code]) if code >= 0 else '(a new value)'}"


@dataclass(frozen=True)
class ColumnNames:
    """For each column of numbers and of codes; `within` is the column that says whose row it is."""

    numbers: tuple[NumberName, ...]
    categories: tuple[CategoryName, ...] = ()
    within: str | None = None

    @property
    def clock(self) -> int | None:
        """The first of the numbers that is a date."""
        return next((at for at, name in enumerate(self.numbers) if name.kind == "date"), None)


def with_ranges(names: Sequence[NumberName], columns: Sequence[Vector] | Matrix) -> tuple[NumberName, ...]:
    """`names` with the `least`, the `most` and `whole` of their columns."""

    def figures(ordered: SortedColumns, _: slice) -> tuple[Any, ...]:
        ends = shared_in(ordered, np.array([[0], [1]]) * (ordered.counts - 1).clip(min=0))
        return *ends, ~(ordered.values > np.floor(ordered.values)).any(axis=1)

    found = by_columns(figures, [values[:: -(-len(values) // MOST_ROWS)] for values in columns]).tolist()
    return tuple(
        NumberName(name.source, name.kind, least, most, bool(whole), name.unit, name.day_start, name.scale)
        for name, least, most, whole in zip(names, *found, strict=True)
    )
