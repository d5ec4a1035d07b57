"""What every miner starts from: the thresholds, and the frequent items ranked from the rarest."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from numbers import Integral, Real
from typing import Any

import numpy as np

from untaught.core.arrays import Array, Indices
from untaught.core.errors import OptionError
from untaught.core.messages import Message
from untaught.kernels.baskets import Occurrences
from untaught.rules.allowance import MAX_RESULTS, Allowance, estimate_itemsets
from untaught.rules.baskets import Baskets
from untaught.rules.itemsets import Itemsets, from_depth_first

ANY_LENGTH = 2**31
N_BLOCKS = 48
CELLS_FOR_THREADS = 2_000
PIECE = 65_536


def least_count(min_support: Any, n_baskets: int) -> int:
    """The fewest baskets that meet `min_support`: a whole number is a count, and any other number is a share.

    Division rounds correctly, so `count / n` equals the float that stands for the same fraction; a product may not.

    >>> least_count(0.07, 100), least_count(5 / 6, 6), least_count(7, 100)
    (7, 5, 7)
    """
    if isinstance(min_support, Integral) and not isinstance(min_support, bool) and int(min_support) >= 1:
        return min(int(min_support), ANY_LENGTH)
    if isinstance(min_support, bool) or not isinstance(min_support, Real) or not 0 < float(min_support) <= 1:
        raise OptionError(
            "{min_support} must be a share above 0 and up to 1, such as 0.01, or a whole number of baskets; "
            "got {given!r}.",
            given=min_support,
        )
    share = as_written(min_support)
    n_baskets = max(n_baskets, 1)
    near = math.ceil(share * n_baskets)
    return next(count for count in (near - 1, near, near + 1) if count / n_baskets >= share)


def as_written(share: Any) -> float:
    """A threshold as a float. Widening a float32 would move 0.07 to just above 7 in 100."""
    return float(str(share)) if isinstance(share, np.floating) else float(share)


def rarest_first(counts: Indices, min_count: int) -> Indices:
    """The codes of the frequent items."""
    frequent = np.flatnonzero(counts >= min_count)
    return frequent[np.argsort(counts[frequent], kind="stable")]


def refusal(max_results: int, min_count: int, n_baskets: int, *, closed: bool = False) -> str:
    """What is said of a search that explodes."""
    return (
        f"More than {max_results:,} {'closed ' if closed else ''}itemsets are in at least "
        f"{min_count:,} of the {n_baskets:,} baskets. " + Message("Raise {min_support}, or set a lower {max_length}.")
    )


@dataclass(frozen=True)
class Search:
    """A search for the itemsets that `min_count` baskets hold. It leaves out the item with the code `without`."""

    baskets: Baskets
    min_count: int
    max_length: int = ANY_LENGTH
    max_results: int = MAX_RESULTS
    without: int = -1

    @cached_property
    def codes(self) -> Indices:
        """The frequent items, rarest first. An item's place here is its rank."""
        frequent = rarest_first(self.baskets.counts, self.min_count)
        return frequent[frequent != self.without]

    @property
    def depth(self) -> int:
        """The longest itemsets to look for. One that is longer has more subsets than the limit allows."""
        return min(self.max_length, self.max_results.bit_length(), 64)

    def occurrences(self) -> Occurrences:
        """The baskets by rank."""
        return self.baskets.occurrences(self.codes)

    def allowance(self, *, closed: bool = False) -> Allowance:
        """A fresh count against the limit."""
        refused = refusal(self.max_results, self.min_count, len(self.baskets), closed=closed)
        probe = partial(estimate_itemsets, self.baskets, self.min_count, self.max_length, closed=closed)
        return Allowance(self.max_results, refused, probe)

    def cuts(self, n_nodes: int) -> list[int]:
        """The bounds of the blocks in which to share out `n_nodes` subtrees."""
        n_blocks = min(N_BLOCKS, n_nodes) if len(self.baskets.items) >= CELLS_FOR_THREADS else 1
        return [block * n_nodes // max(n_blocks, 1) for block in range(n_blocks + 1)]

    def depth_first(self, below: Callable[[int, int, int], Iterator[Array]]) -> Itemsets:
        """Gather the records that `below(first rank, last rank, worker)` yields."""
        cuts = self.cuts(len(self.codes))
        pieces = self.allowance().gather(
            lambda block, worker: below(cuts[block], cuts[block + 1], worker), len(cuts) - 1, "Finding itemsets"
        )
        return from_depth_first(pieces, len(self.baskets), self.codes)


def partner_scratch(n_items: int) -> tuple[Array, Array]:
    """The tally and the marks of `find_partners`."""
    return np.zeros(n_items, np.int32), np.zeros(n_items // 64 + 1, np.int64)
