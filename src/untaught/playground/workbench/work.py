"""All that the user has said about a table. A change makes a new `Work`, so every earlier one can be gone back to."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from untaught.core.wording import listed
from untaught.playground.workbench.names import Name

EDITS = {"merge": "merging", "split": "splitting", "inside": "opening"}
MOST_WEIGHT = 4


@dataclass(frozen=True)
class Edit:
    """An option of `untaught edit`, and the groups or segments that it takes, as keys such as "segment 2"."""

    option: str
    keys: tuple[str, ...]

    @property
    def deed(self) -> str:
        """In words that follow "Undo"."""
        return f"the {EDITS[self.option]} of {listed(self.keys)}"


@dataclass(frozen=True)
class Work:
    """Nothing is dropped when it stops applying: a role waits for its column, and a name for its rows.

    Attributes:
        deed: What made this step, in words that follow "Undo".
        earlier: The id of the step before.
        question: None until one is chosen, for the one that fits best.
        chosen: By question, the values of its options. None overrules a guess.
        files: The uploads that options name.
        marks: By the rows that they speak of, whether each reviewed row is a real anomaly.
        edits: By the `fit` of the plan whose segments they speak of.
    """

    table: Path
    deed: str
    earlier: str | None = None
    question: str | None = None
    reading: Mapping[str, Any] = field(default_factory=dict)
    chosen: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    files: Mapping[str, Path] = field(default_factory=dict)
    roles: Mapping[str, str] = field(default_factory=dict)
    weights: Mapping[str, float] = field(default_factory=dict)
    names: tuple[Name, ...] = ()
    marks: Mapping[str, Mapping[int, bool]] = field(default_factory=dict)
    edits: Mapping[tuple[str, str], tuple[Edit, ...]] = field(default_factory=dict)
