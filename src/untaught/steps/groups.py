"""Finding a table's groups, by any method, and judging them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from untaught.cluster.gaussians import Mixture
from untaught.core.arrays import NOISE, Array, Labels, Matrix, Vector
from untaught.core.errors import InputError, OptionError
from untaught.core.order import rank_labels
from untaught.core.progress import stage
from untaught.core.stored import is_within
from untaught.core.wording import counted
from untaught.dataset.metric import Coding, Geometry, geometry_of, placeable
from untaught.describe.languages import language_notes
from untaught.findings.groups import Method
from untaught.findings.pictures import Dendrogram, Reachability
from untaught.neighbors.distinct import distinct_rows
from untaught.steps.draft import Draft
from untaught.steps.groupings import described, find_groupings, set_aside
from untaught.steps.methods.choose_k import kmeans_elbow
from untaught.steps.methods.registry import AUTO, METHODS
from untaught.steps.methods.settings import Settings
from untaught.steps.per_row_check import check_per_row
from untaught.steps.robustness import left_out, restatements
from untaught.steps.stability import group_stability, method_stability
from untaught.tables.roles.panel import NO_DESIGN
from untaught.tables.table import Table
from untaught.verdict.auto import AutoFit
from untaught.verdict.embeddings import BROAD
from untaught.verdict.judge import verdict_on
from untaught.verdict.model import PieceModel
from untaught.verdict.search import Evidence, gather_evidence

MOST_COMPARED_ROWS = 3000  # for an elbow curve that is only shown, and decides nothing


class Clusterer(Protocol):
    """A clustering's model."""

    def predict(self, rows: Any) -> Labels:
        """Each row's label."""


@dataclass(frozen=True)
class GroupPart:
    """A clustering's model. `ranks` numbers its labels by size, and makes noise of any that no training row had."""

    model: Clusterer
    ranks: Labels
    coding: Coding | None = None
    needs_text: bool = False  # rows are compared by text alone, and one with none is in no group
    noun = "group"

    def place(self, table: Table, rows: Matrix, earlier: Mapping[str, Any]) -> dict[str, Any]:
        kept, rows = placeable(self.coding, table, rows, needs_text=self.needs_text)
        if not len(rows):
            has_confidence = isinstance(self.model, PieceModel | Mixture)
            return self.columns(np.empty(0, np.int32), np.empty(0) if has_confidence else None, kept)
        if isinstance(self.model, PieceModel):
            return self.columns(*self.model.place(rows), kept)
        return self.columns(self.model.predict(rows), _probability(self.model, rows), kept)

    def columns(self, labels: Labels, confidence: Any, kept: Any) -> dict[str, Any]:
        """The columns of rows.csv, for the model's own labels of the rows that are `kept`."""
        groups = {"group": _for_all_rows(self.ranks[np.minimum(labels, len(self.ranks) - 1)], kept, NOISE)}
        return groups if confidence is None else groups | {"confidence": _for_all_rows(confidence.round(3), kept, 0)}

    def is_sound(self) -> bool:
        return len(self.ranks) > 0 and is_within(self.ranks, len(self.ranks), -1)


def add_groups(draft: Draft, settings: Settings) -> Draft:
    """The groups, their verdict, and what they rest on."""
    geometry = geometry_of(draft.dataset, settings.metric or "euclidean", raw=settings.raw)
    _require_distinct_rows(geometry, settings.k or 1)
    with stage("Finding groups"):
        if settings.method == AUTO:
            found = _automatic(draft, geometry, settings)
            is_cut = settings.k and found.findings.verdict and found.findings.verdict.kind == "none"
            if not is_cut or geometry.weights is None:
                return check_per_row(found)
            # Real groups lie between gaps, whatever the weights. A mere cut goes where the weight is.
            settings = replace(settings, method="kmeans")
        return check_per_row(_by_method(draft, geometry, settings))


def describe_groups(draft: Draft) -> Draft:
    """The profiles of the groups that the draft has placed."""
    labels = draft.placed["group"]
    return draft.add(
        groups=draft.profiler.describe(labels),
        n_noise=int(np.count_nonzero(labels == NOISE)),
        drivers=draft.profiler.drivers(labels),
        basis=(
            *language_notes(draft.dataset, labels),
            *left_out(draft.dataset),
            *restatements(draft.dataset, labels),
            *(draft.findings.basis or ()),
        ),
    )


