"""All that the user has said about a table. A change makes a new `Work`, so every earlier one can be gone back to."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from untaught.core.errors import require_choice
from untaught.core.wording import listed
from untaught.playground.controls import CHOICES, READING
from untaught.playground.fields import Fields
from untaught.playground.workbench.names import Name
from untaught.playground.workbench.questions import QUESTIONS, parsed
from untaught.tables.options import ReadOptions
from untaught.tables.wishes import ROLES

EDITS = {"merge": "merging", "split": "splitting", "inside": "opening"}
MOST_WEIGHT = 4
MOST_ENTRIES = 50  # of an option that takes a list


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


def updated(held: Mapping[Any, Any], key: Any, value: Any) -> dict[Any, Any]:
    """A copy with this entry or, for None, without it."""
    return {own: each for own, each in {**held, key: value}.items() if each is not None}


def _with_question(work: Work, change: Fields) -> Work:
    question = require_choice("question", change.text("value"), QUESTIONS)
    return replace(work, question=question, deed="the choice of question")


def _with_option(work: Work, change: Fields) -> Work:
    question = require_choice("question", change.text("question"), QUESTIONS)
    offered = QUESTIONS[question].among(READING | CHOICES)
    name = require_choice("option", change.text("name"), offered)
    texts = change.texts("value", MOST_ENTRIES)
    value = parsed(name, offered[name][1], texts) if texts else None
    work = replace(work, deed=f'the change of "{(READING | CHOICES)[name]}"')
    if name in READING:
        ReadOptions(**(reading := updated(work.reading, name, value)))  # refuses a value that no file could be read by
        return replace(work, reading=reading)
    return replace(work, chosen={**work.chosen, question: {**work.chosen.get(question, {}), name: value}})


def _without_file(work: Work, change: Fields) -> Work:
    return replace(work, files=updated(work.files, change.text("name"), None), deed="the removal of a file")


def _with_role(work: Work, change: Fields) -> Work:
    column = change.text("name")
    role = require_choice("role", change.text("value"), ROLES) if change.text("value") else None
    return replace(work, roles=updated(work.roles, column, role), deed=f'the role of "{column}"')


def _with_weight(work: Work, change: Fields) -> Work:
    column = change.text("name")
    weight = change.number("value", 0, MOST_WEIGHT)
    weights = updated(work.weights, column, None if weight == 1 else weight)
    return replace(work, weights=weights, deed=f'the weight of "{column}"')


# The changes that a form makes, by their kinds.
SETTINGS: dict[str, Callable[[Work, Fields], Work]] = {
    "question": _with_question,
    "option": _with_option,
    "no_file": _without_file,
    "role": _with_role,
    "weight": _with_weight,
}
