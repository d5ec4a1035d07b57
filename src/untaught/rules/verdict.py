"""Which rules are worth reading: those that chance does not explain, and that add to what simpler rules say."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields, replace
from enum import IntEnum
from functools import cached_property
from statistics import NormalDist
from typing import TYPE_CHECKING

import numpy as np

from untaught.core.arrays import Array, Indices, Vector
from untaught.rules.baskets import Baskets
from untaught.rules.derive import Rules
from untaught.rules.evidence import Contrast
from untaught.rules.itemsets import Itemsets
from untaught.rules.null import SizeNull, fit_null

if TYPE_CHECKING:
    from untaught.rules.habits import Habits

FALSE_ALARMS = 0.05  # the chance of any false rule in the whole search
LEAST_ODDS_RATIO = 1.2  # with very many baskets, even a trifle is significant


class RuleStatus(IntEnum):
    """What became of a rule."""

    REAL = 0
    REPEAT = 1  # real, but another rule on the same items is shown
    REDUNDANT = 2  # it adds too little to a simpler rule, or to the consequent's own rate
    CHANCE = 3


@dataclass(frozen=True)
class Judged:
    """Rules with one consequent, and the verdict on each. Items are codes; antecedents are filled up with -1."""

    antecedents: Array
    consequents: Array
    counts: Array
    antecedent_counts: Array
    expected: Vector  # the count that chance would give
    scores: Vector  # the normal score of the weakest test that the rule was put to
    n_tests: Vector  # what a p-value is multiplied by, for the size of the search
    verdicts: Array

    def __len__(self) -> int:
        return len(self.counts)

    def take(self, which: Array | slice) -> Judged:
        """Some of the rules."""
        return Judged(*(getattr(self, each.name)[which] for each in fields(self)))

    def p_values(self) -> Vector:
        """Each rule's p-value, allowing for the size of the search."""
        tails = np.fromiter(map(math.erfc, self.scores / math.sqrt(2)), float, len(self)) / 2
        return np.minimum(tails * self.n_tests, 1)


@dataclass(frozen=True)
class RuleTests:
    """A search whose rules are to be judged.

    Attributes:
        n_items: How many items were common enough to be in a rule.
        by_size: Whether chance keeps each basket's size. A table's rows have one item a column whatever they hold, so
            its null is that the columns are independent.
        about: The code of the item that every rule had to hold.
        owners: The number of each basket's customer, or a row's subject, where that is known.
    """

    baskets: Baskets
    itemsets: Itemsets
    n_items: int
    by_size: bool
    about: int | None = None
    owners: Indices | None = None

    @cached_property
    def habits(self) -> Habits:
        """Chance, where it keeps each customer's favourites."""
        from untaught.rules.habits import Habits  # `explore` has no use for SciPy's sparse arrays

        assert self.owners is not None
        return Habits(self.baskets, self.owners)

    @cached_property
    def null(self) -> SizeNull:
        """Chance, where it keeps the sizes."""
        return fit_null(self.baskets, self.itemsets.codes)

    @cached_property
    def leaders(self) -> Indices:
        """For each code, the first of the items that are in exactly the same baskets: often just itself."""
        leaders = np.arange(len(self.baskets.labels))
        codes = self.itemsets.codes
        for pairs in self.itemsets.levels[2:3]:
            singles = self.itemsets.levels[1].counts
            are_twins = (pairs.counts == singles[pairs.parents]) & (pairs.counts == singles[pairs.ranks])
            # Twins have equal counts, so their ranks follow their codes, with the item asked about in front.
            first = np.arange(len(codes))
            np.minimum.at(first, pairs.ranks[are_twins], pairs.parents[are_twins])
            leaders[codes] = codes[first]
        return leaders

    def n_tests(self, length: int) -> float:
        """All the tests of this length that there could have been, doubled for each item past the first.

        So pairs may use half of the false alarms, triples a quarter, and so on (Webb's layered critical values, 2008).
        """
        n_itemsets = math.comb(self.n_items, length) if self.about is None else math.comb(self.n_items - 1, length - 1)
        return float(min(n_itemsets * (length if length > 2 else 1) * 2 ** (length - 1), 10**290))


def judge_rules(trial: RuleTests, groups: list[Rules]) -> Judged:
    """Every rule with its verdict, best first: by verdict, then by the strength of the evidence."""
    width = max((rules.antecedent_length for rules in groups), default=1)
    if not groups:
        nothing = np.empty(0, np.int64)
        return Judged(np.empty((0, width), np.int64), nothing, nothing, nothing, *np.empty((3, 0)), nothing)
    parts = [_mark_repeats(trial, _judge(trial, rules, width)) for rules in groups]
    judged = Judged(*(np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(Judged)))
    return judged.take(np.lexsort((-judged.scores, judged.verdicts)))


