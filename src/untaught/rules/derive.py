"""From itemsets to the rules that meet a confidence."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from untaught.core.arrays import Array, Vector
from untaught.core.messages import Message
from untaught.kernels.itemsets import shift_item
from untaught.rules.allowance import Allowance
from untaught.rules.itemsets import BLOCK, Itemsets, Level


@dataclass(frozen=True)
class Rules:
    """The rules with one length of antecedent and one of consequent. The arrays are nodes of their levels."""

    itemsets: Itemsets
    antecedent_length: int
    consequent_length: int
    wholes: Array  # the itemset of both sides
    antecedents: Array
    consequents: Array

    def __len__(self) -> int:
        return len(self.wholes)

    def take(self, which: Array | slice) -> Rules:
        """Some of the rules."""
        return replace(
            self, wholes=self.wholes[which], antecedents=self.antecedents[which], consequents=self.consequents[which]
        )

    @property
    def counts(self) -> Array:
        """How many baskets hold both sides of each rule."""
        return self.itemsets.levels[self.antecedent_length + self.consequent_length].counts[self.wholes]

    @property
    def antecedent_counts(self) -> Array:
        """How many baskets hold each rule's antecedent."""
        return self.itemsets.levels[self.antecedent_length].counts[self.antecedents]

    @property
    def consequent_counts(self) -> Array:
        """How many baskets hold each rule's consequent."""
        return self.itemsets.levels[self.consequent_length].counts[self.consequents]


def derive_rules(
    itemsets: Itemsets, min_confidence: float, max_consequent: int, max_results: int, *, about_first: bool = False
) -> list[Rules]:
    """Every rule of at least `min_confidence`; with `about_first`, of the itemsets that hold rank 0."""
    refusal = f"More than {max_results:,} rules meet the thresholds. " + Message(
        "Raise {min_support} or {min_confidence}, or set a lower {max_length}."
    )
    allowance = Allowance(max_results, refusal)
    levels = itemsets.levels
    found = []
    for length in range(2, len(levels)):
        level = levels[length]
        size = int((level.subsets.members[:, 0] == 0).sum()) if about_first else len(level)
        rules = np.zeros((size, 4), np.int32)  # each itemset as a rule with nothing on its right
        rules[:, 0] = rules[:, 1] = np.arange(size)
        for n_moved in range(1, min(max_consequent, length - 1) + 1):
            sides = levels[length - n_moved + 1], levels[n_moved]
            rules = _shift(rules, level, *sides, min_confidence, allowance)
            if not len(rules):
                break
            found.append(Rules(itemsets, length - n_moved, n_moved, rules[:, 0], rules[:, 1], rules[:, 2]))
    return found


def _shift(
    rules: Array, wholes: Level, antecedents: Level, consequents: Level, min_confidence: float, allowance: Allowance
) -> Array:
    assert antecedents.above is not None
    lookups = wholes.counts, antecedents.subsets, antecedents.above.counts, consequents.children

    def shift(block: int, _: int) -> Iterator[Array]:
        part = rules[block * BLOCK : (block + 1) * BLOCK]
        out = np.empty((len(part) * antecedents.subsets.members.shape[1], 4), np.int32)
        yield out[: shift_item(part, *lookups, min_confidence, out)]

    return np.concatenate(allowance.gather(shift, max(-(-len(rules) // BLOCK), 1), "Deriving rules"))


def measures(counts: Array, antecedent_counts: Array, consequent_counts: Array, n_baskets: int) -> dict[str, Vector]:
    """The usual measures of a rule. Conviction is infinite for a rule without exception."""
    support = counts / n_baskets
    confidence = counts / antecedent_counts
    base_rate = consequent_counts / n_baskets
    conviction = np.divide(1 - base_rate, 1 - confidence, out=np.full(len(counts), np.inf), where=confidence < 1)
    return {
        "support": support,
        "confidence": confidence,
        "lift": confidence / base_rate,
        "leverage": support - antecedent_counts / n_baskets * base_rate,
        "conviction": conviction,
    }
