"""`segment-models`, step by step."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np

from untaught.commands.function import command, request_for
from untaught.commands.options.by_command import SegmentModelsOptions
from untaught.commands.segment_models.reading import Labelled, read_labelled
from untaught.commands.segment_models.verdict import contenders, helps, remarks, sentence
from untaught.core.arrays import Indices, Labels, Matrix, Vector
from untaught.core.days import spelled
from untaught.core.errors import OptionError, require_choice
from untaught.core.messages import Message, joined, option
from untaught.core.progress import stage
from untaught.core.sheet_size import expect_rows
from untaught.core.wording import clipped, counted, listed, number, with_unit
from untaught.dataset.column_names import resolved
from untaught.dataset.dataset import Dataset
from untaught.dataset.options import Answer
from untaught.dataset.result_columns import with_answers
from untaught.describe.profiles import Profiler
from untaught.features.coders import measurements
from untaught.findings.groups import Group
from untaught.findings.segment_models import Comparison, ModelledSegment
from untaught.findings.whole import ColumnReading
from untaught.metrics.clusters import members_of
from untaught.steps.outcome import measure_of, with_outcomes
from untaught.steps.segmented.cross_validate import Fold, copies, try_models
from untaught.steps.segmented.fitting import Plan, SegmentedFit, why_falls_back
from untaught.supervised.folds import N_FOLDS
from untaught.supervised.linear import Linear, LinearLearner
from untaught.supervised.scores import ScoreName, score
from untaught.supervised.target import Learner, Target
from untaught.tables.hints import column_named
from untaught.tables.roles.panel import find_design
from untaught.tables.table import Column

MODELS = ("linear", "tree", "forest")
MOST_LEVELS = 4 * N_FOLDS  # so few subjects are the levels of a category, and too few to deal into folds
MOST_SLOPES = 3
SLIGHTEST_SLOPE = 0.25


@command(SegmentModelsOptions)
def segment_models(options: SegmentModelsOptions) -> Answer:
    """Find out whether a model for each segment predicts `target` better than one model for all rows.

    Returns
    -------
    Result
        Its `helps` is true only for a gain beyond the folds' noise, and its `comparison` has the scores.

    Examples
    --------
    >>> import numpy as np, polars as pl
    >>> rng = np.random.default_rng(0)
    >>> size, price = rng.choice([20, 90], 400) + rng.normal(0, 5, 400), rng.normal(50, 10, 400)
    >>> sold = np.where(size > 50, 1, -1) * (price - 50) + rng.normal(0, 5, 400)
    >>> result = segment_models(pl.DataFrame({"size": size, "price": price, "sold": sold}), "sold")
    >>> result.helps, result.comparison.columns
    (True, ('size',))
    """
    request = request_for(options.source, options)
    learner, role = _learner(options.model, options.seed)
    plan = Plan(learner, options.segments, min_size=options.min_size)
    with stage("Reading"):
        labelled = read_labelled(request, options.target, role)
    whole = labelled.table
    expect_rows(whole.n_rows)
    target = labelled.target
    name = labelled.column.spec.name
    request = resolved(request, whole.cells.columns)
    by = tuple(column_named(given, whole.cells.columns) for given in options.by)
    if name in by:
        raise OptionError(
            'Segments cannot rest on the target "{name}", which new rows lack. Pass another to {by}.', name=name
        )
    table = whole if len(target) == whole.n_rows else whole.take(labelled.known)
    plan = replace(plan, by=by, weights=request.weights, media=request.media, seed=request.seed)
    design = find_design(table.columns)
    subjects = design.subjects if design.subjects is not None and design.subjects.max() >= MOST_LEVELS else None
    units = copies(table, target) if subjects is None else subjects
    folds, (fit, encoded, labels) = try_models(table, target, plan, units)

    measure: ScoreName = "R²" if not target.n_classes else "AUC" if plan.learner.gives_probabilities else "accuracy"
    models = contenders(folds, target, measure, plan.learner.title(bool(target.n_classes)))
    is_helped = helps(models, measure)
    rows = encoded.rows if table is whole else fit.inputs.encoding.transform(whole)
    dataset = Dataset(request, whole, {}, fit.inputs.encoding, rows)
    placed = fit.cut.place(rows)
    outcome = measure_of(labelled.column)
    groups = with_outcomes(_profiles(dataset, fit, placed), placed, outcome)
    held_out = _held_out(folds[:N_FOLDS])
    segments = tuple(
        _segment(group, members, target, held_out, measure, plan)
        for group, members in zip(groups, members_of(labels), strict=True)
    )
    if is_helped:  # or else the slopes' differences are noise
        segments = tuple(
            replace(each, slopes=_slopes(fit, each.id, encoded.inputs[labels == each.id])) for each in segments
        )
    comparison = Comparison(
        name,
        "classification" if target.n_classes else "regression",
        target.labels or None,
        measure,
        sentence(models, measure, any(own is not None for own in fit.own)),
        tuple(remarks(models, measure)),
        models,
        _method(labelled, len(folds), len(units) - len(np.unique(units)), "" if subjects is None else design.subject),
        fit.columns,
        _choice(fit, folds, plan, len(dataset.coders)),
        tuple(fold.n_segments for fold in folds),
        outcome.name,
    )
    findings = dataset.findings("segment-models")
    reading = ColumnReading(labelled.column.spec.role, "The target. " + labelled.column.spec.note, True)
    findings = replace(
        findings, columns=findings.columns | {name: reading}, segments=segments, helps=is_helped, comparison=comparison
    )
    return Answer(findings, {"rows": with_answers(whole.cells, {"segment": placed})})


def _learner(model: Any, seed: int) -> tuple[Learner, str | None]:
    """The kind of model, and the role that it needs the target to have. The default needs no scikit-learn."""
    if isinstance(model, str):
        require_choice(option("model"), model, MODELS)
        if model == "linear":
            return LinearLearner(), None
    from untaught.estimators.learner import EstimatorLearner, NamedLearner, role_predicted_by

    if isinstance(model, str):
        return NamedLearner(model, seed), None
    return EstimatorLearner(model, seed), role_predicted_by(model)


def _profiles(dataset: Dataset, fit: SegmentedFit, labels: Labels) -> tuple[Group, ...]:
    """Told by the columns that the segments rest on."""
    coders = tuple(coder for coder in dataset.coders if coder.source in fit.columns)
    narrow = replace(
        dataset, encoding=replace(dataset.encoding, coders=coders), rows=dataset.rows.take(fit.cut.view, axis=1)
    )
    groups = Profiler(narrow).describe(labels)
    column = dataset.table.column(coders[0].source)
    if len(fit.cut.view) > 1 or column.spec.role not in ("number", "date") or len(groups) == 1:
        return groups
    # "High" and "low" cannot tell several slices of one column apart.
    ranges = (measurements(column)[members] for members in members_of(labels))
    return tuple(
        replace(group, name=_span(column, own) or group.name) for group, own in zip(groups, ranges, strict=True)
    )


def _span(column: Column, values: Vector) -> str:
    if np.isnan(values).all():
        return ""
    ends = np.nanmin(values), np.nanmax(values)
    if column.spec.role == "date":
        texts = [spelled(end) for end in ends]
    else:
        texts = [with_unit(number(end, (ends[1] - ends[0]) / 10), column.spec.unit) for end in ends]
    return f"{clipped(column.spec.name)} {' to '.join(dict.fromkeys(texts))}"


def _held_out(folds: Sequence[Fold]) -> tuple[Matrix, Matrix]:
    """For every row, the two predictions of the fold that had not seen it."""
    order = np.argsort(np.concatenate([fold.held for fold in folds]))
    overall, segmented = zip(*((fold.overall, fold.segmented) for fold in folds), strict=True)
    return np.concatenate(overall)[order], np.concatenate(segmented)[order]


def _segment(
    group: Group, members: Indices, target: Target, held_out: tuple[Matrix, Matrix], measure: ScoreName, plan: Plan
) -> ModelledSegment:
    theirs = target.take(members)
    why = why_falls_back(theirs, plan.min_size)
    variance = float(theirs.values.var())
    one, own = (None if why or not variance else score(measure, theirs, each[members], variance) for each in held_out)
    described = {each.name: getattr(group, each.name) for each in fields(group)}
    return ModelledSegment(**described, falls_back=why or None, overall_score=one, segmented_score=own, slopes=())


def _slopes(fit: SegmentedFit, label: int, inputs: Matrix) -> tuple[str, ...]:
    """Where a segment's linear model differs most from the one for all."""
    own = fit.own[label]
    overall = fit.overall
    if not (isinstance(own, Linear) and isinstance(overall, Linear)) or own.n_classes > 2:
        return ()
    here, everywhere = (model.slopes[:, 0] * inputs.std(axis=0) for model in (own, overall))
    shifts = np.abs(here - everywhere)
    names = fit.inputs.names
    return tuple(
        f"{clipped(names[at])}: {_signed(here[at], shifts[at])}, against {_signed(everywhere[at], shifts[at])}"
        for at in np.argsort(-shifts, kind="stable")[:MOST_SLOPES]
        if shifts[at] > SLIGHTEST_SLOPE * shifts.max()
    )


