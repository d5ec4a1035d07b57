"""All that depends on the slices, found again once they have been edited."""

from dataclasses import replace
from typing import Any

from untaught.core.progress import stage
from untaught.dataset.metric import geometry_of
from untaught.model.presenting import AboutGroups
from untaught.model.recipe import Recipe
from untaught.steps.draft import Draft
from untaught.steps.groupings import find_groupings
from untaught.steps.groups import describe_groups, evidence_in
from untaught.steps.heat_map import add_heat_map
from untaught.steps.map import draw_map
from untaught.steps.methods.registry import AUTO
from untaught.steps.outcome import add_outcome
from untaught.steps.per_row_check import check_per_row
from untaught.steps.segments import describe_segments
from untaught.steps.topics import describe_topics
from untaught.verdict.judge import verdict_on


def with_evidence(draft: Draft, recipe: Recipe) -> Draft:
    """The draft with the evidence of gaps that its fit had, if it has none yet."""
    if draft.evidence:
        return draft
    with stage("Looking for gaps"):
        if recipe.method == AUTO:
            groupings = find_groupings(draft.dataset, recipe.k)
            fit = groupings.strongest.fit
            return replace(draft, evidence=fit.evidence, topics=fit.topics, sliced=groupings.sliced)
        geometry = geometry_of(draft.dataset, recipe.metric or "euclidean", raw=recipe.raw)
        return replace(draft, evidence=evidence_in(geometry), judged=geometry.kept)


def described_again(draft: Draft, recipe: Recipe) -> Draft:
    """The verdict, the profiles, the outcome and the pictures of a table's slices."""
    before = draft.findings
    verdict = draft.evidence and verdict_on(draft.evidence, draft.placed["group"][draft.judged])
    draft = check_per_row(describe_groups(draft.add(verdict=verdict, basis=None)))
    fresh = draft.findings.basis or ()
    basis = (*fresh, *(each for each in before.basis or () if each not in fresh and not isinstance(each, AboutGroups)))
    draft = draft.add(basis=tuple(dict.fromkeys(basis)), elbow=None, diagram=None)
    draft = draft.add(groups=_as_stable(draft.findings.groups, before.groups))
    if before.segments:
        stability = dict(enumerate(each.stability for each in before.segments))
        draft = (describe_topics if recipe.has_topics else describe_segments)(draft.add(topics=None), stability)
    draft = add_heat_map(add_outcome(draft, recipe.outcome))
    if row_map := draft.findings.map:  # the dots stay where they are
        return draft.add(map=replace(row_map, labels=draft.slice_labels[row_map.rows - 1]))
    return draw_map(draft)


def _as_stable(slices: Any, before: Any) -> Any:
    return tuple(replace(new, stability=old.stability) for new, old in zip(slices, before, strict=True))
