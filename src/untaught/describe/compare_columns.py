"""What sets some rows apart from the others, in the columns' own units."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from untaught.core.arrays import Indices, Vector
from untaught.core.days import FEW_DAYS, spelled
from untaught.core.sorted_columns import sorted_median
from untaught.core.wording import clipped, decimals_for, number, percent, with_unit
from untaught.features.coders import CategoryCoder, NumberCoder, measurements, stand_ins
from untaught.findings.groups import Difference
from untaught.tables.table import Column

SLIGHT_SHIFT = 0.2  # in standard deviations: a smaller difference is not worth saying
SLIGHT_EXCESS = 0.08  # the same for a level's share
WIDE_EXCESS = 0.2
CLEAR_MAJORITY = 0.65  # of a group, beyond the median that it is set against, for it to be called high or low
END = 1 / 3  # a median is high or low if no more of the table lies beyond it
N_CUTS = 101
MOST_MEASURED = 20_000  # rows that show a column's spread


@dataclass(frozen=True)
class Trait:
    """A difference. Two with the same `signature` are about the same rows, and only one is worth saying.

    `figure` tells apart groups that would have one name. One that `is_usual` is true of most of the rows.
    """

    difference: Difference
    signature: object
    figure: str = ""
    is_usual: bool = True


@dataclass(frozen=True, eq=False)
class Backdrop:
    """The rows that some are set against, their average, and the words for them."""

    rows: Indices | slice
    centre: Vector
    words: str = "overall"


class NumberComparer:
    """Compares medians, which no typo moves. Where those say little, the share beyond the most telling value."""

    def __init__(self, coder: NumberCoder, column: Column) -> None:
        self._column = column
        self._values = measurements(column)
        self._weight = coder.weight
        self._all = self._observed(slice(None))
        self._spread = typical_spread(self._all)
        self._is_two_valued = np.count_nonzero(np.diff(self._all)) <= 1
        self._usual = cache(lambda backdrop: self._observed(backdrop.rows))

    def compare(self, members: Indices, shift: Vector, backdrop: Backdrop) -> Trait | None:
        """`shift` is how far the members' average lies from the backdrop's, on this column's coordinates."""
        if np.linalg.norm(shift) < SLIGHT_SHIFT * self._weight:
            return None
        observed = self._observed(members)
        others = self._usual(backdrop)
        is_blank = not (len(observed) and len(others))
        if len(shift) == 2 and (abs(shift[1]) > abs(shift[0]) or is_blank):
            return self._compare_stand_ins(members, backdrop)
        if is_blank:
            return None
        spec = self._column.spec
        name = clipped(spec.name)
        sign = 1 if shift[0] > 0 else -1
        here, usual, overall = map(sorted_median, (observed, others, self._all))
        is_clear = np.mean(sign * observed > sign * usual) >= CLEAR_MAJORITY
        if self._is_two_valued or not is_clear or self._printed(here) == self._printed(usual):
            return self._compare_beyond(observed, backdrop, sign)
        low, high = ("early", "late") if spec.role == "date" or self._is_calendar else ("low", "high")
        side = high if sign > 0 else low
        n_further = len(self._all) - self._all.searchsorted(here, "right") if sign > 0 else self._all.searchsorted(here)
        if sign * (here - overall) <= 0 or (n_further / len(self._all) > END and len(observed) < len(self._all) / 2):
            side = "middling"  # low for its group but not for the table, or with many rows lower still
        figure = with_unit(self._printed(here), spec.unit)
        text = f"{name} {figure}, against {self._printed(usual)} {backdrop.words} (medians)"
        # A large group holds the median itself, however far it lies from the other rows.
        if abs(here - usual) < self._spread and (beyond := self._compare_beyond(observed, backdrop, sign, WIDE_EXCESS)):
            text = beyond.difference.text if len(observed) > len(others) / 2 else text
        return Trait(Difference(spec.name, f"{side} {name}", text), spec.name, figure)

    def _compare_beyond(
        self, observed: Vector, backdrop: Backdrop, sign: int, least_excess: float = SLIGHT_EXCESS
    ) -> Trait | None:
        """From the round value up, or down, at which the two shares differ most, as in Kolmogorov's statistic."""
        others = self._usual(backdrop)
        spec = self._column.spec
        cuts = observed[np.linspace(0, len(observed) - 1, N_CUTS).astype(int)]
        cuts = np.unique(
            cuts.round(decimals_for(self._spread) if spec.role != "date" or self._spread <= FEW_DAYS else 0)
        )

        def n_beyond(values: Vector) -> Indices:
            return len(values) - values.searchsorted(cuts) if sign > 0 else values.searchsorted(cuts, "right")

        here, usual = n_beyond(observed), n_beyond(others)
        excess = here / len(observed) - usual / len(others)
        if excess[at := int(excess.argmax())] < least_excess:
            return None
        value = with_unit(self._printed(float(cuts[at])), spec.unit)
        words = ("from", "up to") if spec.role == "date" or self._is_calendar else ("at least", "at most")
        relation = "=" if cuts[at] == self._all[-1 if sign > 0 else 0] else words[sign < 0]
        label = f"{clipped(spec.name)} {relation} {value}"
        trait = share_trait(spec.name, label, (here[at], len(observed)), (usual[at], len(others)), backdrop)
        return trait if relation == "=" else replace(trait, signature=spec.name)

    @property
    def _is_calendar(self) -> bool:
        return self._column.spec.name.lower() in ("year", "yr", "date", "period", "wave")

    def _observed(self, rows: Indices | slice) -> Vector:
        """In order."""
        values = self._values[rows]
        return np.sort(values[~np.isnan(values)])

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
            return spelled(value, self._spread)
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
    return trait_of_share(Difference(column, label, text), share, signature, percent(share))


def trait_of_share(difference: Difference, share: float, signature: object, figure: str) -> Trait:
    """What holds for only this `share` of the rows is "often" so, unless they are the most."""
    label = difference.label if share > 0.5 else f"often {difference.label}"
    return Trait(replace(difference, label=label), signature, figure, is_usual=share > 0.5)


def typical_spread(values: Vector) -> float:
    """The median distance from the median, among the values that are not at it.

    >>> typical_spread(np.array([0.0, 0, 0, 0, 2, 3, 900]))
    3.0
    """
    some = values[:: len(values) // MOST_MEASURED + 1]
    distances = np.abs(some - np.median(some)) if len(some) else some
    return float(np.median(distances[distances > 0])) if distances.any() else 0.0