def _judge(trial: RuleTests, rules: Rules, width: int) -> Judged:
    length = rules.antecedent_length
    codes = trial.itemsets.codes
    n_tests = trial.n_tests(length + 1)
    bar = -NormalDist().inv_cdf(FALSE_ALARMS / n_tests)
    members = trial.itemsets.levels[length].subsets.members[rules.antecedents]

    overall = Contrast.of(rules.counts, rules.antecedent_counts, rules.consequent_counts, len(trial.baskets))
    by_chance = np.zeros(len(rules))
    odds_ratio = 1.0
    if trial.by_size:
        by_chance = trial.null.expected(members, rules.consequents)
        if length == 1:  # either item's baskets give an estimate; the higher makes one verdict for both directions
            by_chance = np.maximum(by_chance, trial.null.expected(rules.consequents[:, None], members[:, 0]))
        odds_ratio = overall.odds_ratio(by_chance, overall.n_right - by_chance)
    scores = overall.score(odds_ratio)
    verdicts = np.where(scores < bar, RuleStatus.CHANCE, RuleStatus.REDUNDANT)
    standing = np.flatnonzero((scores >= bar) & (overall.n_both >= overall.expected(LEAST_ODDS_RATIO * odds_ratio)))

    for position in range(length if length > 1 else 0):
        simpler = _without(rules.take(standing), position)
        odds = 1.0
        if trial.by_size:
            moved_last = members[standing][:, np.roll(np.arange(length), -position - 1)]
            outside = trial.null.expected(moved_last, rules.consequents[standing], lacking_last=True)
            odds = simpler.odds_ratio(by_chance[standing], outside)
        scores[standing] = np.minimum(scores[standing], simpler.score(odds))
        standing = standing[(scores[standing] >= bar) & (simpler.n_both >= simpler.expected(LEAST_ODDS_RATIO * odds))]
    if trial.owners is not None and len(standing):
        items = codes[np.column_stack((members[standing], rules.consequents[standing]))]
        # In a table, a rule that names a subject speaks of that one alone.
        is_general = trial.by_size | ~trial.habits.is_a_name[items].any(axis=1)
        general = standing[is_general]
        scores[general] = trial.habits.scores(items[is_general], scores[general], bar)
        verdicts[standing] = RuleStatus.CHANCE
        standing = standing[scores[standing] >= bar]
    verdicts[standing] = RuleStatus.REAL

    antecedents = np.pad(np.sort(codes[members], axis=1), ((0, 0), (0, width - length)), constant_values=-1)
    counts = rules.counts, rules.antecedent_counts, overall.expected(odds_ratio)
    return Judged(antecedents, codes[rules.consequents], *counts, scores, np.full(len(rules), n_tests), verdicts)


def _without(rules: Rules, position: int) -> Contrast:
    """Each rule among the baskets of the simpler one that lacks this item of its antecedent."""
    shorter, level, longer = rules.itemsets.levels[rules.antecedent_length - 1 : rules.antecedent_length + 2]
    comes_later = level.subsets.members[rules.antecedents, position] > rules.consequents
    simpler_itemsets = longer.subsets.without[rules.wholes, position + comes_later]
    simpler_antecedents = level.subsets.without[rules.antecedents, position]
    return Contrast.of(
        rules.counts, rules.antecedent_counts, level.counts[simpler_itemsets], shorter.counts[simpler_antecedents]
    )


def _mark_repeats(trial: RuleTests, judged: Judged) -> Judged:
    """Keep one real rule for each set of items: the surest, or the surest that starts from the item asked about."""
    real = np.flatnonzero(judged.verdicts == RuleStatus.REAL)
    rules = judged.take(real)
    # Of twins only the leader speaks, and the one rule from it to them stands for all.
    left = rules.antecedents
    right = trial.leaders[rules.consequents]
    has_leaders = ((left < 0) | (trial.leaders[left] == left)).all(axis=1)
    may_speak = has_leaders & ((right == rules.consequents) | (right == left[:, 0]))
    items = np.sort(np.column_stack((left, right)), axis=1)
    order = np.lexsort((rules.consequents, rules.antecedent_counts, rules.consequents == trial.about, *items.T))
    order = order[may_speak[order]]
    is_first = np.diff(items[order], axis=0, prepend=-2).any(axis=1)
    verdicts = judged.verdicts.copy()
    verdicts[real] = RuleStatus.REPEAT
    verdicts[real[order[is_first]]] = RuleStatus.REAL
    return replace(judged, verdicts=verdicts)
