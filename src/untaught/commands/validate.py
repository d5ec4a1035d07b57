"""`validate`: the verdict and the scores for labels from anywhere."""

from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from untaught.commands.function import command, request_for
from untaught.commands.options.by_command import ValidateOptions
from untaught.core.arrays import NOISE, Labels
from untaught.core.errors import InputError
from untaught.core.messages import Message
from untaught.core.order import rank_labels
from untaught.core.progress import stage
from untaught.core.wording import clipped, counted
from untaught.dataset.opening import open_dataset
from untaught.dataset.options import Answer
from untaught.dataset.whole import Whole
from untaught.metrics.clusters import members_of
from untaught.metrics.readings import describe, describe_agreement
from untaught.steps.draft import Draft
from untaught.steps.groups import describe_groups
from untaught.steps.map import add_map
from untaught.steps.profile import add_profile
from untaught.tables.parse.words import quoted, such_as
from untaught.tables.table import Column, Table
from untaught.verdict.judge import verdict_on
from untaught.verdict.search import gather_evidence

MOST_LABELS = 1000


@command(ValidateOptions)
def validate(options: ValidateOptions) -> Answer:
    """Judge and score the groups in a table's column `labels`, as `untaught validate` does.

    Returns
    -------
    Result
        Its `verdict` says whether the groups are real; `scores` and `agreement` measure them.

    Examples
    --------
    >>> from untaught import simulate
    >>> validate(simulate.make("moons").to_frame(), labels="truth").verdict.kind
    'distinct'
    """
    request = request_for(options.source, options)
    labels = options.labels
    truth = options.truth
    reasons = {truth: "The truth that the labels are compared with."} if truth else {}
    reasons[labels] = "The labels judged."
    dataset = open_dataset(request, reasons, labels=reasons, may_sample=True)
    column = dataset.held_out[labels]
    codes, notes = _by_size_in_all(dataset.whole, column, _codes(column))
    with stage("Judging"):
        origins = dataset.encoding.origins
        evidence = gather_evidence(dataset.rows, origins, request.seed, dataset.trusted, dataset.design, request.alpha)
        verdict = verdict_on(evidence, codes)
    draft = describe_groups(Draft.start(dataset, "validate").add(placed={"group": codes}, verdict=verdict))
    with stage("Scoring"):
        scores = describe(dataset.rows, codes, random_state=request.seed) if codes.max() > 0 else None
        agreement = describe_agreement(_codes(dataset.held_out[truth]), codes) if truth else None
    names = [
        f"{clipped(column.spec.name)} = {clipped(column.values[int(members[0])])}" for members in members_of(codes)
    ]
    groups = tuple(replace(group, name=name) for group, name in zip(draft.findings.groups or (), names, strict=True))
    draft = draft.add(groups=groups, scores=scores, agreement=agreement, notes=(*draft.findings.notes, *notes))
    return Answer(dataset.whole.in_full(add_map(add_profile(draft)).findings))


def _by_size_in_all(whole: Whole, column: Column, codes: Labels) -> tuple[Labels, tuple[str, ...]]:
    """The sample's codes, numbered by the labels' sizes in all rows; and a note on labels that the sample lacks."""
    count = partial(_count, column.spec.name, _noise_labels(column), whole.row_weight)
    counts = pl.concat(whole.tables.map(count, name="Counting the labels", small=True)).group_by("label").sum()
    counts = counts.with_columns(share=pl.col("weight") / pl.col("weight").sum()).drop_nulls("label")
    sampled = column.values.gather([int(members[0]) for members in members_of(codes)]).to_frame("label")
    found = sampled.join(counts, on="label", maintain_order="left")
    missed = counts.join(sampled, on="label", how="anti").sort("label")
    note = Message(
        "The sample holds no row of {labels}{example}. Their {rows} count as in no group.",
        labels=counted(len(missed), "rare label"),
        example=such_as(quoted(next(iter(missed["label"]), "")), ""),
        rows=counted(int(missed["size"].sum()), "row"),
    )
    ranks = whole.ranks("group", found["size"].to_numpy(), found["share"].to_numpy())
    return ranks[codes], (note,) if len(missed) else ()


def _count(name: str, noise: list[str], row_weight: str | None, batch: Table) -> pl.DataFrame:
    """Each label's rows and their weight. Noise has a null label."""
    labels = batch.column(name).values.replace(noise, None).to_frame("label")
    weights = 1.0 if row_weight is None else batch.column(row_weight).values
    return labels.with_columns(size=pl.lit(1, pl.Int64), weight=weights).group_by("label").sum()


def _noise_labels(column: Column) -> list[str]:
    """Beside blanks. Labels of only -1 and 1 are two groups, as classifiers and detectors write them."""
    return [] if set(column.values.drop_nulls().unique()) == {"-1", "1"} else ["-1"]


def _codes(column: Column) -> Labels:
    """Numbered by size."""
    ranks = column.values.replace(_noise_labels(column), None).rank("dense").cast(int).fill_null(0).to_numpy()
    codes = (ranks - 1).astype(np.int32)
    if codes.max() == NOISE:
        raise InputError(f'Column "{column.spec.name}" has no labels: every cell is blank or -1.')
    if codes.max() >= MOST_LABELS or (codes.max() == len(codes) - 1 > 1):
        raise InputError(
            f'Column "{column.spec.name}" has {codes.max() + 1:,} different values in {len(codes):,} rows, '
            f"so it does not look like labels. Name a column of at most {MOST_LABELS:,} repeated labels."
        )
    return rank_labels(codes)[codes]
