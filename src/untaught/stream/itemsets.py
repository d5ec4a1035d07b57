"""Itemsets in baskets that lie in parts, by count distribution (Agrawal and Shafer, 1996).

Each pass counts Apriori's candidates of one length in every part, and the counts are added up. So the result is exact
for any partitioning, and the passes are as many as the longest itemset has items.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from untaught.core.arrays import Array, Indices
from untaught.core.errors import InputError, LimitError
from untaught.core.limits import require_memory
from untaught.core.messages import Message
from untaught.rules.about import count_itemsets, with_item_in_front
from untaught.rules.allowance import MAX_RESULTS, Allowance
from untaught.rules.apriori import joins, pairs
from untaught.rules.baskets import MOST_CELLS, Baskets, from_lists, from_matrix
from untaught.rules.closed import Listed, pick
from untaught.rules.itemsets import Itemsets, Level, empty_set
from untaught.rules.search import ANY_LENGTH, least_count, rarest_first, refusal
from untaught.stream.visiting import Parts

_BYTES_A_PAIR = 40


class MineInParts:
    """`Mine` for parts that each have their own codes. Items are in their own order, or in that of `columns`.

    >>> from untaught.stream.parts import in_parts
    >>> parts = in_parts([lambda: from_lists([["jam", "tea"], ["bun"]]), lambda: from_lists([["tea", "jam"]])])
    >>> [level.counts.tolist() for level in MineInParts(parts, 2).itemsets().levels]
    [[3], [2, 2], [2]]
    """

    def __init__(
        self,
        parts: Parts[Baskets],
        min_support: float,
        max_length: int = ANY_LENGTH,
        max_results: int = MAX_RESULTS,
        columns: Sequence[Any] | None = None,
    ) -> None:
        self._parts = parts
        self._max_length = max_length
        self._max_results = max_results
        self.n_baskets, counts = _count_items(parts, _View())
        if self.n_baskets > MOST_CELLS:
            raise LimitError(f"There are {self.n_baskets:,} baskets; the limit is {MOST_CELLS:,}. Use a sample.")
        self.min_count = least_count(min_support, self.n_baskets)
        items = from_lists([list(counts)]) if columns is None else from_matrix(np.empty((0, len(columns))), columns)
        self.labels = items.labels
        self._items = replace(items, counts=self._by_code(counts))

    def itemsets(self) -> Itemsets:
        """Every frequent itemset."""
        return self._mine(self.n_baskets, self._items.counts, _View(), self._max_length)

    def condensed(self, *, maximal: bool) -> tuple[list[Listed], Indices]:
        """The closed or maximal itemsets, and the code of each rank. All frequent ones are found on the way."""
        every = self._mine(self.n_baskets, self._items.counts, _View(), self._max_length + 1)
        return pick(every, maximal=maximal)[: self._max_length], every.codes

    def about(self, item: Any) -> Itemsets:
        """The frequent itemsets that hold an item, and their subsets."""
        code = self._items.code(item)
        if self._items.counts[code] < self.min_count or self._max_length == 1:
            return Itemsets((empty_set(self.n_baskets),), np.array([code]))
        holders = _View(holding=self.labels[[code]].tolist())
        n_holders, counts = _count_items(self._parts, holders)
        others = self._by_code(counts) * (np.arange(len(self.labels)) != code)
        beside = self._mine(n_holders, others, holders, self._max_length - 1)
        everywhere = _View(self.labels[beside.codes].tolist())
        count = partial(self._total, everywhere, _count_given)
        return with_item_in_front(self.n_baskets, code, beside, count)

    def _by_code(self, counts: Counter[Any]) -> Indices:
        return np.array([counts[label] for label in self.labels.tolist()], np.int64)

    def _mine(self, n_baskets: int, counts: Indices, view: "_View", max_length: int) -> Itemsets:
        codes = rarest_first(counts, self.min_count)
        view = replace(view, items=self.labels[codes].tolist())
        levels = [empty_set(n_baskets)]
        allowance = Allowance(self._max_results, refusal(self._max_results, self.min_count, n_baskets))
        found = np.array([np.zeros(len(codes)), np.arange(len(codes)), counts[codes]], np.int32)
        while found.size:
            allowance.spend(found.shape[1])
            levels.append(Level(*found, levels[-1]))
            if len(levels) > max_length:
                break
            counted = self._pairs(view) if len(levels) == 2 else self._joins(view, levels[-1])
            found = np.ascontiguousarray(counted[:, counted[2] >= self.min_count], np.int32)
        return Itemsets(tuple(levels), codes)

    def _pairs(self, view: "_View") -> Array:
        from scipy.sparse import csr_array

        total = csr_array(shape := (len(view.items),) * 2, dtype=np.int32)
        for firsts, seconds, counts in self._each(view, _count_pairs):
            require_memory(
                _BYTES_A_PAIR * (total.nnz + len(counts)), "Counting the pairs", Message("Raise {min_support}.")
            )
            total += csr_array((counts, (firsts, seconds)), shape)
        listed = total.sorted_indices().tocoo()
        return np.array([listed.row, listed.col, listed.data])

    def _joins(self, view: "_View", level: Level) -> Array:
        most = max(self._max_results, MAX_RESULTS)
        pieces = []
        n_found = 0
        for piece in joins(level, np.zeros((1, 1), np.int64), np.zeros(len(view.items), np.int64), 0, 0, len(level)):
            pieces.append(piece)
            if (n_found := n_found + len(piece)) > most:
                raise LimitError(
                    Message(
                        "Over {most:,} itemsets must be counted. Raise {min_support}, or lower {max_length}.", most=most
                    )
                )
        candidates = np.concatenate(pieces).T
        if n_found:
            candidates[2] = self._total(view, _count_joins, level)
        return candidates

    def _total(self, view: "_View", work: Callable[..., Array], argument: Any) -> Any:
        return sum(self._each(view, partial(work, argument)))

    def _each(self, view: "_View", work: Callable[[Baskets, Indices], Any]) -> Iterator[Any]:
        return self._parts.then(view.of).map(lambda seen: work(*seen), name="Counting itemsets")


def as_baskets(part: Any) -> Baskets:
    """A partition that lists baskets, or is a matrix of 0 and 1."""
    if getattr(part, "ndim", 1) == 1:
        return from_lists(part)
    if part.shape[1] == 1 and hasattr(part, "columns") and part.dtypes.iloc[0].kind == "O":
        return from_lists(part.iloc[:, 0])
    if len(part) == 0:
        return from_lists([])
    if not ((part == 0) | (part == 1) | (part != part)).all(axis=None):
        raise InputError(
            "A Dask array or frame of baskets must hold only 0 and 1: pass X > 0 for quantities. For a row an item, "
            'pass lists, as in frame.groupby("basket")["item"].apply(list).'
        )
    return (
        from_matrix(part.fillna(0).to_numpy(bool), list(part.columns))
        if hasattr(part, "columns")
        else from_matrix(part)
    )


@dataclass(frozen=True)
class _View:
    """The baskets `holding` an item, or all of them, and the `items` that matter."""

    items: Sequence[Any] = ()
    holding: Sequence[Any] = ()

    def of(self, baskets: Baskets) -> tuple[Baskets, Indices]:
        """A part's baskets, and its code for each item. One that it lacks gets a last code, which no basket holds."""
        codes = {label: code for code, label in enumerate(baskets.labels.tolist())}
        baskets = replace(baskets, labels=np.append(baskets.labels, 0), counts=np.append(baskets.counts, 0))
        for item in self.holding:
            baskets = baskets.take(baskets.holders(codes.get(item, len(codes))))
        return baskets, np.array([codes.get(item, len(codes)) for item in self.items], np.int64)


