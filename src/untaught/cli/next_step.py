"""The command to try next, which can be pasted as it is."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from untaught.cli.flags import typed
from untaught.commands.options.by_command import ApplyOptions, EditOptions, ExploreOptions
from untaught.commands.options.declaration import Options, declared
from untaught.commands.options.shared import StreamOptions, TableOptions
from untaught.core.wording import encodable

if TYPE_CHECKING:
    from untaught.commands.result import Result

MORE_FLAGGED = 20


def next_step(
    result: "Result", options: type[Options], values: Mapping[str, Any], folder: Path, format: str | None
) -> list[str]:
    """What it would do, and then the command. `values` are those that were typed for `options`."""
    values = {name: encodable(str(value)) if isinstance(value, Path) else value for name, value in values.items()}
    purpose, words = _suggestion(result, options, values, str(folder), format)
    return [f"Add --verbose for more. Next, to {purpose}:", f"    {shlex.join(['untaught', *words])}"]


def _suggestion(
    result: "Result", options: type[Options], values: Mapping[str, Any], folder: str, format: str | None
) -> tuple[str, list[str]]:
    command = result.command

    def again(**changes: Any) -> list[str]:
        return [command, *typed(options, {**values, **changes})]

    def those_of(shared: type[Options]) -> dict[str, Any]:
        return {name: values.get(name) for name in ("source", *(each.name for each, _ in declared(shared)))}

    def explore(**changes: Any) -> list[str]:
        return ["explore", *typed(ExploreOptions, those_of(TableOptions) | changes)]

    if result.advice and (better := result.advice[0].command):
        return "ask the question that suits these rows", shlex.split(better)[1:]
    if command == "apply":
        if result.drift and result.drift.drifted and result.groups:
            return "fit these rows and keep the numbers and names", explore(like=values["model"])
    elif result.model and len(result.slices) > 1:
        noun = result.findings.slice_noun
        by_size = sorted(result.slices, key=lambda each: -each.size)
        if command != "edit":
            edit = those_of(StreamOptions) | {"model": folder}
            if result.topics:
                edit |= {"inside": f"group {max(result.groups or (), key=lambda each: each.size).id}"}
                return "look inside the largest theme", ["edit", *typed(EditOptions, edit)]
            edit |= {"split": [by_size[0].id]}
            return f"split the largest {noun} (or --merge some)", ["edit", *typed(EditOptions, edit)]
        if unnamed := [each.id for each in by_size if each.description is None]:
            return f"name a {noun}", ["name", folder, f"{noun} {unnamed[0]}=Regulars"]
        placing = those_of(StreamOptions) | {"model": folder}
        return "place new rows, give their file to", ["apply", *typed(ApplyOptions, placing)]
    elif command == "anomalies":
        if result.n_flagged and values.get("within") and not (values.get("show") or values.get("no_rows")):
            return "see whose rows these are", again(show=[values["within"]])
        top = (result.n_flagged or 0) + MORE_FLAGGED
        if top < result.n_rows:
            return "flag the next strangest rows too", again(top=top, contamination=None)
    elif command == "rules" and result.rules and result.rules.best and not values.get("about"):
        return "see the rules for one item", again(about=result.rules.best[0].consequent[0])
    elif command == "communities":
        return "find smaller communities", again(resolution=min(2 * values.get("resolution", 1), 1000))
    elif command in ("validate", "segment-models"):
        outcome = values.get("labels") or values["target"]
        return "compare this with the table's own groups", explore(outcome=[outcome])
    if command in ("reduce", "cluster") or (format == "xlsx" and "source" in values):
        return "see what else is in the table", explore()
    return "get a workbook", [*again(write_table=None), "--format", "xlsx"]
