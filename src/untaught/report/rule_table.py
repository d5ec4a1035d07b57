"""The rules that the page searches and sorts."""

from typing import Any

import polars as pl

from untaught.findings.rules import RuleSet
from untaught.report.packing import packed

WORDS = ("antecedent", "consequent", "verdict")
NUMBERS = ("count", "antecedent_count", "expected", "lift")


def rule_table(rules: RuleSet) -> dict[str, Any]:
    """Column by column. Many rules share a side, so each is its place among the `texts`."""
    frame = rules.searched
    texts = pl.concat([frame[name] for name in WORDS]).unique(maintain_order=True)
    return {
        "texts": texts.to_list(),
        "sides": [packed(frame[name].cast(pl.Enum(texts)).to_physical()) for name in WORDS],
        "numbers": [packed(frame[name]) for name in NUMBERS],
        "nRules": rules.n_shown,
    }
