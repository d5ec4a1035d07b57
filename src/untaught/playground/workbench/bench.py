"""What the server holds for all open pages: every step of their work, and the latest results."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from secrets import token_hex
from threading import Lock
from typing import Any

from untaught.commands.function import request_for
from untaught.commands.result import Result
from untaught.core.errors import InputError
from untaught.dataset.dataset import Dataset
from untaught.dataset.opening import open_dataset
from untaught.playground.workbench.names import Slices
from untaught.playground.workbench.plan import Call, Plan
from untaught.playground.workbench.survey import Survey, survey
from untaught.playground.workbench.work import EDITS, Work

# Gives a job's value, from the worker.
Do = Callable[[Callable[[], Any]], Any]

MOST_RESULTS_KEPT = 24
MOST_BYTES_KEPT = 500_000_000
MOST_TABLES_LISTED = 8


@dataclass(frozen=True)
class Run:
    """A plan and its result, before any names."""

    plan: Plan
    result: Result
    n_bytes: int

    @cached_property
    def slices(self) -> Slices:
        """What can be named."""
        return Slices.of(self.result, self.plan.rows_of(self.result))

    @cached_property
    def dataset(self) -> Dataset:
        """The table, without the columns that had no say."""
        request = request_for(self.plan.values["source"], self.plan.question.options(**self.plan.values))
        ignored = {name: "" for name, column in self.result.columns.items() if column.role == "ignored"}
        return open_dataset(request, ignored)

    @property
    def possible_edits(self) -> list[str]:
        """A command repeats an edit from a model and the table, so none can follow the opening of a segment."""
        may_edit = self.slices.sizes and not self.plan.opened
        may_compare = (self.slices.sizes or self.result.findings.map) and self.result.sampling is None
        return [*(EDITS if may_edit else ()), *["compare"] * bool(may_compare)]

    def names(self, work: Work) -> dict[str, str]:
        """By key, those of the work's names that fit."""
        return {key: name.text for key, name in self.slices.matched(work.names).items()}

    def named(self, work: Work) -> Result:
        """The result with those names."""
        return self.result.named(names) if (names := self.names(work)) else self.result


class Bench:
    """Steps are small, and none is ever dropped. A result that was dropped is made again, and comes out the same.

    A page holds only the id of its step, so tabs share nothing that either can change.
    """

    def __init__(self) -> None:
        self._steps: dict[str, Work] = {}
        self._surveys: dict[str, Survey] = {}
        self._runs: dict[str, Run] = {}
        self._lock = Lock()

    def add(self, work: Work, earlier: str | None) -> str:
        """Keep a step that follows `earlier`, and give its id."""
        with self._lock:
            self._steps[step := token_hex(16)] = replace(work, earlier=earlier)
        return step

    def work(self, step: str) -> Work:
        """The work at a step."""
        if step not in self._steps:
            raise InputError("The playground was started again, and holds no earlier work. Choose the file again.")
        return self._steps[step]

    def latest(self, but: Path | None) -> list[dict[str, str]]:
        """The last step on each of the latest tables, for a page that was closed to go back to."""
        found: dict[Path, dict[str, str]] = {}
        with self._lock:
            for step, work in reversed(self._steps.items()):
                found.setdefault(work.table, {"step": step, "name": work.table.name})
        return [each for table, each in found.items() if table != but][:MOST_TABLES_LISTED]

    def survey(self, work: Work, do: Do) -> Survey:
        """The table, as the work says to read it."""
        key = repr((work.table, work.reading))
        if key not in self._surveys:
            self._surveys[key] = do(partial(survey, work.table, work.reading))
        return self._surveys[key]

    def plan(self, work: Work, do: Do) -> Plan:
        """What answers the work."""
        return Plan.of(work, self.survey(work, do))

    def run(self, plan: Plan, do: Do) -> Run:
        """The plan with its result."""
        key = repr(plan)
        if (run := self._runs.get(key)) is None:
            earlier = {"model": self.run(plan.unedited, do).result.model} if plan.edits else {}
            packed = do(partial(_packed, plan.last_call(), earlier))
            run = Run(plan, pickle.loads(packed), len(packed))
        with self._lock:
            others = {own: each for own, each in self._runs.items() if own != key}
            while others and (
                len(others) >= MOST_RESULTS_KEPT or sum(each.n_bytes for each in others.values()) > MOST_BYTES_KEPT
            ):
                del others[next(iter(others))]
            self._runs = others | {key: run}
        return run


def _packed(call: Call, earlier: dict[str, Any]) -> bytes:
    """A result holds far more than its tables, and only as bytes is its size known."""
    return pickle.dumps(call.run(**earlier))
