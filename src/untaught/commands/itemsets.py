"""`frequent_itemsets` and `association_rules`."""

from collections.abc import Generator
from contextlib import contextmanager
from typing import Any, Literal

import numpy as np
import polars as pl

from untaught.core.arrays import is_dask
from untaught.core.errors import require_choice, require_count, require_number
from untaught.core.pool import threads
from untaught.rules.allowance import MAX_RESULTS
from untaught.rules.derive import derive_rules
from untaught.rules.frames import Speller, itemset_frame, require_room, rule_frame
from untaught.rules.mining import MINERS, Mine
from untaught.rules.read.sources import read_baskets
from untaught.rules.search import ANY_LENGTH, Search, as_written, least_count
from untaught.stream.itemsets import MineInParts, as_baskets
from untaught.stream.parts import dask_module

Algorithm = Literal["auto", "apriori", "fpgrowth", "eclat"]


def frequent_itemsets(
    baskets: Any,
    min_support: float = 0.01,
    *,
    max_length: int | None = None,
    kind: Literal["all", "closed", "maximal"] = "all",
    algorithm: Algorithm = "auto",
    max_results: int = MAX_RESULTS,
    n_jobs: int | None = None,
) -> pl.DataFrame:
    """Every set of items that enough baskets hold.

    Parameters
    ----------
    baskets : iterable, matrix, DataFrame or path
        Baskets, each an iterable of hashable items; a dense or sparse 0/1 matrix; a frame or a file; or what
        `read_baskets` returns, which takes options. A basket is a set: an item counts once. Also a Dask bag or series
        of baskets, or a Dask array or frame of 0 and 1.
    min_support : float or int, default=0.01
        A share of the baskets (a float) or a number of them (an int). Reaching it is enough.
    max_length : int or None, default=None
        The most items in an itemset.
    kind : {"all", "closed", "maximal"}, default="all"
        "closed" keeps the itemsets that no larger one matches in count, and "maximal" those that no larger frequent one
        contains. Larger ones count even if they are longer than `max_length`.
    algorithm : {"auto", "apriori", "fpgrowth", "eclat"}, default="auto"
        All give the same table. "auto" is Eclat, the fastest of them.
    max_results : int, default=10000000
        The most to find before giving up with a `LimitError`. Nothing is ever cut.
    n_jobs : int or None, default=None
        Threads; None is every allowed core. The result does not depend on it.

    Returns
    -------
    polars.DataFrame
        `items` (a sorted list), `count` and `support`; shortest itemsets first.

    Examples
    --------
    >>> from untaught import frequent_itemsets
    >>> baskets = [["bread", "milk"], ["bread", "jam", "milk"], ["bread"], ["tea"]]
    >>> frequent_itemsets(baskets, min_support=0.5).rows()
    [(['milk'], 2, 0.5), (['bread'], 3, 0.75), (['bread', 'milk'], 2, 0.5)]
    >>> frequent_itemsets(baskets, min_support=2, kind="maximal").rows()
    [(['bread', 'milk'], 2, 0.5)]
    """
    require_choice("kind", kind, ("all", "closed", "maximal"))
    with threads(n_jobs), _opened(baskets, min_support, max_length, max_results, algorithm) as mine:
        speller = Speller(mine.labels)
        if kind == "all":
            itemsets = mine.itemsets()
            counts = [level.counts for level in itemsets.levels[1:]]
            require_room(sum(map(len, counts)), sum(length * len(each) for length, each in enumerate(counts, 1)))
            matrices = itemsets.spelled(speller.keys)[1:]
        else:
            found, codes = mine.condensed(maximal=kind == "maximal")
            counts = [listed.counts for listed in found]
            require_room(sum(map(len, counts)), sum(listed.members.size for listed in found))
            matrices = [np.sort(speller.keys[codes][listed.members], axis=1) for listed in found]
        return itemset_frame(speller, matrices, counts, mine.n_baskets)


def association_rules(
    baskets: Any,
    min_support: float = 0.01,
    min_confidence: float = 0.5,
    *,
    max_length: int | None = None,
    max_consequent: int | None = None,
    about: Any = None,
    algorithm: Algorithm = "auto",
    max_results: int = MAX_RESULTS,
    n_jobs: int | None = None,
) -> pl.DataFrame:
    """Every rule that meets the thresholds, whether or not chance explains it. `find_rules` tests them.

    Parameters
    ----------
    baskets : iterable, matrix, DataFrame or path
        Baskets, each an iterable of hashable items; a dense or sparse 0/1 matrix; a frame or a file; or what
        `read_baskets` returns, which takes options. A basket is a set: an item counts once. Also a Dask bag or series
        of baskets, or a Dask array or frame of 0 and 1.
    min_support : float or int, default=0.01
        The share (a float) or number (an int) of baskets that must hold both sides.
    min_confidence : float, default=0.5
        The share of the antecedent's baskets that must hold the consequent too.
    max_length : int or None, default=None
        The most items on both sides together.
    max_consequent : int or None, default=None
        The most items on the right.
    about : hashable or None, default=None
        Only the rules with this item on either side. Only its baskets are searched, so it may be very rare.
    algorithm : {"auto", "apriori", "fpgrowth", "eclat"}, default="auto"
        All give the same table. "auto" is Eclat, the fastest of them.
    max_results : int, default=10000000
        The most to find before giving up with a `LimitError`. Nothing is ever cut.
    n_jobs : int or None, default=None
        Threads; None is every allowed core. The result does not depend on it.

    Returns
    -------
    polars.DataFrame
        `antecedent` and `consequent` (sorted lists), `support`, `confidence`, `lift`, `leverage`, `conviction` and
        `count`; shortest rules first.

    Examples
    --------
    >>> from untaught import association_rules
    >>> baskets = [["bread", "milk"], ["bread", "jam", "milk"], ["bread"], ["tea"]]
    >>> association_rules(baskets, min_support=2, min_confidence=0.8)["antecedent", "consequent", "lift"].rows()
    [(['milk'], ['bread'], 1.33...)]
    """
    require_number("min_confidence", min_confidence, 0, 1)
    longest = ANY_LENGTH if max_consequent is None else require_count("max_consequent", max_consequent)
    with threads(n_jobs), _opened(baskets, min_support, max_length, max_results, algorithm) as mine:
        itemsets = mine.itemsets() if about is None else mine.about(about)
        rules = derive_rules(itemsets, as_written(min_confidence), longest, max_results, about_first=about is not None)
        return rule_frame(Speller(mine.labels), itemsets, rules)


@contextmanager
def _opened(
    source: Any, min_support: float, max_length: int | None, max_results: int, algorithm: str
) -> Generator[Mine | MineInParts]:
    require_choice("algorithm", algorithm, MINERS)
    least_count(min_support, 1)  # a generator can be read only once, so mistakes are found before reading it
    longest = ANY_LENGTH if max_length is None else min(require_count("max_length", max_length), ANY_LENGTH)
    limit = require_count("max_results", max_results)
    if not is_dask(source):
        baskets = read_baskets(source).baskets
        yield Mine(Search(baskets, least_count(min_support, len(baskets)), longest, limit), algorithm)
        return
    columns = list(getattr(source, "columns", ()))  # a lone column may hold lists, and a lone item has no order
    with dask_module().dask_parts(source).then(as_baskets).kept() as parts:
        yield MineInParts(parts, min_support, longest, limit, columns if len(columns) > 1 else None)
