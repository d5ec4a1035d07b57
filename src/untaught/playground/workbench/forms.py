"""The controls for a plan. Their kinds, choices, defaults and help are those that the options declare."""

import re
from dataclasses import dataclass, replace
from inspect import Parameter
from pathlib import Path
from typing import Any, get_args

from untaught.commands.options.declaration import Option
from untaught.core.messages import Message
from untaught.findings.whole import ColumnReading
from untaught.playground.controls import CHOICES, FILES, LABELS, READING, control
from untaught.playground.views import render
from untaught.playground.workbench.plan import EXTRAS, Plan
from untaught.playground.workbench.questions import QUESTIONS
from untaught.playground.workbench.survey import MOST_COLUMNS_SHOWN, Survey
from untaught.playground.workbench.work import MOST_WEIGHT, Work
from untaught.rules.read.sources import Form
from untaught.tables.wishes import ROLES

# By value, the words for it, where the declaration lists none or its own would puzzle.
LISTS = {
    "separator": {",": "comma", ";": "semicolon", "tab": "tab", "|": "bar", "space": "space"},
    "decimal": {".": "point", ",": "comma"},
    "dates": {"dmy": "day first (dmy)", "mdy": "month first (mdy)", "ymd": "year first (ymd)"},
    "by": {way: way for way in ("behaviour", "people", "friends")},
    "form": {form: form for form in get_args(Form)},
}
# Where the declaration speaks of what only a terminal or Python can give.
HELP = {
    "sheet": "The workbook's sheet to read.",
    "model": "A model.untaught that you downloaded from an earlier result.",
    "like": "A model.untaught whose numbers and names the groups keep.",
}
FOR_DEVELOPERS = re.compile(r" In Python, .*| \{use\} picks its columns\.|; or a column of groups")


@dataclass(frozen=True)
class Control:
    """An option's control. One that takes a list has an entry for each of its `texts`, the last of which is empty.

    Attributes:
        kind: "switch", "file", "list" or "text".
        choices: For a list, the words for each value.
        blank: What no value means.
    """

    name: str
    label: str
    help: str
    kind: str
    texts: list[str]
    choices: dict[str, str]
    blank: str


def form_html(work: Work, survey: Survey, plan: Plan, columns: dict[str, ColumnReading] | None = None) -> str:
    """The parts of the page that say what is asked. `columns` are those of the plan's result."""
    question = plan.question
    controls = {name: _control(*each, plan, survey) for name, each in question.among(LABELS).items()}
    leading = [controls.pop(name) for name in question.leading]
    if len(survey.sheets) > 1:
        leading.insert(0, controls["sheet"])
    hidden = {"sheet", *(("encoding", "separator") if survey.sheets else ())}
    readings = {name: (columns or {}).get(name, own) for name, own in survey.columns.items()}
    values = {
        "work": work,
        "survey": survey,
        "plan": plan,
        "questions": QUESTIONS,
        "leading": leading,
        "others": [each for name, each in controls.items() if name in FILES | CHOICES],
        "reading": [each for name, each in controls.items() if name in READING and name not in hidden],
        "columns": list(readings.items())[:MOST_COLUMNS_SHOWN],
        "roles": ROLES,
        "most_weight": MOST_WEIGHT,
    }
    return render("workbench/form.html", **values)


def _control(parameter: Parameter, declaration: Option, plan: Plan, survey: Survey) -> Control:
    name = parameter.name
    texts = _texts(plan.values.get(name))
    if declaration.shape != "one" or not texts:
        texts.append("")
    help = Message(HELP.get(name) or FOR_DEVELOPERS.sub("", declaration.help)).worded(control)
    made = Control(name, LABELS[name], help, "text", texts, {}, _blank(parameter, declaration))
    if declaration.shape == "switch" or declaration.is_input:
        return replace(made, kind="file" if declaration.is_input else "switch", texts=texts[:1])
    if name == "sheet":
        listed = survey.sheets
    elif declaration.form == "COL":
        listed = (*survey.columns, *EXTRAS.get(name, ()))
    else:
        listed = declaration.form.split("|") if re.fullmatch(r"[a-z]+(\|[a-z]+)+", declaration.form) else ()
    choices = LISTS.get(name) or {value: value for value in listed}
    choices = {value: words for value, words in choices.items() if value != parameter.default}
    return replace(made, kind="list", choices=choices) if choices or declaration.form == "COL" else made


def _texts(value: Any) -> list[str]:
    if isinstance(value, dict):
        return [f"{key}={each}" for key, each in value.items()]
    entries = value if isinstance(value, tuple) else () if value is None else (value,)
    return [
        each.name if isinstance(each, Path) else f"{each:.15g}" if isinstance(each, float) else str(each)
        for each in entries
    ]


def _blank(parameter: Parameter, declaration: Option) -> str:
    if parameter.default is Parameter.empty:
        return "choose"
    if parameter.default not in (None, (), "auto"):
        return str(parameter.default)
    is_guessed = "Default:" in declaration.help or parameter.default == "auto" or parameter.name in READING
    return "automatic" if is_guessed or parameter.name in ("basket", "item", "target") else "none"
