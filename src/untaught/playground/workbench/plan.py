"""From the work to the commands that answer it. The page runs these, and shows these, so the two cannot differ."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from inspect import Parameter
from pathlib import Path
from typing import Any

import untaught
from untaught.commands.options.by_command import EditOptions
from untaught.commands.options.declaration import Options
from untaught.commands.result import Result
from untaught.playground.controls import CHOICES, FILES, READING
from untaught.playground.workbench.questions import QUESTIONS, Question
from untaught.playground.workbench.survey import Survey, read_once
from untaught.playground.workbench.work import Edit, Work

READ_ALIKE = ("explore", "anomalies", "reduce")  # the others find a header by the names that they look for
KEEPING_OUT = ("outcome", "labels", "row_weight", "subject", "within")  # their columns have no say in likeness
EXTRAS = {"time": ("none",)}  # what may be picked beside the table's columns


@dataclass(frozen=True)
class Call:
    """A command by its names on the command line and in Python, and the values of its `options`."""

    command: str
    function: str
    options: type[Options]
    values: Mapping[str, Any]

    def run(self, **instead: Any) -> Result:
        """The worker's job."""
        if self.command in READ_ALIKE:
            reading = {name: value for name, value in self.values.items() if name in READING}
            instead["source"] = read_once(self.values["source"], **reading)
        result = getattr(untaught, self.function)(**{**self.values, **instead})
        if result.sampling is None or "rows" not in result.tables:
            return result
        # A large file's rows are made on demand from open files, which cannot pass to another process.
        return replace(result, tables={**result.tables, "rows": result.rows}, _editor=None)


@dataclass(frozen=True)
class Plan:
    """A command, the values of its options, and the edits of its result. Each of those is a command too.

    Attributes:
        table: Stands for the table's rows: it is the same for as long as a row's number means the same row.
    """

    command: str
    values: Mapping[str, Any]
    table: str
    edits: tuple[Edit, ...] = ()

    @classmethod
    def of(cls, work: Work, survey: Survey) -> "Plan":
        """What the user chose, where it applies to the table as it is read now, and else our guesses."""
        command = work.question or survey.fitting[0]
        question = QUESTIONS[command]
        reading = {**work.reading, "sheet": survey.sheet}
        values: dict[str, Any] = {question.table: work.table}
        values |= {name: reading.get(name) for name in question.among(READING)}
        values |= {name: work.files.get(name) for name in question.among(FILES)}
        values |= _chosen(question, work.chosen.get(command, {}), survey.guesses.get(command, {}), survey)
        by_column = _by_column(work, survey, {name for option in KEEPING_OUT for name in _picked(values.get(option))})
        values |= {name: by_column[name] or None for name in question.by_column}
        table = f"{work.table.parent.name} {survey.sheet} {survey.n_rows}"
        if command == "anomalies":
            marks = sorted(work.marks.get(table, {}).items())
            values["real"] = tuple(row for row, is_real in marks if is_real) or None
            values["fine"] = tuple(row for row, is_real in marks if not is_real) or None
        plan = cls(command, {name: value for name, value in values.items() if value is not None}, table)
        return replace(plan, edits=work.edits.get(plan.fit, ()))

    @property
    def subject(self) -> str:
        """Stands for the question and the table, whatever the options."""
        return f"{self.command} {self.table}"

    @property
    def fit(self) -> tuple[str, str]:
        """Stands for all that comes before the edits."""
        return self.subject, repr(self.values)

    @property
    def unedited(self) -> "Plan":
        """Without the last edit."""
        return replace(self, edits=self.edits[:-1])

    @property
    def opened(self) -> str | None:
        """The segment whose rows are all that the result has, if it is one."""
        return self.edits[-1].keys[0] if self.edits and self.edits[-1].option == "inside" else None

    @property
    def question(self) -> Question:
        """The command, as the page offers it."""
        return QUESTIONS[self.command]

    @property
    def lacking(self) -> list[str]:
        """The options that the command cannot do without, and has no value for."""
        offered = self.question.among(FILES | CHOICES).items()
        return [name for name, (own, _) in offered if own.default is Parameter.empty and name not in self.values]

    def last_call(self) -> Call:
        """The command that gives the result. An edit takes its model from the folder of the step before."""
        question = self.question
        if not self.edits:
            return Call(self.command, question.function, question.options, self.values)
        edit = self.edits[-1]
        values = {name: self.values[name] for name in ("source", *READING, "show", "people") if name in self.values}
        values["model"] = Path(step_folder(len(self.edits) - 1))
        values[edit.option] = edit.keys[0] if edit.option == "inside" else (",".join(edit.keys),)
        return Call("edit", "edit", EditOptions, values)

    def rows_of(self, result: Result) -> str:
        """Stands for the rows of its result, which for a sales log are customers."""
        ours = f"{self.table} {self.values.get('customer')} {len(result.tables.get('rows', ()))}"
        return f"{ours} {self.opened}" if self.opened else ours


def step_folder(n_edits: int) -> str:
    """Where the commands that are shown put the result that has so many edits."""
    return f"step-{n_edits + 1}"


def _chosen(question: Question, given: Mapping[str, Any], guesses: Mapping[str, str], survey: Survey) -> dict[str, Any]:
    values = {}
    for name, (_, declaration) in question.among(CHOICES).items():
        guess = guesses.get(name) or None
        guess = (guess,) if guess and declaration.shape == "list" else guess
        value = given.get(name, guess)
        is_gone = declaration.form == "COL" and not _picked(value) <= {*survey.columns, *EXTRAS.get(name, ())}
        values[name] = guess if is_gone else value
    return values


def _picked(value: Any) -> set[str]:
    return set(value if isinstance(value, tuple) else [value]) - {None}


def _by_column(work: Work, survey: Survey, kept_out: set[str]) -> dict[str, dict[str, Any]]:
    """The roles and weights that apply. A column that is `kept_out` for a job is neither weighed nor ignored."""
    roles = {name: role for name, role in work.roles.items() if name in survey.columns}
    ignored = {name for name, role in roles.items() if role == "ignored"}
    weighable = survey.columns.keys() - ignored - kept_out
    return {
        "roles": {name: role for name, role in roles.items() if name not in ignored & kept_out},
        "weights": {name: weight for name, weight in work.weights.items() if name in weighable},
    }