def _signed(value: float, spread: float) -> str:
    text = number(value, spread)
    return text if text.startswith("-") or text == "0" else f"+{text}"


def _method(labelled: Labelled, n_folds: int, n_copies: int, subject: str) -> str:
    target = labelled.target
    said = [
        f"Scored on held-out rows, in {N_FOLDS} folds{', twice over' if n_folds > N_FOLDS else ''}. Each fold encodes "
        "and clusters its own training rows, without the target. Intervals (95%) allow for the folds' overlap."
    ]
    if n_unknown := labelled.table.n_rows - len(target):
        said.append(f"Left out {counted(n_unknown, 'row')} with no target.")
    if subject:
        said.append(f'The rows of each "{clipped(subject)}" stayed in one fold, so the scores are those on new ones.')
    elif n_copies:
        said.append(f"{counted(n_copies, 'repeated row')} stayed in one fold with the first of their kind.")
    if not target.n_classes and len(np.unique(target.values)) <= 10:
        said.append(
            Message(
                "The target has few values; if they are classes, pass {roles:{name}=category}.",
                name=labelled.column.spec.name,
            )
        )
    return joined(said)


def _choice(fit: SegmentedFit, folds: Sequence[Fold], plan: Plan, n_columns: int) -> str:
    columns = "all columns" if len(fit.columns) == n_columns > 1 else listed([clipped(name) for name in fit.columns])
    said = f"A fit on all rows cuts {counted(len(fit.cut), 'segment')}, by {columns}."
    if plan.k:
        return said
    n_alike = Counter((fold.n_segments, fold.columns) for fold in folds)[len(fit.cut), fit.columns]
    return f"{said} Each fold chose for itself, and {n_alike} of {len(folds)} chose the same."
