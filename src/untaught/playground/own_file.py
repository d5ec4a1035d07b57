"""Your file: `explore` on an uploaded table, what the page shows of it, and the files to take away."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from untaught.commands.explore import explore
from untaught.commands.function import request_for
from untaught.commands.options.by_command import ExploreOptions
from untaught.commands.result import Result
from untaught.core.errors import InputError
from untaught.core.messages import worded
from untaught.core.wording import counted, percent
from untaught.dataset.dataset import Dataset, open_dataset
from untaught.features.encoding import encode_table
from untaught.findings.whole import ColumnReading, Findings
from untaught.playground.choices import Choices, control
from untaught.playground.fields import Fields
from untaught.playground.views import render, verdict_html
from untaught.report.charts.row_map import map_chart
from untaught.steps.map import fit_map
from untaught.tables.read import read_table

# From findings and the values of the options to the findings as the command line gives them.
AsTyped = Callable[[Findings, dict[str, Any]], Findings]

EXAMPLE = Path(__file__).parents[1] / "data" / "penguins.csv"
MOST_COLUMNS_SHOWN = 200
MOST_PREVIEWED_CELLS = 200_000
SAME_GROUP = 0.8  # the share of their rows that two groups have in common, for a name to pass from one to the other


@dataclass(frozen=True)
class Refusal:
    """Why a table cannot be explored. If it could be read its columns are shown, as another role may mend that."""

    message: str
    columns: dict[str, ColumnReading]

    def view(self) -> dict[str, Any]:
        """What the page shows."""
        return {"error": self.message} | ({"columns": _columns_view(self.columns)} if self.columns else {})


@dataclass(frozen=True)
class Explored:
    """A finished run."""

    path: Path
    choices: Choices
    result: Result

    @property
    def noun(self) -> str:
        """What the finest partition consists of."""
        return "segment" if self.result.findings.is_cut else "group"

    @property
    def is_quick_to_map(self) -> bool:
        """Whether the map can follow a slider: encoding the table again takes next to no time."""
        found = self.result.findings
        return (
            found.map is not None
            and found.n_rows * len(found.columns) <= MOST_PREVIEWED_CELLS
            and all(column.role != "text" for column in found.columns.values())
        )

    def view(self, earlier: Explored | None, as_typed: AsTyped) -> dict[str, Any]:
        """What the page shows. `heirs` says which of the `earlier` groups live on, and as which."""
        found = worded(self.result.findings, control)
        used = sum(column.used for column in found.columns.values())
        return {
            "about": f"{counted(found.n_rows, 'row')} · {used:,} of {counted(len(found.columns), 'column')} used",
            "columns": _columns_view(found.columns),
            "verdict": verdict_html(found),
            "findings": render("findings.html", findings=found, noun=self.noun),
            "charts": {"map": map_chart(found.map.flat, found.slices, self.noun)} if found.map else {},
            "caption": _caption(found),
            "previews": self.is_quick_to_map,
            "heirs": heirs(earlier.result.findings, found) if earlier and earlier.path == self.path else {},
            "command": as_typed(found, {"source": self.path, **self.choices.options}).command_line,
        }

    def preview(self, fields: Fields) -> dict[str, Any]:
        """Where the map's rows lie under other weights, and their groups in this run."""
        if not (self.is_quick_to_map and (shown := self.result.findings.map)):
            raise InputError("This table is too large to preview.")
        weights = Choices.of(fields).weights
        dataset = self._dataset
        try:
            encoding, rows = encode_table(dataset.table, weights, pool_rare=True, media=dataset.request.media)
        except InputError:
            return {"points": [], "labels": []}  # the run that follows says what is wrong
        placed = fit_map(replace(dataset, encoding=encoding, rows=rows)).place(dataset.table, rows, {})
        return {
            "points": np.c_[placed["map_x"], placed["map_y"]][shown.rows - 1].tolist(),
            "labels": shown.labels.tolist(),
        }

    @cached_property
    def _dataset(self) -> Dataset:
        return open_dataset(request_for(self.path, ExploreOptions(self.path, **self.choices.options)))

    def named(self, fields: Fields, as_typed: AsTyped) -> Result:
        """The result under the user's names for its groups, as the command line would give it."""
        given = fields.part("names")
        names = {f"{self.noun} {label}": name for label in given.given if (name := given.text(label).strip())}
        result = self.result.named(names) if names else self.result
        values = {"source": self.path, "names": names, **self.choices.options}
        return replace(result, findings=as_typed(result.findings, values))


def explore_upload(path: Path, choices: Choices) -> Explored | Refusal:
    """The worker's job."""
    try:
        result = explore(path, **choices.options)
        # A large file's rows are made on demand from open files, which cannot pass to another process.
        return Explored(path, choices, replace(result, tables={**result.tables, "rows": result.rows}))
    except InputError as error:
        message = error.worded(control).replace(f"{path.parent}{os.sep}", "")
        specs = ()
    with suppress(InputError):
        specs = read_table(path, request_for(path, ExploreOptions(path, **choices.options)).reading).specs
    return Refusal(message, {spec.name: ColumnReading(spec.role, worded(spec.note, control), False) for spec in specs})


def heirs(earlier: Findings, later: Findings) -> dict[int, int]:
    """For each earlier group that is still much the same, its new number."""
    if not (earlier.map and later.map):
        return {}
    _, in_earlier, in_later = np.intersect1d(earlier.map.rows, later.map.rows, return_indices=True)
    before = earlier.map.labels[in_earlier]
    after = later.map.labels[in_later]
    return {
        int(old): int(new)
        for old, new in np.unique(np.c_[before, after], axis=0)
        if np.sum((before == old) & (after == new)) >= SAME_GROUP * np.sum((before == old) | (after == new))
    }


def _caption(found: Findings) -> str:
    if not found.map:
        return ""
    flat = f" A flat picture shows {percent(found.map.flat.shown or 0)} of how the rows differ."
    sample = f" This is a sample of {counted(len(found.map.rows), 'row')}."
    colours = f", coloured by the {len(found.slices)} segments below" * found.is_cut
    return (
        f"Each dot is a row{colours}."
        + flat * ((found.map.flat.shown or 1) < 0.995)
        + sample * (len(found.map.rows) < found.n_rows)
    )


def _columns_view(columns: Mapping[str, ColumnReading]) -> dict[str, Any]:
    shown = [{"name": name, **vars(column)} for name, column in columns.items()][:MOST_COLUMNS_SHOWN]
    rest = len(columns) - len(shown)
    return {"shown": shown, "rest": f"And {counted(rest, 'more column')}, read as the report says." if rest else ""}
