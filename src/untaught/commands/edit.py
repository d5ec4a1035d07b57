"""`edit`: a saved model's segments merged or split, and then judged and described again."""

from dataclasses import replace
from typing import Any

import numpy as np

from untaught.commands.editor import Editor, TableEditor
from untaught.commands.explore import fit_by_recipe
from untaught.commands.function import command, filled, request_for
from untaught.commands.name import rename
from untaught.commands.options.by_command import EditOptions
from untaught.commands.publish_options import model_from
from untaught.commands.rfm.editor import CustomerEditor, reopened_clientele
from untaught.commands.rfm.ledger import Ledger
from untaught.core.errors import InputError, OptionError
from untaught.core.messages import Assumption
from untaught.core.progress import stage
from untaught.core.wording import listed
from untaught.dataset.dataset import Dataset
from untaught.dataset.meaning import SUBJECT_NOTE, WEIGHTS_NOTE
from untaught.dataset.options import Answer
from untaught.dataset.reopen import reopen_dataset
from untaught.dataset.result_columns import placed_by
from untaught.dataset.whole import Known
from untaught.describe.profiles import Profiler
from untaught.findings.groups import Group
from untaught.findings.whole import Findings
from untaught.model.drift.reference import baseline_of
from untaught.model.label_map import GivenNames
from untaught.model.table_model import TableModel
from untaught.steps.anomalies import new_anomalies
from untaught.steps.anomaly_part import AnomalyPart
from untaught.steps.draft import Draft
from untaught.steps.outcome import held_out
from untaught.steps.publish import PublishOptions


@command(EditOptions)
def edit(options: EditOptions) -> Answer:
    """Merge or split the segments of a saved model, as `untaught edit` does. A result has `merge` and `split` itself.

    Returns
    -------
    Result
        Its `edits` say what was done, and its `model` places new rows in the edited segments.

    Examples
    --------
    >>> from untaught import find_groups, simulate
    >>> rows = simulate.make("rings").rows
    >>> print(edit(find_groups(rows).model, rows, split=0).edits[0].sentence)
    Group 0 is split into groups 0 and 2.
    """
    model = model_from(options.model)
    if not model.label_maps or model.encoding is None:
        raise InputError("This model has no segments to edit. Those come from explore, cluster and rfm.")
    if options.inside is not None and (options.merge or options.split):
        raise OptionError("{inside} leaves the segments as they are. Give {merge} and {split} a run of their own.")
    if not (options.merge or options.split or options.names or options.inside is not None):
        raise OptionError("There is nothing to edit. Pass {merge:1,2}, {split:0} or {names}.")
    if options.k and not options.split:
        raise OptionError("{k} says how many pieces {split} makes. Pass both, or neither.")
    old = model.recipe
    recipe = replace(
        old, outcome=options.outcome or old.outcome, no_rows=options.no_rows or old.no_rows, sql=options.sql or old.sql
    )
    recipe = replace(recipe, dialect=options.dialect or old.dialect)
    model = replace(model, recipe=recipe)
    request = replace(
        request_for(options.source, options),
        **{name: getattr(recipe, name) for name in ("seed", "alpha", "subject", "row_weight", "map", "no_rows")},
    )
    publishing = filled(PublishOptions, options, sql=recipe.dialect or recipe.sql)
    editor: Editor
    if isinstance(model.preparer, Ledger):
        if recipe.outcome:
            raise OptionError("A sales log has no column for each customer to compare. Leave out {outcome}.")
        clientele, dataset = reopened_clientele(request, model, model.preparer, options.people)
        editor = CustomerEditor(_placed(dataset, model, clientele.findings), publishing, clientele)
    else:
        if options.people is not None:
            raise OptionError("{people} describes the customers of rfm, which did not make this model. Leave it out.")
        reasons = {recipe.row_weight: WEIGHTS_NOTE, recipe.subject: SUBJECT_NOTE}
        hold_out = {name: why for name, why in reasons.items() if name is not None} | held_out(recipe.outcome)
        with model.blaming_the_file():
            dataset = reopen_dataset(request, model, hold_out)
        editor = TableEditor(_placed(dataset, model, dataset.findings("edit")), publishing, recipe, fit_by_recipe)
    if options.inside is not None:
        return _inside(editor, options.inside, options.names)
    return editor.edited(options.merge, [(key, options.k) for key in options.split], options.names).answer()


def _inside(editor: Editor, key: int | str, names: GivenNames | None) -> Answer:
    """The `names` speak of what is found there."""
    answer = editor.inside(key)
    answer = replace(answer, findings=replace(answer.findings, command="edit"))
    if not (names and answer.model and answer.editor):
        return answer
    findings, rows, model = rename(answer.findings, answer.tables["rows"], answer.model, names)
    tables = {**answer.tables, "rows": rows}
    return replace(answer, findings=findings, tables=tables, model=model, editor=answer.editor.named(model.label_maps))


def _placed(dataset: Dataset, model: TableModel, findings: Findings) -> Draft:
    """The draft that the fit had, but for all that describes its slices."""
    with stage("Placing rows"), model.blaming_the_file():
        parts = model.parts
        if dataset.share_at_hand == 1 and (detector := next((p for p in parts if isinstance(p, AnomalyPart)), None)):
            columns, anomalies = new_anomalies(detector, dataset.table)
            parts = tuple(Known(columns) if part is detector else part for part in parts)
            shown = None if dataset.request.no_rows else anomalies
            findings = replace(findings, anomalies=shown, n_flagged=int(np.sum(columns["flagged"])))
        placed = placed_by(parts, dataset.table, dataset.rows)
    slices: dict[str, Any] = {}
    for label_map in model.label_maps:
        noun = label_map.noun
        if absent := np.setdiff1d(label_map.numbers, label_map.numbered(placed[noun])).astype(str).tolist():
            raise InputError(
                f"No row of this table is in {noun} {listed(absent)}, so that cannot be described. "
                "Edit with the table that the model was fitted on, or one like it."
            )
        stabilities = label_map.stabilities or (None,) * len(label_map.numbers)
        slices[f"{noun}s"] = tuple(Group(0, "", 0, 0.0, (), None, stability=each) for each in stabilities)
    findings = replace(findings, **slices)
    if model.baseline and model.baseline.n_rows != dataset.table.n_rows:
        note = Assumption(
            "These are not the rows that the model was fitted on. Its splits, sizes and rules go by these."
        )
        findings = replace(findings, notes=(*findings.notes, note))
    fitted = replace(model, baseline=baseline_of(dataset.table, model.specs), file_name="")
    return Draft(
        dataset,
        Profiler(dataset),
        findings,
        placed,
        model.parts,
        label_maps=model.label_maps,
        classifier=model.classifier,
        fitted=fitted,
    )
