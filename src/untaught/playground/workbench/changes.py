"""From what the user did on the page to the next `Work`."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from untaught.core.errors import require_choice
from untaught.playground.controls import CHOICES, READING
from untaught.playground.fields import Fields
from untaught.playground.workbench.bench import Run
from untaught.playground.workbench.questions import QUESTIONS, parsed
from untaught.playground.workbench.work import EDITS, MOST_WEIGHT, Edit, Work
from untaught.tables.options import ReadOptions
from untaught.tables.wishes import ROLES

MOST_ENTRIES = 50  # of an option that takes a list


def _updated(held: Mapping[Any, Any], key: Any, value: Any) -> dict[Any, Any]:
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
        ReadOptions(**(reading := _updated(work.reading, name, value)))  # refuses a value that no file could be read by
        return replace(work, reading=reading)
    return replace(work, chosen={**work.chosen, question: {**work.chosen.get(question, {}), name: value}})


def _without_file(work: Work, change: Fields) -> Work:
    return replace(work, files=_updated(work.files, change.text("name"), None), deed="the removal of a file")


def _with_role(work: Work, change: Fields) -> Work:
    column = change.text("name")
    role = require_choice("role", change.text("value"), ROLES) if change.text("value") else None
    return replace(work, roles=_updated(work.roles, column, role), deed=f'the role of "{column}"')


def _with_weight(work: Work, change: Fields) -> Work:
    column = change.text("name")
    weight = change.number("value", 0, MOST_WEIGHT)
    weights = _updated(work.weights, column, None if weight == 1 else weight)
    return replace(work, weights=weights, deed=f'the weight of "{column}"')


def with_file(work: Work | None, use: str, path: Path) -> Work:
    """A table begins new work, and any other file joins the work at hand."""
    deed = f'the opening of "{path.name}"'
    if work is None or use == "table":
        return Work(path, deed)
    return replace(
        work, files={**work.files, use: path}, deed=deed, question="apply" if use == "model" else work.question
    )


def _with_name(work: Work, shown: Run, change: Fields) -> Work:
    key = change.text("name")
    return replace(work, names=shown.slices.renamed(work.names, key, change.text("value")), deed=f"the name of {key}")


def _with_mark(work: Work, shown: Run, change: Fields) -> Work:
    row = change.count("name", 1, shown.result.n_rows)
    is_real = {"real": True, "fine": False}.get(require_choice("mark", change.text("value"), ("real", "fine", "")))
    marks = _updated(work.marks.get(shown.plan.table, {}), row, is_real)
    return replace(work, marks={**work.marks, shown.plan.table: marks}, deed=f"the mark of row {row:,}")


def _with_edit(work: Work, shown: Run, change: Fields) -> Work:
    plan = shown.plan
    if plan.opened and change.text("name") == "back":
        return replace(work, edits={**work.edits, plan.fit: plan.unedited.edits}, deed=f"the leaving of {plan.opened}")
    option = require_choice("The edit", change.text("name"), EDITS.keys() & shown.possible_edits)
    most = len(shown.slices.sizes) if option == "merge" else 1
    edit = Edit(option, shown.slices.checked(change.texts("value", most)))
    return replace(work, edits={**work.edits, plan.fit: (*plan.edits, edit)}, deed=edit.deed)


# The changes that a form makes, by their kinds.
SETTINGS: dict[str, Callable[[Work, Fields], Work]] = {
    "question": _with_question,
    "option": _with_option,
    "no_file": _without_file,
    "role": _with_role,
    "weight": _with_weight,
}
# Those that speak of the result that is shown.
OF_RESULTS: dict[str, Callable[[Work, Run, Fields], Work]] = {
    "name": _with_name,
    "mark": _with_mark,
    "edit": _with_edit,
}
