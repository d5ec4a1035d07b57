"""Association rules, and what the test made of them."""

from dataclasses import dataclass, field
from typing import Any

from untaught.core.messages import Message

SEE_ALL = Message("The option {everything} shows every rule that met the thresholds, with its verdict.")


@dataclass(frozen=True)
class Rule:
    """Where the antecedent is, the consequent tends to be."""

    antecedent: tuple[str, ...]
    consequent: tuple[str, ...]
    count: int
    antecedent_count: int
    expected: float  # the count that chance would give
    confidence: float
    lift: float
    p_value: float  # allowing for the size of the search
    verdict: str
    sentence: str


@dataclass(frozen=True)
class ItemGraph:
    """The items of the best rules, placed so that linked ones are near. A link is (from, to, the rule's number)."""

    items: tuple[str, ...]
    counts: tuple[int, ...]
    x: tuple[float, ...]
    y: tuple[float, ...]
    links: tuple[tuple[int, int, int], ...]


@dataclass(frozen=True)
class RuleSet:
    """The rules that met the thresholds, counted by verdict, and the best of those shown."""

    sentence: str
    search: str  # the thresholds, in words
    unit: str  # "basket" or "row"
    n_baskets: int
    min_count: int
    min_confidence: float
    max_length: int | None
    n_found: int
    n_chance: int
    n_redundant: int
    n_repeats: int
    n_real: int
    n_shown: int  # the rows of rules.csv
    best: tuple[Rule, ...]
    searched: Any = field(compare=False, repr=False, metadata={"summary": False})  # the top of rules.csv, as a frame
    graph: ItemGraph | None = field(default=None, metadata={"summary": False})
    how_to_see_all: str = field(default=SEE_ALL, metadata={"summary": False})
