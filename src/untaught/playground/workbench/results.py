"""A run as the page shows it, and as the command line would write it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from untaught.commands.options.declaration import Options
from untaught.commands.result import Result
from untaught.core.errors import InputError, require_choice
from untaught.core.wording import counted
from untaught.describe.contrast import contrast
from untaught.features.encoding import encode_table
from untaught.findings.advice import Advice
from untaught.findings.whole import Findings
from untaught.playground.controls import control, on_the_page
from untaught.playground.views import render
from untaught.playground.workbench.bench import Run
from untaught.playground.workbench.plan import Plan, step_folder
from untaught.playground.workbench.questions import QUESTIONS
from untaught.playground.workbench.work import EDITS, Work
from untaught.report.page import page_values
from untaught.steps.map import fit_map
from untaught.store.folder import Writers

# From an options class, findings and the options' values to the findings as the command line gives them.
AsTyped = Callable[[type[Options], Findings, Mapping[str, Any]], Findings]

MOST_PREVIEWED_CELLS = 200_000
MOST_DIFFERENCES = 20


def as_written(run: Run, work: Work, as_typed: AsTyped) -> Result:
    """The result whose files are those of the command that is shown."""
    names = _names(run, work)
    result = run.result.named(names) if names else run.result
    call = run.plan.last_call()
    return replace(result, findings=as_typed(call.options, result.findings, {**call.values, "names": names}))


def command_for(run: Run, work: Work, as_typed: AsTyped) -> str:
    """What to type for the same files: a line for the fit, and one for each edit. Names go in the last."""

    def line(plan: Plan, **more: Any) -> str:
        call = plan.last_call()
        return str(as_typed(call.options, Findings(call.command, "", 0), {**call.values, **more}).command_line)

    edits = run.plan.edits
    earlier = [f"{line(replace(run.plan, edits=edits[:at]))} --out {step_folder(at)}" for at in range(len(edits))]
    return "\n".join([*earlier, line(run.plan, names=_names(run, work))])


def result_view(run: Run, work: Work, as_typed: AsTyped) -> dict[str, Any]:
    """The report's own sections and charts, with options called by their controls, and what the page adds to them."""
    plan = run.plan
    names = _names(run, work)
    result = run.result.named(names) if names else run.result
    found = on_the_page(result.findings)
    found = replace(found, spell=control, advice=found.advice and tuple(map(_as_a_question, found.advice)))
    values = page_values(found)
    marks = work.marks.get(plan.table, {}) if plan.command == "anomalies" else None
    html = render(
        "workbench/result.html",
        **values,
        plan=plan,
        marks=marks,
        files=list(downloads(result)),
        waiting=run.slices.waiting(work.names),
        has_other_edits=not plan.edits and any(edits and fit[0] == plan.subject for fit, edits in work.edits.items()),
        command=command_for(run, work, as_typed),
    )
    return {
        "html": html,
        "charts": values["drawn"]["charts"],
        "subject": plan.subject,
        "plan": hash(repr(plan)),
        "slices": {key: names.get(key, "") for key in run.slices.sizes},
        "edits": possible_edits(run),
        "marks": marks,
        "is_explore": plan.command == "explore",
        "previews": _is_quick_to_map(run),
    }


def downloads(result: Result) -> Writers:
    """The command's files, and the workbooks that it writes for the format xlsx."""
    return {**result.writers(), **result.writers("xlsx")}


def possible_edits(run: Run) -> list[str]:
    """A command repeats an edit from a model and the table, so none can follow the opening of a segment."""
    has_sides = bool(run.slices.sizes or run.result.findings.map)
    may_edit = run.slices.sizes and not run.plan.opened
    return [*(EDITS if may_edit else ()), *["compare"] * (has_sides and run.result.sampling is None)]


def contrast_html(run: Run, work: Work, sides: Sequence[Any]) -> str:
    """What sets apart two groups or segments; or one of them, or a list of rows, and the rest."""
    require_choice("The step", "compare", possible_edits(run))
    found = _telling(run.result.compare(*sides) if run.slices.sizes else _against_the_rest(run, sides[0]))
    names = _names(run, work)
    titles = [f"{side} ({names[side]})" if side in names else side for side in sides if isinstance(side, str)]
    first, second, *_ = *(titles or [f"these {counted(len(sides[0]), 'row')}"]), "the rest"
    lines = found.head(MOST_DIFFERENCES).rows(named=True)
    return render("workbench/contrast.html", first=first, second=second, lines=lines, n_more=len(found) - len(lines))


def _against_the_rest(run: Run, rows: Sequence[int]) -> pl.DataFrame:
    """For a result with a map and no groups."""
    chosen = np.array(rows, np.int64) - 1
    others = np.setdiff1d(np.arange(run.result.n_rows), chosen)
    if not (chosen.size and others.size):
        raise InputError("There is nothing to compare: draw round some of the dots, and not all.")
    return contrast(run.dataset, {"these rows": chosen, "the rest": others})


def _telling(differences: pl.DataFrame) -> pl.DataFrame:
    """Each column's largest difference, as its others mostly repeat that. Of yes and no, the commoner here."""
    ordered = differences.sort(
        pl.col("effect").abs().round(9), "effect", descending=True, nulls_last=True, maintain_order=True
    )
    return ordered.filter(pl.col("column").is_first_distinct() | (pl.col("measure") == "content"))


def _names(run: Run, work: Work) -> dict[str, str]:
    return {key: name.text for key, name in run.slices.matched(work.names).items()}


def _as_a_question(advice: Advice) -> Advice:
    if advice.command is None:
        return advice
    return Advice(f'{advice.sentence} choose "{QUESTIONS[advice.command.split()[1]].title}" above.')


def preview(run: Run, weights: Mapping[str, float]) -> dict[str, Any]:
    """Where the map's rows lie under other weights, and their groups in this run."""
    if not (_is_quick_to_map(run) and (shown := run.result.findings.map)):
        raise InputError("This table is too large to preview.")
    dataset = run.dataset
    try:
        encoding, rows = encode_table(dataset.table, weights, pool_rare=True, media=dataset.request.media)
    except InputError:
        return {"points": [], "labels": []}  # the run that follows says what is wrong
    placed = fit_map(replace(dataset, encoding=encoding, rows=rows)).place(dataset.table, rows, {})
    return {"points": np.c_[placed["map_x"], placed["map_y"]][shown.rows - 1].tolist(), "labels": shown.labels.tolist()}


def _is_quick_to_map(run: Run) -> bool:
    """Whether the map can follow a slider: encoding the table again takes next to no time."""
    found = run.result.findings
    return (
        found.map is not None
        and not run.plan.opened
        and "weights" in run.plan.question.by_column
        and run.plan.values.get("map") != "neighbours"
        and found.n_rows * len(found.columns) <= MOST_PREVIEWED_CELLS
        and all(column.role != "text" for column in found.columns.values())
    )