def _automatic(draft: Draft, geometry: Geometry, settings: Settings) -> Draft:
    dataset = draft.dataset
    seed = draft.dataset.request.seed
    groupings = find_groupings(dataset, settings.k)
    searched = groupings.strongest.columns
    fit = groupings.strongest.fit
    kept = geometry.kept
    part = GroupPart(fit.model, rank_labels(fit.labels[kept]), needs_text=dataset.is_all_text)
    part = dataset.whole.by_size((), part)
    placed = part.columns(fit.labels[kept], fit.confidence[kept], kept)
    labels = placed["group"]
    n_groups = int(labels.max()) + 1
    method = Method(AUTO, fit.method, {"k": n_groups})
    elbow = kmeans_elbow(searched.rows[kept], n_groups, "euclidean", seed, MOST_COMPARED_ROWS)
    why = "You chose the number of groups" if settings.k else _why_so_many(fit)
    draft = replace(draft, evidence=fit.evidence, topics=fit.topics, sliced=groupings.sliced).add(
        part,
        placed,
        verdict=fit.verdict if np.array_equal(labels[kept], fit.labels[kept]) else fit.judge(labels),
        method=method,
        elbow=replace(elbow, note=f"{why}; these curves are those of k-means, for comparison. {elbow.note}"),
        basis=tuple(set_aside(groupings)),
        other_groupings=tuple(described(other, draft.profiler) for other in groupings.others) or None,
    )
    return _with_stability(describe_groups(draft), part, group_stability(fit, searched.origins))


def _with_stability(draft: Draft, part: GroupPart, stability: Vector | None) -> Draft:
    """`stability` goes by the model's own labels."""
    if stability is None:
        return draft
    by_rank = dict(zip(part.ranks.tolist(), stability.round(3).tolist(), strict=False))
    return draft.add(groups=tuple(replace(each, stability=by_rank[each.id]) for each in draft.findings.groups or ()))


def _why_so_many(fit: AutoFit) -> str:
    found = fit.evidence.found
    if fit.draws_themes and found and found.grouping.n_groups > fit.labels.max() + 1 == BROAD:
        return f"The evidence shows many narrow themes that blend, so {BROAD} broad ones are drawn"
    return "The number of groups comes from the evidence of gaps"


def _by_method(draft: Draft, geometry: Geometry, settings: Settings) -> Draft:
    seed = draft.dataset.request.seed
    found = METHODS[settings.method].run(geometry, settings, seed)
    part = GroupPart(found.model, rank_labels(found.labels), geometry.coding, draft.dataset.is_all_text)
    part = draft.dataset.whole.by_size((), part)
    diagram = found.diagram
    if isinstance(diagram, Reachability | Dendrogram):
        diagram = replace(diagram, labels=part.ranks[diagram.labels])
    verdict = verdict_on(evidence_in(geometry), part.ranks[found.labels])
    placed = part.columns(found.labels, _probability(found.model, geometry.rows), geometry.kept)
    draft = draft.add(part, placed, verdict=verdict, method=found.method, elbow=found.elbow, diagram=diagram)
    stability = method_stability(found.labels, found.refit, is_told_k="k" in METHODS[settings.method].options)
    return _with_stability(describe_groups(draft), part, stability)


def evidence_in(geometry: Geometry) -> Evidence:
    """Of gaps between the rows that a method sees. Where some were dropped for their blanks, no other was filled."""
    dataset = geometry.dataset
    request = dataset.request
    trusted, design = (
        (dataset.trusted, dataset.design) if len(geometry.rows) == len(dataset.rows) else (None, NO_DESIGN)
    )
    return gather_evidence(geometry.points, geometry.origins, request.seed, trusted, design, request.alpha)


def _for_all_rows(values: Array, kept: Any, fill: float) -> Array:
    """`kept` is a mask of the rows that have `values`, or a slice of all."""
    if isinstance(kept, slice):
        return values
    spread = np.full(len(kept), fill, values.dtype)
    spread[kept] = values
    return spread


def _probability(model: Any, rows: Matrix) -> Any:
    """Of each row's own group, where the model has one."""
    return model.probabilities(rows).max(axis=1) if isinstance(model, Mixture) else None


def _require_distinct_rows(geometry: Geometry, k: int) -> None:
    """The first rows nearly always settle it."""
    if len(geometry.rows) < 2:
        raise InputError("Fewer than two rows have both a latitude and a longitude.")
    for rows in (geometry.rows[: 10 * k], geometry.rows):
        if (n_distinct := len(distinct_rows(rows).first)) >= k:
            return
    raise OptionError(
        "{k:{asked}} asks for more groups than the table's {rows}. Lower {k}.",
        asked=k,
        rows=counted(n_distinct, "distinct row"),
    )