def _count_items(parts: Parts[Baskets], view: _View) -> tuple[int, Counter[Any]]:
    def of_part(whole: Baskets) -> tuple[int, dict[Any, int]]:
        baskets, _ = view.of(whole)
        held = np.flatnonzero(baskets.counts)
        return len(baskets), dict(zip(whole.labels[held].tolist(), baskets.counts[held].tolist(), strict=True))

    n_baskets = 0
    counts = Counter[Any]()
    for size, own in parts.map(of_part, name="Counting items"):
        n_baskets += size
        counts.update(own)
    return n_baskets, counts


def _count_pairs(baskets: Baskets, codes: Indices) -> Array:
    return np.concatenate(list(pairs(baskets.occurrences(codes), 1, 0, len(codes)))).T


def _count_joins(level: Level, baskets: Baskets, codes: Indices) -> Array:
    used = np.unique(level.subsets.members)
    bitmaps = baskets.bitmaps(codes[used])
    row_of = np.searchsorted(used, np.arange(len(codes)))
    return np.concatenate([piece[:, 2] for piece in joins(level, bitmaps, row_of, 0, 0, len(level))])


def _count_given(itemsets: Array, baskets: Baskets, codes: Indices) -> Array:
    return count_itemsets(baskets.bitmaps(codes), itemsets)
