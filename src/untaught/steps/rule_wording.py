"""Judged rules in words, and as the table of rules.csv."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from untaught.core.wording import clipped, counted, listed, number, percent
from untaught.findings.rules import Rule, RuleSet
from untaught.rules.baskets import Baskets
from untaught.rules.derive import measures
from untaught.rules.sifting import Sifted, Thresholds
from untaught.rules.verdict import Judged, RuleStatus

VERDICTS = [verdict.name.lower() for verdict in RuleStatus]
AND = " & "
MOST_SPELLED = 500
MOST_SEARCHED = 100_000  # a few megabytes of a page


@dataclass(frozen=True)
class RuleWording:
    """Names the items of rules. With `joins_twins`, a consequent brings along the items that always come with it."""

    baskets: Baskets
    sifted: Sifted
    is_table: bool
    about: int | None
    joins_twins: bool

    @property
    def _unit(self) -> str:
        return "row" if self.is_table else "basket"

    @cached_property
    def _names(self) -> list[str]:
        return list(map(str, self.baskets.labels))

    @cached_property
    def _twins(self) -> dict[int, list[str]]:
        """By code: a leader stands for itself and its twins, and a twin for all but the leader."""
        leaders = self.sifted.leaders
        followers = {}
        codes = np.flatnonzero(leaders != np.arange(len(leaders))).tolist() if self.joins_twins else []
        for code in codes:
            followers.setdefault(int(leaders[code]), []).append(self._names[code])
        leading = {leader: [self._names[leader], *names] for leader, names in followers.items()}
        return leading | {code: followers[int(leaders[code])] for code in codes}

    def counts_by_name(self) -> dict[str, int]:
        """How many baskets hold each item."""
        return dict(zip(self._names, self.baskets.counts.tolist(), strict=True))

    def frame(self, rules: Judged) -> pl.DataFrame:
        """rules.csv."""
        names = pl.Series([*self._names, None], dtype=pl.String)  # so that -1 is no item
        left = pl.DataFrame({str(at): names.gather(codes) for at, codes in enumerate(rules.antecedents.T)})
        right = np.unique(rules.consequents)
        spelled = pl.Series([AND.join(self._consequent(code)) for code in right], dtype=pl.String)
        counts = rules.counts, rules.antecedent_counts, self.baskets.counts[rules.consequents]
        return pl.DataFrame(
            {
                "antecedent": left.select(pl.concat_str(pl.all(), separator=AND, ignore_nulls=True)).to_series(),
                "consequent": spelled.gather(np.searchsorted(right, rules.consequents)),
                "count": rules.counts,
                "antecedent_count": rules.antecedent_counts,
                "expected": rules.expected,
                **measures(*counts, len(self.baskets)),
                "p_value": rules.p_values(),
                "verdict": pl.Series(VERDICTS).gather(rules.verdicts),
            }
        )

    def rule_set(self, shown: Judged, asked: Thresholds) -> RuleSet:
        """The findings, with the best of the `shown` rules spelled out."""
        best = shown.take(slice(MOST_SPELLED))
        sifted = self.sifted
        n_real, n_repeats, n_redundant, n_chance = np.bincount(
            sifted.rules.verdicts, minlength=len(RuleStatus)
        ).tolist()
        return RuleSet(
            self._sentence(n_real, n_repeats, n_redundant, n_chance),
            self._search(asked),
            self._unit,
            len(self.baskets),
            sifted.min_count,
            sifted.min_confidence,
            sifted.max_length,
            len(sifted.rules),
            n_chance,
            n_redundant,
            n_repeats,
            n_real,
            len(shown),
            tuple(self._rule(best, at, p_value) for at, p_value in enumerate(best.p_values().tolist())),
            self.frame(shown.take(slice(MOST_SEARCHED))),
        )

    def _consequent(self, code: int) -> list[str]:
        return self._twins.get(code) or [self._names[code]]

    def _rule(self, rules: Judged, at: int, p_value: float) -> Rule:
        left = tuple(self._names[code] for code in rules.antecedents[at] if code >= 0)
        right = tuple(self._consequent(rules.consequents[at]))
        count = int(rules.counts[at])
        n_left = int(rules.antecedent_counts[at])
        expected = float(rules.expected[at])
        lift = count / n_left * len(self.baskets) / int(self.baskets.counts[rules.consequents[at]])
        sides = [listed([clipped(name) for name in side], most) for side, most in ((left, 8), (right, 2))]
        by_chance = "under 1" if expected < 1 else f"about {expected:,.0f}"
        sentence = (
            f"{percent(count / n_left)} of {self._unit}s with {sides[0]} also have {sides[1]} "
            f"({count:,} of {n_left:,}; {by_chance} by chance)."
        )
        verdict = VERDICTS[rules.verdicts[at]]
        return Rule(left, right, count, n_left, expected, count / n_left, lift, p_value, verdict, sentence)

    def _sentence(self, n_real: int, n_repeats: int, n_redundant: int, n_chance: int) -> str:
        n_found = len(self.sifted.rules)
        subject = "" if self.about is None else f" about {clipped(self._names[self.about])}"
        if not n_found:
            sentence = f"No rule{subject} meets the thresholds."
        elif n_found == n_chance:
            sentence = f"No rule{subject} stands out: chance can explain the {n_found:,} that met the thresholds."
        else:
            rest = [
                f"chance can explain {n_chance:,}" if n_chance else "",
                f"a simpler rule covers {n_redundant:,}" if n_redundant else "",
                f"another rule on the same items covers {n_repeats:,}" if n_repeats else "",
            ]
            worth = f"{counted(n_real, 'rule')}{subject} {'is' if n_real == 1 else 'are'} worth reading."
            others = listed([part for part in rest if part])
            sentence = worth + (f" Of the {n_found:,} that met the thresholds, {others}." if others else "")
        if self.about is not None:
            return f"{sentence} The item is in {counted(int(self.baskets.counts[self.about]), self._unit)}."
        is_small = not n_real and len(self.baskets) < 100
        return sentence + (f" With only {counted(len(self.baskets), self._unit)}, few rules could." if is_small else "")

    def _search(self, asked: Thresholds) -> str:
        sifted = self.sifted
        length = f"up to {sifted.max_length} items" if sifted.max_length else "any length"
        n_held = f"{sifted.min_count:,} of the {counted(len(self.baskets), self._unit)}"
        confidence = f"{number(100 * sifted.min_confidence)}%"
        chosen = "Thresholds" if asked != Thresholds() else "Thresholds, chosen for this data"
        return f"{chosen}: rules of {length}, seen in at least {n_held}, with a confidence of {confidence} or more."
