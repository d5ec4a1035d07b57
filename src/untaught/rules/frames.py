"""Itemsets and rules as Polars frames, built from whole columns with no Python object for each row."""

from collections.abc import Sequence
from datetime import date
from functools import cached_property

import numpy as np
import polars as pl

from untaught.core.arrays import Array, Indices
from untaught.core.limits import require_memory
from untaught.core.messages import Message
from untaught.core.pool import run_blocks
from untaught.rules.derive import Rules, measures
from untaught.rules.itemsets import BLOCK, Itemsets

BYTES_AN_ITEM = 24
BYTES_A_ROW = 80
COLUMN_TYPES = {str: pl.String, int: pl.Int64, float: pl.Float64, bool: pl.Boolean, date: pl.Date}


class Speller:
    """Turns matrices of keys into a column of lists of items. Whole numbers are their own keys."""

    def __init__(self, labels: Array) -> None:
        self._labels = labels
        self.keys: Indices = np.arange(len(labels)) if labels.dtype == object else labels

    @cached_property
    def _typed(self) -> pl.Series | None:
        """The labels as a column; None for whole numbers, and where no Polars type would keep them as they are."""
        if self._labels.dtype != object:
            return None
        labels = self._labels.tolist()
        kind, *others = set(map(type, labels)) or {str}
        if others or kind not in COLUMN_TYPES or (kind is int and max(map(abs, labels)) >= 2**63):
            return None
        return pl.Series(labels, dtype=COLUMN_TYPES[kind])

    def lists(self, matrices: Sequence[Array]) -> pl.Series:
        """A list for each row of each matrix."""
        matrices = [matrix for matrix in matrices if len(matrix)] or [np.empty((0, 1), np.int64)]
        if self._labels.dtype == object and self._typed is None:
            rows = [row for matrix in matrices for row in self._labels[matrix].tolist()]
            return pl.Series(np.fromiter(rows, object, len(rows)), dtype=pl.Object)
        column, *others = (self._lists(matrix) for matrix in matrices)
        for other in others:
            column.append(other)
        return column

    def _lists(self, matrix: Array) -> pl.Series:
        # Indexing and casting are direct calls, where `gather` and `arr.to_list` would each plan a query.
        items = pl.Series(matrix.ravel()) if self._typed is None else self._typed[matrix.ravel().astype(np.uint32)]
        return items.reshape(matrix.shape).cast(pl.List(items.dtype))


def require_room(n_rows: int, n_items: int) -> None:
    """Refuse a table that would not fit in memory."""
    size = n_rows * BYTES_A_ROW + n_items * BYTES_AN_ITEM
    require_memory(size, f"A table of {n_rows:,} results", Message("Raise {min_support}, or set a lower {max_length}."))


def itemset_frame(speller: Speller, matrices: Sequence[Array], counts: Sequence[Array], n_baskets: int) -> pl.DataFrame:
    """The table of `frequent_itemsets`."""
    count = np.concatenate([np.empty(0, np.int64), *counts])
    return pl.DataFrame({"items": speller.lists(matrices), "count": count, "support": count / max(n_baskets, 1)})


def rule_frame(speller: Speller, itemsets: Itemsets, groups: Sequence[Rules]) -> pl.DataFrame:
    """The table of `association_rules`."""
    n_rules = sum(map(len, groups))
    require_room(n_rules, sum(len(rules) * (rules.antecedent_length + rules.consequent_length) for rules in groups))
    spelled = itemsets.spelled(speller.keys)
    antecedents = [np.empty((len(rules), rules.antecedent_length), np.int64) for rules in groups]
    consequents = [np.empty((len(rules), rules.consequent_length), np.int64) for rules in groups]
    nothing = np.empty(0, np.int64)
    columns: dict[str, Array] = {name: np.empty(n_rules) for name in measures(nothing, nothing, nothing, 1)}
    columns["count"] = np.empty(n_rules, np.int64)
    firsts = np.cumsum([0, *map(len, groups)])
    blocks = [(group, start) for group, rules in enumerate(groups) for start in range(0, len(rules), BLOCK)]

    def fill(block: int, _: int) -> None:
        group, start = blocks[block]
        part = slice(start, start + BLOCK)
        rules = groups[group].take(part)
        spelled[rules.antecedent_length].take(rules.antecedents, axis=0, out=antecedents[group][part], mode="clip")
        spelled[rules.consequent_length].take(rules.consequents, axis=0, out=consequents[group][part], mode="clip")
        values = measures(rules.counts, rules.antecedent_counts, rules.consequent_counts, itemsets.n_baskets)
        for name, column in (values | {"count": rules.counts}).items():
            columns[name][firsts[group] + start :][: len(rules)] = column

    run_blocks(fill, len(blocks))
    return pl.DataFrame({"antecedent": speller.lists(antecedents), "consequent": speller.lists(consequents)} | columns)
