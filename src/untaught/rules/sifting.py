"""From baskets to judged rules, choosing the thresholds that were not given."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from untaught.core.arrays import Indices
from untaught.core.errors import require_count, require_number
from untaught.core.messages import option
from untaught.rules.about import itemsets_about
from untaught.rules.allowance import MAX_RESULTS, ExplosionError
from untaught.rules.baskets import Baskets
from untaught.rules.derive import derive_rules
from untaught.rules.eclat import eclat
from untaught.rules.itemsets import Itemsets
from untaught.rules.search import ANY_LENGTH, Search, as_written, least_count
from untaught.rules.verdict import Judged, RuleStatus, RuleTests, judge_rules

ITEMSETS_TO_TEST = 300_000
MOST_RULES_TO_TEST = MAX_RESULTS // 2
FEWEST_BASKETS = 3
FEWEST_FOR_ONE_ITEM = 2
SHARE_OF_BASKETS = 0.001
SHARE_OF_ROWS = 0.01
CONFIDENCE_IN_BASKETS = 0.1
CONFIDENCE_IN_ROWS = 0.5


@dataclass(frozen=True)
class Thresholds:
    """What the user asked for. None leaves the choice to `sift`."""

    min_support: float | None = None
    min_confidence: float | None = None
    max_length: int | None = None

    def __post_init__(self) -> None:
        if self.min_support is not None:
            least_count(self.min_support, 1)
        if self.min_confidence is not None:
            require_number(option("min_confidence"), self.min_confidence, 0, 1)
        if self.max_length is not None:
            require_count(option("max_length"), self.max_length, 2)


@dataclass(frozen=True)
class Sifted:
    """The judged rules, and the thresholds that were used. `leaders` is as in `RuleTests`."""

    rules: Judged
    min_count: int
    min_confidence: float
    max_length: int | None
    leaders: Indices

    @property
    def real(self) -> Judged:
        """The rules that neither chance nor another rule explains."""
        return self.rules.take(self.rules.verdicts == RuleStatus.REAL)


Miner = Callable[[Search, int | None], Itemsets]


def mine_in_memory(search: Search, about: int | None) -> Itemsets:
    """The itemsets of a search, or only those that a rule `about` one item needs."""
    return eclat(search) if about is None else itemsets_about(search, about, eclat)


def sift(
    baskets: Baskets,
    asked: Thresholds,
    *,
    by_size: bool,
    about: int | None = None,
    budget: int = ITEMSETS_TO_TEST,
    mine: Miner = mine_in_memory,
    owners: Indices | None = None,
) -> Sifted:
    """Find and judge the rules with one consequent. With no support given, the search grows to `budget` itemsets."""
    if asked.min_support is None:
        n_searched = len(baskets) if about is None else int(baskets.counts[about])
        usual_count = n_searched * (SHARE_OF_BASKETS if by_size else SHARE_OF_ROWS)
        lowest = Search(baskets, FEWEST_BASKETS if about is None else FEWEST_FOR_ONE_ITEM, max_results=budget)
        searches = _ever_narrower(lowest, usual_count, asked.max_length, 4 if by_size else 3)
        search, itemsets = _widest_search(searches, about, mine)
    else:
        longest = min(asked.max_length or ANY_LENGTH, ANY_LENGTH)
        search = Search(baskets, least_count(asked.min_support, len(baskets)), longest, MOST_RULES_TO_TEST)
        itemsets = mine(search, about)
    usual = CONFIDENCE_IN_BASKETS if by_size else CONFIDENCE_IN_ROWS
    confidence = usual if asked.min_confidence is None else as_written(asked.min_confidence)
    rules = derive_rules(itemsets, confidence, 1, MOST_RULES_TO_TEST, about_first=about is not None)
    trial = RuleTests(baskets, itemsets, int(np.sum(baskets.counts >= search.min_count)), by_size, about, owners)
    max_length = None if search.max_length == ANY_LENGTH else search.max_length
    return Sifted(judge_rules(trial, rules), search.min_count, confidence, max_length, trial.leaders)


def _widest_search(searches: Iterator[Search], about: int | None, mine: Miner) -> tuple[Search, Itemsets]:
    while True:
        search = next(searches)
        with suppress(ExplosionError):
            return search, mine(search, about)


def _ever_narrower(lowest: Search, usual_count: float, max_length: int | None, longest: int) -> Iterator[Search]:
    """Longer rules are given up before much rarer ones, since a rare pair is worth more than a common triple."""
    steps = [(longest, 1), (3, 1), (3, 2), (3, 5), (2, 1)] if max_length is None else [(min(max_length, ANY_LENGTH), 1)]
    search = lowest
    for length, count in dict.fromkeys((length, math.ceil(times * usual_count)) for length, times in steps):
        search = replace(lowest, max_length=length, min_count=max(count, lowest.min_count))
        yield search
    while True:
        search = replace(search, min_count=math.ceil(1.5 * search.min_count))
        yield search
