"""A run as the page shows it, and as the command line would write it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from untaught.commands.options.declaration import Options
from untaught.commands.result import Result
from untaught.findings.advice import Advice
from untaught.findings.whole import Findings
from untaught.playground.controls import control, on_the_page
from untaught.playground.views import render
from untaught.playground.workbench.bench import Run
from untaught.playground.workbench.plan import Plan, step_folder
from untaught.playground.workbench.preview import is_quick_to_map
from untaught.playground.workbench.questions import QUESTIONS
from untaught.playground.workbench.work import Work
from untaught.report.page import page_values
from untaught.store.folder import Writers

# From an options class, findings and the options' values to the findings as the command line gives them.
AsTyped = Callable[[type[Options], Findings, Mapping[str, Any]], Findings]


def as_written(run: Run, work: Work, as_typed: AsTyped) -> Result:
    """The result whose files are those of the command that is shown."""
    result = run.named(work)
    call = run.plan.last_call()
    return replace(result, findings=as_typed(call.options, result.findings, {**call.values, "names": run.names(work)}))


def command_for(run: Run, work: Work, as_typed: AsTyped) -> str:
    """What to type for the same files: a line for the fit, and one for each edit. Names go in the last."""

    def line(plan: Plan, out: str = "", **more: Any) -> str:
        call = plan.last_call()
        typed = as_typed(call.options, Findings(call.command, "", 0), {**call.values, **more})
        return f"{typed.command_line} {typed.spell('out', out)}" if out else str(typed.command_line)

    edits = run.plan.edits
    earlier = [line(replace(run.plan, edits=edits[:at]), step_folder(at)) for at in range(len(edits))]
    return "\n".join([*earlier, line(run.plan, names=run.names(work))])


def result_view(run: Run, work: Work, as_typed: AsTyped) -> dict[str, Any]:
    """The report's own sections and charts, with options called by their controls, and what the page adds to them."""
    plan = run.plan
    names = run.names(work)
    result = run.named(work)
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
        "edits": run.possible_edits,
        "marks": marks,
        "is_explore": plan.command == "explore",
        "previews": is_quick_to_map(run),
    }


def downloads(result: Result) -> Writers:
    """The command's files, and the workbooks that it writes for the format xlsx."""
    return {**result.writers(), **result.writers("xlsx")}


def _as_a_question(advice: Advice) -> Advice:
    if advice.command is None:
        return advice
    return Advice(f'{advice.sentence} choose "{QUESTIONS[advice.command.split()[1]].title}" above.')
