"""`validate`: the verdict and the scores for labels from anywhere."""

from dataclasses import replace

import numpy as np

from untaught.core.arrays import NOISE, Labels
from untaught.core.errors import InputError
from untaught.core.progress import stage
from untaught.core.wording import clipped
from untaught.metrics.clusters import members_of
from untaught.metrics.readings import describe, describe_agreement
from untaught.tables.table import Column
from untaught.verdict.evidence import gather_evidence
from untaught.verdict.judge import verdict_on
from untaught.workflows.draft import Draft
from untaught.workflows.grouping import describe_groups
from untaught.workflows.profiles import size_ranks
from untaught.workflows.request import Answer, Request
from untaught.workflows.row_map import add_map
from untaught.workflows.study import open_study

MOST_LABELS = 1000
NOISE_LABEL = "-1"


def validate(request: Request, labels: str, truth: str | None) -> Answer:
    """Judge the column `labels` on the other columns, and compare it with the column `truth`."""
    reasons = ({truth: "The truth that the labels are compared with."} if truth else {}) | {
        labels: "The labels judged."
    }
    reading = replace(
        request.reading,
        ignore=tuple(name for name in request.reading.ignore if name not in reasons),
        roles={**request.reading.roles, **dict.fromkeys(reasons, "category")},
    )
    study = open_study(replace(request, reading=reading), reasons)
    column = study.held_out[labels]
    codes = _codes(column)
    with stage("Judging"):
        verdict = verdict_on(gather_evidence(study.rows, study.encoding.origins, request.seed, study.trusted), codes)
    draft = describe_groups(Draft.start(study, "validate").add(placed={"group": codes}, verdict=verdict))
    with stage("Scoring"):
        scores = describe(study.rows, codes, random_state=request.seed) if codes.max() > 0 else None
        agreement = describe_agreement(_codes(study.held_out[truth]), codes) if truth else None
    names = [f"{clipped(labels)} = {clipped(column.values[int(members[0])])}" for members in members_of(codes)]
    groups = tuple(replace(group, name=name) for group, name in zip(draft.findings.groups or (), names, strict=True))
    return Answer(add_map(draft.add(groups=groups, scores=scores, agreement=agreement)).findings)


def _codes(column: Column) -> Labels:
    """Numbered by size. A blank and -1 are noise."""
    ranks = column.values.replace(NOISE_LABEL, None).rank("dense").cast(int).fill_null(0).to_numpy()
    codes = (ranks - 1).astype(np.int32)
    if codes.max() == NOISE:
        raise InputError(f'Column "{column.spec.name}" has no labels: every cell is blank or -1.')
    if codes.max() >= MOST_LABELS or (codes.max() == len(codes) - 1 > 1):
        raise InputError(
            f'Column "{column.spec.name}" has {codes.max() + 1:,} different values in {len(codes):,} rows, '
            f"so it does not look like labels. Name a column of at most {MOST_LABELS:,} repeated labels."
        )
    return size_ranks(codes)[codes]
